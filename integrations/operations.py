"""Everything Relay can do in a tracker. Whether one reads, changes or deletes is set by its type.

Understand fills the values with the author's words ("eng-4", "me", "done", "friday"). Matching
replaces those with the tracker's own values before anything is routed.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

Test = Literal["is", "empty", "at_least", "at_most", "above", "below"]
ChangeMode = Literal["set", "add", "remove", "clear", "raise", "lower"]
Summary = Literal["list", "count", "points", "progress"]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Condition(Value):
    field: str  # A key of `ticket_fields.FILTERS`.
    test: Test = "is"
    # Any of them fits. A status may be "open" or "closed", and a date a period or "overdue".
    values: tuple[str, ...] = ()
    negated: bool = False


class Selection(Value):
    """Which tickets. An empty one means those that the request last touched, else the thread's."""

    keys: tuple[str, ...] = ()  # Ids or links. With conditions, those among them that fit.
    description: str = ""  # "the api docs one"
    likely: tuple[str, ...] = ()  # Keys lately shown, which a description is tried against first.
    new: tuple[int, ...] = ()  # Tickets that this request creates, counted from 0.
    conditions: tuple[Condition, ...] = ()
    excluding: tuple["Selection", ...] = ()
    one: bool = False  # The words mean one ticket, so several that fit are a question.

    @property
    def is_empty(self) -> bool:
        return not (self.keys or self.description or self.new or self.conditions)


class Ranking(Value):
    """ "The two biggest". Tickets that have no value in the field are left out."""

    field: str  # "estimate", "due" or "created".
    highest: bool
    count: int = 1  # Those that tie with the last are kept too. With 0, all are only put in order.


class FieldChange(Value):
    field: str  # A key of `ticket_fields.FIELDS`.
    mode: ChangeMode = "set"
    # A Selection for a field that holds tickets. Relay asks for a value that is needed and empty.
    value: str | Selection = ""


class BaseOperation(Value):
    effect: ClassVar[Literal["read", "change", "delete"]]


class TicketOperation(BaseOperation):
    tickets: Selection = Selection()


class GetTicket(TicketOperation):
    effect = "read"
    kind: Literal["get_ticket"] = "get_ticket"


class ListTickets(TicketOperation):
    """A search is a list with a `text` condition. An empty selection lists the open tickets."""

    effect = "read"
    kind: Literal["list_tickets"] = "list_tickets"
    summary: Summary = "list"
    group_by: str = ""  # One of `ticket_fields.GROUPS`.
    ranking: Ranking | None = None


class CreateTicket(BaseOperation):
    """With no title, the ticket is written from the thread."""

    effect = "change"
    kind: Literal["create_ticket"] = "create_ticket"
    title: str = ""
    description: str = ""
    changes: tuple[FieldChange, ...] = ()


class ChangeTicket(TicketOperation):
    effect = "change"
    kind: Literal["change_ticket"] = "change_ticket"
    change: FieldChange


class Comment(TicketOperation):
    effect = "change"
    kind: Literal["comment"] = "comment"
    body: str = ""


class DeleteTicket(TicketOperation):
    effect = "delete"
    kind: Literal["delete_ticket"] = "delete_ticket"


class UndoChanges(BaseOperation):
    effect = "change"
    kind: Literal["undo_changes"] = "undo_changes"
    decision_id: int | None = None  # None: the author's last change in this conversation.
    implied: bool = False  # The author said only that it was wrong, so Relay asks what was meant.
    # Tickets' keys and fields' names. With `only`, the rest stays, as does all that is `kept`.
    only: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()

    @property
    def in_part(self) -> bool:
        return bool(self.only or self.kept)


Operation = Annotated[
    GetTicket | ListTickets | CreateTicket | ChangeTicket | Comment | DeleteTicket | UndoChanges,
    Field(discriminator="kind"),
]
