"""Moving a running job to another key, which frees its present key for the jobs behind it."""

from contextlib import suppress

from django.db import IntegrityError
from django.db.models import Exists, F

from routing.jobs.kinds import Reschedule
from routing.jobs.queue import UNFINISHED, ready
from routing.jobs.waking import wake
from routing.models import Job


def move_to_key(job: Job, key: str) -> None:
    """Return if it is the job's turn under the new key. Else it waits there, and runs anew."""
    if job.key == key:
        return
    mine = Job.objects.filter(pk=job.pk, lease=job.lease, state=Job.State.RUNNING)
    ahead = Job.objects.filter(key=key, state__in=UNFINISHED)
    moved, has_turn = {"key": key, "message": job.message_id}, False
    with suppress(IntegrityError):  # Another job has just started under that key.
        has_turn = bool(mine.filter(~Exists(ahead)).update(**moved))
    if not has_turn:
        waiting = {"state": Job.State.WAITING, "lease": "", "lease_until": None}
        mine.update(**moved, **waiting, attempts=F("attempts") - 1)
    for behind in ready(key=job.key):
        wake(behind)
    job.key = key
    if not has_turn:
        raise Reschedule(0)
