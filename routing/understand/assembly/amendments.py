"""A reply that changes the proposal above it. Whatever it does not speak of stays proposed."""

from collections.abc import Sequence

from integrations.operations import FieldChange, Selection
from routing.understand.assembly import english
from routing.understand.assembly.clauses import ParsedClause
from routing.understand.assembly.edits import Edit, edits_in, has_value
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.tagging.words import NameType
from routing.understand.types import ParsedRequest

_AMENDING = english.words("but instead keep rather")
_LEAVING_OUT = english.WITHOUT | english.words("drop skip exclude don't dont")


def amended(clause: ParsedClause, changes: list[FieldChange], thread: ThreadMemory) -> list[Edit]:
    """The whole proposal as it now stands, or nothing if the clause is a request of its own."""
    proposed = [] if clause.complete else _proposed(thread)
    if len({tickets for tickets, _ in proposed}) != 1:
        return []
    tickets, keys = proposed[0][0], tuple(clause.said.names(NameType.TICKET))
    if keys or any(english.content(one.words) for one in clause.targets):
        gives_a_value = any(one.value and one.mode != "remove" for one in changes)
        if gives_a_value or not (fewer := _narrowed(tickets, keys, clause, thread)):
            return []
        tickets, changes = fewer, []
    elif not (changes and (clause.corrects or clause.replaces or clause.says(_AMENDING))):
        return []
    changes = [one for one in changes if has_value(one)]  # "Keep the priority" has none.
    fields = {one.field for one in changes}
    kept = [change for _, change in proposed if change.field not in fields]
    clause.amends, clause.wait = True, clause.wait or thread.last_requests[0].wait
    clause.guessed |= bool(kept or clause.criteria)
    return [(tickets, change) for change in (*kept, *changes)]


def postponed(clauses: Sequence[ParsedClause], thread: ThreadMemory) -> list[ParsedRequest]:
    """The proposal again, for a reply such as "wait until tomorrow"."""
    waits = [clause.wait for clause in clauses if clause.wait]
    proposed = thread.last_requests if len(waits) == 1 and thread.relay_asked_author else ()
    if not all(one.action or edits_in([one]) for one in proposed):
        return []
    later = {"wait": "".join(waits), "amends": True}
    return [one.model_copy(update=later) for one in proposed]


def narrows(clause: ParsedClause, thread: ThreadMemory) -> bool:
    """ "Leave ENG-7 out" reads as mere talk anywhere but under a proposal."""
    keys = tuple(clause.said.names(NameType.TICKET))
    return bool(_narrowed(Selection(), keys, clause, thread) and _proposed(thread))


def _narrowed(
    tickets: Selection, keys: tuple[str, ...], clause: ParsedClause, thread: ThreadMemory
) -> Selection | None:
    """For "leave out ENG-7" and "only ENG-4"."""
    if not keys or not {*keys} < {*thread.listed}:
        return None
    if clause.says(_LEAVING_OUT):
        return tickets.model_copy(update={"excluding": (*tickets.excluding, Selection(keys=keys))})
    return Selection(keys=keys) if clause.says(("only", "just")) else None


def _proposed(thread: ThreadMemory) -> list[Edit]:
    """The changes that Relay has just asked this author to confirm."""
    requests = thread.last_requests if thread.relay_asked_author else ()
    edits = edits_in(requests)
    whole = len(requests) == 1 and len(edits) == len(requests[0].operations)
    return edits if whole and all(has_value(change) for _, change in edits) else []
