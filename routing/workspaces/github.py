"""A workspace's connection to GitHub."""

from collections.abc import Mapping

from django.conf import settings

from integrations.errors import Permanent
from integrations.github import GitHub
from routing import clients
from routing.models import Connection, Person, Service, Workspace


def client(workspace: Workspace) -> GitHub | None:
    connection = clients.find(workspace, Service.GITHUB)
    return _client(connection.secrets["token"]) if connection else None


def connect(workspace: Workspace, *, token: str, actor: Person | None) -> Connection:
    """Check the token with GitHub, then store it. Raises ServiceError."""
    token = token.strip()
    login = _client(token).check()
    return clients.store(
        workspace, Service.GITHUB, actor=actor, secrets={"token": token}, account=login
    )


def connect_from_environment(
    workspace: Workspace, service: str, environment: Mapping[str, str]
) -> str:
    if not environment.get("GITHUB_TOKEN"):
        raise Permanent("Set GITHUB_TOKEN to a personal access token.")
    connection = connect(workspace, token=environment["GITHUB_TOKEN"], actor=None)
    return f"Connected to GitHub as {connection.account}."


def check(connection: Connection) -> None:
    _client(connection.secrets["token"]).check()


def _client(token: str) -> GitHub:
    return GitHub(token, settings.GITHUB_API_URL)
