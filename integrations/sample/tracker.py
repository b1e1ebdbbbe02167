"""A tracker over a store of records. It behaves like Linear."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from uuid import uuid4

from integrations.errors import NotFound, Permanent
from integrations.plain_text import as_text
from integrations.sample.records import SampleRecord, Store
from integrations.sample.tickets import CAST, CYCLES, LABELS, PROJECTS, STATUSES, TEAMS
from integrations.tracker import (
    COMMENTS_READ,
    OTHER_END,
    RELATIONS,
    TICKET_KEY,
    Comments,
    Cycle,
    Draft,
    Label,
    Listing,
    Member,
    Project,
    Query,
    Status,
    Subtask,
    Team,
    Ticket,
    TicketComment,
    Tracker,
    changed_fields,
    items,
    merged,
    missing,
)

Find = Callable[[str], SampleRecord | None]


class SampleTracker(Tracker):
    name = "the sample tracker"
    default_team = TEAMS["ENG"]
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
        ticket = _with_current_refs(self._record(reference).ticket, self._store.find)
        subtasks = (Subtask(key=one.key, title=one.title) for one in self._children(ticket.id))
        return self._with_url(ticket).replace(subtasks=tuple(subtasks))

    def records(self) -> Iterator[SampleRecord]:
        """Newest first, without those that were deleted."""
        records = {record.ticket.id: record for record in self._store.records()}
        for record in records.values():
            if not record.deleted:
                ticket = _with_current_refs(record.ticket, records.get)
                yield (
                    record
                    if ticket is record.ticket
                    else record.model_copy(update={"ticket": ticket})
                )

    def comments(self, ticket: Ticket) -> Comments:
        comments = self._record(ticket.id).comments
        return Comments(newest=comments[-COMMENTS_READ:], cut=len(comments) > COMMENTS_READ)

    def teams(self) -> tuple[Team, ...]:
        return tuple(TEAMS.values())

    def statuses(self, team: Team) -> tuple[Status, ...]:
        return tuple(STATUSES.values())

    def labels(self, team: Team) -> tuple[Label, ...]:
        return tuple(LABELS.values())

    def members(self) -> tuple[Member, ...]:
        return tuple(
            dict.fromkeys([*CAST, *(Member(id=name, name=name) for name in self._people())])
        )

    def cycles(self) -> tuple[Cycle, ...]:
        return CYCLES

    def projects(self) -> tuple[Project, ...]:
        return PROJECTS

    def lacks(self, team: Team) -> dict[str, str]:
        lacking = {"several_assignees": "A ticket in the sample tracker has only one assignee."}
        if not any(team.id in cycle.team_ids for cycle in CYCLES):
            lacking["cycle"] = f"{team.name} does not use cycles."
        return lacking

    def comment(self, ticket_id: str, body: str, *, key: str, parent_id: str = "") -> str:
        now = datetime.now(UTC)
        new = TicketComment(id=key, author="Relay", body=as_text(body), created=now)
        with self._store.lock():
            record = self._record(ticket_id).with_fields(updated=now)
            if not any(comment.id == key for comment in record.comments):
                self._store.save(record.model_copy(update={"comments": (*record.comments, new)}))
        return key

    def find_comment(self, ticket_id: str, *, key: str, since: datetime) -> str | None:
        return key if any(one.id == key for one in self._record(ticket_id).comments) else None

    def delete(self, ticket: Ticket) -> None:
        with self._store.lock():
            doomed = [ticket.id]
            while doomed:
                record = self._record(doomed.pop())
                self._store.save(record.model_copy(update={"deleted": True}))
                doomed += [child.id for child in self._children(record.ticket.id)]

    def _select(self, query: Query, limit: int) -> Listing:
        fitting = filter(query.fits, (record.ticket for record in self.records()))
        return Listing.first(limit, map(self._with_url, fitting))

    def _holding_any(self, stems: Sequence[str], query: Query) -> Listing:
        return self.select(query.where("text", *stems), limit=sys.maxsize - 1)

    def _insert(self, draft: Draft, key: str) -> Ticket:
        with self._store.lock():
            if not self._store.find(key):
                now = datetime.now(UTC)
                ticket = Ticket(
                    **draft.model_dump(exclude={"status", *RELATIONS}),
                    id=key,
                    key=self._store.next_key(draft.team.key),
                    url="",
                    status=draft.status or STATUSES["Backlog"],
                    created=now,
                    updated=now,
                )
                self._store.save(
                    SampleRecord(ticket=ticket.replace(closed=None if ticket.is_open else now))
                )
        return self.get(key)

    def _write(self, before: Ticket, after: Ticket) -> Ticket:
        fields = {name: getattr(after, name) for name in changed_fields(before, after)}
        now = datetime.now(UTC)
        with self._store.lock():
            record = self._record(before.id)
            stored = record.ticket
            if "parent" in fields:
                self._refuse_loop(after)
            for name in fields.keys() & {"labels", "links", *OTHER_END}:
                fields[name] = merged(getattr(stored, name), getattr(before, name), fields[name])
            for name in fields.keys() & OTHER_END:
                self._mirror(name, before, after)
            if "status" in fields and after.status != stored.status:
                fields["closed"] = None if after.is_open else now
            if "team" in fields and after.team.id != stored.team.id:
                stored = self._move(record, after.team)
            self._store.save(record.with_fields(**fields, key=stored.key, updated=now))
        return self._with_url(after.replace(key=stored.key))

    def _refuse_loop(self, ticket: Ticket) -> None:
        ancestor = ticket.parent
        while ancestor:
            if ancestor.id == ticket.id:
                raise Permanent(f"{ticket.key} cannot go under one of its own sub-issues.")
            ancestor = self._record(ancestor.id).ticket.parent

    def _mirror(self, field: str, before: Ticket, after: Ticket) -> None:
        """Make the same change at the other end of each relation."""
        old, new = getattr(before, field), getattr(after, field)
        for ids, ours in ((missing(new, old), (before.ref,)), (missing(old, new), ())):
            for other in map(self._record, ids):
                theirs = getattr(other.ticket, OTHER_END[field])
                kept = tuple(one for one in theirs if one.id != before.id)
                self._store.save(other.with_fields(**{OTHER_END[field]: kept + ours}))

    def _move(self, record: SampleRecord, team: Team) -> Ticket:
        """Give the ticket a key in that team: the one it had there before, if any."""
        ticket, key = record.ticket, self._store.next_key(team.key)
        for child in self._store.children(ticket.id):
            if child.moved and child.ticket.team.id == team.id:
                key = child.ticket.key
                self._store.remove(child.ticket.id)
        self._store.save(record.with_fields(key=key))
        left = ticket.replace(id=str(uuid4()), parent=ticket.ref, description="")
        self._store.save(SampleRecord(ticket=left, deleted=True, moved=True))
        return ticket.replace(key=key)

    def _record(self, reference: str) -> SampleRecord:
        record = self._store.find(reference)
        if record and record.moved and record.ticket.parent:
            record = self._store.find(record.ticket.parent.id)
        if record is None or record.deleted:
            raise NotFound("The sample tracker has no such ticket.")
        return record

    def _children(self, ticket_id: str) -> list[Ticket]:
        return [record.ticket for record in self._store.children(ticket_id) if not record.deleted]

    def _with_url(self, ticket: Ticket) -> Ticket:
        return ticket.replace(url=f"{self._url}#{ticket.key}") if self._url else ticket


def _with_current_refs(ticket: Ticket, find: Find) -> Ticket:
    """The tickets that it refers to may since have been renamed, closed or deleted."""
    fields: dict[str, object] = {}
    for name in ("parent", *RELATIONS):
        if value := getattr(ticket, name):
            found = (find(one.id) for one in items(value))
            refs = tuple(record.ticket.ref for record in found if record and not record.deleted)
            fields[name] = refs if isinstance(value, tuple) else next(iter(refs), None)
    return ticket.replace(**fields) if fields else ticket
