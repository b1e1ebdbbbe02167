"""Whether to speak about a thread message that is not addressed to Relay."""

import re

from integrations.operations import ChangeTicket
from routing.router import Intent
from routing.understand.assembly import sentences
from routing.understand.types import RELAY, SILENT, ParsedRequest, ReaderInput, Understanding

UNSURE = 0.6  # Under this, in a thread of two, Relay asks what was meant.
SURELY_FOR_RELAY = 0.85  # Colleagues give each other orders too.


def is_overheard(request: ReaderInput) -> bool:
    return bool(request.thread) and not request.addressed


def is_alone_with_relay(request: ReaderInput) -> bool:
    return all(turn.author in (RELAY, request.author) or turn.from_app for turn in request.thread)


def names_relay(text: str) -> bool:
    return "relay" in text.casefold()


def silence(intent: Intent, confidence: float) -> tuple[ParsedRequest]:
    return (ParsedRequest(intent=intent, confidence=min(1, confidence)),)


def heard(request: ReaderInput, found: Understanding) -> Understanding:
    """Among several people Relay speaks only of what is clear. With one, it asks."""
    if not is_overheard(request) or found.requests[0].intent in SILENT:
        return found
    if found.requests[0].amends:  # It speaks of the author's own card.
        return found
    if found.to_relay < 0.5 or _is_a_bystanders_guess(request, found.requests[0]):
        kept: tuple[ParsedRequest, ...] = ()
    elif is_alone_with_relay(request):
        kept = tuple(_asking(each, found.to_relay) for each in found.requests)
    else:
        kept = found.requests if _is_clear(found.requests[0], found.to_relay) else ()
    if kept:
        return found.model_copy(update={"requests": kept})
    ignored = silence(Intent.IGNORE, max(0.5, 1 - found.to_relay))
    return found.model_copy(update={"requests": ignored, "not_done": ()})


def _is_a_bystanders_guess(request: ReaderInput, found: ParsedRequest) -> bool:
    """ "I need staging until two" names no action, and its author has asked for none here."""
    is_new_here = all(turn.author != request.author for turn in request.thread)
    words = re.findall(r"\w+", f"{found.action} relay again rerun retry")
    unnamed = not any(word in request.text.casefold() for word in words)
    return bool(found.action) and is_new_here and unnamed and not found.stated


def _asking(request: ParsedRequest, to_relay: float) -> ParsedRequest:
    """The router keeps quiet when unsure, so Relay says what it is sure of: that it was asked."""
    if request.confidence >= UNSURE:
        return request
    shown = request.operations or request.action or request.cannot
    question = request.question or ("" if shown else sentences.UNCLEAR)
    return request.model_copy(
        update={"confidence": to_relay, "question": question, "stated": False}
    )


def _is_clear(request: ParsedRequest, to_relay: float) -> bool:
    if request.question or request.cannot or request.confidence < UNSURE:
        return False
    if request.intent is Intent.RUN_ACTION:
        return bool(request.action) and to_relay >= SURELY_FOR_RELAY
    changed = [one.tickets for one in request.operations if isinstance(one, ChangeTicket)]
    if not request.stated and any(tickets.is_empty for tickets in changed):
        return False
    return (request.stated and bool(request.operations)) or to_relay >= SURELY_FOR_RELAY
