"""Undo is a new request by the same author, so the router decides on it like any other."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from integrations.chat import Button, plain
from integrations.errors import Permanent
from integrations.tracker import Ticket
from routing.conversations import buttons, inbox, replies, scope
from routing.handlers import keywords
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import wording
from routing.handlers.tickets.gateways import TrackerGateway
from routing.handlers.tickets.steps import Delete, Edit, Step, StepList, rebased
from routing.handlers.tickets.writing import Writer, changes_since
from routing.models import Effect, Message, Person
from routing.router import Intent, Outcome
from routing.understand.types import Understanding

ABOUT = "undo"  # Its key in a message's answers. The value is the message to undo.
NOTHING_TO_UNDO = (
    "I can undo only your last change to a ticket in this thread, and there is none. Comments,"
    " deletes and runs stay, and a request that is waiting has a Cancel button."
)


def button(message: Message) -> Button:
    return Button("Undo", "undo", str(message.pk))


@buttons.on("undo")
@transaction.atomic
def request(person: Person, value: str) -> None:
    message = person.workspace.messages.get(pk=buttons.number(value))
    if person != message.author:
        raise buttons.Refused(f"Only {message.author} can undo that.")
    if message.erased:
        raise buttons.Refused("That was too long ago to undo.")
    reply = message.replies.get(name="reply")
    replies.revise(reply, reply.text)
    understanding = Understanding(
        model="button", intent=Intent.PM_ACTION, confidence=1, stated=True
    )
    inbox.follow_up(
        message,
        name="undo",
        text="Undo",
        understanding=understanding.model_dump(mode="json"),
        answers={ABOUT: value},
    )


@keywords.on("undo", "undo that", "undo it", "undo this", "undo please", "please undo that")
@transaction.atomic
def typed(context: HandlerContext) -> None:
    """Taps Undo on the last thing that the author had done here, and never on an older one."""
    message = context.message
    acting = (Outcome.ACT, Outcome.CONFIRM, Outcome.APPROVAL)
    asked = scope.conversation(message).filter(author=context.author, decision__outcome__in=acting)
    last = asked.order_by("pk").last()
    reply = last and last.replies.filter(name="reply").first()
    told = NOTHING_TO_UNDO
    if last and reply and button(last) in reply.shown_buttons:
        told = buttons.press(context.author, "undo", str(last.pk), outsider=message.outsider)
    if told:
        replies.reply(message, plain(told))
    Message.objects.filter(pk=message.pk).update(handled=True)


def left_alone(context: HandlerContext) -> list[str]:
    """A paragraph on the comments and deletes, if there were any."""
    kept = [
        effect.result["line"]
        for effect in _done(context).order_by("pk")
        if effect.result.keys() == {"line"}
    ]
    return [f"I can't undo this:\n\n{wording.bullets(kept)}"] if kept else []


def steps(context: HandlerContext, gateways: Sequence[TrackerGateway]) -> list[Step]:
    """What was done, backwards. Undoing a create is a delete. A comment stays."""
    done = _done(context).order_by("-pk")
    stored = [effect.result["undo"] for effect in done if "undo" in effect.result]
    backwards = [
        one for one in StepList(steps=tuple(stored)).steps if isinstance(one, Edit | Delete)
    ]
    doomed = {step.ticket.id for step in backwards if isinstance(step, Delete)}
    writer = Writer(context, gateways)
    planned: dict[str, Ticket] = {}
    result = []
    for step in backwards:
        current = planned.get(step.ticket.id) or writer.current(step)
        if isinstance(step, Edit):
            if current.id in doomed:
                continue
            if fields := step.outdated_by(current):
                raise Permanent(
                    f"I undid nothing, because someone has changed {current.key} since:"
                    f" {changes_since(step, current, fields)}."
                )
            planned[current.id] = step.applied_to(current)
        result.append(rebased(step, current))
    return result


def _done(context: HandlerContext) -> QuerySet[Effect]:
    undone = int(context.answers[ABOUT])
    return Effect.objects.filter(decision__message=undone, state=Effect.State.DONE)
