"""Running one job, and what follows when it does not succeed."""

import logging
import threading
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction

from integrations.errors import Busy, Retryable, ServiceError
from routing.jobs import effects, slow_services
from routing.jobs.kinds import KINDS, Reschedule, job_failed
from routing.jobs.queue import claim, due_in, wake_next
from routing.jobs.waking import wake
from routing.models import Job

logger = logging.getLogger(__name__)

ATTEMPTS_AFTER_A_BUG = 3
MAX_WAIT_SECONDS = 600

stopping = threading.Event()
leases: set[str] = set()  # Of the jobs that this process is running now.


def run(job_id: int) -> bool:
    """Run a job. False if it is not ready, or another worker has it."""
    job = None if stopping.is_set() else claim(job_id)
    if job is None:
        return False
    leases.add(job.lease)
    try:
        _run(job)
    finally:
        leases.discard(job.lease)
    wake_next(job.key)
    resume_parked()
    return True


def resume_parked() -> None:
    for job in slow_services.limiter.take_resumable():
        still_parked = Job.objects.filter(pk=job.pk, state=Job.State.WAITING, run_at=job.run_at)
        if still_parked.update(**due_in(0)):
            wake(job)


def try_again(job: Job, error: str, *, attempts: int | None = None) -> None:
    """Run the job again after a growing wait, or mark it as failed once it has had its attempts."""
    if job.attempts >= (attempts or KINDS[job.kind].attempts):
        mark_failed(job, error)
    else:
        _postpone(job, min(2 ** (job.attempts - 1), MAX_WAIT_SECONDS), error=error)


@transaction.atomic
def mark_failed(job: Job, error: str) -> None:
    if _release(job, state=Job.State.FAILED, error=error):
        job.error = error
        effects.abandon(job)
        job_failed.send(Job, job=job)
        logger.error("job.failed", extra={"job": job.pk, "kind": job.kind})


def _run(job: Job) -> None:
    try:
        with slow_services.limiter.limiting(job):
            KINDS[job.kind].run(job)
    except Reschedule as later:
        _postpone(job, later.seconds, attempts=job.attempts - 1)
    except Retryable as error:
        if error.retry_after is None:
            try_again(job, str(error))
        else:  # A service that names a time is busy, not failing.
            _postpone(job, error.retry_after, attempts=job.attempts - 1, error=str(error))
        if isinstance(error, Busy):
            slow_services.limiter.park(job, error.service)
    except ServiceError as error:
        mark_failed(job, str(error))
    except (OperationalError, InterfaceError):
        logger.exception("job.database_failed", extra={"job": job.pk, "kind": job.kind})
        connection.close_if_unusable_or_obsolete()
        try_again(job, "The database did not answer.")
    except Exception as error:
        logger.exception("job.crashed", extra={"job": job.pk, "kind": job.kind})
        problem = f"Relay met an error of its own ({type(error).__name__})."
        try_again(job, problem, attempts=ATTEMPTS_AFTER_A_BUG)
    else:
        _release(job, state=Job.State.DONE, arguments={}, error="")


def _postpone(job: Job, seconds: float, **values: Any) -> None:
    due = due_in(seconds)
    job.run_at = due["run_at"]
    _release(job, state=Job.State.WAITING, **due, **values)


def _release(job: Job, **values: Any) -> bool:
    """Give up the lease. False if it had run out and the job has gone to someone else."""
    held = Job.objects.filter(pk=job.pk, lease=job.lease, state=Job.State.RUNNING)
    return bool(held.update(lease="", lease_until=None, message=job.message_id, **values))
