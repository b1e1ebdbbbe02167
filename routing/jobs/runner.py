"""Running one job, and what follows when it does not succeed."""

import logging
import threading
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

from integrations.errors import Retryable, ServiceError
from routing.jobs import direct, effects
from routing.jobs.kinds import KINDS, Reschedule, job_failed
from routing.jobs.queue import claim
from routing.models import Job

logger = logging.getLogger(__name__)

ATTEMPTS_AFTER_A_BUG = 3
MAX_WAIT_SECONDS = 600

stopping = threading.Event()
leases: set[str] = set()  # Of the jobs that this process is running now.


def run_next(queue: str) -> bool:
    """Run the queue's next job. False if there was none."""
    job = None if stopping.is_set() else claim(queue)
    if job is None:
        return False
    leases.add(job.lease)
    try:
        _run(job)
    finally:
        leases.discard(job.lease)
    return True


def try_again(job: Job, error: str, *, attempts: int | None = None) -> None:
    """Run the job again after a growing wait, or set it aside once it has had its attempts."""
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
        logger.error("job.set_aside", extra={"job": job.pk, "kind": job.kind})


def _run(job: Job) -> None:
    try:
        KINDS[job.kind].run(job)
    except Reschedule as later:
        _postpone(job, later.seconds, attempts=job.attempts - 1)
    except Retryable as error:
        if error.retry_after is None:
            try_again(job, str(error))
        else:  # A service that names a time is busy, not failing.
            _postpone(job, error.retry_after, attempts=job.attempts - 1, error=str(error))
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
    run_at = timezone.now() + timedelta(seconds=seconds)
    _release(job, state=Job.State.WAITING, run_at=run_at, **values)


def _release(job: Job, **values: Any) -> bool:
    """Give up the lease. False if it had run out and the job has gone to someone else."""
    values |= {"lease": "", "lease_until": None, "message": job.message_id}
    return direct.update(job, values, where={"lease": job.lease, "state": Job.State.RUNNING})
