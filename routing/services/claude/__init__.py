"""A workspace's Claude: its key, and its spending counted against the daily cap."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings

from integrations.claude import Claude, Usage
from integrations.errors import Permanent
from routing import clients, spending
from routing.models import Connection, Message, Person, Service, Workspace
from routing.services.base import SecretService, secret_field

MODELS = settings.CLAUDE_MODELS


class CapReached(Permanent):
    pass


class ClaudeForm(forms.Form):
    secret = secret_field("API key")


class ClaudeService(SecretService):
    label = "Claude"
    purpose = "Reads requests, answers questions and writes code."
    form = ClaudeForm

    def connect(self, workspace: Workspace, given: Mapping[str, Any], *, actor: Person) -> None:
        connect(workspace, api_key=given["secret"], actor=actor)

    def connect_from_environment(self, workspace: Workspace, variables: Mapping[str, str]) -> str:
        if not variables.get("ANTHROPIC_API_KEY"):
            raise Permanent("Set ANTHROPIC_API_KEY.")
        connect(workspace, api_key=variables["ANTHROPIC_API_KEY"], actor=None)
        return "Connected Claude."

    def check(self, connection: Connection) -> None:
        _check(connection.secrets["api_key"])


def is_connected(workspace: Workspace) -> bool:
    return clients.find(workspace, Service.CLAUDE) is not None


def client(
    workspace: Workspace, *, purpose: str, message: Message | None, record: bool = True
) -> Claude | None:
    """None without a key. At the daily cap, each call raises CapReached and sends nothing."""
    connection = clients.find(workspace, Service.CLAUDE)
    if connection is None:
        return None

    def stop_at_cap() -> None:
        if spending.cap_reached(workspace):
            raise CapReached("Today's spending cap for Claude is reached.")

    def count(usage: Usage) -> None:
        spending.record(
            workspace,
            message=message,
            purpose=purpose,
            model=usage.model,
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.output_tokens,
            cost=usage.cost,
        )

    return Claude(
        api_key=connection.secrets["api_key"],
        base_url=settings.ANTHROPIC_BASE_URL,
        before_call=stop_at_cap,
        on_usage=count if record else lambda usage: None,
    )


def connect(workspace: Workspace, *, api_key: str, actor: Person | None) -> Connection:
    """Check a key and store it. Raises ServiceError."""
    api_key = api_key.strip(" \t\r\n\"'“”‘’")
    _check(api_key)
    return clients.store(workspace, Service.CLAUDE, actor=actor, secrets={"api_key": api_key})


def _check(api_key: str) -> None:
    claude = Claude(api_key=api_key, base_url=settings.ANTHROPIC_BASE_URL)
    claude.check(*dict.fromkeys(MODELS.values()))
