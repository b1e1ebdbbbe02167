"""The "Wrong?" button, and reading recent messages again with a newly trained head."""

from typing import Any

from integrations.chat import Button, plain
from routing.conversations import buttons, replies
from routing.handlers.context import turns
from routing.models import Decision, Job, Message, Person
from routing.models.learning import Correction, Head
from routing.pipeline.reading import Names
from routing.router import Intent
from routing.understand.learning import corrections, heads
from routing.understand.types import SILENT, ReaderInput, Understanding

MAX_PREVIEWED = 200
WRONG = "wrong"


def ask_what_was_meant(person: Person, value: str) -> None:
    message = _message(person, value)
    buttons.require_live(message)
    read = _first_decision(message).intent
    others = [
        Button(label, "meant", f"{value}:{intent}")
        for intent, label in corrections.LABELS.items()
        if intent != read
    ]
    took = corrections.LABELS[Intent(read)]
    replies.reply(
        message,
        f"I took that for “{took}”. What was it?",
        name=WRONG,
        buttons=[*others, Button("That was right", "meant", f"{value}:{read}")],
    )


def record_what_was_meant(person: Person, value: str) -> None:
    message_id, _, intent = value.partition(":")
    message = _message(person, message_id)
    if intent not in corrections.LABELS:
        raise buttons.Refused(buttons.GONE)
    buttons.require_live(message)
    # An answer such as "api" teaches nothing, so the correction goes to the request it completes.
    decision = _first_decision(message.original)
    correction = corrections.correct(decision, intent=Intent(intent), actor=person)
    text = f"Noted: {plain(person.name)} says that was “{corrections.LABELS[Intent(intent)]}”."
    if correction.state == Correction.State.PROPOSED:
        text += " An approver will look at it."
    if intent != _first_decision(message).intent:
        text += " This undoes nothing and starts nothing."
    replies.reply(message, text, name=WRONG)


def _first_decision(message: Message) -> Decision:
    return message.decisions.get(kind=Decision.Kind.REQUEST, position=0)


def _message(person: Person, message_id: str) -> Message:
    return person.workspace.messages.get(pk=buttons.number(message_id))


def train(job: Job) -> None:
    waiting = Head.objects.filter(pk=job.subject, state=Head.State.TRAINING)
    if (head := waiting.first()) is None:
        return
    compared, changes = _compare(head)
    waiting.update(state=Head.State.PREVIEW, compared=compared, changes=changes)


def _compare(head: Head) -> tuple[int, list[dict[str, Any]]]:
    """How many recent decisions were read with both heads, and those where the two differ."""
    from routing.understand.readers import with_head

    workspace = head.workspace
    old, new = with_head(heads.active(workspace)), with_head(head)
    recent = workspace.decisions.filter(
        message__erased=False, message__completes=None, kind=Decision.Kind.REQUEST, position=0
    )
    decisions = recent.select_related("message", "author").order_by("-created_at")[:MAX_PREVIEWED]
    names, changes = Names(workspace), []
    for decision in decisions:
        request = _request(decision, names)
        before, after = (_gist(reader.read(request), workspace.threshold) for reader in (old, new))
        if (before["intent"], before["unsure"]) != (after["intent"], after["unsure"]):
            changes.append({"decision": decision.pk, "before": before, "after": after})
    return len(decisions), changes


def _request(decision: Decision, names: Names) -> ReaderInput:
    return ReaderInput(
        text=decision.message.text,
        author=decision.author.name,
        addressed=decision.addressed,
        thread=turns(decision.message),
        vocabulary=names.known_to(decision.author),
    )


def _gist(found: Understanding, threshold: float) -> dict[str, Any]:
    reading = found.requests[0]
    speaks = reading.intent not in SILENT
    unsure = speaks and reading.confidence < threshold
    return {"intent": reading.intent, "confidence": reading.confidence, "unsure": unsure}
