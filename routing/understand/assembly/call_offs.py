"""Words that take back what was asked in an earlier message."""

import re
from collections.abc import Sequence

from routing.understand.assembly import english
from routing.understand.assembly.clauses import ParsedClause, fields_named
from routing.understand.assembly.edits import edits_in
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.words import NameType
from routing.understand.types import CallOff, ParsedRequest

_OUTRIGHT = re.compile(r"\b(?:cancel|abort|unschedule|call (?:it |that )?off|drop my)\b")
_STOPPING = english.words(
    "no nope nah not never nevermind nvm don't shouldn't stop hold forget scratch scrap skip ignore"
    " disregard leave off"
)
_NAMES = (NameType.TICKET, NameType.ACTION, NameType.REPO, NameType.CHOICE)


def forbid_if_called_off(clause: ParsedClause, thread: ThreadMemory) -> None:
    """The tagger takes "call off the tests" for a run, and "cancel it" for a ticket's status."""
    verb = _OUTRIGHT.search(clause.said.spelling)
    if not verb or clause.complete:
        return
    saved = (one.spelling for one in clause.actions if one.names(NameType.ACTION))
    if clause.kind is Kind.RUN and not any(verb[0] in name for name in saved):
        clause.kind, clause.actions, clause.wait = Kind.FORBIDDEN, [], ""
    elif clause.kind is Kind.CHANGE and len(clause.new_values) == 1 and not clause.criteria:
        own = english.content(word for one in clause.targets for word in one.words)
        if not own and thread.is_about_a_run:
            clause.kind, clause.new_values = Kind.FORBIDDEN, []


def found_in(
    clauses: Sequence[ParsedClause], requests: Sequence[ParsedRequest], thread: ThreadMemory
) -> tuple[CallOff, ...]:
    if any(request.amends for request in requests):  # Those words have altered the card instead.
        return ()
    found, talk = [], list[str]()
    for clause in clauses:
        outright = bool(_OUTRIGHT.search(clause.said.spelling))
        # Beside a request, "don't ship anything" only limits that request.
        stops = clause.kind is Kind.FORBIDDEN and not requests and _stops_all(clause, thread)
        if stops or (outright and clause.kind in (Kind.FORBIDDEN, Kind.CANNOT)):
            names = [name for name_type in _NAMES for name in clause.said.names(name_type)]
            found.append(
                CallOff(text=clause.own_words, names=(*(names or talk),), outright=outright)
            )
        elif clause.kind is Kind.BACKGROUND:  # "The rollback is still waiting, cancel it."
            talk = clause.said.names(NameType.ACTION)
    return tuple(found)


def _stops_all(clause: ParsedClause, thread: ThreadMemory) -> bool:
    """ "Not that one" only turns down a choice, and "don't touch the title" is about one field."""
    opening = [word.spelling for word in english.content(clause.said.words)[:1]]
    if opening == ["not"] or clause.says(("one", "other")) or not clause.says(_STOPPING):
        return False
    fields = fields_named(clause.said.words)
    return not fields or fields == {change.field for _, change in edits_in(thread.proposal)}
