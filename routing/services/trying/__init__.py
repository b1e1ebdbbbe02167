"""The Try page as a source. The page reads the stored replies, so a post has nowhere to go."""

from datetime import datetime
from uuid import uuid4

from django.db.models import QuerySet

from integrations.chat import Card
from routing.conversations import inbox
from routing.models import Channel, Message, Person, Reply, Source, Thread
from routing.services.base import BaseService


class TryConversation:
    def post(self, card: Card, *, key: str) -> str:
        return key

    def update(self, posted_id: str, card: Card, *, key: str) -> None:
        pass

    def find(self, card: Card, *, key: str, since: datetime) -> str | None:
        return key


class TryService(BaseService):
    label = "Try"
    is_source = is_console = has_buttons = True

    def conversation(self, reply: Reply) -> TryConversation:
        return TryConversation()


def threads_of(person: Person) -> QuerySet[Thread]:
    return person.workspace.threads.filter(
        channel=_channel(person), external_id__startswith=f"{person.pk}:"
    )


def current_thread(person: Person) -> Thread:
    return threads_of(person).order_by("pk").last() or new_thread(person)


def new_thread(person: Person) -> Thread:
    return person.workspace.threads.create(
        channel=_channel(person), external_id=f"{person.pk}:{uuid4().hex}"
    )


def send(thread: Thread, *, author: Person, text: str, key: str) -> Message:
    """`key` comes from the form, so that a form sent twice is one message."""
    return inbox.receive(thread, external_id=key, author=author, text=text, addressed=True)


def _channel(person: Person) -> Channel:
    channel, _ = person.workspace.channels.get_or_create(
        source=Source.TRY, external_id="try", defaults={"name": "Try"}
    )
    return channel
