"""From changes to operations, with one value for each field of each ticket."""

from collections.abc import Iterable, Sequence

from integrations.operations import (
    ChangeTicket,
    Comment,
    CreateTicket,
    DeleteTicket,
    FieldChange,
    Operation,
    Selection,
)
from integrations.ticket_fields import FIELDS
from routing.understand.assembly.clauses import CHILD, COMMENT, DELETED, ParsedClause
from routing.understand.types import ParsedRequest

Edit = tuple[Selection, FieldChange]

DELETION = FieldChange(field=DELETED)
_GIVING = {"add", "put", "move", "give", "stick"}


def paired(
    tickets: list[Selection], changes: list[FieldChange], clause: ParsedClause
) -> list[Edit]:
    """Each change goes to all the tickets, except in "ENG-1 and ENG-2 to Bo and Ana"."""
    if DELETION in changes and any(one.mode in ("clear", "remove") for one in changes):
        clause.guessed = True  # "That deadline is made up, get rid of it" keeps the ticket.
        changes = [one for one in changes if one != DELETION]
    singles = [
        each
        for one in tickets
        for each in ([Selection(keys=(key,)) for key in one.keys] if is_plain(one) else [one])
    ]
    if len(singles) == 2 and len(changes) == 1 and _swaps(clause, changes[0], singles):
        clause.guessed = True  # A key stands for that ticket's value.
        values = [FieldChange(field=changes[0].field, value=one.keys[0]) for one in singles]
        return list(zip(singles, values[::-1], strict=True))
    if len(singles) == 2 and len(changes) == 1 and (given := _handed_on(clause, changes[0])):
        clause.guessed = True
        return [(singles[0], changes[0]), (singles[1], given)]
    edits: list[Edit] = []
    for field in dict.fromkeys(one.field for one in changes):
        alike = [one for one in changes if (one.field, one.mode) == (field, "set")]
        said = sum(one.field == field for one in clause.new_values)
        if len(singles) == len(alike) == said > 1 and _differ(alike):
            clause.guessed, changes = True, [one for one in changes if one not in alike]
            edits += zip(singles, alike, strict=True)
    return edits + [edit for one in tickets for each in changes for edit in edits_for(one, each)]


def _swaps(clause: ParsedClause, change: FieldChange, tickets: list[Selection]) -> bool:
    single = change.field in ("assignee", "priority", "due", "estimate", "cycle", "project")
    named = all(map(is_plain, tickets))
    return single and named and not change.value and clause.says(("swap", "switch", "trade"))


def _handed_on(clause: ParsedClause, change: FieldChange) -> FieldChange | None:
    """ "Take the label off ENG-1 and put it on ENG-2" gives the second what the first loses."""
    if change.mode not in ("remove", "clear") or len(clause.targets) != 2:
        return None
    start, end = (one.words[0].start for one in clause.targets)
    between = {word.spelling for word in clause.loose if start < word.start < end}
    named = (
        name for one in clause.new_values for w in one.words.words for name in w.names.values()
    )
    value = change.value or next(named, "")
    if not (value and between & _GIVING):
        return None
    return FieldChange(field=change.field, mode=FIELDS[change.field].modes[0], value=value)


def is_plain(tickets: Selection) -> bool:
    return bool(tickets.keys) and tickets == Selection(keys=tickets.keys)


def _differ(changes: list[FieldChange]) -> bool:
    """A status is often said twice: "they are waiting on reviewers, so In Review"."""
    values = {str(change.value).casefold() for change in changes if _weight(change) == 2}
    return len(values) == len(changes)


def edits_in(requests: Iterable[ParsedRequest]) -> list[Edit]:
    edits: list[Edit] = []
    for operation in (each for request in requests for each in request.operations):
        match operation:
            case ChangeTicket():
                edits.append((operation.tickets, operation.change))
            case Comment():
                edits.append((operation.tickets, FieldChange(field=COMMENT, value=operation.body)))
            case DeleteTicket():
                edits.append((operation.tickets, DELETION))
    return edits


def new_in(request: ParsedRequest) -> list[list[FieldChange]]:
    """The changes of each new ticket, as `operations_of` takes them."""
    return [
        [
            FieldChange(field=name, value=getattr(one, name))
            for name in ("title", "description")
            if getattr(one, name)
        ]
        + list(one.changes)
        for one in request.operations
        if isinstance(one, CreateTicket)
    ]


