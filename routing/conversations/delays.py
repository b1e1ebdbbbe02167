"""Telling an author that their request waits for a service."""

from typing import Any

from integrations.chat import plain
from routing.conversations import replies
from routing.models import Effect, Job, Message, Mode


def notify_author(job: Job, service: str, **unused: Any) -> None:
    """Once for a message, and only where Relay was asked and speaks in its own name."""
    asked = Message.objects.filter(addressed=True, on_behalf_of=None, pk=job.message_id or 0)
    message = asked.exclude(replies__name=replies.DELAYED).first()
    if message is None or message.outsider or message.mode is not Mode.LIVE:
        return
    scheduled = message.decisions.filter(
        position=job.request_position,
        effects__name=Effect.WAIT,
        effects__state=Effect.State.PENDING,
    )
    if message.is_withdrawn() or scheduled.exists():  # Nobody is waiting for an answer now.
        return
    if message.thread.channel.source != service.lower():  # A slow source would delay this too.
        text = f"I'm waiting for {service} to answer. There is no need to ask again."
        replies.reply(message, plain(text), name=replies.DELAYED)
