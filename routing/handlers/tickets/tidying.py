"""Makes explicit what a request's operations leave to their order."""

import re
from collections.abc import Iterable, Sequence

from integrations import operations as op
from integrations.tracker import TICKET_KEY
from routing.handlers.tickets.asking import squashed
from routing.handlers.tickets.values import CANCELED, DONE, DUPLICATE

_SUB_ISSUE = re.compile(r"\b(?:add|create|make|new|file)(?: \w+)? sub.?(?:task|issue)s?\b", re.I)


def tidied(operations: Sequence[op.Operation], *, new_tickets: int) -> list[op.Operation]:
    """`new_tickets` may be more than the operations that create one, after "one for each"."""
    explicit = _with_comments_joined(map(_link_to_a_ticket, _with_targets(operations, new_tickets)))
    # "Close it as a duplicate" is one change, and it is not to Done.
    dropped = {one.tickets for one in explicit if isinstance(one, op.ChangeTicket) and _drops(one)}
    return [
        one
        for one in explicit
        if not (isinstance(one, op.ChangeTicket) and one.tickets in dropped and _sets(one, DONE))
    ]


def with_implied_parent(operations: Sequence[op.Operation], text: str) -> list[op.Operation]:
    """After "add a subtask: ...", the parent is the ticket that was being talked about."""
    creates = [one for one in operations if isinstance(one, op.CreateTicket)]
    changes = [change for one in creates for change in one.changes]
    changes += [one.change for one in operations if isinstance(one, op.ChangeTicket)]
    for one in creates:
        text = text.replace(one.title, "")
    if not _SUB_ISSUE.search(text) or any(change.field == "parent" for change in changes):
        return list(operations)
    parent = op.FieldChange(field="parent", value=op.Selection())
    return [
        one.model_copy(update={"changes": (*one.changes, parent)})
        if isinstance(one, op.CreateTicket)
        else one
        for one in operations
    ]


def _with_targets(operations: Sequence[op.Operation], new_tickets: int) -> list[op.Operation]:
    """An operation that names no ticket goes on from the one before it."""
    creates = sum(isinstance(one, op.CreateTicket) for one in operations)
    result: list[op.Operation] = []
    previous, made = op.Selection(), 0
    for operation in operations:
        if isinstance(operation, op.CreateTicket):
            count = new_tickets // creates
            previous, made = op.Selection(new=tuple(range(made, made + count))), made + count
            result += [operation] * count
            continue
        if isinstance(operation, op.TicketOperation) and not isinstance(operation, op.ListTickets):
            if operation.tickets.is_empty and not operation.tickets.excluding:
                operation = operation.model_copy(update={"tickets": previous})
            previous = operation.tickets
        result.append(operation)
    return result


def _with_comments_joined(operations: Iterable[op.Operation]) -> list[op.Operation]:
    """Two comments in a row on one ticket are the sentences of one."""
    result: list[op.Operation] = []
    for one in operations:
        last = result[-1] if result else None
        if (
            isinstance(one, op.Comment)
            and isinstance(last, op.Comment)
            and one.tickets == last.tickets
        ):
            result[-1] = last.model_copy(update={"body": f"{last.body}\n{one.body}"})
        else:
            result.append(one)
    return result


def _link_to_a_ticket(operation: op.Operation) -> op.Operation:
    """To link one ticket to another is to relate them."""
    if not (isinstance(operation, op.ChangeTicket) and operation.change.field == "link"):
        return operation
    value = operation.change.value
    if isinstance(value, str) and not TICKET_KEY.fullmatch(value):
        return operation
    related = operation.change.model_copy(update={"field": "related"})
    return operation.model_copy(update={"change": related})


def _drops(operation: op.ChangeTicket) -> bool:
    is_duplicate = operation.change.field == "duplicate_of" and operation.change.mode == "set"
    return is_duplicate or _sets(operation, CANCELED + DUPLICATE)


def _sets(operation: op.ChangeTicket, statuses: Sequence[str]) -> bool:
    return operation.change.field == "status" and squashed(str(operation.change.value)) in statuses
