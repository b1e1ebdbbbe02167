"""Operations after matching: each names one ticket and the tracker's own values.

These are stored with a request, shown to its approver, and carried out exactly as they are.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from integrations.operations import Value
from integrations.tracker import Draft, Named, Query, Ticket, missing

MAX_STEPS = 50
NEW = "new:"  # Opens the id of a ticket that an earlier step will create. Its index follows.
MATTERS_TO_A_DELETE = ("title", "status", "assignees", "subtasks")


class BaseStep(Value):
    effect: ClassVar[Literal["read", "reply", "change", "delete"]]
    connection_id: int


class Find(BaseStep):
    """A search for `text`, or else a list."""

    effect = "read"
    kind: Literal["find"] = "find"
    query: Query = Query()
    text: str = ""


class Create(BaseStep):
    effect = "change"
    kind: Literal["create"] = "create"
    draft: Draft


class TicketStep(BaseStep):
    ticket: Ticket  # As it was when the request was matched, after the steps before this one.
    # The fields that the request relied on. If one changes meanwhile, the step is not taken.
    relies_on: tuple[str, ...] = ()

    def outdated_by(self, current: Ticket) -> list[str]:
        return [name for name in self.relies_on if not same(name, self.ticket, current)]


class Show(TicketStep):
    effect = "read"
    kind: Literal["show"] = "show"


class Say(TicketStep):
    """A comment on the ticket in whose comments it was asked for."""

    effect = "reply"
    kind: Literal["say"] = "say"
    body: str


class Post(TicketStep):
    effect = "change"
    kind: Literal["post"] = "post"
    body: str


class Edit(TicketStep):
    effect = "change"
    kind: Literal["edit"] = "edit"
    field: str
    after: Ticket

    def applied_to(self, current: Ticket) -> Ticket:
        """Other people's labels stay, so labels are added and removed, never replaced."""
        if self.field != "labels":
            return current.replace(**{self.field: getattr(self.after, self.field)})
        removed = missing(self.ticket.labels, self.after.labels)
        added = set(missing(self.after.labels, self.ticket.labels))
        added.intersection_update(missing(self.after.labels, current.labels))
        kept = [label for label in current.labels if label.id not in removed]
        return current.replace(
            labels=(*kept, *(one for one in self.after.labels if one.id in added))
        )

    def is_done_on(self, current: Ticket) -> bool:
        return same(self.field, current, self.applied_to(current))

    def outdated_by(self, current: Ticket) -> list[str]:
        if self.is_done_on(current):
            return []
        overwritten = self.field != "labels" and not same(self.field, self.ticket, current)
        return list(dict.fromkeys([self.field] * overwritten + super().outdated_by(current)))

    def reversed(self) -> "Edit":
        return Edit(
            connection_id=self.connection_id, field=self.field, ticket=self.after, after=self.ticket
        )


class Delete(TicketStep):
    effect = "delete"
    kind: Literal["delete"] = "delete"
    relies_on: tuple[str, ...] = MATTERS_TO_A_DELETE


Step = Find | Create | Show | Say | Post | Edit | Delete


class StepList(Value):
    version: Literal[1] = 1
    steps: tuple[Annotated[Step, Field(discriminator="kind")], ...]


def writes(step: Step) -> bool:
    return step.effect in ("change", "delete")


def same(field: str, one: Ticket, other: Ticket) -> bool:
    """Renaming a status or a person does not change the tickets that have them."""

    def identity(value: object) -> object:
        if isinstance(value, tuple):
            return set(map(identity, value))
        return value.id if isinstance(value, Named) else value

    return identity(getattr(one, field)) == identity(getattr(other, field))


def rebased(step: Step, current: Ticket) -> Step:
    """The same step, starting from the ticket as it is now."""
    current = current.replace(description="")
    after = {"after": step.applied_to(current)} if isinstance(step, Edit) else {}
    return step.model_copy(update={"ticket": current, **after})
