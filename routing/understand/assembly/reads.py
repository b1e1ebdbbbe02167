"""The operations of a clause that asks to see tickets."""

import re

from integrations.operations import (
    GetTicket,
    ListTickets,
    Operation,
    Selection,
)
from routing.understand.assembly.clauses import (
    ParsedClause,
    names_in,
)
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.assembly.selections import related
from routing.understand.assembly.targets import TargetReader
from routing.understand.tagging.words import NameType

_EXCLUSIVE = ("assignee", "project", "team")
_NARROWS = re.compile(
    r"^(?:@\w+ )?(?:(?:ok|now|and|,) )*(?:only|just)\b(?! (?:show|list|give|tell|check|\w+ing))"
    r"|\b(?:narrow|filter) (?:it|that|this|them|down)\b|\b(?:from|of|in|on) th(?:at|is) list\b"
    r"|\b(?:in|anything) there\b"
)


def operations(clause: ParsedClause, targets: TargetReader) -> list[Operation]:
    selector, background = targets.selector, targets.values.background
    found = targets.select(clause) if clause.names_tickets or targets.tracker(clause) else []
    goes_on = clause.repeats or clause.corrects or _NARROWS.search(clause.said.spelling)
    last = _last_list(selector.thread) if goes_on else None
    if len(found) == 1 and found[0].keys and _cannot_be_among(found[0], selector.thread):
        found = [Selection(conditions=found[0].conditions)]
    if last and not clause.targets:
        own = found[0].conditions if found else ()
        kept = [one for one in last.tickets.conditions if one.field not in {c.field for c in own}]
        found = [Selection(conditions=(*kept, *own))]
    if not found and (keys := names_in(clause.loose, NameType.TICKET)):
        found = [Selection(keys=tuple(keys))]
    if not found and clause.says(("it", "its")) and selector.thread.focus[0]:
        found = selector.unnamed(clause)
    # "Do we have a ticket for that?" is about the problem that was just told of.
    about_it = clause.says(("for", "about")) and clause.says(("this", "that", "it"))
    about_it |= bool(background) and clause.says(("already", "existing"))
    if about_it and all(each.is_empty for each in (*found, *selector.subject)):
        return [ListTickets(tickets=Selection(description=background, one=True))]
    found = found or selector.subject or [Selection()]
    if clause.with_children and not any(one.field == "parent" for one in clause.criteria):
        found = [related("parent", found)]
    selector.subject = found
    summary = last.summary if last and clause.summary == "list" else clause.summary
    return [
        GetTicket(tickets=each)
        if _is_named(each, clause)
        else ListTickets(
            tickets=each, summary=summary, group_by=clause.group_by, ranking=clause.ranking
        )
        for each in found
    ]


def last_search(thread: ThreadMemory) -> str:
    if not (thread.relay_spoke_last and (last := _last_list(thread))):
        return ""
    if not all(one.stated for one in thread.last_requests):  # "For this" has no words of its own.
        return ""
    texts = [text for one in last.tickets.conditions if one.field == "text" for text in one.values]
    return last.tickets.description or " ".join(texts)


def _last_list(thread: ThreadMemory) -> ListTickets | None:
    last = thread.last_operations
    return next((each for each in last if isinstance(each, ListTickets)), None)


def _cannot_be_among(tickets: Selection, thread: ThreadMemory) -> bool:
    """No ticket is its own blocker, and none of Bo's is in a list of Ana's."""
    if any(one.values == tickets.keys for one in tickets.conditions):
        return True
    last = _last_list(thread) if tickets.conditions else None
    return any(
        one.field == other.field in _EXCLUSIVE
        and one.test == other.test == "is"
        and not (one.negated or other.negated or {*one.values} & {"me", *other.values})
        and other.values != ("me",)
        for one in tickets.conditions
        for other in (last.tickets.conditions if last else ())
    )


def _is_named(tickets: Selection, clause: ParsedClause) -> bool:
    """Whether a read shows these very tickets, and does not look for any."""
    looks = tickets.conditions or tickets.excluding or clause.summary != "list" or clause.group_by
    return not (looks or clause.ranking) and bool(
        tickets.keys or tickets.one or (clause.targets and tickets.is_empty)
    )
