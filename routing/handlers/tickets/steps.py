"""Operations after matching: each names one ticket and the tracker's own values.

These are stored with a request, shown to its approver, and carried out exactly as they are.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from integrations.operations import Ranking, Summary, Value
from integrations.tracker import (
    Draft,
    Query,
    Ticket,
    changed_fields,
    identities,
    merged,
    same,
)
from routing.approvals import CardOption

MAX_STEPS = 50
TOO_MANY = f"I do at most {MAX_STEPS} things for one request, and that is more. Please narrow it."
NEW = "new:"  # Opens the id of a ticket that an earlier step will create. Its index follows.
MATTERS_TO_A_DELETE = ("title", "status", "assignees", "subtasks")
# Entries are added to these sets and taken from them, so that other people's entries stay.
MERGED = ("labels", "blocked_by", "blocks", "related", "links")


class BaseStep(Value):
    effect: ClassVar[Literal["read", "reply", "change", "delete"]]
    connection_id: int


class TrackerQuery(Value):
    connection_id: int
    query: Query = Query()


class Find(BaseStep):
    """A list of the tickets that fit any of the sources, or figures about them."""

    effect = "read"
    kind: Literal["find"] = "find"
    sources: tuple[TrackerQuery, ...]
    text: str = ""  # Words to search them for.
    by_meaning: bool = False  # Tickets that hold all of the words are not preferred.
    summary: Summary = "list"
    group_by: str = ""
    ranking: Ranking | None = None
    understood: str = ""  # The conditions, for the reply.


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


class PostInReply(TicketStep):
    """A comment on the ticket in whose comments it was asked for."""

    effect = "reply"
    kind: Literal["say"] = "say"
    body: str


class Post(TicketStep):
    effect = "change"
    kind: Literal["post"] = "post"
    body: str
    is_markdown: bool = False  # Relay wrote it. The author's own words are shown as typed.


class Edit(TicketStep):
    """A change to one field. `after` also has what follows from it, such as a dropped label."""

    effect = "change"
    kind: Literal["edit"] = "edit"
    field: str  # An attribute of Ticket.
    after: Ticket

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys([self.field, *changed_fields(self.ticket, self.after)]))

    @property
    def touches(self) -> set[str]:
        """What it writes. Two edits to a set clash only over the same entry."""
        if self.field not in MERGED:
            return set(self.fields)
        before, after = (identities(getattr(one, self.field)) for one in (self.ticket, self.after))
        return {f"{self.field}:{entry}" for entry in before ^ after}

    def applied_to(self, current: Ticket) -> Ticket:
        return current.replace(**{name: self._new_value(name, current) for name in self.fields})

    def is_done_on(self, current: Ticket) -> bool:
        wanted = self.applied_to(current)
        return all(same(name, current, wanted) for name in self.fields)

    def outdated_by(self, current: Ticket) -> list[str]:
        if self.is_done_on(current):
            return []
        overwritten = [
            name
            for name in self.fields
            if name not in MERGED and not same(name, self.ticket, current)
        ]
        # A write that was cut off may have set some of its fields already.
        return [
            name
            for name in dict.fromkeys(overwritten + super().outdated_by(current))
            if not (name in self.fields and same(name, self.after, current))
        ]

    def reversed(self) -> "Edit":
        return Edit(
            connection_id=self.connection_id, field=self.field, ticket=self.after, after=self.ticket
        )

    def _new_value(self, name: str, current: Ticket) -> object:
        before, after, held = (getattr(one, name) for one in (self.ticket, self.after, current))
        return merged(held, before, after) if name in MERGED else after


class Delete(TicketStep):
    effect = "delete"
    kind: Literal["delete"] = "delete"
    relies_on: tuple[str, ...] = MATTERS_TO_A_DELETE


Step = Find | Create | Show | PostInReply | Post | Edit | Delete


class StepList(Value):
    version: Literal[1] = 1
    steps: tuple[Annotated[Step, Field(discriminator="kind")], ...]
    notes: tuple[str, ...] = ()  # Markdown for the reply, such as a part that cannot be done.
    undoes: int | None = None  # The decision whose changes these steps take back.
    in_part: bool = False  # Then the rest can still be undone.
    replaces: int | None = None  # A waiting approval that ends when this one is asked for.
    confirm_label: str = ""
    options: tuple[CardOption, ...] = ()


def is_so_already(step: Step) -> bool:
    return isinstance(step, Edit) and step.is_done_on(step.ticket)


def writes(step: Step) -> bool:
    return step.effect in ("change", "delete")


def stored(ticket: Ticket, field: str = "") -> Ticket:
    """Descriptions are long, so a step keeps one only if that is the field it changes."""
    return ticket if field == "description" else ticket.replace(description="")


def rebased(step: Step, current: Ticket) -> Step:
    """The same step, starting from the ticket as it is now."""
    if not isinstance(step, Edit):
        return step.model_copy(update={"ticket": stored(current)})
    current = stored(current, step.field)
    return step.model_copy(update={"ticket": current, "after": step.applied_to(current)})
