"""Getting each reply to its conversation exactly once."""

from datetime import datetime
from typing import Any

from integrations.chat import Card, Conversation
from integrations.errors import NotFound, OutcomeUnknown, Permanent, Retryable
from routing.conversations.attachments import unread_note
from routing.jobs.effects import write_once
from routing.models import Identity, Job, Reply
from routing.services import registry


def deliver(job: Job) -> None:
    reply = Reply.objects.select_related("message__thread__channel").get(pk=job.subject)
    if reply.posted_revision == reply.revision:
        return
    in_thread = reply.message if not reply.recipient_id else None
    service = registry.get(in_thread.thread.channel.source) if in_thread else registry.chat()
    conversation = service.conversation(reply)
    card = _card(reply, service.name)
    if reply.state != Reply.State.DONE:
        _post(reply, card, conversation, repeatable=service.may_repost)
    if reply.posted_revision != reply.revision:
        _edit(reply, card, conversation)


def _post(reply: Reply, card: Card, conversation: Conversation, *, repeatable: bool) -> None:
    def send(key: str) -> dict[str, Any]:
        return {"posted_id": conversation.post(card, key=key), "posted_revision": reply.revision}

    def look(key: str, since: datetime) -> dict[str, Any] | None:
        posted_id = conversation.find(card, key=key, since=since)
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
