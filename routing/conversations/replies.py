"""Saying things. A reply is a row first; a job then delivers it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import F

from integrations.chat import Button
from routing import jobs
from routing.conversations.text import clean
from routing.models import Message, Person, Reply
from routing.services import registry


@transaction.atomic(savepoint=False)
def reply(
    message: Message,
    text: str,
    *,
    name: str = "reply",
    buttons: Sequence[Button] = (),
    mentions: Iterable[Person] = (),
) -> Reply:
    """Reply in the message's thread, in Markdown. Under a name used before, edit that post."""
    said = {row.name: row for row in message.replies.all()}
    row = said.get(name) or Reply(
        workspace_id=message.workspace_id,
        name=name,
        mentions=[person.pk for person in mentions],
        correctable=not said and _can_be_corrected(message),
    )
    row.message = message
    return revise(row, text, buttons=buttons)


@transaction.atomic(savepoint=False)
def send_dm(
    person: Person,
    text: str,
    *,
    name: str,
    about: Message | None = None,
    buttons: Sequence[Button] = (),
) -> Reply | None:
    """Write to one person in a Slack DM, as `reply` does. None if Slack does not know them."""
    if not person.identities.filter(source=registry.chat().name).exists():
        return None
    name = f"{name}:to:{person.pk}"
    row = person.private_replies.filter(message=about, name=name).first() or Reply(
        workspace_id=person.workspace_id, message=about, name=name, recipient=person
    )
    return revise(row, text, buttons=buttons)


@transaction.atomic(savepoint=False)
def revise(row: Reply, text: str, *, buttons: Sequence[Button] = ()) -> Reply:
    """Give a reply this content, and have it posted or edited unless it has it already."""
    content = clean(text), [asdict(button) for button in buttons]
    if row.pk and content == (row.text, row.buttons):
        return row
    row.text, row.buttons = content
    if row.pk:
        Reply.objects.filter(pk=row.pk).update(
            text=row.text, buttons=row.buttons, revision=F("revision") + 1
        )
    else:
        row.save()
    in_thread = row.message and not row.recipient_id
    place = row.message.thread_id if row.message and in_thread else f"to:{row.recipient_id}"
    jobs.enqueue("reply", workspace_id=row.workspace_id, key=f"reply:{place}", subject=row.pk)
    return row


def _can_be_corrected(message: Message) -> bool:
    """Whether a model read it, somewhere with buttons where Relay speaks in its own name."""
    has_buttons = registry.get(message.thread.channel.source).has_buttons
    read_by_model = (message.understanding or {}).get("model") not in (None, "none", "keyword")
    return has_buttons and read_by_model and not (message.on_behalf_of_id or message.outsider)
