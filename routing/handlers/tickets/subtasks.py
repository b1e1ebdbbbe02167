"""Everything that a delete would take with it."""

from integrations.errors import NotFound, Permanent
from integrations.tracker import Subtask, Ticket, TicketReader

MAX_SUBTASKS = 50  # Each costs a call.


def descendants(tracker: TicketReader, ticket: Ticket) -> tuple[Subtask, ...]:
    """The subtasks at every depth. Raises Permanent if an approver could not be shown them all."""
    refusal = f"I can't delete {ticket.key}, as it has {{}}. Please do that in {tracker.name}."
    hidden = Permanent(refusal.format("a subtask that is not open to me"))
    found: dict[str, Subtask] = {}
    parents = [ticket]
    while parents:
        parent = parents.pop()
        if parent.has_hidden_subtasks:
            raise hidden
        new = {one.key: one for one in parent.subtasks if one.key not in found}
        found |= new
        if len(found) > MAX_SUBTASKS:
            raise Permanent(refusal.format(f"more than {MAX_SUBTASKS} subtasks"))
        try:
            parents += map(tracker.get, new)
        except NotFound:
            raise hidden from None
    return tuple(found.values())
