"""Putting jobs in the queue, and taking them out."""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import uuid4

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from routing import audit
from routing.jobs.kinds import KINDS, Reschedule
from routing.jobs.waking import wake
from routing.models import Job, Message, Person
from routing.models.rows import one_or_none

LEASE = timedelta(seconds=15)

_AHEAD = Job.objects.filter(
    Q(state=Job.State.RUNNING) | Q(pk__lt=OuterRef("pk")),
    key=OuterRef("key"),
    state__in=Job.UNFINISHED,
)
_FIRST_OF_KEY = Job.objects.filter(~Exists(_AHEAD), state=Job.State.WAITING).order_by("run_at")
# Raw SQL, since it runs six times for each message and the ORM's form takes four times as long.
_NEXT_IN_TURN = (
    "SELECT * FROM routing_job WHERE key = {key} AND state IN ('running', 'waiting')"
    " ORDER BY state, id LIMIT 1"
)
_NEXT_OF_KEY = _NEXT_IN_TURN.format(key="%s")
_NEXT_BESIDE_JOB = _NEXT_IN_TURN.format(key="(SELECT key FROM routing_job WHERE id = %s)")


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
    job = Job.objects.create(
        workspace_id=workspace_id,
        kind=kind,
        queue=KINDS[kind].queue,
        key=key or f"{kind}:{subject}",
        subject=subject,
        arguments=arguments or {},
        message=message,
        **({"run_at": run_at} if run_at else due_in(0)),
    )
    if run_at is None:
        transaction.on_commit(partial(wake, job))


def due_in(seconds: float) -> dict[str, datetime]:
    """The fields of a job that is to run after this long."""
    now = timezone.now()
    return {"queued_at": now, "run_at": now + timedelta(seconds=seconds)}


def ready(*, by: datetime | None = None, **filters: Any) -> QuerySet[Job]:
    """The jobs that are due and wait for nothing but a worker, oldest first."""
    return _FIRST_OF_KEY.filter(run_at__lte=by or timezone.now(), **filters)


def _next_of(key: str) -> Job | None:
    """The key's running job, or else its oldest waiting one."""
    return one_or_none(Job.objects.raw(_NEXT_OF_KEY, [key]))


def _is_due(job: Job) -> bool:
    return job.state == Job.State.WAITING and job.run_at <= timezone.now()


def wake_next(key: str) -> None:
    if (job := _next_of(key)) and _is_due(job):
        wake(job)


def claim(job_id: int) -> Job | None:
    """Take a job, unless it is not ready or another worker is quicker."""
    job = one_or_none(Job.objects.raw(_NEXT_BESIDE_JOB, [job_id]))
    if job is None or job.pk != job_id or not _is_due(job):
        return None
    now = timezone.now()
    unchanged = Job.objects.filter(
        pk=job.pk, state=job.state, key=job.key, attempts=job.attempts, run_at__lte=now
    )
    job.state, job.attempts = Job.State.RUNNING, job.attempts + 1
    job.lease, job.lease_until = uuid4().hex, now + LEASE
    try:
        taken = unchanged.update(
            state=job.state, attempts=job.attempts, lease=job.lease, lease_until=job.lease_until
        )
    except IntegrityError:  # Another worker has just started a job with the same key.
        return None
    return job if taken else None


def move_to_key(job: Job, key: str) -> None:
    """Move a running job to another key, which lets the next job of its old key start.

    If the new key has a job ahead of it, this raises Reschedule, and the job later starts over.
    """
    if job.key == key:
        return
    mine = Job.objects.filter(pk=job.pk, lease=job.lease, state=Job.State.RUNNING)
    moved, has_turn = {"key": key, "message": job.message_id}, False
    with suppress(IntegrityError):  # Another job has just started under that key.
        has_turn = _next_of(key) is None and bool(mine.update(**moved))
    if not has_turn:
        waiting = {"state": Job.State.WAITING, "lease": "", "lease_until": None}
        mine.update(**moved, **waiting, attempts=job.attempts - 1)
    wake_next(job.key)
    job.key = key
    if not has_turn:
        raise Reschedule(0)


@transaction.atomic
def retry(job: Job, *, actor: Person | None) -> bool:
    """Put back a job that has failed. False if someone already has, or its text is erased."""
    failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED).exclude(message__erased=True)
    if not failed.update(state=Job.State.WAITING, attempts=0, error="", **due_in(0)):
        return False
    audit.record("job.retried", workspace=job.workspace, actor=actor, subject=job.kind)
    transaction.on_commit(partial(wake, job))
    return True
