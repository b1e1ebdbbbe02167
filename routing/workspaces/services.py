"""The services that a workspace can connect to, behind one interface."""

from collections.abc import Mapping
from importlib import import_module
from typing import Protocol, cast

from integrations.errors import Permanent, ServiceError
from routing import clients
from routing.models import Connection, Service, Workspace

MODULES: dict[str, str] = {
    Service.SLACK: "slack",
    Service.CLAUDE: "claude",
    Service.LINEAR: "trackers",
    Service.CLICKUP: "trackers",
    Service.GITHUB: "github",
}


class Connector(Protocol):
    def connect_from_environment(
        self, workspace: Workspace, service: str, environment: Mapping[str, str]
    ) -> str:
        """Check and store a connection, and say what was connected. Raises ServiceError."""

    def check(self, connection: Connection) -> None:
        """Raise a ServiceError that says how to mend the connection, if it does not work."""


def connector(service: str) -> Connector:
    return cast(Connector, import_module(f"routing.workspaces.{MODULES[service]}"))


def probe(connection: Connection) -> str:
    """Try the connection now and record its health. Returns the problem, or ""."""
    try:
        if connection.service in MODULES:
            connector(connection.service).check(connection)
    except ServiceError as error:
        if isinstance(error, Permanent):  # An outage is not the connection's fault.
            clients.set_health(connection, problem=str(error))
        return str(error)
    clients.set_health(connection, problem="")
    return ""
