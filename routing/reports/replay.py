"""What another threshold would have made of recent requests, according to the router itself."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.db import connection
from django.db.models import BigIntegerField, Case, F, IntegerField, Q, QuerySet, When
from django.db.models.functions import Cast, Floor

from routing import router
from routing.models import Decision, Workspace
from routing.models.decisions import FACT_NAMES, facts_of
from routing.reports import listing
from routing.router import Facts, Intent, Outcome, Route, Verdict

MAX_DECISIONS = 100_000
MAX_EXAMPLES = 15
BINS = 50
COUNT_RANGE = 2**10  # Far more changes than one message can hold.


class Behaviour(StrEnum):
    ACTS = "acts"  # It answers, does the work, or puts the work up for approval.
    ASKS = "asks"
    SILENT = "silent"
    REFUSES = "refuses"

    @classmethod
    def of(cls, verdict: Verdict) -> "Behaviour":
        if verdict.outcome is Outcome.REFUSE:
            return cls.REFUSES
        return {Route.IGNORE: cls.SILENT, Route.CLARIFY: cls.ASKS}.get(verdict.route, cls.ACTS)


Move = tuple[Behaviour, Behaviour]  # At the saved threshold, and at the proposed one.


@dataclass(frozen=True)
class Example:
    row: listing.Row
    before: Verdict
    after: Verdict

    @property
    def becomes(self) -> Behaviour:
        return Behaviour.of(self.after)


@dataclass
class Replay:
    saved: float
    proposed: float
    bins: list[Counter[Move]] = field(default_factory=lambda: [Counter() for _ in range(BINS)])
    # How often each would decide, at the proposed threshold.
    rules: Counter[int] = field(default_factory=Counter)
    guards: Counter[str | None] = field(default_factory=Counter)
    between: int = 0  # Sure at one threshold and unsure at the other.
    examples: list[Example] = field(default_factory=list)  # The newest that would change.

    @property
    def moves(self) -> Counter[Move]:
        return sum(self.bins, Counter())

    @property
    def changes(self) -> Counter[Move]:
        return Counter({move: count for move, count in self.moves.items() if move[0] != move[1]})


def replay(workspace: Workspace, proposed: float, *, since: datetime) -> Replay:
    """Decisions with equal facts, on the same side of both thresholds, are replayed as one."""
    result = Replay(workspace.threshold, proposed)
    requests = workspace.decisions.filter(kind=Decision.Kind.REQUEST)
    recent = requests.filter(created_at__gt=since).order_by("-created_at", "-pk")
    case = (_shape() * 2 + _below(result.saved)) * 2 + _below(proposed)
    groups = _groups(recent, case)
    verdicts = _verdicts({key: pk for key, _, _, pk in groups}, result)
    moves = {key: (Behaviour.of(old), Behaviour.of(new)) for key, (old, new) in verdicts.items()}
    for key, position, count, _ in groups:
        result.bins[min(position, BINS - 1)][moves[key]] += count
        result.rules[verdicts[key][1].rule] += count
        result.guards[verdicts[key][1].guard] += count
        result.between += count if key % 4 in (0b01, 0b10) else 0

    if changed := result.changes.total():
        between = Q(confidence__lt=result.saved) ^ Q(confidence__lt=proposed)
        changing = [key for key, (before, after) in moves.items() if before is not after]
        affected = recent.filter(between).annotate(case=case).filter(case__in=changing)
        newest = dict(affected.values_list("pk", "case")[: min(changed, MAX_EXAMPLES)])
        rows = listing.rows(list(newest))
        result.examples = [Example(row, *verdicts[newest[row["id"]]]) for row in rows]
    return result


def _groups(recent: QuerySet[Decision], case: Any) -> list[tuple[int, int, int, int]]:
    """For each group of like decisions: its key, histogram bin, size, and one member's id."""
    # The small addition keeps 0.58, whose product with 50 is 28.99..., in the bin that it opens.
    position = Cast(Floor(F("confidence") * BINS + 1e-9), IntegerField())
    rows = recent.values("id", grouped_by=case * (BINS + 1) + position)[:MAX_DECISIONS]
    sql, values = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT grouped_by, COUNT(*), MIN(id) FROM ({sql}) AS recent GROUP BY grouped_by",
            values,
        )
        return [(*divmod(key, BINS + 1), count, pk) for key, count, pk in cursor.fetchall()]


def _verdicts(stand_ins: dict[int, int], result: Replay) -> dict[int, tuple[Verdict, Verdict]]:
    """Each case's two verdicts, given the id of one decision of that case."""
    rows = listing.in_order(list(stand_ins.values()), "id", *FACT_NAMES)
    return {
        key: (router.decide(facts, result.saved), router.decide(facts, result.proposed))
        for key, facts in zip(stand_ins, map(facts_of, rows), strict=True)
    }


def _shape() -> Any:
    """Every fact but the confidence, as one number. Grouping by it is twice as fast."""
    intents = Case(*(When(intent=intent, then=number) for number, intent in enumerate(Intent)))
    shape: Any = Cast(intents, BigIntegerField())
    for name in FACT_NAMES:
        kind = Facts.__annotations__[name]
        if kind in (bool, int):
            shape = shape * (2 if kind is bool else COUNT_RANGE) + Cast(name, IntegerField())
    return shape


def _below(threshold: float) -> Case:
    return Case(When(confidence__lt=threshold, then=1), default=0)
