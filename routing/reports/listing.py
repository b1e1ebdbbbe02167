"""The log as a list: filtered, newest first, a page at a time at any depth."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from django.db import connection
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Left

from routing.models import Approval, Decision, Effect, Workspace
from routing.models.decisions import OFTEN_BLANK
from routing.models.flags import Flag
from routing.reports import search

PAGE_SIZE = 50
MAX_COUNTED = 1000
# Up to this many matches are fetched by id and sorted. With more, scanning the log in order
# fills a page quickly.
MAX_SORTED_IDS = 2000
LAST_ID = 2**63 - 1

# Private text never leaves the database by way of a list.
VISIBLE_TEXT = Case(
    When(message__private=False, then="message__text"), default=Value(""), output_field=TextField()
)
ROW = {
    "author_name": F("author__name"),
    "channel_name": F("channel__name"),
    "private": F("message__private"),
    "erased": F("message__erased"),
    "text": Left(VISIBLE_TEXT, 240),
}
ROW_COLUMNS = (
    *("id", "author", "created_at", "mode", "intent", "confidence"),
    *("kind", "route", "rule", "guard", "outcome"),
)

Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Criteria:
    equal: Mapping[str, object] = field(default_factory=dict)  # A column of Decision -> its value.
    words: str = ""
    tickets: Sequence[str] = ()  # Spellings of one ticket.
    approver_id: int | None = None
    confidence: tuple[float, float] | None = None
    since: datetime | None = None
    until: datetime | None = None  # Excluded.
    flagged: bool = False


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    has_newer: bool
    has_older: bool


class DecisionList:
    def __init__(self, workspace: Workspace, criteria: Criteria) -> None:
        self.workspace = workspace
        self.phrases = search.terms(criteria.words) if criteria.words else None
        self.decisions = _matching(workspace, criteria)

    def page(self, *, before: int | None = None, after: int | None = None) -> Page:
        """The newest decisions, or those next to the decision with the given id."""
        newer = after is not None
        edge = self._edge(after if newer else before)
        ids = self._ids(edge, newer=newer and edge is not None, limit=PAGE_SIZE + 1)
        more, ids = len(ids) > PAGE_SIZE, ids[:PAGE_SIZE]
        if newer and edge:
            return Page(rows(ids[::-1]), True, True) if more else self.page()
        return Page(rows(ids), has_newer=edge is not None, has_older=more)

    def count(self) -> int:
        """How many match, up to one more than MAX_COUNTED."""
        return len(self._ids(None, newer=False, limit=MAX_COUNTED + 1))

    def batches(self, size: int) -> Iterator[list[int]]:
        """All the ids, newest first. Each batch is a query of its own, so no read is left open."""
        edge = None
        while ids := self._ids(edge, newer=False, limit=size):
            yield ids
            edge = self._edge(ids[-1])

    def _edge(self, pk: int | None) -> Row | None:
        if pk is None:
            return None
        found = self.workspace.decisions.filter(pk=pk).values("pk", "created_at", "message")
        return next(map(dict, found), None)

    def _ids(self, edge: Row | None, *, newer: bool, limit: int) -> list[int]:
        if self.phrases is not None:
            return self._search(self.phrases, edge, newer=newer, limit=limit)
        decisions = self.decisions
        if edge:
            beyond, at = "gt" if newer else "lt", edge["created_at"]
            decisions = decisions.filter(
                Q(**{f"created_at__{beyond}e": at}),  # Alone, so that the index seeks to it.
                Q(**{f"created_at__{beyond}": at}) | Q(**{f"pk__{beyond}": edge["pk"]}),
            )
        order = ("created_at", "pk") if newer else ("-created_at", "-pk")
        return list(decisions.order_by(*order).values_list("pk", flat=True)[:limit])

    def _search(
        self, phrases: list[str], edge: Row | None, *, newer: bool, limit: int
    ) -> list[int]:
        """A message has a decision for each request, so a page can end among them."""
        decisions, past = self.decisions, LAST_ID
        if edge:
            shown = {"message": edge["message"], "pk__lte" if newer else "pk__gte": edge["pk"]}
            decisions = decisions.exclude(**shown)
            past = edge["message"] + (-1 if newer else 1)
        hits = search.find(decisions, phrases, past=past, newer=newer, limit=limit)
        order = ("message", "pk") if newer else ("-message", "-pk")
        found = decisions.filter(message__in=hits).order_by(*order)
        return list(found.values_list("pk", flat=True)[:limit])


def rows(ids: Sequence[int]) -> list[Row]:
    """What a list shows of these decisions, in the order given."""
    return in_order(ids, *ROW_COLUMNS, **ROW)


def in_order(ids: Sequence[int], *columns: str, **computed: Any) -> list[Row]:
    found = Decision.objects.filter(pk__in=ids).values(*columns, **computed)
    by_id = {row["id"]: row for row in found}
    return [by_id[pk] for pk in ids]


def values_of(workspace: Workspace, column: Literal["action", "model"]) -> list[str]:
    """The values in use, by one index seek each. DISTINCT would read every decision."""
    following = (
        f"SELECT {column} FROM routing_decision WHERE workspace_id = %s AND {column} > used.value"
        f" AND NOT ({column} = '') ORDER BY {column} LIMIT 1"
    )
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE used (value) AS (SELECT CAST('' AS text) UNION ALL"
            f" SELECT CAST(({following}) AS text) FROM used WHERE value IS NOT NULL)"
            " SELECT value FROM used WHERE value <> ''",
            [workspace.pk],
        )
        return [value for (value,) in cursor.fetchall()]


def _matching(workspace: Workspace, criteria: Criteria) -> QuerySet[Decision]:
    wanted = Q(workspace=workspace, **criteria.equal)
    for column in sorted(set(OFTEN_BLANK) & set(criteria.equal)):
        wanted &= ~Q(**{column: ""})  # SQLite uses a partial index only if the query repeats this.
    if criteria.since:
        wanted &= Q(created_at__gte=criteria.since)
    if criteria.until:
        wanted &= Q(created_at__lt=criteria.until)
    fewest = None
    for test, matches in _unordered_filters(workspace, criteria):
        wanted &= test
        if (
            not criteria.words
            and fewest is None
            and len(ids := [pk for (pk,) in matches[: MAX_SORTED_IDS + 1]]) <= MAX_SORTED_IDS
        ):
            fewest = ids
    if criteria.words:  # The search index leads, and each hit's decisions are found by message.
        return Decision.objects.filter(_without_index(wanted))
    if fewest is None:
        return Decision.objects.filter(wanted)
    return Decision.objects.filter(_without_index(wanted), pk__in=fewest or [0])


def _without_index(test: Q) -> Q:
    """The same test, in a form for which the database will not choose an index."""
    return Q(Case(When(test, then=True), default=False))


def _unordered_filters(
    workspace: Workspace, criteria: Criteria
) -> Iterator[tuple[Q, QuerySet[Any, Any]]]:
    """The filters with no index in the log's order: a test of one decision, and all their ids."""

    def having(related: QuerySet[Any]) -> Q:
        return Q(Exists(related.filter(decision=OuterRef("pk"))))

    if criteria.flagged:
        flags = Flag.objects.filter(resolved_at=None)
        yield having(flags), flags.filter(workspace=workspace).values_list("decision")
    if tickets := criteria.tickets:
        # A decision that changes several tickets, or creates one, names them only in its effects.
        named = workspace.decisions.filter(ticket__in=tickets).exclude(ticket="")
        effects = Effect.objects.filter(ticket__in=tickets)
        changed = effects.filter(workspace=workspace)
        yield (
            Q(ticket__in=tickets) | having(effects),
            named.values_list("pk").union(changed.values_list("decision"), all=True),
        )
    if person := criteria.approver_id:
        decided = Q(decided_by=person, state__in=[Approval.State.APPROVED, Approval.State.REJECTED])
        theirs = Approval.objects.filter(Q(approved_by=person) | decided)
        yield having(theirs), theirs.values_list("decision")
    if bounds := criteria.confidence:
        within = Q(confidence__range=bounds)
        yield _without_index(within), workspace.decisions.filter(within).values_list("pk")
