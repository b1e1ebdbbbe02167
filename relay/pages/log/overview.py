from collections.abc import Callable
from datetime import date, timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET

from relay.pages.access import ADMIN, SUPPORT, PageRequest, requires
from relay.pages.log.charts import Chart, Column, chart
from relay.templatetags.reports import dollars, duration
from routing.reports.overview import Figures, by_day
from routing.router import Route

PERIODS = (7, 30, 90)
STACKING = [*(route for route in Route if route is not Route.IGNORE), Route.IGNORE]


def period(request: PageRequest) -> int:
    """The number of days that the URL asks for."""
    return next((days for days in PERIODS if str(days) == request.GET.get("days")), 30)


@requires(SUPPORT, ADMIN)
@require_GET
def overview(request: PageRequest) -> HttpResponse:
    days = by_day(request.workspace, period(request))
    log, total = reverse("log", args=[request.workspace.slug]), sum(days.values(), Figures())
    labels = [_name(min(days)), "Today"]

    def series(
        name: str,
        value: Callable[[Figures], float | None],
        tick: Callable[[float], str],
        *,
        min_top: float,
        unit: float = 1,
    ) -> Chart:
        amounts = {day: value(figures) for day, figures in days.items()}
        columns = (
            Column(
                f"{_name(day)}: {'none' if amount is None else tick(amount)}",
                [(name, (amount or 0) / unit)],
            )
            for day, amount in amounts.items()
        )
        return chart(columns, labels=labels, tick=lambda at: tick(at * unit), min_top=min_top)

    routes = (
        Column(
            _route_title(day, figures),
            [(route, figures.routes[route]) for route in STACKING],
            f"{log}?since={day}&until={day}",
        )
        for day, figures in days.items()
    )
    longest = max(_wait_seconds(figures) or 0 for figures in days.values())
    context = {
        "periods": PERIODS,
        "days": days,
        "first_day": min(days),
        "total": total,
        "route_totals": [(route, total.routes[route]) for route in STACKING],
        "routes": chart(routes, labels=labels),
        "asks": series("clarify", lambda day: day.ask_rate, "{:.0%}".format, min_top=0.1),
        "waits": series(
            "pm_write",
            _wait_seconds,
            lambda seconds: duration(timedelta(seconds=seconds)),
            min_top=2,
            unit=3600 if longest > 3600 else 60,
        ),
        "spend": series("answer", lambda day: float(day.spend), dollars, min_top=0.1),
    }
    return render(request, "log/overview.html", context)


def _name(day: date) -> str:
    return f"{day.day} {day:%b}"


def _wait_seconds(figures: Figures) -> float | None:
    return None if (wait := figures.median_wait) is None else wait.total_seconds()


def _route_title(day: date, figures: Figures) -> str:
    counts = (
        f"{route or 'no request'}: {count:,}" for route, count in figures.routes.most_common()
    )
    return "\n".join([f"{_name(day)}: {figures.decisions:,}", *counts])
