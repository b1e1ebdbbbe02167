"""Where the conversation shows that a clause is of another kind than it reads alone."""

from integrations.operations import ListTickets
from integrations.ticket_fields import FILTERS
from routing.understand.assembly import english
from routing.understand.assembly.clauses import Criterion, ParsedClause, names_in, phrase_of
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.tagging.labels import Kind, Unsupported
from routing.understand.tagging.words import NameType
from routing.understand.types import QuestionKind

_OF_CHANGES = (QuestionKind.HISTORY, QuestionKind.PULLS, QuestionKind.DEPLOYS)


def correct(
    clause: ParsedClause,
    following: ParsedClause | None,
    thread: ThreadMemory,
    *,
    is_first: bool,
    after_a_change: bool,
) -> None:
    if clause.kind in (Kind.CHANGE, Kind.READ) and not (following and following.new_values):
        is_change = (
            clause.kind is Kind.CHANGE if after_a_change else _repeats_a_change(clause, thread)
        )
        clause.kind = Kind.CHANGE if is_change else Kind.READ
    if clause.kind is Kind.CHANGE and _only_selects(clause) and is_first and not following:
        clause.kind = Kind.READ
    if clause.kind is Kind.CHANGE and _only_undoes(clause):
        clause.kind = Kind.UNDO
    verb = english.content(clause.said.words)[:1]
    if clause.unsupported is Unsupported.OPERATE and names_in(verb, NameType.ACTION):
        clause.kind, clause.guessed, clause.actions = Kind.RUN, True, [phrase_of(verb[0])]
    if clause.kind is Kind.CREATE and _is_there_already(clause, thread):
        clause.kind, clause.guessed = Kind.CHANGE, True
    if clause.kind is Kind.CHANGE and is_first:
        _turn_to_read_if_correcting(clause, thread)
    if clause.kind is Kind.READ and is_first and (about := _other_subject(clause, thread)):
        clause.kind, clause.question_kind, clause.asked = Kind.QUESTION, about, False


def _repeats_a_change(clause: ParsedClause, thread: ThreadMemory) -> bool:
    """ "Same for ENG-9" is a read after a read, and a change after a change."""
    if clause.complete or clause.new_values or not clause.targets or clause.criteria:
        return clause.kind is Kind.CHANGE
    bare = not english.content(clause.loose)
    if not bare or not (clause.repeats or clause.corrects or clause.kind is Kind.CHANGE):
        return clause.kind is Kind.CHANGE
    last = thread.last_operations
    changed = any(one.effect != "read" for one in last)
    clause.guessed |= changed and clause.kind is Kind.READ
    return changed if last else clause.kind is Kind.CHANGE


def _is_there_already(clause: ParsedClause, thread: ThreadMemory) -> bool:
    """ "Put it under ENG-5 as a subtask" is about the ticket that the thread speaks of."""
    moves = [one.field for one in clause.new_values] == ["parent"] and clause.says(("it",))
    creates = clause.says(english.words("create file new open add raise log"))
    others = {*thread.focus[0]} - {*clause.said.names(NameType.TICKET)}
    return moves and bool(others) and not (creates or clause.complete)


def _turn_to_read_if_correcting(clause: ParsedClause, thread: ThreadMemory) -> None:
    """After a list, "sorry, I meant Checkout" asks for another list and changes nothing."""
    if not clause.corrects or clause.complete or clause.names_tickets:
        return
    last = thread.last_operations
    filters = all(one.field in FILTERS for one in clause.new_values)
    if last and filters and all(isinstance(one, ListTickets) for one in last):
        clause.criteria = [
            Criterion(one.field, words=one.words, implied=tuple(filter(None, [one.implied])))
            for one in clause.new_values
        ]
        clause.kind, clause.new_values = Kind.READ, []


def _other_subject(clause: ParsedClause, thread: ThreadMemory) -> QuestionKind | None:
    """After a list of commits, "did any of them touch checkout?" is not about tickets."""
    if clause.complete or not clause.says(("them", "those", "these")):
        return None
    asked = [request.question_kind for request in thread.last_requests]
    about = asked[-1] if asked and not clause.says(english.TICKETS) else None
    return about if about in _OF_CHANGES else None


def _only_selects(clause: ParsedClause) -> bool:
    """Conditions with no verb and no value ask for a list."""
    asks = clause.new_values or clause.repeats or clause.corrects or clause.complete
    return bool(clause.criteria) and not (asks or clause.targets or english.content(clause.loose))


def _only_undoes(clause: ParsedClause) -> bool:
    """To undo the priority is not to clear it."""
    verb = [word.spelling for word in english.content(clause.said.words)[:1]]
    return verb == ["undo"] and all(one.mode in ("clear", "remove") for one in clause.new_values)
