"""Periodic repairs to the queue after a dead worker, a hanging service or a clock change."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from routing.jobs import runner, slow_services
from routing.jobs.kinds import job_delayed
from routing.jobs.queue import LEASE, due_in
from routing.models import Job

KEEP_FINISHED = timedelta(days=1)
MAX_CLOCK_SKEW = timedelta(seconds=2)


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


def correct_for_clock() -> None:
    """After the clock is set back, jobs and leases would wait until it had caught up."""
    now = timezone.now()
    future = now + MAX_CLOCK_SKEW
    queued = Job.objects.filter(state=Job.State.WAITING, queued_at__gt=future)
    leased = Job.objects.filter(state=Job.State.RUNNING, lease_until__gt=future + LEASE)
    if queued.exists():  # An UPDATE takes SQLite's one write lock even if no row matches.
        queued.update(**due_in(0))
    if leased.exists():
        leased.update(lease_until=now + LEASE)


def report_delays() -> None:
    for delay in slow_services.limiter.take_delayed():
        with transaction.atomic():
            unfinished = Job.objects.filter(pk=delay.job.pk, state__in=Job.UNFINISHED)
            if unfinished.select_for_update().exists():
                job_delayed.send(Job, job=delay.job, service=delay.service)


def hand_back() -> None:
    """End the leases of this process's unfinished jobs, so that another can take them."""
    running = Job.objects.filter(state=Job.State.RUNNING, lease__in=list(runner.leases))
    running.update(lease_until=timezone.now())


def forget_finished() -> None:
    Job.objects.filter(state=Job.State.DONE, run_at__lt=timezone.now() - KEEP_FINISHED).delete()
