"""In a thread Relay speaks only when addressed, answered, asked or corrected."""

from dataclasses import replace

from integrations.operations import TicketOperation
from routing.router import Intent
from routing.understand.grammar import Command, read_command
from routing.understand.grammar.hedges import has, opens_with
from routing.understand.grammar.people import speaks_to_someone_else
from routing.understand.grammar.slots import REFERENCE, references
from routing.understand.grammar.words import END, OPENING, pattern, plain
from routing.understand.types import RELAY, Request, Understanding

SURE = 0.97
_AMONG_THEMSELVES = (
    r"let'?s|(?:maybe |i think |i guess )?we(?:'ll| should| could| need| must| can| have to| ought)"
    r"|i(?:'ll| will| can(?!'t)|'m going to|'m gonna)|shall we|(?:can |could )?(?:some|any)"
    r"(?:one|body)"
)
HOW_TO_UNDO = "If I should undo a change, tap Undo under it or say “@Relay undo”."
RECENT_TURNS = 8
_AGAIN = r"(?:run|do) (?:it|that|them) (?:again|once more)|re-?run(?: it| that| them)?"
_CORRECTS = r"(?:no|nope|wrong|oops|sorry|that's not|not that|i meant?)"


def is_plainly_for_relay(request: Request, command: Command) -> bool:
    """Whether the grammar alone settles the message, so that no model need read it."""
    if not command.exact:
        return False
    if command.ambiguous and not any(references(turn.text) for turn in request.thread):
        return False
    if request.addressed or not request.thread:
        return True
    # "Yes, close it" after Ana's "shall I close it?" is for Ana.
    last = request.thread[-1]
    return last.author in (RELAY, request.author) or "?" not in last.text


def refers_back(request: Request) -> Command | None:
    """What a message means that only points at an earlier command. The author confirms it."""
    return _correction(request) or _repetition(request)


def _repetition(request: Request) -> Command | None:
    if not pattern(f"{OPENING}(?:{_AGAIN}){END}").match(plain(request.text)):
        return None
    said = [turn.text for turn in request.thread[-RECENT_TURNS:] if turn.author != RELAY]
    commands = filter(None, (read_command(text, request.vocabulary) for text in reversed(said)))
    last = next(commands, None)
    return replace(last, stated=False) if last and last.exact and last.action else None


def _correction(request: Request) -> Command | None:
    """After "no, I meant ENG-5", the author's last command on that ticket, to be confirmed."""
    form = (
        rf"{OPENING}(?:wrong (?:one|ticket),? )?i meant (?:on |for )?({REFERENCE})"
        rf"(?:,? not {REFERENCE})?{END}"
    )
    if not (meant := pattern(form).match(plain(request.text))):
        return None
    own = [turn.text for turn in request.thread if turn.author == request.author]
    earlier = read_command(own[-1], request.vocabulary) if own else None
    if not (earlier and earlier.exact):
        return None
    changes = [each for each in earlier.operations if isinstance(each, TicketOperation)]
    if len(changes) != len(earlier.operations) or len({each.ticket for each in changes}) != 1:
        return None
    again = tuple(each.model_copy(update={"ticket": meant[1]}) for each in earlier.operations)
    return replace(earlier, operations=again, stated=False, ambiguous=False)


def keep_out_of_others_talk(request: Request, reading: Understanding) -> Understanding:
    """Outside the four cases for speaking, the intent is `ignore`, even in talk of work."""
    if request.addressed or not request.thread:
        return reading
    text = plain(request.text)
    if speaks_to_someone_else(request):
        return _ignored(reading, SURE, to_relay=min(reading.to_relay, 1 - SURE))
    if reading.intent in (Intent.IGNORE, Intent.CHIT_CHAT):
        return reading
    if opens_with(_AMONG_THEMSELVES, text) and not has("you|relay", text):
        return _ignored(reading, max(reading.confidence, 1 - reading.confidence))
    if pattern(rf"{OPENING}undo(?: (?:it|that|this))?{END}").match(text):
        return Understanding(
            model=reading.model,
            intent=Intent.PM_ACTION,
            confidence=reading.confidence,
            to_relay=reading.to_relay,
            question=HOW_TO_UNDO,
        )
    unclear = reading.question or (reading.intent is Intent.RUN_ACTION and not reading.action)
    if unclear and not pattern(rf"\s*+{_CORRECTS}\b").match(text):
        return _ignored(reading, 1 - reading.confidence)
    return reading


def _ignored(
    reading: Understanding, confidence: float, to_relay: float | None = None
) -> Understanding:
    return Understanding(
        model=reading.model,
        intent=Intent.IGNORE,
        confidence=confidence,
        to_relay=reading.to_relay if to_relay is None else to_relay,
    )
