"""What Relay needs to know of a service. A subclass overrides the parts that apply to it."""

from collections.abc import Mapping
from typing import Any

from django import forms

from integrations.chat import Conversation
from integrations.errors import Permanent, ServiceError
from routing import clients
from routing.models import Connection, Message, Person, Reply, Workspace
from routing.services.live_check import LiveCheck


class BaseService:
    label: str
    purpose = ""  # Its line on the Connections page.

    is_tracker = False
    is_source = False  # People write to Relay there.
    is_console = False  # Its conversations are shown in Relay's own pages.
    has_buttons = False
    has_dms = False
    has_threads = False  # Relay follows a thread there once it has replied.
    may_repost = True  # After a crash, a reply that cannot be found there may be sent again.

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def settings_path(self) -> str:
        """Its page under a workspace's Settings, or "" if there is nothing to connect."""
        return ""

    def connect_from_environment(self, workspace: Workspace, variables: Mapping[str, str]) -> str:
        """Check and store a connection, and say what was connected. Raises ServiceError."""
        raise NotImplementedError

    def check(self, connection: Connection) -> None:
        """Raise a ServiceError that says how to mend the connection, if it does not work."""

    def check_live(self, live_check: LiveCheck) -> None:
        """Use the connection as real work would, step by step, and leave nothing behind."""

    def conversation(self, reply: Reply) -> Conversation:
        """Where the reply is to be posted."""
        raise NotImplementedError

    def download(self, message: Message, url: str, *, max_bytes: int) -> bytes:
        """A file in the message's thread. A ServiceError says, in a clause, why not."""
        raise NotImplementedError

    def current_text(self, message: Message) -> str | None:
        """For a source that may not report edits: the text now, "" if deleted, None if unknown."""
        return None

    def is_one_conversation(self, channel_id: str) -> bool:
        """Whether all the channel's messages are handled in one order, whatever their threads."""
        return False

    def probe(self, connection: Connection) -> str:
        """Try the connection now and record its health. Returns the problem, or ""."""
        try:
            self.check(connection)
        except ServiceError as error:
            if isinstance(error, Permanent):  # An outage is not the connection's fault.
                clients.set_health(connection, problem=str(error))
            return str(error)
        clients.set_health(connection, problem="")
        return ""


class SecretService(BaseService):
    """A service that one form connects. Its page is the template `settings/NAME.html`."""

    form: type[forms.Form]

    @property
    def settings_path(self) -> str:
        return f"connections/{self.name}/"

    def connect(self, workspace: Workspace, given: Mapping[str, Any], *, actor: Person) -> None:
        """Check and store what was typed into the form. Raises ServiceError."""
        raise NotImplementedError


def secret_field(
    label: str,
    help_text: str = "Checked before it is stored. It is encrypted, and never shown again.",
) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "off"})
    return forms.CharField(label=label, help_text=help_text, max_length=500, widget=widget)
