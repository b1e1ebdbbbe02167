"""A workspace's calls to Claude. Each counts toward the daily cap and shows the key's health."""

from hashlib import sha256

from django.conf import settings
from django.core.cache import cache
from django.utils import timezone
from pydantic import BaseModel

from integrations.claude import Claude, ConnectionRefused, RequestRefused, TimedOut, Usage
from integrations.errors import Permanent, ServiceError
from routing import clients, spending
from routing.conversations.notices import notify_admins
from routing.models import Connection, Message, Service, Workspace
from routing.services.claude import shapes

MODELS = settings.CLAUDE_MODELS
MAX_TIMEOUTS = 3  # In a row. A schema that is too complex shows only as this.
KEEPS_TIMING_OUT = "Claude keeps failing to answer in time. Run the live check to learn why."


class CapReached(Permanent):
    pass


def is_connected(workspace: Workspace) -> bool:
    return clients.find(workspace, Service.CLAUDE) is not None


def client(workspace: Workspace, *, purpose: str, message: Message | None) -> Claude | None:
    """None without a key. At the daily cap, each call raises CapReached and sends nothing."""
    connection = clients.find(workspace, Service.CLAUDE)
    if connection is None:
        return None

    timeouts = f"claude-timeouts:{connection.pk}:{purpose}"

    def before_call(shape: type[BaseModel]) -> None:
        shapes.require_listed(shape)
        stop_at_cap(workspace)

    def on_usage(usage: Usage) -> None:
        spending.record(workspace, usage, purpose=purpose, message=message)
        if usage.estimated:
            return
        cache.delete(timeouts)
        # That one model works says nothing of a problem with another.
        others = set(MODELS.values()) - {usage.model}
        if connection.problem and not any(model in connection.problem for model in others):
            clients.set_health(connection, problem="")

    def on_failure(error: ServiceError) -> None:
        if isinstance(error, TimedOut):
            cache.set(timeouts, in_a_row := cache.get(timeouts, 0) + 1, timeout=None)
            if in_a_row >= MAX_TIMEOUTS:
                _notify_admins(connection, ConnectionRefused(KEEPS_TIMING_OUT))
        elif isinstance(error, RequestRefused):
            _notify_admins(connection, error)

    return Claude(
        api_key=connection.secrets["api_key"],
        workspace_id=connection.secrets.get("workspace_id", ""),
        base_url=settings.ANTHROPIC_BASE_URL,
        before_call=before_call,
        on_usage=on_usage,
        on_failure=on_failure,
    )


def stop_at_cap(workspace: Workspace) -> None:
    if spending.cap_reached(workspace):
        raise CapReached("Today's spending cap for Claude is reached.")


def _notify_admins(connection: Connection, error: RequestRefused) -> None:
    """Once a day for each way in which the connection breaks, and once for other refusals."""
    broken = isinstance(error, ConnectionRefused)
    if broken:
        clients.set_health(connection, problem=error.in_full)
    kind = sha256(str(error).encode()).hexdigest()[:8] if broken else "request"
    notify_admins(
        connection.workspace,
        error.in_full,
        key=f"claude:{timezone.now():%F}:{kind}",
        path="settings/connections/",
        in_slack=broken,
    )
