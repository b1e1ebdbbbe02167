"""Finding and storing connections, and their health. A service builds its client from one."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from routing import audit
from routing.models import Connection, Person, Workspace
from routing.models.rows import one_or_none
from routing.services import registry


def find(workspace: Workspace, service: str, *, owner: Person | None = None) -> Connection | None:
    if owner is None and workspace.preloaded_connections is not None:
        shared = (one for one in workspace.preloaded_connections if one.owner_id is None)
        return next((one for one in shared if one.service == service), None)
    return one_or_none(workspace.connections.filter(service=service, owner=owner and owner.pk))


def to_trackers(workspace: Workspace) -> list[Connection]:
    """The workspace's connections to trackers, and everyone's own."""
    trackers = registry.trackers()
    if workspace.preloaded_connections is None:
        return list(workspace.connections.filter(service__in=trackers))
    return [one for one in workspace.preloaded_connections if one.service in trackers]


def preload(workspace: Workspace) -> None:
    """Cache the connections on this instance for `find` and `to_trackers`. It never expires."""
    workspace.preloaded_connections = list(workspace.connections.filter(_preloaded()))


def preloaded_workspace(workspace_id: int) -> Workspace | None:
    """The workspace comes in the same query as its connections, so it is None if it has none."""
    rows = Connection.objects.select_related("workspace")
    connections = list(rows.filter(_preloaded(), workspace=workspace_id))
    if not connections:
        return None
    workspace = connections[0].workspace
    workspace.preloaded_connections = connections
    for connection in connections:
        connection.workspace = workspace
    return workspace


def _preloaded() -> Q:
    return Q(owner=None) | Q(service__in=registry.trackers())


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
    connection.secrets, connection.config = dict(secrets), dict(config or {})
    connection.account, connection.problem, connection.checked_at = account, "", timezone.now()
    with audit.tracking(connection, "connection.saved", actor=actor):
        connection.save()
    return connection


def remove(connection: Connection, *, actor: Person | None) -> None:
    with audit.tracking(connection, "connection.removed", actor=actor):
        connection.delete()


def set_health(connection: Connection, *, problem: str) -> None:
    """Record why a connection is broken and how to mend it, or with no problem, that it works."""
    connection.problem, connection.checked_at = problem, timezone.now()
    Connection.objects.filter(pk=connection.pk).update(
        problem=problem, checked_at=connection.checked_at
    )
