"""What a tracker supplies. The pages, the command, the hook and the handlers are shared."""

from collections.abc import Mapping

from django import forms

from integrations.chat import Conversation
from integrations.errors import Permanent
from integrations.tracker import Account, CommentEvent, RemoteTracker, Tracker
from routing import clients
from routing.models import Connection, Message, Person, Reply, Workspace
from routing.services.base import BaseService
from routing.services.live_check import LiveCheck
from routing.services.trackers import connecting, conversation, environment, live
from routing.trackers import Config


class TrackerService(BaseService):
    is_tracker = True
    is_sample = False
    team_noun = "team"  # What a ticket is filed in.

    @property
    def name_in_prose(self) -> str:
        return self.label

    def client(self, connection: Connection, *, asker: Person | None = None) -> Tracker:
        """The tracker as `asker` may see it."""
        raise NotImplementedError


class RemoteTrackerService(TrackerService):
    is_source = True
    area_noun = "team"  # What an admin opens to Relay, one by one.
    max_areas: int | None = None

    key_form: type[forms.Form]  # Its fields become the connection's secrets.
    key_variable: str
    app_form: type[forms.Form] | None = None  # To connect as an app, which takes no seat.
    app_steps = ""

    signature_header: str
    webhook_steps = ""  # How an admin adds the webhook. With none, Relay calls `subscribe`.

    def accounts(self, connection: Connection) -> list[Account]:
        """One for each of the service's workspaces that the connection's secrets open."""
        raise NotImplementedError

    def open(self, connection: Connection, account: Account, areas: list[str]) -> RemoteTracker:
        raise NotImplementedError

    def comment_events(self, body: bytes, relay: Account) -> list[CommentEvent]:
        """Read a webhook whose signature is good. Raises ValueError if it is malformed."""
        raise NotImplementedError

    def subscribe(self, connection: Connection, endpoint: str) -> tuple[str, str]:
        """Make sure that a webhook sends comments to `endpoint`. Returns its id and secret."""
        raise NotImplementedError

    def unsubscribe(self, connection: Connection, webhook_id: str) -> None:
        raise NotImplementedError

    def secrets_from(self, variables: Mapping[str, str]) -> dict[str, str]:
        if not variables.get(self.key_variable):
            raise Permanent(f"Set {self.key_variable}.")
        return {"key": variables[self.key_variable]}

    @property
    def settings_path(self) -> str:
        return f"trackers/{self.name}/"

    @property
    def areas_variable(self) -> str:
        return f"{self.name}_{self.area_noun}s".upper()

    def client(self, connection: Connection, *, asker: Person | None = None) -> RemoteTracker:
        config = Config.of(connection)
        public_only = connection.is_borrowed_by(asker)
        areas = [area.id for area in config.areas if not (public_only and area.private)]
        return self.open(connection, config.account, areas)

    def connect_from_environment(self, workspace: Workspace, variables: Mapping[str, str]) -> str:
        return environment.connect(workspace, self.name, variables)

    def check(self, connection: Connection) -> None:
        connecting.check(connection)

    def check_live(self, live_check: LiveCheck) -> None:
        live.check(live_check)

    def conversation(self, reply: Reply) -> Conversation:
        return conversation.under_comment(reply)

    def current_text(self, message: Message) -> str | None:
        comment_id, is_comment, _ = message.external_id.partition("/")
        connection = clients.find(message.workspace, self.name)
        if not (is_comment and connection):
            return None
        return self.client(connection).comment_text(
            message.thread.external_id, comment_id, relay=Config.of(connection).account
        )
