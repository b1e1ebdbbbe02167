"""Prometheus metrics. They are read from the database, so any server gives the whole picture."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count, Min, Q, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from routing.models import Approval, Connection, Decision, Effect, Job, ModelCall

WORKSPACE = "workspace__slug"


class Database(Collector):
    def collect(self) -> Iterator[Metric]:
        now, count = timezone.now(), Count("*")
        # A control, a refusal to read and an aside have no route, and are counted as "none".
        routes = Decision.objects.values_list(WORKSPACE, "route").annotate(n=count)
        decisions = [(workspace, route or "none", n) for workspace, route, n in routes]
        yield _metric("decisions_total", "Decisions made.", ["workspace", "route"], decisions)

        spend = ModelCall.objects.values_list(WORKSPACE).annotate(n=Sum("cost"))
        yield _metric("spend_dollars_total", "Spent on Claude.", ["workspace"], spend)

        due = Q(state=Job.State.WAITING, run_at__lte=now)
        unfinished = Job.objects.filter(due | Q(state__in=[Job.State.RUNNING, Job.State.FAILED]))
        jobs = unfinished.values_list("queue", "state").annotate(n=count)
        yield _metric("jobs", "Jobs that are due, running or failed.", ["queue", "state"], jobs)

        oldest = Job.objects.filter(due).values_list("queue").annotate(since=Min("run_at"))
        waits = [(queue, (now - since).total_seconds()) for queue, since in oldest]
        yield _metric("queue_wait_seconds", "The oldest due job's wait.", ["queue"], waits)

        for name, meaning, rows in (
            ("approvals_waiting", "Approvals that wait.", Approval.objects.filter(state="pending")),
            ("outcomes_unknown", "Writes to be checked.", Effect.objects.filter(state="unknown")),
            ("connections_broken", "Broken connections.", Connection.objects.exclude(problem="")),
        ):
            yield _metric(
                name, meaning, ["workspace"], rows.values_list(WORKSPACE).annotate(n=count)
            )


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    given = request.headers.get("Authorization", "")
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(given, f"Bearer {token}")):
        return HttpResponseNotFound()
    return HttpResponse(generate_latest(Database()), content_type=CONTENT_TYPE_LATEST)


def _metric(name: str, meaning: str, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> Metric:
    family = name.removesuffix("_total")
    metric = Metric(f"relay_{family}", meaning, "gauge" if family == name else "counter")
    for *values, number in rows:
        metric.add_sample(f"relay_{name}", dict(zip(labels, values, strict=True)), float(number))
    return metric
