"""A workspace's Claude: its key, and its spending counted against the daily cap."""

from collections.abc import Mapping
from typing import Any

from django import forms

from integrations.errors import Permanent
from routing.models import Connection, Person, Workspace
from routing.services.base import SecretService, secret_field
from routing.services.claude import connecting, live
from routing.services.claude.calls import MODELS, CapReached, client, is_connected
from routing.services.claude.connecting import connect
from routing.services.live_check import LiveCheck

__all__ = ["MODELS", "CapReached", "ClaudeService", "client", "connect", "is_connected"]


class ClaudeForm(forms.Form):
    secret = secret_field("API key")
    workspace_id = forms.CharField(
        label="Anthropic workspace ID",
        help_text="Only for a key that is not tied to one workspace. It starts with wrkspc_.",
        max_length=100,
        required=False,
    )


class ClaudeService(SecretService):
    label = "Claude"
    purpose = "Reads requests, answers questions and writes code."
    form = ClaudeForm

    def connect(self, workspace: Workspace, given: Mapping[str, Any], *, actor: Person) -> None:
        connect(workspace, api_key=given["secret"], workspace_id=given["workspace_id"], actor=actor)

    def connect_from_environment(self, workspace: Workspace, variables: Mapping[str, str]) -> str:
        if not variables.get("ANTHROPIC_API_KEY"):
            raise Permanent("Set ANTHROPIC_API_KEY.")
        connect(
            workspace,
            api_key=variables["ANTHROPIC_API_KEY"],
            workspace_id=variables.get("ANTHROPIC_WORKSPACE_ID", ""),
            actor=None,
        )
        return "Connected Claude."

    def check(self, connection: Connection) -> None:
        connecting.check(connection)

    def check_live(self, live_check: LiveCheck) -> None:
        live.check(live_check)
