"""Words that take back what was asked in an earlier message."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from routing.understand.assembly import english
from routing.understand.assembly.clauses import ParsedClause, fields_named, names_in, spellings_of
from routing.understand.assembly.edits import edits_in
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.words import NameType, Word
from routing.understand.types import CallOff, ParsedRequest

_OUTRIGHT = re.compile(r"\b(?:cancel|abort|unschedule|call (?:it |that )?off|drop my)\b")
_STOPPING = english.words(
    "no nope nah not never nevermind nvm don't shouldn't stop hold forget scratch scrap skip ignore"
    " disregard leave off drop"
)
_MOVES = re.compile(r"\b(?:reschedule|postpone|delay|move) (?:the|my) ")
_NEGATED = re.compile(r"(?:\bnot|n't|\bnever|\bno need)(?: (?!mind)\w+){0,2} $")
_ENDS = english.words(", . ; ! - because since as instead")
_TIMES = (NameType.DATE, NameType.TIME, NameType.NUMBER)
_NAMES = (NameType.TICKET, NameType.ACTION, NameType.REPO, NameType.CHOICE)


def forbid_if_called_off(clause: ParsedClause, thread: ThreadMemory) -> None:
    """The tagger takes "call off the tests" for a run, and "cancel it" for a ticket's status."""
    if clause.complete:
        return
    verb = _OUTRIGHT.search(clause.said.spelling)
    saved = (one.spelling for one in clause.actions if one.names(NameType.ACTION))
    is_a_run = clause.kind is Kind.RUN or (
        clause.kind is Kind.CANNOT and clause.said.names(NameType.ACTION)
    )
    if is_a_run and verb and not any(verb[0] in name for name in saved):
        clause.kind, clause.actions, clause.wait = Kind.FORBIDDEN, [], ""
    elif clause.kind is Kind.CHANGE and verb and _cancels_something_unnamed(clause):
        own = english.content(word for one in clause.targets for word in one.words)
        if all(word.spelling in english.PLACES for word in own) and thread.is_about_a_run:
            clause.kind, clause.new_values = Kind.FORBIDDEN, []


def found_in(
    clauses: Sequence[ParsedClause], requests: Sequence[ParsedRequest], thread: ThreadMemory
) -> tuple[CallOff, ...]:
    if any(request.amends for request in requests):  # Those words have altered the card instead.
        return ()
    found, talk = list[CallOff](), list[str]()
    is_conditional = any(one.says(("if", "unless")) for one in clauses)
    for clause in clauses:
        verb = _OUTRIGHT.search(clause.said.spelling)
        if clause.kind is Kind.CHANGE and _cancels_something_unnamed(clause):
            names = _names_in(
                english.content(w for one in clause.targets for w in one.words), thread
            )
            found.append(
                CallOff(
                    text=clause.own_words, names=(*(names or talk),), outright=True, of_a_run=True
                )
            )
        elif verb and clause.kind in (Kind.FORBIDDEN, Kind.CANNOT):
            if not (is_conditional or _NEGATED.search(verb.string[: verb.start()])):
                found += (
                    CallOff(text=clause.own_words, names=(*(own or talk),), outright=True)
                    for own in _objects_of(verb, clause, thread)
                )
        elif clause.kind is Kind.FORBIDDEN and _stops_all(clause, thread):
            names = _first_names(clause)
            # Beside a request, "don't bother" may only limit that request.
            if not requests or clause.said.names(NameType.ACTION):
                found.append(CallOff(text=clause.own_words, names=(*(names or talk),)))
        elif clause.kind is Kind.RUN and clause.wait and _MOVES.search(clause.said.spelling):
            actions = clause.said.names(NameType.ACTION)
            found += (CallOff(text=name, names=(name,), outright=True) for name in actions[:1])
        elif clause.kind is Kind.BACKGROUND:  # "The rollback is still waiting, cancel it."
            talk = clause.said.names(NameType.ACTION)
    return tuple(found)


def _cancels_something_unnamed(clause: ParsedClause) -> bool:
    """ "Scrap the 5pm one" reads as a ticket's status, unless a run like that is waiting."""
    is_cancel = [one.implied for one in clause.new_values] == ["canceled"]
    is_cancel &= bool(clause.targets) and not clause.says(("won't", "wontfix", "mark"))
    nouns = any(spellings_of(one) & {"ticket", "issue", "bug", "task"} for one in clause.targets)
    return is_cancel and not (nouns or clause.said.names(NameType.TICKET) or clause.criteria)


def _first_names(clause: ParsedClause) -> list[str]:
    """Those of the first sentence that has any. The next may say what is wanted instead."""
    sentences = (list(run) for _, run in groupby(clause.said.words, lambda word: word.text == "."))
    found = ([name for one in _NAMES for name in names_in(words, one)] for words in sentences)
    return next(filter(None, found), [])


def _objects_of(verb: re.Match[str], clause: ParsedClause, thread: ThreadMemory) -> list[list[str]]:
    """The names of each thing that is to be cancelled."""
    after = clause.said.words[verb.string.count(" ", 0, verb.end()) + 1 :]
    phrase = takewhile(lambda word: word.spelling not in _ENDS, after)
    runs = groupby(phrase, lambda word: word.spelling == "and")
    found = [_names_in(english.content(run), thread) for is_joint, run in runs if not is_joint]
    return [names for names in found if names] or [[]]


def _names_in(words: list[Word], thread: ThreadMemory) -> list[str]:
    """A time counts only if nothing else is said. "The second one" has that run's names."""
    at = english.PLACES.get(words[0].spelling) if len(words) == 1 else None
    if at is not None and at < len(thread.proposal) > 0:
        return [thread.proposal[at].action, *thread.proposal[at].parameters.values()]
    timeless = [word for word in words if word.names.keys().isdisjoint(_TIMES)]
    return [
        next((word.names[one] for one in _NAMES if one in word.names), word.spelling)
        for word in timeless or words
    ]


def _stops_all(clause: ParsedClause, thread: ThreadMemory) -> bool:
    """ "Not that one" only turns down a choice, and "don't touch the title" is about one field."""
    opening = [word.spelling for word in english.content(clause.said.words)[:1]]
    if opening == ["not"] or clause.says(("other",)) or not clause.says(_STOPPING):
        return False
    fields = fields_named(clause.said.words)
    return not fields or fields == {change.field for _, change in edits_in(thread.proposal)}
