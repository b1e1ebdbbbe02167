"""The buttons on an approval's card."""

from django.db import transaction

from routing.approvals import cards, deciding, waits
from routing.conversations import buttons, inbox
from routing.models import Approval, Mode, Person
from routing.understand import given
from routing.understand.types import Understanding

HELD = "Your yes counts. Relay is paused here, so nothing starts until the pause ends."


def approve(person: Person, value: str) -> str:
    approval = _approval(person, value)
    deciding.approve(approval, actor=person)
    return HELD if approval.decision.message.mode is Mode.PAUSED else ""


def reject(person: Person, value: str) -> None:
    deciding.reject(_approval(person, value), actor=person)


def cancel(person: Person, value: str) -> None:
    deciding.cancel(_approval(person, value), actor=person)


def cancel_wait(person: Person, value: str) -> None:
    waits.cancel(_approval(person, value).decision, actor=person)


def ask_again(person: Person, value: str) -> None:
    approval = _approval(person, value)
    message = approval.decision.message
    request = message.original
    if person != message.author:
        raise buttons.Refused(f"Only {message.author} can ask for this again.")
    position = approval.decision.position
    if approval.state != Approval.State.EXPIRED or request.erased or message.is_withdrawn():
        raise buttons.Refused(buttons.GONE)
    if message.thread.messages.filter(
        external_id=inbox.follow_up_id(message, "again", position)
    ).exists():
        raise buttons.Refused("You have asked again already. Its card is further down.")
    buttons.require_live(message)
    _send_again(approval, "again", request.text, given.one_request(message.understanding, position))


@transaction.atomic
def choose_option(person: Person, value: str) -> None:
    approval_id, _, index = value.partition(":")
    approval = _approval(person, approval_id)
    message, position = approval.decision.message, approval.decision.position
    if person != message.author:
        raise buttons.Refused(f"Only {message.author} can choose that.")
    buttons.require_live(message)
    option = dict(enumerate(cards.options(approval))).get(buttons.number(index))
    if not (
        option and deciding.withdraw(approval, actor=person, reason=f"Chose “{option.label}”.")
    ):
        raise buttons.Refused(buttons.GONE)
    before = given.one_request(message.understanding, position)
    answered = given.with_answer(before, option.about, option.answer)
    _send_again(approval, "instead", option.label, answered)


def _send_again(approval: Approval, name: str, text: str, understanding: Understanding) -> None:
    message, position = approval.decision.message, approval.decision.position
    inbox.follow_up(
        message,
        name=name,
        position=position,
        text=text,
        completes=message.original,
        completes_position=message.original_position(position),
        understanding=understanding.model_dump(mode="json"),
    )


def _approval(person: Person, value: str) -> Approval:
    return person.workspace.approvals.get(pk=buttons.number(value))
