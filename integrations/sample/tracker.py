"""The Tracker protocol over a store of records."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Protocol

from integrations.errors import NotFound
from integrations.plain_text import as_text
from integrations.sample.tickets import CAST, LABELS, STATUSES, TEAM, Record
from integrations.tracker import (
    COMMENTS_READ,
    EDITABLE,
    TICKET_KEY,
    Comments,
    Draft,
    Label,
    Listing,
    Member,
    Query,
    Status,
    Subtask,
    Team,
    Ticket,
    TicketComment,
    has_words,
)


class Store(Protocol):
    """Records by ticket id. Each write is atomic, since many processes share one store."""

    def records(self) -> Iterable[Record]:
        """Newest first."""

    def find(self, id_or_key: str) -> Record | None: ...

    def children(self, ticket_id: str) -> Iterable[Record]: ...

    def add(self, ticket_id: str, build: Callable[[int], Record]) -> Record:
        """Store what `build` makes of the next number, unless the id is there already."""

    def change(self, ticket_id: str, edit: Callable[[Record], Record]) -> None:
        """Replace a record that exists."""


class SampleTracker:
    name = "the sample tracker"
    deduplicates = True

    def __init__(
        self, store: Store, *, url: str = "", people: Callable[[], Iterable[str]] = tuple
    ) -> None:
        """`url` is the page that lists the tickets. `people` can be assigned, beside the cast."""
        self._store = store
        self._url = url
        self._people = people

    def reference(self, text: str) -> str | None:
        key = text.removeprefix(f"{self._url}#")
        return key.upper() if TICKET_KEY.fullmatch(key) else None

    def get(self, reference: str) -> Ticket:
        ticket = self._record(reference).ticket
        subtasks = (Subtask(key=one.key, title=one.title) for one in self._children(ticket))
        return self._linked(ticket).replace(subtasks=tuple(subtasks))

    def comments(self, ticket: Ticket) -> Comments:
        comments = self._record(ticket.id).comments
        return Comments(newest=comments[-COMMENTS_READ:], cut=len(comments) > COMMENTS_READ)

    def search(self, text: str, *, limit: int) -> Listing:
        tickets = filter(Query().fits, self._tickets())
        return Listing.first(limit, (ticket for ticket in tickets if has_words(ticket, text)))

    def select(self, query: Query, *, limit: int) -> Listing:
        return Listing.first(limit, filter(query.fits, self._tickets(query.updated_since)))

    def teams(self) -> tuple[Team, ...]:
        return (TEAM,)

    def statuses(self, team: Team) -> tuple[Status, ...]:
        return tuple(STATUSES.values())

    def labels(self, team: Team) -> tuple[Label, ...]:
        return tuple(LABELS.values())

    def members(self) -> tuple[Member, ...]:
        return tuple(
            dict.fromkeys([*CAST, *(Member(id=name, name=name) for name in self._people())])
        )

    def create(self, draft: Draft, *, key: str) -> Ticket:
        def build(number: int) -> Record:
            ticket = Ticket(
                id=key,
                key=f"{TEAM.key}-{number}",
                title=draft.title,
                url="",
                team=TEAM,
                status=STATUSES["Backlog"],
                assignees=(draft.assignee,) if draft.assignee else (),
                priority=draft.priority,
                due=draft.due,
                labels=draft.labels,
                description=as_text(draft.description),
            )
            return Record(ticket=ticket, updated=datetime.now(UTC))

        return self._linked(self._store.add(key, build).ticket)

    def find_created(self, draft: Draft, *, key: str, since: datetime) -> Ticket | None:
        record = self._store.find(key)
        return self._linked(record.ticket) if record else None

    def update(self, before: Ticket, after: Ticket) -> None:
        fields = {
            name: getattr(after, name)
            for name in EDITABLE
            if getattr(after, name) != getattr(before, name)
        }
        self._change(before.id, lambda record: {"ticket": record.ticket.replace(**fields)})

    def comment(self, ticket_id: str, body: str, *, key: str, parent_id: str = "") -> str:
        new = TicketComment(id=key, author="Relay", body=as_text(body), created=datetime.now(UTC))

        def append(record: Record) -> dict[str, object]:
            known = any(comment.id == key for comment in record.comments)
            return {} if known else {"comments": (*record.comments, new)}

        self._change(ticket_id, append)
        return key

    def find_comment(self, ticket_id: str, *, key: str, since: datetime) -> str | None:
        return key if any(one.id == key for one in self._record(ticket_id).comments) else None

    def delete(self, ticket: Ticket) -> None:
        for one in (*self._children(ticket), ticket):
            self._change(one.id, lambda record: {"deleted": True})

    def _record(self, reference: str) -> Record:
        record = self._store.find(reference)
        if record is None or record.deleted:
            raise NotFound("The sample tracker has no such ticket.")
        return record

    def _tickets(self, since: datetime | None = None) -> Iterator[Ticket]:
        for record in self._store.records():
            if not record.deleted and (since is None or record.updated >= since):
                yield self._linked(record.ticket)

    def _children(self, ticket: Ticket) -> list[Ticket]:
        return [record.ticket for record in self._store.children(ticket.id) if not record.deleted]

    def _linked(self, ticket: Ticket) -> Ticket:
        return ticket.replace(url=self._url and f"{self._url}#{ticket.key}")

    def _change(self, ticket_id: str, fields: Callable[[Record], dict[str, object]]) -> None:
        self._record(ticket_id)
        now = {"updated": datetime.now(UTC)}
        self._store.change(ticket_id, lambda record: record.model_copy(update=fields(record) | now))
