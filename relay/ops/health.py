from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from routing.jobs import Queue
from routing.jobs.queue import ready
from routing.models import Job

STALLED_AFTER = timedelta(seconds=60)


def stalled_queues() -> list[str]:
    """The queues with work that no live worker is taking up."""
    now = timezone.now()
    running = Job.objects.filter(state=Job.State.RUNNING)
    stranded = set(running.filter(lease_until__lt=now - STALLED_AFTER).values_list("queue"))
    busy = set(running.filter(lease_until__gt=now).values_list("queue"))
    return [
        queue
        for queue in Queue
        if (queue,) in stranded
        or ((queue,) not in busy and ready(queue=queue, by=now - STALLED_AFTER).exists())
    ]


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        stalled = stalled_queues()
        problem = f"Workers have stalled: {', '.join(stalled)}." if stalled else ""
    except Error:
        problem = "The database does not answer."
    return HttpResponse(problem or "ok", status=503 if problem else 200, content_type="text/plain")
