"""What Relay needs from a ticket tracker, and the logic that all of them share.

A tracker is opened for one request and for some areas (Linear teams, ClickUp spaces). It sees
nothing outside them. Failures are those of `integrations.errors`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, cached_property
from typing import Any, TypeVar

from integrations.errors import NotFound, OutcomeUnknown, Permanent, Retryable
from integrations.tracker.query import MAX_COUNTED, Filter, Query
from integrations.tracker.text import fold, ranked, stems_in
from integrations.tracker.values import (
    CLOSED,
    RELATIONS,
    Account,
    Area,
    Comments,
    Cycle,
    Draft,
    Label,
    Listing,
    Member,
    Project,
    Stage,
    Status,
    Team,
    Ticket,
    changed_fields,
    identities,
    items,
    missing,
)

COMMENTS_READ = 20
OTHER_END = {"blocked_by": "blocks", "blocks": "blocked_by", "related": "related"}
EVERYTHING = Query()
WEB_ADDRESS = re.compile(r"https?://[^\s<>]{1,2000}", re.IGNORECASE)

Content = TypeVar("Content", Ticket, Draft)


class TicketReader(ABC):
    """The read-only part of a tracker."""

    name: str
    default_team: Team | None = None  # Where a ticket is filed when nothing names a team.

    @abstractmethod
    def reference(self, text: str) -> str | None:
        """What to pass to `get`, if `text` is written like this tracker's ids or links."""

    @abstractmethod
    def get(self, reference: str) -> Ticket:
        """Raise NotFound for a ticket that is unknown, deleted or outside the open areas."""

    @abstractmethod
    def comments(self, ticket: Ticket) -> Comments: ...

    @abstractmethod
    def teams(self) -> tuple[Team, ...]: ...

    @abstractmethod
    def statuses(self, team: Team) -> tuple[Status, ...]:
        """In workflow order."""

    @abstractmethod
    def labels(self, team: Team) -> tuple[Label, ...]: ...

    @abstractmethod
    def members(self) -> tuple[Member, ...]: ...

    @abstractmethod
    def cycles(self) -> tuple[Cycle, ...]: ...

    @abstractmethod
    def projects(self) -> tuple[Project, ...]: ...

    @abstractmethod
    def lacks(self, team: Team) -> dict[str, str]:
        """A sentence for each field, or "several_assignees", that this team cannot use."""

    def select(self, query: Query, *, limit: int) -> Listing:
        """The newest tickets that fit, in a bounded number of calls."""
        query = Query(filters=tuple(map(self._by_id, query.filters)))
        if query.one_of("id") == ():
            return Listing(tickets=())
        return self._select(query, limit)

    def search(self, text: str, *, limit: int) -> Listing:
        return self.select(EVERYTHING.where("text", text), limit=limit)

    def candidates(self, text: str, query: Query = EVERYTHING, *, limit: int) -> Listing:
        """Tickets that fit the query and hold any of the words, likeliest first."""
        if not (stems := stems_in(text)):
            return Listing(tickets=())
        pool = self._holding_any(stems, query)
        return Listing.first(limit, ranked(pool.tickets, stems), partial=pool.partial or pool.cut)

    @cached_property
    def _once(self) -> Callable[..., Any]:
        """Calls a method only once, so that a bulk change reads each list of names once."""
        return cache(lambda read, *arguments: read(*arguments))

    @abstractmethod
    def _select(self, query: Query, limit: int) -> Listing: ...

    def _holding_any(self, stems: Sequence[str], query: Query) -> Listing:
        return self.select(query.where("text", *stems), limit=MAX_COUNTED)

    def _by_id(self, condition: Filter) -> Filter:
        """No service can filter by "blocked by ENG-1", but ENG-1 lists what it blocks."""
        if condition.field not in OTHER_END or condition.test != "is":
            return condition
        ids: set[str] = set()
        for ticket_id in condition.values:
            with suppress(NotFound):
                ids |= identities(getattr(self.get(ticket_id), OTHER_END[condition.field]))
        return Filter(field="id", values=tuple(sorted(ids)), negated=condition.negated)


