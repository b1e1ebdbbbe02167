"""Words in place of a card's button: "cancel", or "yes" under a card that asks for one."""

import re

from django.db import transaction
from django.db.models import QuerySet

from integrations.chat import plain
from routing import approvals
from routing.conversations import buttons, replies, scope
from routing.conversations.text import without_call
from routing.handlers import keywords
from routing.handlers.context import HandlerContext
from routing.models import Approval, Message
from routing.pipeline.answers import NEVER_MIND
from routing.router import Intent, Outcome, Route
from routing.understand.answers import is_yes, says_only
from routing.understand.types import Understanding

TAP = "tap"  # Its key in a message's answers. The value is the button's action and value.
CORRECTED = "Its author corrected the request."
USE_THE_CARD = (
    "Words do not approve or reject anything. Use the buttons on the request's card in Slack,"
    " or Relay's queue."
)
NOTHING_WAITS = (
    "No request of yours is waiting here, so I cancelled nothing. A run that is under way has a"
    " Cancel button."
)
_TAKEN = {"approve": "Confirmed", "cancel": "Cancelled"}

_CONFIRM = r"confirm(?:ed)?(?: it| that| this)?"
_DECIDE = r"(?:approved?|reject(?:ed)?)(?: it| that| this)?|lgtm"
_CORRECTION = re.compile(r"\bi meant\b|\bwrong (?:one|ticket|action)\b|\binstead\W*\Z", re.I)


def recognise(message: Message) -> Understanding | None:
    tap = _tap(message, scope.conversation(message))
    if tap is None:
        return None
    message.addressed, message.answers = True, {TAP: tap}
    note = "The words stand for a tap on an earlier request's card, whose decision shows the rest."
    return Understanding(model=keywords.MODEL, intent=Intent.QUESTION, confidence=1, note=note)


@transaction.atomic
def press(context: HandlerContext) -> None:
    message = context.message
    action, _, value = message.answers[TAP].partition(":")
    told = USE_THE_CARD
    if action:
        told = buttons.press(context.author, action, value, outsider=message.outsider)
    if not told and action in _TAKEN:
        told = f"{_TAKEN[action]}: {context.workspace.approvals.get(pk=value).title}"
    if told:
        replies.reply(message, plain(told))
    Message.objects.filter(pk=message.pk).update(handled=True)


@keywords.on("cancel")
def nothing_to_cancel(context: HandlerContext) -> None:
    context.reply(NOTHING_WAITS)


def withdraw_corrected(message: Message) -> None:
    """After "sorry, I meant ENG-6", the delete of ENG-5 must not go on waiting."""
    if message.completes_id or not _CORRECTION.search(message.text):
        return
    last = _last_answered(scope.conversation(message).filter(author=message.author_id))
    mistaken = Approval.objects.filter(decision__message=last, state=Approval.State.PENDING)
    for approval in mistaken.exclude(decision__route=Route.PLAN):  # A plan is revised instead.
        approvals.withdraw(approval, actor=message.author, reason=CORRECTED)


def _tap(message: Message, conversation: QuerySet[Message]) -> str | None:
    """None if the words are no tap, and "" if they try to decide for an approver."""
    said = without_call(message.text)
    cards = Approval.objects.filter(decision__message__in=conversation).order_by("pk")
    waiting = cards.filter(state=Approval.State.PENDING)
    own = waiting.filter(decision__author=message.author_id)
    confirmable = own.filter(decision__outcome=Outcome.CONFIRM)

    def under_last_reply(found: QuerySet[Approval]) -> QuerySet[Approval]:
        return found.filter(decision__message=_last_answered(conversation))

    if "?" in message.text:
        return None
    if said.casefold() == "cancel":
        return _button("cancel", own)
    if says_only(NEVER_MIND, said):
        last = _last_answered(conversation.filter(author=message.author_id))
        return _button("cancel", own.filter(decision__message=last))
    if says_only("no|nope|nah|don't", said):
        return _button("cancel", under_last_reply(confirmable))
    if says_only("ask again", said):
        expired = cards.filter(state=Approval.State.EXPIRED, decision__author=message.author_id)
        return _button("ask_again", expired)
    if says_only(f"{_CONFIRM}|{_DECIDE}", said):
        meant = waiting
    elif is_yes(said):
        meant = under_last_reply(waiting if message.addressed else confirmable)
    else:
        return None
    # A yes that reached Relay late may have been typed before there was a card to read.
    confirms = not (message.late or "reject" in said.casefold())
    if confirms and (tap := _button("approve", meant & confirmable)):
        return tap
    return "" if meant.exists() else None


def _button(action: str, among: QuerySet[Approval]) -> str | None:
    newest = among.last()
    return f"{action}:{newest.pk}" if newest else None


def _last_answered(messages: QuerySet[Message]) -> Message | None:
    answered = messages.filter(replies__isnull=False).exclude(decision__model=keywords.MODEL)
    return answered.order_by("pk").last()
