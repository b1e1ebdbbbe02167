"""Tickets and their parts, as Linear, ClickUp and the sample tracker share them."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from enum import StrEnum
from itertools import islice
from typing import Any, Literal, Self

from pydantic import model_validator

from integrations.operations import Value
from integrations.plain_text import as_text

TICKET_KEY = re.compile(r"[0-9]{0,4}[A-Za-z][A-Za-z0-9]{0,9}-[0-9]{1,9}")
RELATIONS = ("blocked_by", "blocks", "related", "duplicate_of")
EDITABLE = (
    *("title", "description", "status", "assignees", "priority", "due", "labels", "estimate"),
    *("cycle", "project", "team", "parent", *RELATIONS, "links", "archived"),
)


class Stage(StrEnum):
    """What a status means, whatever a team calls it."""

    BACKLOG = "backlog"
    TODO = "todo"
    STARTED = "started"
    DONE = "done"
    CANCELED = "canceled"


OPEN = (Stage.BACKLOG, Stage.TODO, Stage.STARTED)
CLOSED = (Stage.DONE, Stage.CANCELED)


class Priority(StrEnum):
    """In the order of the trackers' numbers: 1 is urgent and 4 is low."""

    NONE = "none"
    URGENT = "urgent"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def number(self) -> int:
        return _PRIORITIES.index(self)

    @property
    def urgency(self) -> int:
        """From 0 for no priority to 4 for urgent."""
        return -self.number % len(_PRIORITIES)

    @classmethod
    def from_number(cls, number: int) -> "Priority":
        return _PRIORITIES[number]


_PRIORITIES = list(Priority)


class Named(Value):
    id: str
    name: str


class Area(Named):
    """What an admin ticks: a Linear team or a ClickUp space."""

    key: str = ""
    private: bool = False


class Team(Named):
    """Where tickets are filed and statuses are defined: a Linear team or a ClickUp list."""

    key: str = ""
    area_id: str
    folder: str = ""  # Tells ClickUp's many lists named "Backlog" apart.

    def __eq__(self, other: object) -> bool:
        """Without the folder, which a ticket's copy of its team does not have."""
        return isinstance(other, Team) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[str, ...]:
        return self.id, self.name, self.key, self.area_id


class Status(Named):
    stage: Stage


class Label(Named):
    pass


class Cycle(Named):
    """A Linear cycle or a ClickUp sprint list."""

    number: int
    when: Literal["last", "current", "next", ""] = ""
    team_ids: tuple[str, ...]


class Project(Named):
    """A Linear project or a ClickUp list."""

    team_ids: tuple[str, ...]


class Member(Named):
    email: str = ""
    handle: str = ""
    guest: bool = False
    is_app: bool = False


class Account(Value):
    """Whose name a credential's changes carry, and in which of the service's workspaces."""

    member: Member
    organization: Named
    time_zone: str = "UTC"


class Subtask(Value):
    key: str
    title: str


class TicketRef(Value):
    """The other end of a relation."""

    id: str
    key: str
    title: str = ""
    is_open: bool = True

    @classmethod
    def hidden(cls, ticket_id: str, *, is_open: bool = True) -> "TicketRef":
        """One outside the open areas. It keeps its id, so that Undo can restore the relation."""
        return cls(id=ticket_id, key="a ticket that is not open to Relay", is_open=is_open)


class TicketContent(Value):
    """What a ticket and a draft of one have in common."""

    team: Team
    title: str
    description: str = ""  # Markdown.
    assignees: tuple[Named, ...] = ()
    priority: Priority = Priority.NONE
    due: date | None = None
    labels: tuple[Label, ...] = ()
    estimate: float | None = None
    cycle: Named | None = None
    project: Named | None = None
    parent: TicketRef | None = None
    # Only `Tracker.get` is sure to fill these five.
    blocked_by: tuple[TicketRef, ...] = ()
    blocks: tuple[TicketRef, ...] = ()
    related: tuple[TicketRef, ...] = ()
    duplicate_of: TicketRef | None = None
    links: tuple[str, ...] = ()

    @property
    def plain_description(self) -> str:
        return as_text(self.description)

    def replace(self, **fields: object) -> Self:
        return self.model_copy(update=fields)


