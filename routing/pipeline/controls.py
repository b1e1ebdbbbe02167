"""What each control does. `routing.dialogue` has the words for them."""

from collections import defaultdict
from collections.abc import Callable

from django.db import transaction
from django.db.models import Q

from integrations.chat import plain
from routing import approvals, dialogue, jobs
from routing.conversations import buttons, replies, scope
from routing.dialogue import Command, Control
from routing.dialogue.controls import FOR_OUTSIDERS, IN_EVERY_MODE
from routing.handlers import help, waits
from routing.handlers.tickets import undo
from routing.models import Approval, Decision, Job, Message, Mode, Thread
from routing.pipeline import recording, situation
from routing.router import GUARDS, Outcome, Route
from routing.understand.types import Turn, Understanding

OUTSIDER = next(guard for guard in GUARDS if guard.name == "outsider")
USE_THE_CARD = (
    "Words do not approve or reject anything. Use the buttons on the request's card in Slack,"
    " or Relay's queue."
)
NOTHING_WAITS = (
    "I found no such request of yours waiting, so I cancelled nothing. Whatever is scheduled or"
    " under way has a Cancel button."
)
DROPPED = (
    "You corrected this while it was waiting, so I dropped the request and go by your new words."
)
CANCELLED = (
    "Cancelled. I'll start nothing more for that request. What is done already stays, and a run"
    " that is under way has a Cancel button."
)


@transaction.atomic
def run(message: Message, control: Control) -> None:
    command, outsider = control.command, message.involves_outsiders
    is_open = command in FOR_OUTSIDERS or message.thread.channel.open_for_reads
    columns = {"kind": Decision.Kind.CONTROL, "outsider": outsider}
    if outsider and not is_open:
        refusal = {"outcome": Outcome.REFUSE, "guard": OUTSIDER.name, "reason": OUTSIDER.reason}
        decision = recording.record_other(message, control, **columns, **refusal)
        text = f"I can't do that. {plain(OUTSIDER.reason)}" if decision.mode is Mode.LIVE else ""
    else:
        outcome = Outcome.SILENCE if command is Command.DROP else Outcome.REPLY
        mode = Mode.LIVE if command in IN_EVERY_MODE and _needs_reply(control) else message.mode
        recording.record_other(
            message, control, **columns, outcome=outcome, reason=command.value, mode=mode
        )
        text = HANDLERS[command](message, control) if mode is Mode.LIVE else ""
        if command is Command.STOP:  # In any mode.
            Thread.objects.filter(pk=message.thread_id).update(muted=True)
    if text:
        replies.reply(message, text)


def called_off_by(
    message: Message, move: dialogue.Move, found: Understanding, turns: tuple[Turn, ...]
) -> Control | None:
    """For a message that only reading has shown to take something back."""
    is_own = isinstance(move, dialogue.NewRequest) and message.understanding is None
    if (
        not (is_own and dialogue.cancelling.call_offs(message.text, found))
        or message.is_withdrawn()
    ):
        return None
    return dialogue.cancelling.in_other_words(situation.load(message, turns, cancels=True), found)


def cancel_beside_requests(message: Message, control: Control) -> None:
    """For "cancel the 1:30 deploy and run it at 2 instead", which goes on as a request."""
    is_open = message.thread.channel.open_for_reads or not message.involves_outsiders
    if control.command is Command.CANCEL and is_open:
        replies.reply(message, _cancel(message, control), name="cancelled")


def drop_if_corrected(message: Message) -> None:
    """If this message corrects a request that is stuck on a service, cancel that request."""
    if not dialogue.is_correction(message.text) or message.is_withdrawn():
        return
    earlier = scope.conversation(message).filter(pk__lt=message.pk).order_by("pk")
    # With no mention, it is for Relay only straight after the request.
    last = (earlier.filter(author=message.author_id) if message.addressed else earlier).last()
    if not (last and last.addressed and last.author_id == message.author_id) or last.is_withdrawn():
        return
    is_stuck = last.jobs.filter(state__in=Job.UNFINISHED).exclude(error="").exists()
    if is_stuck and not last.decisions.filter(route=Route.PLAN).exists():  # That is revised.
        with transaction.atomic():
            approvals.cancel_request(last, actor=message.author)
            if last.mode is Mode.LIVE:
                replies.reply(last, DROPPED, name="dropped")


def _needs_reply(control: Control) -> bool:
    """A "cancel" with nothing to cancel is no reason to speak while Relay is not live."""
    return control.command is not Command.CANCEL or bool(control.target)


def _stop(message: Message, control: Control) -> str:
    thread = message.thread
    text = "I'll stay out of this thread until someone mentions me."
    waiting = Q(decisions__approvals__state=Approval.State.PENDING)
    under_way = Q(jobs__state__in=Job.UNFINISHED)
    if thread.messages.exclude(pk=message.pk).filter(waiting | under_way).exists():
        text += " What is already waiting or under way goes on. To end it, tap Cancel on its card."
    return text


def _login(message: Message, control: Control) -> str:
    jobs.enqueue(
        "login.send", workspace_id=message.workspace_id, subject=message.pk, message=message
    )
    return ""


def _cancel(message: Message, control: Control) -> str:
    if not control.target:
        return NOTHING_WAITS
    parts: dict[int, list[int]] = defaultdict(list, {control.target: []})
    for work in control.works:
        parts[work.message_id] += [] if work.position is None else [work.position]
    ended = [
        words
        for asked in Message.objects.filter(pk__in=parts).order_by("pk")
        for words in approvals.cancel_request(asked, actor=message.author, parts=parts[asked.pk])
    ]
    return f"Cancelled: {'; '.join(ended)}" if ended else CANCELLED


def _confirm(message: Message, control: Control) -> str:
    told = _press(message, "approve", control.target)
    return told or plain(f"Confirmed: {Approval.objects.get(pk=control.target).title}")


def _undo(message: Message, control: Control) -> str:
    button = undo.last_button(message)
    return _press(message, button.action, button.value) if button else undo.NOTHING_TO_UNDO


def _press(message: Message, action: str, value: int | str) -> str:
    return plain(buttons.press(message.author, action, str(value), outsider=message.outsider))


# Each is given the message and the control, and returns the reply, or "".
HANDLERS: dict[Command, Callable[[Message, Control], str]] = {
    Command.HELP: lambda message, control: help.describe(message),
    Command.SCHEDULED: lambda message, control: waits.describe_scheduled(message),
    Command.STOP: _stop,
    Command.LOGIN: _login,
    Command.UNDO: _undo,
    Command.CONFIRM: _confirm,
    Command.CANCEL: _cancel,
    Command.ASK_AGAIN: lambda message, control: _press(message, "ask_again", control.target),
    Command.DECIDE: lambda message, control: USE_THE_CARD,
    Command.DROP: lambda message, control: "",
}