def operations_of(
    new: Sequence[list[FieldChange]], edits: Sequence[Edit], *, shared: bool
) -> tuple[list[Operation], bool]:
    """One request's operations, and whether two of its values contradicted each other.

    `shared`: two people were named together, so the second is no correction of the first.
    """
    tickets = [list(changes) for changes in new]
    by_tickets: dict[Selection, list[FieldChange]] = {}
    for selection, change in edits:
        folds = selection.new and selection == Selection(new=selection.new)
        if folds and change.field in FIELDS and max(selection.new) < len(tickets):
            for at in selection.new:
                tickets[at].append(change)
        else:
            by_tickets.setdefault(selection, []).append(change)
    for at, changes in enumerate(tickets):
        for change in [one for one in changes if one.field not in FIELDS]:
            changes.remove(change)
            for selection, turned in edits_for(Selection(new=(at,)), change):
                by_tickets.setdefault(selection, []).append(turned)
    settled = [
        _settled(_for_all_people(changes) if shared else changes)
        for changes in (*tickets, *by_tickets.values())
    ]
    created = [_creation(kept) for kept, _ in settled[: len(tickets)]]
    changed = [
        _operation(selection, change)
        for selection, (kept, _) in zip(by_tickets, settled[len(tickets) :], strict=True)
        for change in kept
    ]
    return [*created, *changed], any(clashed for _, clashed in settled)


def _for_all_people(changes: list[FieldChange]) -> list[FieldChange]:
    owners = [one for one in dict.fromkeys(changes) if (one.field, one.mode) == ("assignee", "set")]
    return [one.model_copy(update={"mode": "add"}) if one in owners[1:] else one for one in changes]


def _settled(changes: list[FieldChange]) -> tuple[list[FieldChange], bool]:
    """One value for each field. "Close it as won't fix" names the status twice."""
    changes = list(dict.fromkeys(changes))
    if any(one.field == "duplicate_of" and one.mode == "set" for one in changes):
        changes = [one for one in changes if one.field != "status"]
    people = {one.mode for one in changes if one.field == "assignee" and has_value(one)}
    kept, clashed = [], False
    for change in changes:
        rivals = [one for one in changes if _are_rivals(one, change)]
        most = max(map(_weight, rivals))
        best = [one for one in rivals if _weight(one) == most]
        clashed |= len(best) > 1 or (len(rivals) > 1 and rivals[-1].mode == "clear")
        if change.field == "assignee" and people == {"remove", "set"} and change.mode == "set":
            change = change.model_copy(update={"mode": "add"})
        elif change != best[-1]:
            continue
        kept.append(change)
    return sorted(kept, key=lambda one: one.mode != "remove"), clashed


def _are_rivals(one: FieldChange, other: FieldChange) -> bool:
    if one.field != other.field or one == other:
        return one == other
    adds_up = one.field == COMMENT or {one.mode, other.mode} & {"add", "remove"}
    return not (adds_up and has_value(one) and has_value(other))


def _weight(change: FieldChange) -> int:
    vague = change.value in ("closed", "open") or change.mode in ("clear", "raise", "lower")
    return has_value(change) * (1 if vague else 2)


def has_value(change: FieldChange) -> bool:
    needs_none = change.field in ("archived", DELETED) or change.mode in ("clear", "raise", "lower")
    return needs_none or bool(change.value)


def edits_for(tickets: Selection, change: FieldChange) -> list[Edit]:
    if change.field == CHILD and isinstance(change.value, Selection):
        return [(change.value, FieldChange(field="parent", value=tickets))]
    if isinstance(change.value, Selection) and is_plain(tickets):  # None is its own duplicate.
        others = tuple(key for key in tickets.keys if key not in change.value.keys)
        tickets = Selection(keys=others or tickets.keys)
    return [(tickets, change)]


def _operation(tickets: Selection, change: FieldChange) -> Operation:
    if change.field == COMMENT:
        return Comment(tickets=tickets, body=str(change.value))
    if change.field == DELETED:
        return DeleteTicket(tickets=tickets)
    return ChangeTicket(tickets=tickets, change=change)


def _creation(changes: list[FieldChange]) -> CreateTicket:
    def text(field: str) -> str:
        return "\n".join(str(one.value) for one in changes if one.field == field and one.value)

    title, _, more = text("title").partition("\n")
    others = tuple(one for one in changes if one.field not in ("title", "description"))
    description = "\n".join(filter(None, (more.strip(), text("description"))))
    return CreateTicket(title=title.strip(), description=description, changes=others)
