"""Keeps a slow service from holding all the threads of a quick queue.

One workspace's calls to one service may hold half of the threads that other calls leave free. A
job that would take more is parked: it goes back in the queue until one of those calls has ended.
Threads belong to a process, so all of this is counted in each process on its own.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import NamedTuple

from integrations import calls
from integrations.errors import Busy, Retryable
from routing.jobs.kinds import QUICK_QUEUES, THREADS, Queue
from routing.models import Job

# Calls to a healthy service end this soon, and waiting for one is cheaper than starting over.
QUICK_CALL_SECONDS = 0.2
MAX_PARKED_SECONDS = 20  # In case this process dies before it resumes the job.
DELAYED_AFTER_SECONDS = 3


class Lane(NamedTuple):
    queue: str
    workspace_id: int
    service: str


@dataclass
class Delay:
    job: Job
    service: str
    since: float


class Limiter:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._in_flight: Counter[Lane] = Counter()
        self._last_started: dict[Lane, float] = {}
        self._parked: dict[Lane, dict[int, Job]] = defaultdict(dict)
        self._delays: dict[int, Delay] = {}  # By job.

    @contextmanager
    def limiting(self, job: Job) -> Iterator[None]:
        """Count the calls that this thread makes for the job."""
        if job.queue not in QUICK_QUEUES:
            yield
            return
        token, waits_on = calls.limiter.set(partial(self._call, job)), False
        try:
            yield
        except Retryable:
            waits_on = True
            raise
        finally:
            calls.limiter.reset(token)
            if not waits_on:
                with self._changed:
                    self._delays.pop(job.pk, None)

    def park(self, job: Job, service: str) -> None:
        with self._changed:
            self._parked[Lane(job.queue, job.workspace_id, service)][job.pk] = job

    def take_resumable(self) -> list[Job]:
        """The parked jobs for which there is room now, those parked first."""
        found = []
        with self._changed:
            for lane, parked in self._parked.items():
                found += [parked.pop(pk) for pk in list(parked)[: self._room(lane)]]
        return found

    def take_delayed(self) -> list[Delay]:
        """The jobs that have not got past one service in a few seconds, be it slow or failing."""
        with self._changed:
            late = monotonic() - DELAYED_AFTER_SECONDS
            ids = [pk for pk, delay in self._delays.items() if delay.since <= late]
            return [self._delays.pop(pk) for pk in ids]

    @contextmanager
    def _call(self, job: Job, service: str) -> Iterator[None]:
        lane = Lane(job.queue, job.workspace_id, service)
        with self._changed:
            earlier = self._delays.get(job.pk)
            since = earlier.since if earlier and earlier.service == service else monotonic()
            self._delays[job.pk] = Delay(job, service, since)
            patience = self._last_started.get(lane, 0) + QUICK_CALL_SECONDS - monotonic()
            if not self._changed.wait_for(partial(self._room, lane), max(patience, 0)):
                raise Busy(service, retry_after=MAX_PARKED_SECONDS)
            self._in_flight[lane] += 1
            self._last_started[lane] = monotonic()
        try:
            yield
        finally:
            with self._changed:
                self._in_flight[lane] -= 1
                self._changed.notify_all()

    def _room(self, lane: Lane) -> int:
        """How many more calls may start. Each workspace may always make one to each service."""
        own = self._in_flight[lane]
        held = sum(count for other, count in self._in_flight.items() if other.queue == lane.queue)
        share = max((THREADS[Queue(lane.queue)] - (held - own)) // 2, 1)
        return max(share - own, 0)


limiter = Limiter()
