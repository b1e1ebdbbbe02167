"""Checking a key, for free or with real requests, and storing it."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.conf import settings

from integrations.claude import Claude, RequestRefused, Usage
from integrations.errors import Permanent
from routing import clients, spending
from routing.models import Connection, Person, Service, Workspace
from routing.services.claude import calls, shapes

PASTED_WITH = " \t\r\n\"'“”‘’"


def connect(
    workspace: Workspace, *, api_key: str, workspace_id: str = "", actor: Person | None
) -> Connection:
    """Try a key with each of Relay's schemas, and store it. Raises ServiceError."""
    secrets = {"api_key": api_key.strip(PASTED_WITH)}
    if workspace_id := workspace_id.strip(PASTED_WITH):
        secrets["workspace_id"] = workspace_id
    check_models(secrets)
    try_shapes(workspace, secrets)
    return clients.store(workspace, Service.CLAUDE, actor=actor, secrets=secrets)


def check(connection: Connection) -> None:
    check_models(connection.secrets)
    if connection.problem:  # Only a paid call shows that an empty balance has been filled.
        try_shapes(connection.workspace, connection.secrets)


def check_models(secrets: Mapping[str, str]) -> None:
    with _with_full_errors():
        _client(secrets, []).check(*dict.fromkeys(calls.MODELS.values()))


def try_shapes(workspace: Workspace, secrets: Mapping[str, str]) -> None:
    """All at once, since Anthropic can take minutes over a schema that is new to it."""
    with trial_client(workspace, secrets) as claude, ThreadPoolExecutor() as threads:
        trials = [
            threads.submit(claude.try_shape, shape, model=model)
            for shape, model in shapes.with_models()
        ]
        for trial in trials:
            trial.result()


@contextmanager
def trial_client(workspace: Workspace, secrets: Mapping[str, str]) -> Iterator[Claude]:
    """A client that any thread may use. What it has spent is counted at the end."""
    try:
        calls.stop_at_cap(workspace)
    except calls.CapReached as error:
        raise calls.CapReached(f"{error} Raise it in Settings → Workflow to try the key.") from None
    billed: list[Usage] = []
    try:
        with _with_full_errors():
            yield _client(secrets, billed)
    finally:
        for usage in billed:
            spending.record(workspace, usage, purpose="test", message=None)


@contextmanager
def _with_full_errors() -> Iterator[None]:
    try:
        yield
    except RequestRefused as error:
        raise Permanent(error.in_full) from None


def _client(secrets: Mapping[str, str], billed: list[Usage]) -> Claude:
    return Claude(
        api_key=secrets["api_key"],
        workspace_id=secrets.get("workspace_id", ""),
        base_url=settings.ANTHROPIC_BASE_URL,
        on_usage=billed.append,
    )
