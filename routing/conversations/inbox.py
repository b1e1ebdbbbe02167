"""Storing what people say. Every source comes in through here."""

from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from routing import jobs
from routing.conversations.text import clean
from routing.models import Channel, Message, Person, Thread


def store(
    thread: Thread,
    *,
    external_id: str,
    author: Person,
    text: str,
    sent_at: datetime | None = None,
    **fields: Any,
) -> Message:
    """Keep a message, or return the copy already kept. `fields` are further Message fields.

    With `handled=True` it is only context, and gets no decision.
    """
    private = thread.channel.kind != Channel.Kind.PUBLIC or bool(fields.get("on_behalf_of"))
    try:
        with transaction.atomic():
            return Message.objects.create(
                workspace=thread.workspace,
                thread=thread,
                external_id=external_id,
                author=author,
                text=clean(text),
                sent_at=sent_at or timezone.now(),
                **fields | {"private": private or fields.get("private", False)},
            )
    except IntegrityError:
        return thread.messages.get(external_id=external_id)


@transaction.atomic
def receive(thread: Thread, **message_fields: Any) -> Message:
    """Store a message as `store` does, and have a worker decide on it."""
    message = store(thread, **message_fields)
    if not message.handled:
        jobs.enqueue("message", workspace_id=thread.workspace_id, key=thread.key, message=message)
    return message


def follow_up(
    earlier: Message, *, name: str, position: int = 0, text: str, **fields: Any
) -> Message:
    """Turn a tap by the author of `earlier` into their next message, once for each request.

    It goes through the router like any other. Given `understanding`, no model reads it.
    """
    return receive(
        earlier.thread,
        external_id=follow_up_id(earlier, name, position),
        author=earlier.author,
        text=text,
        addressed=True,
        url=earlier.url,
        outsider=earlier.outsider,
        private=earlier.private,
        on_behalf_of=earlier.on_behalf_of,
        mentions=earlier.mentions,
        **fields,
    )


def follow_up_id(earlier: Message, name: str, position: int) -> str:
    return f"{name}:{earlier.pk}:{position}".removesuffix(":0")
