"""A ticket's comments as a conversation. Relay speaks there in the workspace's name alone."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from integrations import tracker
from integrations.chat import Card, link
from integrations.errors import NotFound, Permanent
from routing import clients
from routing.models import Reply
from routing.services import registry

# A comment has no buttons, so a request's author types these instead.
TYPED = {
    "approve": "confirm",
    "cancel": "cancel",
    "wait.cancel": "cancel",
    "ask_again": "ask again",
    "undo": "undo",
}


@dataclass(frozen=True)
class TicketConversation:
    service: tracker.RemoteTracker
    ticket_id: str
    parent_id: str

    def post(self, card: Card, *, key: str) -> str:
        with suppress(NotFound):  # The comment that it answers may have been deleted.
            return self.service.comment(
                self.ticket_id, _body(card), key=key, parent_id=self.parent_id
            )
        return self.service.comment(self.ticket_id, _body(card), key=key)

    def update(self, posted_id: str, card: Card, *, key: str) -> None:
        self.service.edit_comment(posted_id, _body(card), key=key)

    def find(self, card: Card, *, key: str, since: datetime) -> str | None:
        return self.service.find_comment(self.ticket_id, key=key, since=since)


def message_id(event: tracker.CommentEvent) -> str:
    """A comment's id, then that of the top-level comment under which a reply to it belongs."""
    return f"{event.id}/{event.parent_id or event.id}"


def under_comment(reply: Reply) -> TicketConversation:
    assert reply.message
    thread = reply.message.thread
    service = registry.remote_trackers()[thread.channel.source]
    connection = clients.find(reply.workspace, service.name)
    if connection is None:
        raise Permanent(f"{service.label} is no longer connected.")
    parent_id = reply.message.external_id.partition("/")[2]
    return TicketConversation(service.client(connection), thread.external_id, parent_id)


def _body(card: Card) -> str:
    # A card that needs an approver has both buttons. One that needs its author has only a yes.
    for_approvers = {button.value for button in card.buttons if button.action == "reject"}
    words = [
        f"“{TYPED[button.action]}”"
        for button in card.buttons
        if button.action in TYPED
        and not (button.action == "approve" and button.value in for_approvers)
    ]
    typed = " or ".join(dict.fromkeys(words))
    hints = [
        "It is decided in Slack or in Relay's queue." if for_approvers else "",
        f"Whoever asked can mention me and say {typed}." if typed else "",
        *(link(button.label, button.url) for button in card.buttons if button.url),
    ]
    return f"{card.text}\n\n{' '.join(filter(None, hints))}".rstrip()