class Ticket(TicketContent):
    id: str  # Never changes.
    key: str  # What people call it. A move to another team may change it.
    url: str
    status: Status
    archived: bool = False
    created: datetime | None = None
    updated: datetime | None = None
    closed: datetime | None = None
    # Only `Tracker.get` is sure to fill these two.
    subtasks: tuple[Subtask, ...] = ()
    has_hidden_subtasks: bool = False  # Some are outside the open areas, and so not listed.

    @property
    def is_open(self) -> bool:
        return self.status.stage in OPEN

    @property
    def ref(self) -> TicketRef:
        return TicketRef(id=self.id, key=self.key, title=self.title, is_open=self.is_open)


class Draft(TicketContent):
    status: Status | None = None  # By default, the team's own first status.

    @model_validator(mode="before")
    @classmethod
    def _read_single_assignee(cls, data: Any) -> Any:
        """Waiting approvals may hold a draft from when it had one `assignee`."""
        if isinstance(data, dict) and "assignee" in data:
            data = dict(data)
            assignee = data.pop("assignee")
            data["assignees"] = [assignee] if assignee else []
        return data

    def unmet(self, ticket: Ticket) -> list[str]:
        """The fields that this draft sets and the ticket made from it did not get."""
        return [
            field
            for field in EDITABLE
            if field not in ("team", "title", "description", "archived")
            and not identities(getattr(self, field)) <= identities(getattr(ticket, field))
        ]


class TicketComment(Value):
    id: str
    author: str
    body: str  # Plain text.
    created: datetime


class Comments(Value):
    newest: tuple[TicketComment, ...]  # Oldest first.
    cut: bool = False


class Listing(Value):
    tickets: tuple[Ticket, ...]
    cut: bool = False  # More tickets fit than were asked for.
    partial: bool = False  # Not every ticket was looked at.

    @classmethod
    def first(cls, limit: int, tickets: Iterable[Ticket], *, partial: bool = False) -> "Listing":
        found = tuple(islice(tickets, limit + 1))
        return cls(tickets=found[:limit], cut=len(found) > limit, partial=partial)


def items(value: Any) -> tuple[Any, ...]:
    """A field's value as a tuple, which is empty when the field is not set."""
    if isinstance(value, tuple):
        return value
    return () if value is None or value is Priority.NONE or value == "" else (value,)


def identities(value: Any) -> set[Any]:
    """Ids where there are any, since renaming a status or a person changes no ticket."""
    return {getattr(one, "id", one) for one in items(value)}


def missing(ours: Any, theirs: Any) -> list[str]:
    """The ids in one value of a field that another value of it lacks."""
    known = identities(theirs)
    ids = (getattr(one, "id", one) for one in items(ours))
    return list(dict.fromkeys(one for one in ids if one not in known))


def merged(held: tuple[Any, ...], old: tuple[Any, ...], new: tuple[Any, ...]) -> tuple[Any, ...]:
    """`held` with only what changed from `old` to `new`, so other people's entries stay."""
    removed = set(missing(old, new))
    kept = tuple(one for one in held if not identities(one) & removed)
    return kept + tuple(one for one in new if missing(one, old) and missing(one, kept))


def changed_fields(before: TicketContent, after: TicketContent) -> list[str]:
    return [
        field
        for field in EDITABLE
        if identities(getattr(before, field, None)) != identities(getattr(after, field, None))
    ]


def same(field: str, one: Ticket, other: Ticket) -> bool:
    """Services rewrite the Markdown that they store, so descriptions are compared as they read."""
    if field == "description":
        return one.plain_description.split() == other.plain_description.split()
    return identities(getattr(one, field)) == identities(getattr(other, field))


def same_address(one: str, other: str) -> bool:
    """Beyond ASCII, folding case makes different addresses equal: a dotless i becomes an I."""
    return bool(one) and (one + other).isascii() and one.lower() == other.lower()
