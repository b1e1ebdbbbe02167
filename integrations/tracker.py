"""What Relay needs from a ticket tracker, and the values that Linear, ClickUp and the sample share.

A tracker is opened for some areas (Linear teams, ClickUp spaces) and sees nothing outside them.
"""

import hmac
import re
from collections.abc import Iterable
from datetime import date, datetime
from enum import StrEnum
from itertools import islice
from typing import Literal, Protocol

from integrations.operations import Value

TICKET_KEY = re.compile(r"[A-Za-z][A-Za-z0-9]{0,9}-[0-9]{1,9}")
EDITABLE = ("title", "status", "assignees", "priority", "due", "labels", "archived")
COMMENTS_READ = 20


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
        return list(Priority).index(self)

    @classmethod
    def from_number(cls, number: int) -> "Priority":
        return list(cls)[number]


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


class Status(Named):
    stage: Stage


class Label(Named):
    pass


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


class Ticket(Value):
    id: str  # Never changes.
    key: str  # What people call it.
    title: str
    url: str
    team: Team
    status: Status
    assignees: tuple[Named, ...] = ()
    priority: Priority = Priority.NONE
    due: date | None = None
    labels: tuple[Label, ...] = ()
    archived: bool = False
    # Only `Tracker.get` is sure to fill these three.
    description: str = ""  # Plain text, as comments are when they are read.
    subtasks: tuple[Subtask, ...] = ()
    has_hidden_subtasks: bool = False  # Some are outside the open areas, and so not listed.

    def replace(self, **fields: object) -> "Ticket":
        return self.model_copy(update=fields)


class TicketComment(Value):
    id: str
    author: str
    body: str
    created: datetime


class Draft(Value):
    team: Team
    title: str
    description: str = ""  # Markdown.
    assignee: Named | None = None
    priority: Priority = Priority.NONE
    due: date | None = None
    labels: tuple[Label, ...] = ()


class Query(Value):
    """An empty field does not narrow. Archived tickets never fit."""

    team_ids: tuple[str, ...] = ()
    assignee_id: str = ""
    unassigned: bool = False
    statuses: tuple[str, ...] = ()  # Names, since each team has ids of its own.
    stages: tuple[Stage, ...] = ()
    label: str = ""
    priority: Priority | None = None
    due_from: date | None = None
    due_until: date | None = None
    updated_since: datetime | None = None

    def fits(self, ticket: Ticket) -> bool:
        """Whether it meets every condition but `updated_since`, which only its tracker knows."""
        due = ticket.due
        return not (
            ticket.archived
            or (self.team_ids and ticket.team.id not in self.team_ids)
            or (self.assignee_id and self.assignee_id not in (one.id for one in ticket.assignees))
            or (self.unassigned and ticket.assignees)
            or (self.statuses and ticket.status.name not in self.statuses)
            or (self.stages and ticket.status.stage not in self.stages)
            or (self.label and self.label not in (label.name for label in ticket.labels))
            or (self.priority and ticket.priority is not self.priority)
            or (self.due_from and (due is None or due < self.due_from))
            or (self.due_until and (due is None or due > self.due_until))
        )


class Listing(Value):
    tickets: tuple[Ticket, ...]
    cut: bool = False  # More tickets fit than were asked for.
    partial: bool = False  # Not every ticket was looked at.

    @classmethod
    def first(cls, limit: int, tickets: Iterable[Ticket]) -> "Listing":
        found = tuple(islice(tickets, limit + 1))
        return cls(tickets=found[:limit], cut=len(found) > limit)


class Comments(Value):
    newest: tuple[TicketComment, ...]  # Oldest first.
    cut: bool = False


class TicketReader(Protocol):
    """The half of a tracker that cannot write. Failures are those of `integrations.errors`."""

    name: str

    def reference(self, text: str) -> str | None:
        """What to pass to `get`, if `text` is written like this tracker's ids or links."""

    def get(self, reference: str) -> Ticket:
        """Raise NotFound for a ticket that is unknown, deleted or outside the open areas."""

    def comments(self, ticket: Ticket) -> Comments: ...

    def search(self, text: str, *, limit: int) -> Listing: ...

    def select(self, query: Query, *, limit: int) -> Listing: ...

    def teams(self) -> tuple[Team, ...]: ...

    def statuses(self, team: Team) -> tuple[Status, ...]:
        """In workflow order."""

    def labels(self, team: Team) -> tuple[Label, ...]: ...

    def members(self) -> tuple[Member, ...]: ...


class Tracker(TicketReader, Protocol):
    """A write is sent once. `key` is a version 4 UUID that the caller has stored beforehand."""

    # Whether the service itself refuses a second create or comment with the same key.
    deduplicates: bool

    def create(self, draft: Draft, *, key: str) -> Ticket: ...

    def find_created(self, draft: Draft, *, key: str, since: datetime) -> Ticket | None:
        """The ticket, if a `create` that began at `since` did arrive."""

    def update(self, before: Ticket, after: Ticket) -> None:
        """Write those of the EDITABLE fields that differ, and no other."""

    def comment(self, ticket_id: str, body: str, *, key: str, parent_id: str = "") -> str:
        """Post Markdown, under `parent_id` where the service allows, and return the new id."""

    def find_comment(self, ticket_id: str, *, key: str, since: datetime) -> str | None: ...

    def delete(self, ticket: Ticket) -> None:
        """Move the ticket and its subtasks to the trash."""


class RemoteTracker(Tracker, Protocol):
    """A tracker that is reached with a credential, and that people write to Relay in."""

    def areas(self) -> tuple[Area, ...]:
        """All that the credential can see, open to Relay or not."""

    def edit_comment(self, comment_id: str, body: str, *, key: str) -> None: ...


class CommentEvent(Value):
    """A comment, as a tracker's webhook reports it."""

    id: str
    ticket_id: str
    parent_id: str = ""
    author: Named
    text: str  # With mentions of Relay's account written as "@Relay".
    mentions_relay: bool
    happening: Literal["posted", "edited", "deleted"] = "posted"
    created: datetime | None = None


def is_signed(body: bytes, *, signature: str, secret: str) -> bool:
    """Both trackers sign a webhook with the hex HMAC-SHA256 of its body."""
    expected = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return bool(secret) and hmac.compare_digest(expected.encode(), signature.encode())


def missing(ours: Iterable[Named], theirs: Iterable[Named]) -> list[str]:
    """The ids in `ours` that `theirs` lacks."""
    known = {one.id for one in theirs}
    return [one.id for one in ours if one.id not in known]


def same_address(one: str, other: str) -> bool:
    """Beyond ASCII, folding case makes different addresses equal: a dotless i becomes an I."""
    return bool(one) and (one + other).isascii() and one.lower() == other.lower()


def has_words(ticket: Ticket, text: str) -> bool:
    """Text search, for trackers that have none of their own."""
    haystack = f"{ticket.key} {ticket.title} {ticket.description}".casefold()
    words = re.findall(r"\w+", text.casefold())
    return bool(words) and all(word in haystack for word in words)
