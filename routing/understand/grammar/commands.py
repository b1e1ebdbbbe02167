"""Reads a whole message as commands: exactly, or else loosely, for the author to confirm."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz import process
from rapidfuzz.distance import OSA

from integrations.operations import GetTicket, Operation
from routing.understand.grammar import actions, slots
from routing.understand.grammar.clause import Clause
from routing.understand.grammar.create import read_create
from routing.understand.grammar.hedges import IF, LATER, WHEN, Hedge, Hedges, has
from routing.understand.grammar.people import read_tell
from routing.understand.grammar.tickets import read_ticket_command
from routing.understand.grammar.words import ASKING, END, OPENING, SEPARATOR, pattern, plain, skip
from routing.understand.types import Vocabulary

MOST_OPERATIONS = 500

_EXACT_BOUNDARY = f"{END}|{SEPARATOR}"
_LOOSE_BOUNDARY = (
    rf"{_EXACT_BOUNDARY}|[:\"'`~)]"
    r"| ?[(—]| - | (?:because|since|as|so|cause|cuz|it'?s|he|she|they|but|or"
    rf"|is|was|yet|though|already|yesterday|myself|earlier|{IF}|{WHEN}"
    rf"|(?:on |by |at |the )*(?:{LATER}))\b"
)
_PARTICIPLES = {
    "closed": "close", "reopened": "reopen", "assigned": "assign", "reassigned": "assign",
    "moved": "move", "marked": "mark", "set": "set", "archived": "archive", "deleted": "delete",
    "restored": "restore", "renamed": "rename", "labelled": "label", "labeled": "label",
    "tagged": "tag", "cancelled": "cancel", "canceled": "cancel", "unassigned": "unassign",
}  # fmt: skip
_OFTEN_MISTYPED = ("close", "assign", "archive", "delete", "reopen", "create", "comment", "move")
_OTHER_WORDS = ("clone", "chose", "lose", "love", "more", "mode", "commend", "crate", "movie")


@dataclass(frozen=True, kw_only=True)
class Command:
    """What a message asks for, as far as the grammar can tell."""

    operations: tuple[Operation, ...] = ()
    action: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    repo: str = ""
    stated: bool = False  # The whole message is this command, and can be read no other way.
    exact: bool = False  # The whole message is this command.
    ambiguous: bool = False  # It could as well be about code: "delete it".
    hedge: Hedge | None = None  # Why this is not asked for now. Nothing may be proposed.
    problem: str = ""  # Why it cannot be done as asked, for the author.


def read_command(text: str, vocabulary: Vocabulary) -> Command | None:
    return _exactly(text, vocabulary) or _loosely(text, vocabulary)


def _exactly(original: str, vocabulary: Vocabulary) -> Command | None:
    text = plain(original)
    position = skip(OPENING, text, 0) or 0
    clauses: list[Clause] = []
    previous: Sequence[Operation] = ()
    count = 0
    while clause := _clause(text, original, position, vocabulary, previous, _EXACT_BOUNDARY):
        clauses.append(clause)
        previous = clause.operations or previous
        count += len(clause.operations)
        if count > MOST_OPERATIONS or skip(END, text, clause.end) is not None:
            return _whole(clauses, text)
        if (following := skip(SEPARATOR, text, clause.end)) is None:
            break
        position = following
    return None


def _whole(clauses: list[Clause], text: str) -> Command | None:
    if not any(clause.operations or clause.action for clause in clauses):
        return None
    # "Close ENG-4?" wonders; "can you close ENG-4?" asks.
    asks = has(f"{ASKING}|please|pls|plz", text)
    wonders = not asks and "?" in text[clauses[-1].end - 1 :] + "".join(
        text[clause.end : clause.end + 1] for clause in clauses
    )
    return _combine(clauses, exact=True, stated=not wonders and all(c.literal for c in clauses))


def _loosely(original: str, vocabulary: Vocabulary) -> Command | None:
    original = _active_voice(_respelt(original))
    text = plain(original)
    hedges = Hedges(text)
    found: dict[Hedge | None, list[Clause]] = {}
    previous: Sequence[Operation] = ()
    position = count = 0
    for word in pattern(rf"(?<![\w'/@.-])(?:(?P<ticket>{slots.REFERENCE})|[a-z])").finditer(text):
        if (start := word.start()) < position:
            continue
        clause = _clause(text, original, start, vocabulary, previous, _LOOSE_BOUNDARY)
        if clause and _is_verb(clause, text, start):
            found.setdefault(hedges.around(start, clause.end), []).append(clause)
            previous, position = clause.operations or previous, clause.end
            if (count := count + 1 + len(clause.operations)) > MOST_OPERATIONS:
                break
        elif word["ticket"]:
            previous = [GetTicket(ticket=word["ticket"])]
    # With a condition anywhere, it is not known how much of the message hangs on it.
    for hedge in (Hedge.CONDITION, None, *Hedge):
        if hedge in found:
            return _combine(found[hedge], hedge=hedge)
    return None


def _is_verb(clause: Clause, text: str, start: int) -> bool:
    """In running text, "the build" is a thing, and "my tickets" or "tell Bo" no command."""
    if not (clause.operations or clause.action):
        return False
    before = text[max(0, start - 20) : start]
    if pattern(r"\b(?:the|an?|this|that|my|our|your|last|latest|of|in|on) \Z").search(before):
        return False
    if clause.action:
        return clause.end - start > len(clause.action)
    return skip("my |all ", text, start) is None


def _clause(
    text: str,
    original: str,
    start: int,
    vocabulary: Vocabulary,
    previous: Sequence[Operation],
    boundary: str,
) -> Clause | None:
    created = read_create(text, original, start)
    if created and skip(boundary, text, created.end) is not None:
        return created
    return (
        actions.read_action(text, start, vocabulary, boundary=boundary)
        or read_ticket_command(text, original, start, boundary=boundary, previous=previous)
        or read_tell(text, start, boundary=boundary)
    )


def _combine(
    clauses: list[Clause], *, exact: bool = False, stated: bool = False, hedge: Hedge | None = None
) -> Command:
    operations = tuple(dict.fromkeys(each for clause in clauses for each in clause.operations))
    runs = [clause for clause in clauses if clause.action]
    problem = ""
    if sum(len(clause.operations) for clause in clauses) > MOST_OPERATIONS:
        operations = ()
        problem = f"That is more than {MOST_OPERATIONS} changes. Could you send it in parts?"
    elif len(runs) > 1 or (runs and operations):
        problem = "I run a saved action by itself, one for each request. What should I do first?"
    run = runs[0] if runs else Clause(end=0)
    return Command(
        operations=operations,
        action=run.action,
        parameters=run.parameters,
        repo=run.repo,
        exact=exact,
        stated=stated and not problem,
        ambiguous=all(clause.ambiguous for clause in clauses if not clause.tell),
        hedge=hedge,
        problem=problem,
    )


def _respelt(text: str) -> str:
    """Put a mistyped first verb right: "clsoe ENG-4"."""
    found = pattern(rf"{OPENING}([a-z]{{4,9}})\b").match(plain(text))
    word = found[1].lower() if found else ""
    near = process.extractOne(word, _OFTEN_MISTYPED, scorer=OSA.distance, score_cutoff=1)
    if not found or not near or word in _OTHER_WORDS or word.endswith(("ed", "es", "ns", "ts")):
        return text
    return text[: found.start(1)] + near[0] + text[found.end(1) :]


def _active_voice(text: str) -> str:
    """ "ENG-4 can be closed" becomes "close ENG-4"."""
    passive = (
        rf"(?<![\w/-])({slots.REFERENCE}) (?:should|can|must|needs to|has to) "
        rf"(?:probably |now )?be ({'|'.join(_PARTICIPLES)})\b"
    )
    return pattern(passive).sub(
        lambda found: f"{_PARTICIPLES[found[2].casefold()]} {found[1]}", text
    )
