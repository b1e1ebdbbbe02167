"""The state behind both fake trackers, so that one test can set up and inspect either."""

import hmac
import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from itertools import count
from pathlib import Path

from tests.fakes.server import FakeServer

# The vendors' own API descriptions. They are not ours to ship, so the fakes work without them.
SPECS = Path(os.environ.get("TEST_SPECS", Path(__file__).parents[3] / "shared/services/specs"))


@dataclass(eq=False)
class User:
    id: str
    name: str
    email: str
    guest: bool = False
    app: bool = False


@dataclass(eq=False)
class Team:
    id: str
    key: str
    name: str
    statuses: dict[str, str]  # Name to Linear's type.
    labels: list[str]
    private: bool = False
    label_groups: dict[str, str] = field(default_factory=dict)  # Label to group. Linear only.
    estimates: bool = True


@dataclass(eq=False)
class Cycle:
    id: str
    number: int
    team: Team
    offset: int  # In cycles from the current one.

    @property
    def starts(self):
        return datetime.now(UTC) + timedelta(days=14 * self.offset - 7)


@dataclass(eq=False)
class Project:
    id: str
    name: str
    teams: list[Team]


@dataclass(eq=False)
class Relation:
    id: str
    type: str  # Linear's word: "blocks", "related" or "duplicate".
    source: "Ticket"
    target: "Ticket"


@dataclass(eq=False)
class Comment:
    id: str
    author: User
    body: str
    created: datetime
    parent: "Comment | None" = None


@dataclass(eq=False)
class Ticket:
    id: str
    key: str
    team: Team
    title: str
    status: str
    created: datetime
    description: str = ""
    assignees: list[User] = field(default_factory=list)
    priority: int = 0
    due: date | None = None
    labels: list[str] = field(default_factory=list)
    estimate: float | None = None
    cycle: Cycle | None = None
    project: Project | None = None
    parent: "Ticket | None" = None
    relations: list[Relation] = field(default_factory=list, repr=False)  # In both directions.
    links: list[str] = field(default_factory=list)
    old_keys: list[str] = field(default_factory=list)
    closed: datetime | None = None
    archived: bool = False
    deleted: bool = False
    comments: list[Comment] = field(default_factory=list)
    updated: datetime = field(default_factory=lambda: datetime.now(UTC))


class FakeTracker(FakeServer):
    """People: Relay's own account, Ana, Bo and the guest Gus. Teams: ENG, OPS and the private SEC.

    `writes` holds (who, what) for each change that took effect. A person's key is `key_of(user)`.
    """

    webhook_secret = "a-secret-that-signs-webhooks"

    def __init__(self):
        super().__init__()
        self._numbers = count(1)
        self.users, self.teams, self.tickets, self.writes = [], [], [], []
        self.cycles, self.projects = [], []
        self._keys = Counter()
        self.revoked = set()
        self.relay = self.add_user("Relay")
        self.ana = self.add_user("Ana Ruiz")
        self.bo = self.add_user("Bo Berg")
        self.gus = self.add_user("Gus Guest", guest=True)
        usual = {"Todo": "unstarted", "In Progress": "started", "In Review": "started"}
        self.eng = self.add_team(
            "ENG", "Engineering", usual | {"Done": "completed"}, ["bug", "feature", "needs design"]
        )
        self.ops = self.add_team(
            "OPS", "Operations", {"Queued": "unstarted", "Shipped": "completed"}, ["outage"]
        )
        self.sec = self.add_team("SEC", "Security", usual, [], private=True)

    def new_id(self):
        return str(7000 + next(self._numbers))

    def new_ticket_id(self):
        return self.new_id()

    def now(self):
        """Strictly increasing, even in whole milliseconds."""
        latest = getattr(self, "_latest", datetime.min.replace(tzinfo=UTC))
        self._latest = max(datetime.now(UTC), latest + timedelta(milliseconds=1))
        return self._latest

    def add_user(self, name, **traits):
        email = traits.pop("email", f"{name.split()[0].lower()}@acme.test")
        self.users.append(User(self.new_id(), name, email, **traits))
        return self.users[-1]

    def add_team(self, key, name, statuses, labels, **traits):
        self.teams.append(Team(self.new_id(), key, name, dict(statuses), labels, **traits))
        return self.teams[-1]

    def add_planning(self):
        """ENG's cycles 11 to 13, of which 12 is current, two projects and a canceled status."""
        for offset in (-1, 0, 1):
            self.add_cycle(12 + offset, offset)
        for name in ("Checkout", "Accounts"):
            self.add_project(name)
        self.eng.statuses |= {"Canceled": "canceled", "Duplicate": "duplicate"}

    def add_cycle(self, number, offset):
        self.cycles.append(Cycle(self.new_id(), number, self.eng, offset))
        return self.cycles[-1]

    def add_project(self, name):
        self.projects.append(Project(self.new_id(), name, [self.eng]))
        return self.projects[-1]

    def next_key(self, team):
        self._keys[team.key] += 1
        return f"{team.key}-{self._keys[team.key]}"

    def add_ticket(self, title, *, team=None, id=None, **fields):
        team = team or self.eng
        fields = {"status": next(iter(team.statuses)), "created": self.now(), **fields}
        ticket = Ticket(id or self.new_ticket_id(), self.next_key(team), team, title, **fields)
        if not ticket.closed:
            self.set_status(ticket, ticket.status)
        self.tickets.append(ticket)
        return ticket

    def set_status(self, ticket, name):
        is_closed = ticket.team.statuses[name] in ("completed", "canceled", "duplicate")
        ticket.status, ticket.closed = name, self.now() if is_closed else None

    def relate(self, source, type, target):
        relation = Relation(self.new_id(), type, source, target)
        source.relations.append(relation)
        target.relations.append(relation)

    def unrelate(self, relation):
        relation.source.relations.remove(relation)
        relation.target.relations.remove(relation)

    def add_comment(self, ticket, author, body, *, id=None, parent=None):
        ticket.comments.append(Comment(id or self.new_id(), author, body, self.now(), parent))
        return ticket.comments[-1]

    def key_of(self, user):
        return f"{self.key_prefix}{user.id}"

    def owner_of(self, key):
        valid = (user for user in self.users if self.key_of(user) == key not in self.revoked)
        return next(valid, None)

    def children(self, parent):
        return [ticket for ticket in self.tickets if ticket.parent is parent and not ticket.deleted]

    def trash(self, ticket):
        for child in self.children(ticket):
            self.trash(child)
        ticket.deleted = True

    def signed(self, payload):
        """The body and headers of a webhook."""
        body = json.dumps(payload).encode()
        signature = hmac.new(self.webhook_secret.encode(), body, "sha256").hexdigest()
        return body, {self.signature_header: signature}


def rewritten(markdown):
    """Both services parse the Markdown that they are given, and write it out in their own way."""
    return re.sub(r"<(https?://\S+)>", r"[\1](\1)", re.sub(r"(?m)^- ", "* ", markdown)).strip()


def by_id(things, wanted):
    return next((thing for thing in things if thing.id == str(wanted)), None)
