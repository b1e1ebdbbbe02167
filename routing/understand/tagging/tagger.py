"""Reads a message with the built-in model."""

from routing.router import Intent
from routing.understand.tagging import addressee, decoding, network
from routing.understand.tagging.encoding import MAX_PIECES, Setting
from routing.understand.tagging.labels import TICKET_WORK, Kind
from routing.understand.tagging.spotter import spot
from routing.understand.tagging.types import Tagging
from routing.understand.tagging.words import NameType
from routing.understand.types import RELAY, ReaderInput

MAX_CHARACTERS_OF_A_REPLY = 300  # The start of Relay's last reply shows what it was about.


def tag(request: ReaderInput) -> Tagging:
    words = spot(request.text, request.vocabulary)
    if not words:
        intents = {intent: float(intent is Intent.IGNORE) for intent in Intent}
        return Tagging(parts=(), intents=intents, to_relay=float(request.addressed))
    scores = network.score(words, setting_of(request))
    if request.addressed and NameType.RELAY in words[0].names:
        scores = decoding.as_spoken_to_relay(scores)
    parts = tuple(decoding.parts_of(request.text, words, scores))
    to_relay = 1.0
    if not request.addressed:
        work = [part.confidence for part in parts if part.kind in (*TICKET_WORK, Kind.RUN)]
        to_relay = addressee.chance(request, commands=max(work, default=0))
    return Tagging(parts=parts, intents=decoding.intents_of(scores), to_relay=to_relay)


def warm_up() -> None:
    """Loads the model and sizes its memory, so that no message waits for that."""
    tag(ReaderInput(text="clsoe " + "this " * MAX_PIECES))


def setting_of(request: ReaderInput) -> set[Setting]:
    thread = request.thread
    reply = next((turn.text for turn in reversed(thread) if turn.author == RELAY), "")
    words = spot(reply[:MAX_CHARACTERS_OF_A_REPLY], request.vocabulary) if reply else []
    shown = {name_type for word in words for name_type in word.names}
    holds = {
        Setting.OVERHEARD: not request.addressed,
        Setting.IN_THREAD: bool(thread) or not request.addressed,
        Setting.AMONG_OTHERS: any(turn.author not in (RELAY, request.author) for turn in thread),
        Setting.AFTER_RELAY: bool(thread) and thread[-1].author == RELAY,
        Setting.ASKED: any(word.text == "?" for word in words),
        Setting.SHOWED_TICKETS: NameType.TICKET in shown,
        Setting.SHOWED_RUN: NameType.ACTION in shown and NameType.TICKET not in shown,
    }
    return {setting for setting, true in holds.items() if true}
