"""Slack: the workspace's app, its people and channels, and members' own accounts."""

from collections.abc import Mapping

from integrations.chat import Conversation
from integrations.errors import Permanent
from routing.models import Connection, Message, Reply, Workspace
from routing.services.base import BaseService
from routing.services.live_check import LiveCheck
from routing.services.slack import connecting, conversation, live


class SlackService(BaseService):
    label = "Slack"
    purpose = "Where your team talks to Relay."
    settings_path = "slack/"
    is_source = has_buttons = has_dms = has_threads = True

    def connect_from_environment(self, workspace: Workspace, variables: Mapping[str, str]) -> str:
        return connecting.connect_from_environment(workspace, variables)

    def check(self, connection: Connection) -> None:
        connecting.check(connection)

    def check_live(self, live_check: LiveCheck) -> None:
        live.check(live_check)

    def conversation(self, reply: Reply) -> Conversation:
        return conversation.open_conversation(reply)

    def download(self, message: Message, url: str, *, max_bytes: int) -> bytes:
        app = conversation.find_connection(message.workspace_id, owner_id=message.on_behalf_of_id)
        if app is None:
            raise Permanent("Slack is no longer connected")
        return conversation.client_for(app).download(url, max_bytes=max_bytes)

    def is_one_conversation(self, channel_id: str) -> bool:
        return channel_id.startswith("D")  # People answer a DM without opening a thread.
