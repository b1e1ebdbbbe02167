"""In a thread Relay speaks only when addressed, answered, asked or corrected."""

from dataclasses import replace

from routing.router import Intent
from routing.understand.flat import FlatReading
from routing.understand.grammar import Command, read_command
from routing.understand.grammar.actions import any_of, find_name
from routing.understand.grammar.guesses import CHANGES
from routing.understand.grammar.hedges import has, opens_with
from routing.understand.grammar.people import speaks_to_someone_else
from routing.understand.grammar.slots import REFERENCE, references
from routing.understand.grammar.words import END, OPENING, pattern, plain, skip
from routing.understand.old_operations import TicketOperation
from routing.understand.types import RELAY, ReaderInput

SURE = 0.97
_AMONG_THEMSELVES = (
    r"let'?s|(?:maybe |i think |i guess )?we(?:'ll| should| could| need| must| can| have to| ought)"
    r"|i(?:'ll| will| can(?!'t)|'m going to|'m gonna)|shall we|(?:can |could )?(?:some|any)"
    r"(?:one|body)"
)
HOW_TO_UNDO = "If I should undo a change, tap Undo under it or say “@Relay undo”."
RECENT_TURNS = 8
_AGAIN = r"(?:run|do) (?:it|that|them) (?:again|once more)|re-?run(?: it| that| them)?"
_ONCE_MORE = (
    r"(?:re)?try(?: it| that)?(?= again| on )|retry(?: it| that)?|run (?:it|that)|again"
    r"|one more time|(?:do it|(?:do the )?same)(?= (?:on|for) )"
)
_NOW_ON = r"\s*+(?:and|now)(?= (?:on|for) (?!me\b|us\b|now\b))"
_CORRECTS = r"(?:no|nope|wrong|oops|sorry|that's not|not that|i meant?)"


def is_plainly_for_relay(request: ReaderInput, command: Command) -> bool:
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


def is_about_a_ticket(request: ReaderInput) -> bool:
    """Whether it names one, or asks "who filed it?" of the one that Relay just showed."""
    text = plain(request.text)
    if references(text):
        return True
    shown = request.thread and pattern(rf"\W*+{REFERENCE}").match(request.thread[-1].text)
    return bool(shown) and opens_with("who|who's|when", text) and has("it|this|that", text)


def command_in(request: ReaderInput) -> Command | None:
    """The message's command. The author confirms whatever is taken from an earlier one."""
    if command := read_command(request.text, request.vocabulary):
        return _rerun(request, command)
    return _correction(request) or _repetition(request)


def _last_run(request: ReaderInput) -> Command | None:
    said = [turn.text for turn in request.thread[-RECENT_TURNS:] if turn.author != RELAY]
    commands = filter(None, (read_command(text, request.vocabulary) for text in reversed(said)))
    last = next(commands, None)
    return last if last and last.action and not (last.hedge or last.problem) else None


def _repetition(request: ReaderInput) -> Command | None:
    """After "run it again" or "same for api", the thread's last run with what is to differ."""
    again = f"{_AGAIN}|{_ONCE_MORE}" if _follows_relay(request) else _AGAIN
    text = plain(request.text)
    end = skip(rf"{OPENING}(?:{again})|{_NOW_ON}", text, 0)
    if end is None or not (last := _last_run(request)):
        return None
    now = read_command(f"run {last.action}{text[end:]}", request.vocabulary)
    return _over(last, now) if now and now.exact and not now.problem else None


def _over(last: Command, now: Command) -> Command:
    # A branch of one repo need not be in another.
    kept = last.parameters if now.repo in ("", last.repo) else {}
    return replace(now, repo=now.repo or last.repo, parameters=kept | now.parameters, stated=False)


def _rerun(request: ReaderInput, command: Command) -> Command:
    """To "run the tests again" is to run them on the branch that they ran on."""
    again = f"again|re-?(?:run|{any_of([command.action])})"
    if not (command.action and has(again, request.text)):
        return command
    last, actions = _last_run(request), request.vocabulary.actions
    if not last or find_name(actions, last.action) != find_name(actions, command.action):
        return command
    merged = _over(last, command)
    return command if merged.parameters == command.parameters else merged


def _follows_relay(request: ReaderInput) -> bool:
    return request.addressed or (bool(request.thread) and request.thread[-1].author == RELAY)


def _correction(request: ReaderInput) -> Command | None:
    """After "no, I meant ENG-5" or "same for ENG-5", the author's last command on that ticket."""
    form = (
        rf"{OPENING}(?:(?:wrong (?:one|ticket),? )?i meant|(?:do the )?same(?: thing)?)"
        rf" (?:on |for |with )?({REFERENCE})"
        rf"(?:,? not {REFERENCE})?{END}"
    )
    if not (meant := pattern(form).match(plain(request.text))):
        return None
    own = [turn.text for turn in request.thread if turn.author == request.author]
    earlier = read_command(own[-1], request.vocabulary) if own else None
    if not (earlier and (earlier.exact or earlier.stated)):
        return None
    changes = [each for each in earlier.operations if isinstance(each, TicketOperation)]
    if len(changes) != len(earlier.operations) or len({each.ticket for each in changes}) != 1:
        return None
    again = tuple(each.model_copy(update={"ticket": meant[1]}) for each in earlier.operations)
    return replace(earlier, operations=again, stated=False, ambiguous=False)


def keep_out_of_others_talk(request: ReaderInput, reading: FlatReading) -> FlatReading:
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
        return FlatReading(
            model=reading.model,
            intent=Intent.PM_ACTION,
            confidence=reading.confidence,
            to_relay=reading.to_relay,
            question=HOW_TO_UNDO,
        )
    unclear = reading.question or (reading.intent is Intent.RUN_ACTION and not reading.action)
    alone = all(turn.author in (RELAY, request.author) for turn in request.thread)
    orders = alone and reading.intent is Intent.PM_ACTION and opens_with(CHANGES, text)
    if unclear and not (orders or pattern(rf"\s*+{_CORRECTS}\b").match(text)):
        return _ignored(reading, 1 - reading.confidence)
    return reading


def _ignored(reading: FlatReading, confidence: float, to_relay: float | None = None) -> FlatReading:
    return FlatReading(
        model=reading.model,
        intent=Intent.IGNORE,
        confidence=confidence,
        to_relay=reading.to_relay if to_relay is None else to_relay,
    )
