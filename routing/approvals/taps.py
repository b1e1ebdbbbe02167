"""The buttons on an approval's card."""

from routing.approvals import deciding
from routing.conversations import buttons, inbox
from routing.models import Approval, Person


@buttons.on("approve")
def approve(person: Person, value: str) -> None:
    deciding.approve(_approval(person, value), actor=person)


@buttons.on("reject")
def reject(person: Person, value: str) -> None:
    deciding.reject(_approval(person, value), actor=person)


@buttons.on("cancel")
def cancel(person: Person, value: str) -> None:
    deciding.cancel(_approval(person, value), actor=person)


@buttons.on("ask_again")
def ask_again(person: Person, value: str) -> None:
    approval = _approval(person, value)
    message = approval.decision.message
    request = message.completes or message
    if person != message.author:
        raise buttons.Refused(f"Only {message.author} can ask for this again.")
    if approval.state != Approval.State.EXPIRED or request.erased or request.retracted:
        raise buttons.Refused(buttons.GONE)
    inbox.follow_up(
        message,
        name="again",
        text=request.text,
        completes=request,
        understanding=message.understanding,
        answers=message.answers,
    )


def _approval(person: Person, value: str) -> Approval:
    return person.workspace.approvals.get(pk=buttons.number(value))
