from uuid import uuid4

from routing.conversations import buttons, inbox
from routing.conversations.text import calls_relay
from routing.models import Reply
from routing.services import trying
from routing.understand.types import Understanding


class Chat:
    """One thread, driven through the real pipeline."""

    def __init__(self, author, worker):
        self.author, self.worker = author, worker
        self.thread = trying.new_thread(author)

    def say(self, text, *, by=None, addressed=True, understood=None, **fields):
        """Send a message and return its first decision.

        `understood` stands in for the model: a request's fields, or a list of those.
        """
        if understood is not None:
            parts = understood if isinstance(understood, list) else [understood]
            requests = [{"confidence": 0.95, "stated": True, **part} for part in parts]
            whole = Understanding(
                model="test", requests=requests, not_done=fields.pop("not_done", ())
            )
            fields["understanding"] = whole.model_dump(mode="json")
        message = inbox.receive(
            self.thread,
            external_id=uuid4().hex,
            author=by or self.author,
            text=text,
            addressed=addressed or calls_relay(text),
            **fields,
        )
        self.worker.drain()
        message.refresh_from_db()
        return message.decisions.first()

    def tap(self, label, *, by=None):
        """Tap the newest button with this label. Returns what the person alone is told."""
        offered = [button for reply in self.cards for button in reply.shown_buttons]
        button = [button for button in offered if button.label == label][-1]
        told = buttons.press(by or self.author, button.action, button.value)
        self.worker.drain()
        return told

    @property
    def cards(self):
        return list(
            Reply.objects.filter(
                message__thread=self.thread, recipient=None, part_of=None
            ).order_by("pk")
        )

    @property
    def replies(self):
        return [reply.text for reply in self.cards]

    @property
    def labels(self):
        return [button["label"] for button in self.cards[-1].buttons]
