import shutil
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from relay.ops import credentials
from routing.jobs import Queue
from routing.jobs.queue import ready
from routing.models import Job

STALLED_AFTER = timedelta(seconds=60)
MIN_FREE_MEGABYTES = 50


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


def disk_problem() -> str:
    free = shutil.disk_usage(settings.RELAY_HOME).free // 2**20
    return f"The disk is full: {free} MB are left." if free < MIN_FREE_MEGABYTES else ""


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    problem = _problem()
    return HttpResponse(problem or "ok", status=503 if problem else 200, content_type="text/plain")


def _problem() -> str:
    """Anyone can read this, so it names no path."""
    try:
        if full := disk_problem():
            return full
        if credentials.key_problem():
            return "The encryption key does not open the stored credentials."
        stalled = ", ".join(stalled_queues())
    except Error:
        return "The database does not answer."
    except OSError:
        return "RELAY_HOME cannot be read."
    return stalled and f"Workers have stalled: {stalled}."
