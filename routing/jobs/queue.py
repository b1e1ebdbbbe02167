"""Putting jobs in the queue, and taking them out."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import uuid4

from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from routing import audit
from routing.jobs import direct, together
from routing.jobs.kinds import KINDS
from routing.jobs.waking import wake
from routing.models import Job, Message, Person

LEASE = timedelta(seconds=15)

_READY = """
    SELECT id FROM routing_job AS job
    WHERE state = 'waiting' AND queue = %s AND run_at <= %s AND NOT EXISTS (
        SELECT 1 FROM routing_job AS other WHERE other.key = job.key AND other.state = 'running'
    ) AND NOT EXISTS (
        SELECT 1 FROM routing_job AS other
        WHERE other.key = job.key AND other.state = 'waiting' AND other.id < job.id
    )
    ORDER BY run_at LIMIT %s
"""
# One statement finds and takes the job, so two workers cannot both have it.
_CLAIM = f"""
    UPDATE routing_job SET state = 'running', attempts = attempts + 1, lease = %s, lease_until = %s
    WHERE state = 'waiting' AND id = ({_READY} {{locking}}) RETURNING *
"""


def enqueue(
    kind: str,
    *,
    workspace_id: int,
    key: str = "",
    subject: int = 0,
    arguments: dict[str, Any] | None = None,
    message: Message | None = None,
    run_at: datetime | None = None,
) -> None:
    """Add a job in the caller's transaction. Jobs with one key run one at a time, oldest first."""
    queue = KINDS[kind].queue
    job = Job(
        workspace_id=workspace_id,
        kind=kind,
        queue=queue,
        key=key or f"{kind}:{subject}",
        subject=subject,
        arguments=arguments or {},
        message=message,
        run_at=run_at or timezone.now(),
    )
    (direct.insert if connection.in_atomic_block else together.store)(job)
    if run_at is None:
        transaction.on_commit(partial(wake, queue))


def count_ready(queue: str, *, limit: int, by: datetime) -> int:
    """How many jobs, up to `limit`, were due at `by` and wait for nothing but a worker."""
    with connection.cursor() as cursor:
        cursor.execute(_READY, [str(queue), _stored(by), limit])
        return len(cursor.fetchall())


def claim(queue: str) -> Job | None:
    now = timezone.now()
    locking = "FOR UPDATE SKIP LOCKED" if connection.vendor == "postgresql" else ""
    values = [uuid4().hex, _stored(now + LEASE), str(queue), _stored(now), 1]
    try:
        claimed = list(Job.objects.raw(_CLAIM.format(locking=locking), values))
    except IntegrityError:  # Another worker has just started a job with the same key.
        return None
    return claimed[0] if claimed else None


@transaction.atomic
def retry(job: Job, *, actor: Person | None) -> bool:
    """Put back a job that was set aside. False if someone already has, or its text is erased."""
    failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED).exclude(message__erased=True)
    if not failed.update(state=Job.State.WAITING, attempts=0, error="", run_at=timezone.now()):
        return False
    audit.record("job.retried", workspace=job.workspace, actor=actor, subject=job.kind)
    transaction.on_commit(partial(wake, job.queue))
    return True


def _stored(moment: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(moment)
