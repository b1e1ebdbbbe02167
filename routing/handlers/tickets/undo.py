"""Undo is a new request by the same author, so the router decides on it like any other."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from integrations.chat import Button
from integrations.errors import Permanent
from integrations.operations import UndoChanges
from integrations.ticket_fields import BY_ATTRIBUTE
from integrations.tracker import TICKET_KEY, Ticket
from routing.conversations import buttons, inbox, replies, scope
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import wording
from routing.handlers.tickets.gateways import TrackerGateway
from routing.handlers.tickets.steps import Delete, Edit, Step, StepList, rebased
from routing.handlers.tickets.writing import Writer, changes_since
from routing.models import Approval, Decision, Effect, Message, Person
from routing.router import Outcome
from routing.understand import given

NOTHING_TO_UNDO = (
    "I can undo only your last change to a ticket in this thread, and there is none. Comments,"
    " deletes and runs stay, and a request that is waiting has a Cancel button."
)
NOTHING_FITS = "Your last change here holds nothing like that, so I undid nothing."
WHICH_WAS_MEANT = "Which ticket did you mean? Say “I meant” and its id."


def button(decision: Decision) -> Button:
    return Button("Undo", "undo", f"{decision.message_id}:{decision.position}".removesuffix(":0"))


@transaction.atomic
def request(person: Person, value: str) -> None:
    decision = _decision(person, value)
    message = decision.message
    if person != message.author:
        raise buttons.Refused(f"Only {message.author} can undo that.")
    if message.erased:
        raise buttons.Refused("That was too long ago to undo.")
    buttons.require_live(message)
    remove_button(decision)
    inbox.follow_up(
        message,
        name="undo",
        position=decision.position,
        text="Undo",
        understanding=given.undo(decision.pk).model_dump(mode="json"),
    )


def last_button(message: Message, *, past_cards: bool = False) -> Button | None:
    """Undo on the last thing that the author had done here, and never on an older one."""
    asked = scope.conversation(message).filter(author=message.author_id)
    # A card that has ended unconfirmed did nothing. One that waits may be what is meant.
    states = [Approval.State.APPROVED] + [Approval.State.PENDING] * (not past_cards)
    acted = Q(outcome=Outcome.ACT) | Q(approvals__state__in=states)
    # After a part has been undone, "undo the rest" is about the same change.
    in_part = Approval.objects.filter(decision__message__in=asked, payload__in_part=True)
    decisions = Decision.objects.filter(acted, message__in=asked).exclude(approvals__in=in_part)
    last = asked.filter(decisions__in=decisions).order_by("pk").last()
    if last and last.external_id.startswith("undo:"):  # That message's other parts are next.
        last = asked.filter(pk=last.external_id.split(":")[1]).first()
    said = last.replies.filter(name="reply").order_by("-position") if last else ()
    return next(
        (one for reply in said for one in reply.shown_buttons if one.action == "undo"), None
    )


def remove_button(decision: Decision) -> None:
    for reply in decision.message.replies.filter(name="reply", position=decision.position):
        if any(one.action == "undo" for one in reply.shown_buttons):
            replies.revise(reply, reply.text)


def decision_meant(context: HandlerContext, operation: UndoChanges) -> int:
    if operation.decision_id:
        return operation.decision_id
    message, past_cards = context.message, context.request.amends or bool(operation.only)
    if not (message.pk and (last := last_button(message, past_cards=past_cards))):
        raise Permanent(NOTHING_TO_UNDO)
    return _decision(context.author, last.value).pk


def left_alone(decision_id: int) -> list[str]:
    """A paragraph on what cannot be undone, such as comments and deletes."""
    kept = [
        effect.result["line"]
        for effect in _done(decision_id).order_by("pk")
        if "line" in effect.result and not effect.result.keys() & {"undo", "unchanged"}
    ]
    return [f"I can't undo this:\n\n{wording.bullets(kept)}"] if kept else []


def steps(
    context: HandlerContext,
    gateways: Sequence[TrackerGateway],
    decision_id: int,
    wanted: UndoChanges,
) -> list[Step]:
    """What was done, backwards. Undoing a create is a delete. A comment stays."""
    done = _done(decision_id).order_by("-pk")
    stored = [effect.result["undo"] for effect in done if "undo" in effect.result]
    backwards = [
        one
        for one in StepList(steps=tuple(stored)).steps
        if isinstance(one, Edit | Delete) and _is_meant(one, wanted)
    ]
    undone = _undone_in_part(context, decision_id)
    backwards = [
        one for one in backwards if (one.ticket.id, getattr(one, "field", "")) not in undone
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


def _undone_in_part(context: HandlerContext, decision_id: int) -> set[tuple[str, str]]:
    """Each ticket's id and field. Someone may have made that change again since."""
    cards = context.workspace.approvals.filter(
        decision__author=context.author,
        decision__gt=decision_id,
        payload__undoes=decision_id,
        state=Approval.State.APPROVED,
    )
    steps = (step for card in cards for step in card.payload["steps"])
    return {(step["ticket"]["id"], step.get("field", "")) for step in steps}


def _is_meant(step: Edit | Delete, wanted: UndoChanges) -> bool:
    """Where both tickets and fields are named, it has to fit one of each."""
    own = {step.ticket.key, BY_ATTRIBUTE[step.field].name if isinstance(step, Edit) else ""}

    def fits(names: tuple[str, ...]) -> bool:
        keys = {name for name in names if TICKET_KEY.fullmatch(name)}
        return all(own & some for some in (keys, {*names} - keys) if some)

    return fits(wanted.only) and not (wanted.kept and fits(wanted.kept))


def _done(decision_id: int) -> QuerySet[Effect]:
    return Effect.objects.filter(decision=decision_id, state=Effect.State.DONE)


def _decision(person: Person, value: str) -> Decision:
    """The decision that a button's value stands for."""
    message_id, _, position = value.partition(":")
    return person.workspace.decisions.get(
        message=buttons.number(message_id), position=buttons.number(position or "0")
    )
