"""The grammar's operations. They go when it does."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from integrations.operations import Value


class TicketFilter(Value):
    """An empty field does not narrow. `status` may also be "open" or "closed"."""

    assignee: str = ""
    status: str = ""
    label: str = ""
    priority: str = ""
    team: str = ""
    due: str = ""


class BaseOperation(Value):
    effect: ClassVar[Literal["read", "change", "delete"]]


class TicketOperation(BaseOperation):
    # An id or URL; a filter, for every ticket that fits it; or "" for the thread's ticket.
    ticket: str | TicketFilter = ""


class TicketChange(TicketOperation):
    effect = "change"


class GetTicket(TicketOperation):
    effect = "read"
    kind: Literal["get_ticket"] = "get_ticket"


class SearchTickets(BaseOperation):
    effect = "read"
    kind: Literal["search_tickets"] = "search_tickets"
    query: str


class ListTickets(BaseOperation):
    effect = "read"
    kind: Literal["list_tickets"] = "list_tickets"
    filter: TicketFilter = TicketFilter()


class CreateTicket(BaseOperation):
    """With no title, the ticket is written from the thread."""

    effect = "change"
    kind: Literal["create_ticket"] = "create_ticket"
    title: str = ""
    description: str = ""
    team: str = ""
    assignee: str = ""
    priority: str = ""
    due: str = ""
    labels: tuple[str, ...] = ()


class SetStatus(TicketChange):
    kind: Literal["set_status"] = "set_status"
    status: str


class SetAssignee(TicketChange):
    kind: Literal["set_assignee"] = "set_assignee"
    assignee: str  # "" is nobody.
    remove: str = ""  # Whom to take off, leaving the others.


class SetPriority(TicketChange):
    kind: Literal["set_priority"] = "set_priority"
    priority: str


class SetDueDate(TicketChange):
    kind: Literal["set_due_date"] = "set_due_date"
    due: str  # "" clears it.


class SetTitle(TicketChange):
    kind: Literal["set_title"] = "set_title"
    title: str


class AddLabel(TicketChange):
    kind: Literal["add_label"] = "add_label"
    label: str


class RemoveLabel(TicketChange):
    kind: Literal["remove_label"] = "remove_label"
    label: str


class Comment(TicketChange):
    kind: Literal["comment"] = "comment"
    body: str


class ArchiveTicket(TicketChange):
    kind: Literal["archive_ticket"] = "archive_ticket"


class RestoreTicket(TicketChange):
    kind: Literal["restore_ticket"] = "restore_ticket"


class DeleteTicket(TicketOperation):
    effect = "delete"
    kind: Literal["delete_ticket"] = "delete_ticket"


Operation = Annotated[
    GetTicket
    | SearchTickets
    | ListTickets
    | CreateTicket
    | SetStatus
    | SetAssignee
    | SetPriority
    | SetDueDate
    | SetTitle
    | AddLabel
    | RemoveLabel
    | Comment
    | ArchiveTicket
    | RestoreTicket
    | DeleteTicket,
    Field(discriminator="kind"),
]
