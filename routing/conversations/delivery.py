"""Getting each reply to its conversation exactly once."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from integrations.chat import Card, Conversation, RemovesCopies
from integrations.errors import NotFound, OutcomeUnknown, Permanent, Retryable
from routing import jobs
from routing.conversations.attachments import unread_note
from routing.jobs.effects import write_once
from routing.models import Identity, Job, Reply
from routing.services import registry

# A post that seemed lost can still land after it has been sent again.
LOOK_FOR_COPIES_AFTER = (timedelta(minutes=1), timedelta(minutes=10), timedelta(hours=1))


def deliver(job: Job) -> None:
    reply = Reply.objects.select_related("message__thread__channel").get(pk=job.subject)
    if reply.posted_revision == reply.revision:
        return
    service = registry.get(_source_of(reply))
    conversation = service.conversation(reply)
    card = _card(reply, service.name)
    if reply.state != Reply.State.DONE:
        _post(reply, card, conversation, repeatable=service.may_repost)
    if reply.posted_revision != reply.revision:
        _edit(reply, card, conversation)


def remove_copies(job: Job) -> None:
    reply = Reply.objects.get(pk=job.subject)
    conversation = registry.get(_source_of(reply)).conversation(reply)
    if reply.posted_id and isinstance(conversation, RemovesCopies):
        with suppress(Permanent):  # Relay can no longer read that place.
            conversation.remove_copies(reply.posted_id, key=str(reply.key), since=reply.created_at)


def _source_of(reply: Reply) -> str:
    in_thread = reply.message if not reply.recipient_id else None
    return in_thread.thread.channel.source if in_thread else registry.chat().name


def _look_for_copies_later(reply: Reply) -> None:
    for wait in LOOK_FOR_COPIES_AFTER:
        jobs.enqueue(
            "reply.remove_copies",
            workspace_id=reply.workspace_id,
            key=f"reply.remove_copies:{reply.pk}:{wait}",
            subject=reply.pk,
            run_at=timezone.now() + wait,
        )


def _post(reply: Reply, card: Card, conversation: Conversation, *, repeatable: bool) -> None:
    def send(key: str) -> dict[str, Any]:
        return {"posted_id": conversation.post(card, key=key), "posted_revision": reply.revision}

    def look(key: str, since: datetime) -> dict[str, Any] | None:
        posted_id = conversation.find(card, key=key, since=since)
        if isinstance(conversation, RemovesCopies):
            _look_for_copies_later(reply)
        # Which revision arrived is known only while there has been just one.
        known = int(reply.revision == 1)
        return {"posted_id": posted_id, "posted_revision": known} if posted_id else None

    if reply.state == Reply.State.FAILED:  # An admin has retried it, or there is a new revision.
        reply.state = Reply.State.PENDING
        reply.save(update_fields=["state"])
    write_once(reply, send=send, look=look, repeatable=repeatable)
    if reply.state != Reply.State.DONE:
        raise Permanent(f"A reply could not be posted. {reply.error}")


def _edit(reply: Reply, card: Card, conversation: Conversation) -> None:
    try:
        conversation.update(reply.posted_id, card, key=str(reply.key))
    except OutcomeUnknown as error:  # The same edit twice does no harm.
        raise Retryable(str(error)) from error
    except NotFound:  # Someone has deleted the post.
        pass
    Reply.objects.filter(pk=reply.pk).update(posted_revision=reply.revision)


def _card(reply: Reply, source: str) -> Card:
    mentions: tuple[str, ...] = ()
    if reply.mentions:
        identities = Identity.objects.filter(person__in=reply.mentions, source=source)
        mentions = tuple(identities.values_list("external_id", flat=True))
    return Card(reply.text + unread_note(reply), reply.shown_buttons, mentions)
