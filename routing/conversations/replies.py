"""What Relay posts. A reply is a row first; a job then delivers it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

from django.db import transaction
from django.db.models import F

from integrations.chat import Button
from routing import jobs
from routing.conversations.text import clean
from routing.models import Decision, Effect, Message, Person, Reply
from routing.services import registry

SHARED = "shared"
DELAYED = "delayed"  # It only says that Relay waits for a service.


@transaction.atomic(savepoint=False)
def reply(
    message: Message,
    text: str,
    *,
    name: str = "reply",
    position: int = 0,
    buttons: Sequence[Button] = (),
    mentions: Iterable[Person] = (),
) -> Reply:
    """Reply in the message's thread, in Markdown. Under a name used before, edit that post.

    What is first said about each of several requests is part of one shared post. Later news, such
    as a run's result, is a post of its own, since an edit notifies nobody.
    """
    said = {(row.position, row.name): row for row in message.replies.all()}
    row = said.get((position, name))
    if row is None:
        row = Reply(workspace_id=message.workspace_id, name=name, position=position)
        row.mentions = [person.pk for person in mentions]
        earlier = [place for place, one in said if one not in (SHARED, DELAYED)]
        is_prompt_result = name == "reply" and (position, Effect.WAIT) not in said
        if name == DELAYED:
            row.correctable = False
        elif message.has_parts and (position not in earlier or is_prompt_result):
            row.part_of = said.get((0, SHARED)) or _start_shared(message)
        else:
            row.correctable = not earlier and _can_be_corrected(message)
    row.message = message
    return revise(row, text, buttons=buttons)


@transaction.atomic
def release_shared(message: Message) -> None:
    """Post the shared reply, now that each request has added its part."""
    for shared in message.replies.filter(held=True).select_for_update():
        shared.held = False
        shared.save(update_fields=["held"])
        queue_delivery(shared)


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
    """Set a reply's content and, if that has changed, queue the post or the edit."""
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
    if row.part_of_id:
        _compose(row.part_of_id)
    elif not row.held:
        queue_delivery(row)
    return row


def queue_delivery(row: Reply) -> None:
    in_thread = row.message and not row.recipient_id
    place = row.message.thread_id if row.message and in_thread else f"to:{row.recipient_id}"
    jobs.enqueue("reply", workspace_id=row.workspace_id, key=f"reply:{place}", subject=row.pk)


def _start_shared(message: Message) -> Reply:
    # Read afresh: a reply that is held after the message's job has ended would never be posted.
    handled = Message.objects.select_for_update().get(pk=message.pk).handled
    defaults = {"held": not handled, "correctable": _can_be_corrected(message)}
    return message.replies.get_or_create(
        workspace_id=message.workspace_id, name=SHARED, defaults=defaults
    )[0]


def _compose(shared_id: int) -> None:
    shared = Reply.objects.select_for_update().get(pk=shared_id)
    parts = list(shared.parts.order_by("position", "pk"))
    subjects = {}
    if len({part.position for part in parts if part.buttons}) > 1:  # Say which part each is for.
        decisions = Decision.objects.filter(message=shared.message_id)
        subjects = {one.position: one.action or one.ticket or one.repo for one in decisions}
        if len(set(subjects.values()) - {""}) < len(subjects):
            subjects = {position: f"part {position + 1}" for position in subjects}
    buttons = [
        replace(button, label=f"{button.label} ({subjects[part.position]})") if subjects else button
        for part in parts
        for button in part.shown_buttons
    ]
    shared.mentions = list(dict.fromkeys(person for part in parts for person in part.mentions))
    shared.save(update_fields=["mentions"])
    revise(shared, "\n\n".join(part.text for part in parts), buttons=buttons)


def _can_be_corrected(message: Message) -> bool:
    """Whether it is one request, somewhere with buttons where Relay speaks in its own name."""
    has_buttons = registry.get(message.thread.channel.source).has_buttons
    is_one_request = len(message.matches or ()) == 1
    return has_buttons and is_one_request and not (message.on_behalf_of_id or message.outsider)
