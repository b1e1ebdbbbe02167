"""Understandings that no model makes: what a button asks for, and what an answer adds."""

from typing import Any

from integrations.operations import ChangeTicket, UndoChanges
from routing.router import Intent
from routing.understand.types import SILENT, ParsedRequest, Understanding


def undo(decision_id: int) -> Understanding:
    operations = (UndoChanges(decision_id=decision_id),)
    request = ParsedRequest(
        intent=Intent.PM_ACTION, confidence=1, operations=operations, stated=True
    )
    return Understanding(model="button", requests=(request,))


def plan_change() -> Understanding:
    request = ParsedRequest(intent=Intent.CODE_TASK, confidence=1)
    return Understanding(model="keyword", requests=(request,))


def one_request(stored: Any, position: int) -> Understanding:
    """One request of an earlier message, without the others, which have been dealt with."""
    whole = Understanding.model_validate(stored)
    return whole.model_copy(update={"requests": (whole.requests[position],), "not_done": ()})


def with_answer(before: Understanding, about: str, value: str) -> Understanding:
    return _changed(before, answers=before.requests[0].answers | {about: value})


def with_intent(before: Understanding, intent: Intent, *, about: str) -> Understanding:
    chosen = _changed(with_answer(before, about, intent), intent=intent, confidence=1.0)
    return chosen.model_copy(update={"note": "The author chose the intent."})


def clarified(
    before: Understanding, together: Understanding, said: tuple[tuple[str, str], ...]
) -> Understanding:
    """`together` is the request read again with what its author has `said` about it."""
    first = before.requests[0]
    if all(request.intent in SILENT for request in together.requests):
        # Rule 1 must not swallow an answer that was no help: the question is asked again.
        together = before
    text = {"text": first.text} if len(together.requests) == 1 else {}
    return _changed(together, answers=first.answers, clarifications=said, **text)


def without_call_offs(found: Understanding) -> Understanding | None:
    """What a message asks for besides calling work off, if anything."""

    def is_more(request: ParsedRequest) -> bool:
        values = [
            one.change.value if isinstance(one, ChangeTicket) else "" for one in request.operations
        ]
        may_be_it = request.cannot or request.question or values == ["canceled"]
        has_its_words = any(one.text in (request.text or one.text) for one in found.call_offs)
        return request.intent not in SILENT and not (may_be_it and has_its_words)

    rest = tuple(filter(is_more, found.requests))
    return found.model_copy(update={"requests": rest}) if rest else None


def only_plain_work(found: Understanding, *, threshold: float) -> Understanding:
    """Keep the requests that are surely about a ticket, code or a saved action."""

    def is_work(request: ParsedRequest) -> bool:
        about_code = request.repo or request.needs_repo or request.intent is Intent.CODE_TASK
        named = request.operations or request.action or about_code
        return bool(named) and request.confidence >= threshold

    if work := tuple(filter(is_work, found.requests)):
        return found.model_copy(update={"requests": work})
    note = "It was written to a person, and is not plainly about a ticket, code or a saved action."
    return _changed(found, intent=Intent.IGNORE).model_copy(update={"note": note})


def _changed(understanding: Understanding, **fields: Any) -> Understanding:
    requests = tuple(request.model_copy(update=fields) for request in understanding.requests)
    return understanding.model_copy(update={"requests": requests})
