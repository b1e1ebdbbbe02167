"""A workspace's figures for each day. Days are UTC, as the spending cap's are."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from statistics import median
from typing import Self

from django.db.models import Count, DateField, Func, Sum
from django.utils import timezone

from routing.models import Approval, Workspace
from routing.router import Route


@dataclass
class Figures:
    routes: Counter[str] = field(default_factory=Counter)  # Under "", what was no request.
    waits: list[timedelta] = field(default_factory=list)  # Of what approvers decided.
    spend: Decimal = Decimal(0)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.routes + other.routes, self.waits + other.waits, self.spend + other.spend
        )

    @property
    def decisions(self) -> int:
        return self.routes.total()

    @property
    def ask_rate(self) -> float | None:
        """Of the requests that Relay responded to, the share that went to `clarify`."""
        responded = self.decisions - self.routes[Route.IGNORE] - self.routes[""]
        return self.routes[Route.CLARIFY] / responded if responded else None

    @property
    def median_wait(self) -> timedelta | None:
        seconds = [wait.total_seconds() for wait in self.waits]
        return timedelta(seconds=median(seconds)) if seconds else None


def by_day(workspace: Workspace, days: int) -> dict[date, Figures]:
    """The last `days` days, today included, oldest first."""
    first = timezone.now().date() - timedelta(days=days - 1)
    start = datetime.combine(first, time(), UTC)
    period = (start, start + timedelta(days=days, microseconds=-1))
    figures = {first + timedelta(days=offset): Figures() for offset in range(days)}
    # On SQLite, Django's TruncDate would call Python for each row.
    day = Func("created_at", function="date", output_field=DateField())

    # Listing every route lets the database count from the route index alone.
    decisions = workspace.decisions.filter(route__in=[*Route, ""], created_at__range=period)
    for on, route, count in decisions.values_list(day, "route").annotate(Count("pk")):
        figures[on].routes[route] = count
    calls = workspace.model_calls.filter(created_at__range=period)
    for on, cost in calls.values_list(day).annotate(Sum("cost")):
        figures[on].spend = cost
    decided = workspace.approvals.filter(
        decided_at__range=period,
        needs_approver=True,
        state__in=[Approval.State.APPROVED, Approval.State.REJECTED],
    )
    for asked_at, decided_at in decided.values_list("created_at", "decided_at"):
        if decided_at:
            figures[decided_at.date()].waits.append(decided_at - asked_at)
    return figures
