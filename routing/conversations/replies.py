"""Saying things. A reply is a row first; a job then delivers it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import F, QuerySet

from integrations.chat import Button
from routing import jobs
from routing.conversations.text import clean
from routing.models import Message, Person, Reply, Source
from routing.models.prepared import prepared


@transaction.atomic(savepoint=False)
def say(
    message: Message,
    text: str,
    *,
    name: str = "reply",
    buttons: Sequence[Button] = (),
    mentions: Iterable[Person] = (),
) -> Reply:
    """Reply in the message's thread, in Markdown. Under a name used before, edit that post."""
    said = {reply.name: reply for reply in _replies_to(message.pk)}
    reply = said.get(name) or Reply(
        workspace_id=message.workspace_id,
        name=name,
        mentions=[person.pk for person in mentions],
        correctable=not said and _can_be_corrected(message),
    )
    reply.message = message
    return revise(reply, text, buttons=buttons)


@transaction.atomic(savepoint=False)
def tell(
    person: Person,
    text: str,
    *,
    name: str,
    about: Message | None = None,
    buttons: Sequence[Button] = (),
) -> Reply | None:
    """Write to one person in a Slack DM, as `say` does. None if Relay does not know them there."""
    if not person.identities.filter(source=Source.SLACK).exists():
        return None
    name = f"{name}:to:{person.pk}"
    reply = person.private_replies.filter(message=about, name=name).first() or Reply(
        workspace_id=person.workspace_id, message=about, name=name, recipient=person
    )
    return revise(reply, text, buttons=buttons)


@transaction.atomic(savepoint=False)
def revise(reply: Reply, text: str, *, buttons: Sequence[Button] = ()) -> Reply:
    """Give a reply this content, and have it posted or edited unless it has it already."""
    content = clean(text), [asdict(button) for button in buttons]
    if reply.pk and content == (reply.text, reply.buttons):
        return reply
    reply.text, reply.buttons = content
    if reply.pk:
        Reply.objects.filter(pk=reply.pk).update(
            text=reply.text, buttons=reply.buttons, revision=F("revision") + 1
        )
    else:
        reply.save()
    in_thread = reply.message and not reply.recipient_id
    place = reply.message.thread_id if reply.message and in_thread else f"to:{reply.recipient_id}"
    jobs.enqueue("reply", workspace_id=reply.workspace_id, key=f"reply:{place}", subject=reply.pk)
    return reply


def _can_be_corrected(message: Message) -> bool:
    """Whether a model read it, somewhere with buttons where Relay speaks in its own name."""
    has_buttons = message.thread.channel.source in (Source.SLACK, Source.TRY)
    read_by_model = (message.understanding or {}).get("model") not in (None, "none", "keyword")
    return has_buttons and read_by_model and not (message.on_behalf_of_id or message.outsider)


@prepared
def _replies_to(message_id: int) -> QuerySet[Reply]:
    return Reply.objects.filter(message=message_id)
