"""What keeps the queue moving when wake-ups are lost and workers die."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from routing.jobs import runner
from routing.jobs.kinds import Queue
from routing.jobs.queue import LEASE, count_ready
from routing.jobs.waking import wake
from routing.models import Job

KEEP_FINISHED = timedelta(days=1)


def renew_leases() -> None:
    if leases := list(runner.leases):
        running = Job.objects.filter(state=Job.State.RUNNING, lease__in=leases)
        running.update(lease_until=timezone.now() + LEASE)


def reclaim_stranded() -> None:
    """Put back the jobs whose worker has stopped renewing its lease."""
    stranded = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=timezone.now())
    for job in stranded:
        with transaction.atomic():
            if stranded.filter(pk=job.pk).select_for_update().exists():
                runner.try_again(job, "Relay stopped while it was working on this.")


def hand_back() -> None:
    """Let go of the jobs that this process cannot finish before it exits."""
    running = Job.objects.filter(state=Job.State.RUNNING, lease__in=list(runner.leases))
    running.update(lease_until=timezone.now())


def wake_for_ready(queue: Queue, *, limit: int) -> None:
    for _ in range(count_ready(queue, limit=limit, by=timezone.now())):
        wake(queue)


def forget_finished() -> None:
    Job.objects.filter(state=Job.State.DONE, run_at__lt=timezone.now() - KEEP_FINISHED).delete()
