"""Finding, storing and watching over connections. Each service builds its client from one."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from routing import audit
from routing.models import Connection, Person, Workspace


def find(workspace: Workspace, service: str, *, owner: Person | None = None) -> Connection | None:
    return by_ids(workspace.pk, service, owner_id=owner.pk if owner else None)


def by_ids(workspace_id: int, service: str, *, owner_id: int | None = None) -> Connection | None:
    connections = Connection.objects.select_related("workspace")
    return connections.filter(workspace=workspace_id, service=service, owner=owner_id).first()


@transaction.atomic
def store(
    workspace: Workspace,
    service: str,
    *,
    actor: Person | None,
    secrets: Mapping[str, str],
    account: str = "",
    config: Mapping[str, Any] | None = None,
    owner: Person | None = None,
) -> Connection:
    """Keep a credential that has been checked, in place of any earlier one."""
    connection = find(workspace, service, owner=owner) or Connection(
        workspace=workspace, service=service, owner=owner
    )
    before = audit.snapshot(connection)
    connection.secrets, connection.config = dict(secrets), dict(config or {})
    connection.account, connection.problem, connection.checked_at = account, "", timezone.now()
    connection.save()
    audit.record(
        "connection.saved",
        workspace=workspace,
        actor=actor,
        subject=connection,
        before=before,
        after=audit.snapshot(connection),
    )
    return connection


@transaction.atomic
def remove(connection: Connection, *, actor: Person | None) -> None:
    audit.record(
        "connection.removed",
        workspace=connection.workspace,
        actor=actor,
        subject=connection,
        before=audit.snapshot(connection),
    )
    connection.delete()


def set_health(connection: Connection, *, problem: str) -> None:
    """Record why a connection is broken and how to mend it, or with no problem, that it works."""
    connection.problem, connection.checked_at = problem, timezone.now()
    Connection.objects.filter(pk=connection.pk).update(
        problem=problem, checked_at=connection.checked_at
    )
