"""Reads a whole message as commands: exactly, or else loosely, for the author to confirm."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from routing.understand.grammar import actions, create, slots
from routing.understand.grammar.clause import Clause
from routing.understand.grammar.forms import FORMS
from routing.understand.grammar.hedges import IF, LATER, WHEN, Hedge, Hedges, has
from routing.understand.grammar.people import read_tell
from routing.understand.grammar.rewording import reworded, with_proper_id
from routing.understand.grammar.tickets import after_the_verb, read_ticket_command
from routing.understand.grammar.words import (
    ASKING,
    END,
    OPENING,
    QUOTED,
    SEPARATOR,
    pattern,
    plain,
    skip,
)
from routing.understand.old_operations import Comment, GetTicket, Operation, SetAssignee, SetStatus
from routing.understand.types import Vocabulary

MAX_OPERATIONS = 500
MAX_VERBS = 200  # That are tried as the start of a command, in running text.

_VERBS = "|".join(
    [
        *filter(None, (form.verbs for form in FORMS)),
        create.VERBS,
        actions.VERBS,
        "turn|track|due|priority",
    ]
)

_EXACT_BOUNDARY = f"{END}|{SEPARATOR}"
_LOOSE_BOUNDARY = (
    rf"{_EXACT_BOUNDARY}|[:\"`~)]|'(?!\w)"
    r"| ?[(—]| - | :\w+:| ?[☀-➿🌀-🫿]"
    r"| (?:thanks|because|since|as|so|cause|cuz|it'?s|he|she|they|but|or"
    rf"|is|was|yet|though|already|yesterday|myself|earlier|{IF}|{WHEN}"
    rf"|(?:on |by |at |the )*(?:{LATER}))\b"
)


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
    command = (
        _exactly(text, vocabulary)
        or _with_a_loose_id(text, vocabulary)
        or _loosely(text, vocabulary)
    )
    if command is None:
        return None
    if not command.exact and (saved := actions.find_name(vocabulary.actions, command.action)):
        command = _with_details(command, actions.parameters_in(plain(text), saved))
    operations = tuple(_to_a_person(each, vocabulary.people) for each in command.operations)
    return replace(command, operations=operations)


def compile_forms() -> None:
    """The commoner forms. All of them would add too much to each start."""
    for form in FORMS:
        if not form.ambiguous:
            after_the_verb(form, _EXACT_BOUNDARY)


def opens_with_a_command(text: str, vocabulary: Vocabulary) -> bool:
    plain_text = plain(text)
    start = skip(OPENING, plain_text, 0) or 0
    return _clause(plain_text, text, start, vocabulary, (), _LOOSE_BOUNDARY) is not None


def _with_details(command: Command, elsewhere: dict[str, str]) -> Command:
    """In "I pushed to fix-login, run the tests", the branch stands outside the command."""
    known = {value.lower() for value in command.parameters.values()}
    more = {
        name: value
        for name, value in elsewhere.items()
        if known.isdisjoint(value.lower().split(" or "))
    }
    return replace(command, parameters=more | command.parameters)


def _with_a_loose_id(text: str, vocabulary: Vocabulary) -> Command | None:
    """The words "close eng 4" state a change, but "close port 80" has the same form."""
    proper = with_proper_id(text)
    command = _exactly(proper, vocabulary) if proper != text else None
    return command and replace(command, exact=False)


def _to_a_person(operation: Operation, people: Sequence[str]) -> Operation:
    """In "move ENG-4 to Bo", Bo is no status."""
    if isinstance(operation, SetStatus) and not pattern(slots.KNOWN_STATUS).match(operation.status):
        said = operation.status.casefold()
        if any(said in (name.casefold(), *name.casefold().split()[:1]) for name in people):
            return SetAssignee(ticket=operation.ticket, assignee=operation.status)
    return operation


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
        if count > MAX_OPERATIONS or skip(END, text, clause.end) is not None:
            return _whole(clauses, text)
        if (following := skip(SEPARATOR, text, clause.end)) is None:
            break
        position = following
    return None


def _whole(clauses: list[Clause], text: str) -> Command | None:
    if not any(clause.operations or clause.action for clause in clauses):
        return None
    if clauses[-1].taken_back:
        return _combine(clauses, hedge=Hedge.NEGATION)
    # In "move to done and archive ENG-4", the first may mean ENG-4 or the thread's ticket.
    targets = {getattr(each, "ticket", "it") for clause in clauses for each in clause.operations}
    stated = all(clause.literal for clause in clauses) and not (
        "" in targets and targets - {"", "it"}
    )
    reads = all(each.effect == "read" for clause in clauses for each in clause.operations)
    # "Close ENG-4?" wonders, and "can you close ENG-4?" asks.
    if "?" in pattern(rf"{QUOTED}|https?://\S*\w").sub("", text) and not _asks_politely(text):
        stated = stated and reads and not any(clause.action for clause in clauses)
    return _combine(clauses, exact=True, stated=stated)


def _asks_politely(text: str) -> bool:
    polite = f"{ASKING}|please|pls|plz"
    return has(polite, text[: skip(OPENING, text, 0)]) or has(rf"(?:{polite})(?=\s*+\?)", text)


def _loosely(original: str, vocabulary: Vocabulary) -> Command | None:
    as_typed = _scan(original, vocabulary)
    # Rewording must not reach into a title or a comment.
    if as_typed and any(
        getattr(each, "title", "") or isinstance(each, Comment) for each in as_typed.operations
    ):
        return as_typed
    direct = reworded(original)
    return as_typed if direct == plain(original) else _scan(direct, vocabulary)


def _scan(original: str, vocabulary: Vocabulary) -> Command | None:
    """The commands that stand anywhere in running text."""
    text = plain(original)
    hedges = Hedges(text)
    found: dict[Hedge | None, list[Clause]] = {}
    previous: Sequence[Operation] = ()
    position = count = 0
    verbs = rf"{_VERBS}|{actions.any_name(vocabulary.actions)}"
    words = pattern(rf"(?<![\w'/@.-])(?:(?P<ticket>{slots.REFERENCE})|(?:{verbs})\b)")
    for word in islice(words.finditer(text), MAX_VERBS):
        if (start := word.start()) < position:
            continue
        clause = _clause(text, original, start, vocabulary, previous, _LOOSE_BOUNDARY)
        if clause and _is_verb(clause, text, start):
            hedge = Hedge.NEGATION if clause.taken_back else hedges.around(start, clause.end)
            found.setdefault(hedge, []).append(clause)
            previous, position = clause.operations or previous, clause.end
            if (count := count + 1 + len(clause.operations)) > MAX_OPERATIONS:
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
        for_later = skip(rf" (?:on )?(?:{LATER})\b", text, clause.end) is not None
        return clause.end - start > len(clause.action) or (
            for_later and start == skip(OPENING, text, 0)
        )
    return skip(f"my |all |{slots.REFERENCE}", text, start) is None


def _clause(
    text: str,
    original: str,
    start: int,
    vocabulary: Vocabulary,
    previous: Sequence[Operation],
    boundary: str,
) -> Clause | None:
    created = create.read_create(text, original, start)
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
    if sum(len(clause.operations) for clause in clauses) > MAX_OPERATIONS:
        operations = ()
        problem = f"That is more than {MAX_OPERATIONS} changes. Could you send it in parts?"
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