class Tracker(TicketReader):
    """A write is sent once. `key` is a version 4 UUID that the caller has stored beforehand."""

    # Whether the service itself refuses a second create or comment with the same key.
    deduplicates: bool

    def prepare(self, before: Content, after: Content) -> Content:
        """`after` with everything else that the change brings about. It only reads.

        Raise Permanent, with a sentence for the author, if the tracker cannot make the change.
        """
        self._check(before, after)
        return self._with_consequences(before, after)

    def prepare_draft(self, draft: Draft) -> Draft:
        return self.prepare(Draft(team=draft.team, title=draft.title), draft)

    def update(self, before: Ticket, after: Ticket) -> Ticket:
        """Write the fields that differ once prepared, and no other. It is safe to repeat."""
        after = self.prepare(before, after)
        return self._write(before, after) if changed_fields(before, after) else after

    def create(self, draft: Draft, *, key: str) -> Ticket:
        """`draft.unmet` of the result names any field that the service refused afterwards."""
        draft = self.prepare_draft(draft)
        ticket = self._insert(draft, key)
        try:
            return self._complete(draft, ticket)
        except Retryable as error:  # The ticket exists, so the caller must look and not resend.
            raise OutcomeUnknown(str(error)) from error

    def find_created(self, draft: Draft, *, key: str, since: datetime) -> Ticket | None:
        """The ticket, if a `create` that began at `since` did arrive. This finishes that create."""
        ticket = self._find_inserted(draft, key, since)
        try:
            return ticket and self._complete(draft, ticket)
        except OutcomeUnknown as error:
            raise Retryable(str(error)) from error

    @abstractmethod
    def comment(self, ticket_id: str, body: str, *, key: str, parent_id: str = "") -> str:
        """Post Markdown, under `parent_id` where the service allows, and return the new id."""

    @abstractmethod
    def find_comment(self, ticket_id: str, *, key: str, since: datetime) -> str | None: ...

    @abstractmethod
    def delete(self, ticket: Ticket) -> None:
        """Move the ticket and its subtasks to the trash."""

    @abstractmethod
    def _insert(self, draft: Draft, key: str) -> Ticket:
        """Create the ticket in one call. Its cycle, relations and links may be left out."""

    def _find_inserted(self, draft: Draft, key: str, since: datetime) -> Ticket | None:
        """Override this where the service does not take `key` as the ticket's id."""
        with suppress(NotFound):
            return self.get(key)
        return None

    @abstractmethod
    def _write(self, before: Ticket, after: Ticket) -> Ticket:
        """Return `after` with its key and link as they now are."""

    def _complete(self, draft: Draft, ticket: Ticket) -> Ticket:
        for field in draft.unmet(ticket):
            if field in ("cycle", *RELATIONS, "links"):
                with suppress(Permanent):  # The field stays unset, and the caller says so.
                    ticket = self.update(ticket, ticket.replace(**{field: getattr(draft, field)}))
        return ticket

    def _check(self, before: Content, after: Content) -> None:
        given = [field for field in changed_fields(before, after) if items(getattr(after, field))]
        if "assignees" in given and len(after.assignees) > 1:
            given.append("several_assignees")
        # `lacks` may cost a call, so it is skipped for fields that every team has.
        if {"cycle", "estimate", "duplicate_of", "several_assignees"}.intersection(given):
            lacking = self.lacks(after.team)
            if reasons := [lacking[field] for field in given if field in lacking]:
                raise Permanent(" ".join(reasons))
        if "estimate" in given and not 0 <= (after.estimate or 0) < 2**31:
            raise Permanent("That is not a number of points.")
        if not all(map(WEB_ADDRESS.fullmatch, missing(after.links, before.links))):
            raise Permanent("A link must be a web address, such as https://example.com/page.")
        if isinstance(after, Ticket) and any(
            after.id in identities(getattr(after, field)) for field in ("parent", *RELATIONS)
        ):
            raise Permanent(f"{after.key} cannot be related to itself.")
        if {"blocked_by", "blocks"}.intersection(given) and (
            identities(after.blocked_by) & identities(after.blocks)
        ):
            raise Permanent("Two tickets cannot block each other.")

    def _with_consequences(self, before: Content, after: Content) -> Content:
        """Statuses, labels, cycles and projects belong to teams, and duplicates are closed."""
        changed = changed_fields(before, after)
        moved, team = "team" in changed, after.team
        for field, load in (("cycle", self.cycles), ("project", self.projects)):
            value = getattr(after, field)
            if value and (moved or field in changed):
                teams = next((one.team_ids for one in self._once(load) if one.id == value.id), None)
                if field not in changed and team.id not in (teams or ()):
                    after = after.replace(**{field: None})
                elif teams is not None and team.id not in teams:
                    raise Permanent(f"{value.name} is not a {field} of {team.name}.")
        if moved and after.status:
            after = after.replace(status=self._nearest_status(after.status, team))
        if moved and after.labels:
            known = self._once(self.labels, team)
            named = {fold(one.name): one for one in known}
            kept = (one if one in known else named.get(fold(one.name)) for one in after.labels)
            after = after.replace(labels=tuple(dict.fromkeys(filter(None, kept))))
        if (
            after.duplicate_of
            and "duplicate_of" in changed
            and "status" not in changed
            and after.status
        ):
            duplicate = Status(id="", name="Duplicate", stage=Stage.CANCELED)
            if (status := self._nearest_status(duplicate, team)).stage is Stage.CANCELED:
                after = after.replace(status=status)
        return after

    def _nearest_status(self, status: Status, team: Team) -> Status:
        """The team's status of that name, or else its first at that stage or the closest one."""
        stages = list(Stage)
        return min(
            self._once(self.statuses, team),
            key=lambda one: (
                fold(one.name) != fold(status.name),
                (one.stage in CLOSED) != (status.stage in CLOSED),
                abs(stages.index(one.stage) - stages.index(status.stage)),
            ),
        )


class RemoteTracker(Tracker):
    """A tracker that is reached with a credential, and that people write to Relay in."""

    @abstractmethod
    def areas(self) -> tuple[Area, ...]:
        """All that the credential can see, open to Relay or not."""

    @abstractmethod
    def edit_comment(self, comment_id: str, body: str, *, key: str) -> None: ...

    @abstractmethod
    def comment_text(self, ticket_id: str, comment_id: str, *, relay: Account) -> str | None:
        """As its webhook would give it now: "" once it is deleted, None if that cannot be told."""
