"""A workspace's connection to GitHub."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings

from integrations.errors import Permanent
from integrations.github import GitHub
from routing import clients
from routing.models import Connection, Person, Service, Workspace
from routing.services.base import SecretService, secret_field
from routing.services.github import live
from routing.services.live_check import LiveCheck


class GitHubForm(forms.Form):
    secret = secret_field("Access token")


class GitHubService(SecretService):
    label = "GitHub"
    purpose = "Private repos, pull requests and workflows."
    form = GitHubForm

    def connect(self, workspace: Workspace, given: Mapping[str, Any], *, actor: Person) -> None:
        connect(workspace, token=given["secret"], actor=actor)

    def connect_from_environment(self, workspace: Workspace, variables: Mapping[str, str]) -> str:
        if not variables.get("GITHUB_TOKEN"):
            raise Permanent("Set GITHUB_TOKEN to a personal access token.")
        connection = connect(workspace, token=variables["GITHUB_TOKEN"], actor=None)
        return f"Connected to GitHub as {connection.account}."

    def check(self, connection: Connection) -> None:
        _client(connection.secrets["token"]).check()

    def check_live(self, live_check: LiveCheck) -> None:
        live.check(live_check, _client(live_check.connection.secrets["token"]))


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


def _client(token: str) -> GitHub:
    return GitHub(token, settings.GITHUB_API_URL)
