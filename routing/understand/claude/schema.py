"""The one form in which Claude answers. It is flat, since the API limits unions in a schema."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from routing.router import Intent
from routing.understand.old_operations import CreateTicket, ListTickets, Operation, TicketFilter

# The API may return an enum's value in other capitals.
_lowered = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Intent = Annotated[Intent, _lowered]
Kind = Literal[
    "get_ticket", "search_tickets", "list_tickets", "create_ticket", "set_status", "set_assignee",
    "set_priority", "set_due_date", "set_title", "add_label", "remove_label", "comment",
    "remove_assignee", "archive_ticket", "restore_ticket", "delete_ticket",
]  # fmt: skip
# Where a step's `value` goes in the operation of its kind.
VALUE_FIELDS = {
    "search_tickets": "query",
    "set_status": "status",
    "set_assignee": "assignee",
    "set_priority": "priority",
    "set_due_date": "due",
    "set_title": "title",
    "add_label": "label",
    "remove_label": "label",
    "comment": "body",
}
_NEED_A_VALUE = {*VALUE_FIELDS, "remove_assignee"} - {"set_assignee", "set_due_date"}
_OPERATION: TypeAdapter[Operation] = TypeAdapter(Operation)


class TicketFields(BaseModel):
    assignee: str = ""
    status: str = ""
    labels: list[str] = []
    priority: str = ""
    team: str = ""
    due: str = ""


class Step(BaseModel):
    kind: Annotated[Kind, _lowered]
    quote: str
    ticket: str = ""
    every_match: bool = False
    value: str = ""
    description: str = ""
    fields: TicketFields = TicketFields()

    def operation(self) -> Operation:
        """Raises ValueError if the step makes no sense for its kind."""
        if self.kind == "create_ticket":
            given = self.fields.model_dump(exclude={"status"})
            return CreateTicket(title=self.value, description=self.description, **given)
        if self.kind == "list_tickets":
            return ListTickets(filter=self._filter())
        values: dict[str, Any] = {"kind": self.kind}
        if self.kind != "search_tickets":
            values["ticket"] = self._filter() if self.every_match else self.ticket
        if self.kind in _NEED_A_VALUE and not self.value.strip():
            raise ValueError("A step lacks its value.")
        if self.kind == "remove_assignee":
            values |= {"kind": "set_assignee", "assignee": "", "remove": self.value}
        elif self.kind in VALUE_FIELDS:
            values[VALUE_FIELDS[self.kind]] = self.value
        return _OPERATION.validate_python(values)

    def _filter(self) -> TicketFilter:
        if len(self.fields.labels) > 1:
            raise ValueError("A filter holds one label.")
        label = "".join(self.fields.labels)
        return TicketFilter(label=label, **self.fields.model_dump(exclude={"labels"}))


class Parameter(BaseModel):
    name: str
    value: str


class Reading(BaseModel):
    intent: _Intent
    confidence: float = Field(ge=0, le=1, strict=True)
    to_relay: float = Field(ge=0, le=1, strict=True)
    other_intents: list[_Intent] = []
    question: str = ""
    needs_repo: bool = False
    repo: str = ""
    action: str = ""
    action_quote: str = ""
    parameters: list[Parameter] = []
    steps: list[Step] = []
    tell: list[str] = []
