"""Gets ready jobs to threads: as Celery tasks, or directly while the broker delivers nothing."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from time import monotonic

from django.db import connection
from django.utils import timezone

from relay.celery import IN_PROCESS, app
from routing.jobs import Queue, runner
from routing.jobs.kinds import THREADS
from routing.jobs.queue import ready
from routing.models import Job

logger = logging.getLogger(__name__)

UNDELIVERED_AFTER_SECONDS = 1
RETRY_BROKER_SECONDS = 5


def celery_name(name: str) -> str:
    """Celery's name for a kind of job or a queue."""
    return f"relay.{name}"


def run_safely(step: Callable[[], object]) -> bool:
    """Run one step of a loop that must outlive any failure. True if it worked."""
    try:
        step()
    except Exception:
        logger.exception("worker.step_failed")
        connection.close()
        return False
    return True


class Dispatcher:
    def __init__(self) -> None:
        self.queues: list[Queue] = []  # Those that this process works on.
        self._lock = threading.Lock()
        self._busy: dict[Queue, set[int]] = {queue: set() for queue in Queue}  # Jobs in threads.
        self._backlogged: set[Queue] = set()  # Those with more ready jobs than threads.
        self._outbox: SimpleQueue[Job] = SimpleQueue()
        self._sent_at: dict[int, float] = {}  # By job, until its task arrives.
        self._broker_away_until = 0.0
        self._own_threads = ThreadPoolExecutor(sum(THREADS.values()))

    def work(self, job_id: int, queue: Queue) -> None:
        """Run a job if its queue has a thread to spare. Otherwise it stays in the database."""
        with self._lock:
            self._sent_at.pop(job_id, None)
            if job_id in self._busy[queue]:
                return
            if not self._spare_threads(queue):
                self._backlogged.add(queue)
                return
            self._busy[queue].add(job_id)
        try:
            succeeded = run_safely(lambda: runner.run(job_id))
        finally:
            with self._lock:
                self._busy[queue].remove(job_id)
        if succeeded and queue in self._backlogged:
            run_safely(lambda: self._fill(queue))
        if connection.vendor == "postgresql" and not self._busy[queue]:
            connection.close()  # Connections are scarce, and this thread may now idle for long.

    def wake(self, job: Job) -> None:
        """Send the job's task. It never blocks, since hooks call it before they answer."""
        queue = Queue(job.queue)
        if IN_PROCESS and not self._spare_threads(queue):
            self._backlogged.add(queue)
            return  # The next thread to finish takes the job from the database.
        if monotonic() >= self._broker_away_until:
            with self._lock:
                self._sent_at[job.pk] = monotonic()
            self._outbox.put(job)
        elif queue in self.queues:
            self._own_threads.submit(self.work, job.pk, queue)

    def sweep(self) -> None:
        """Find the ready jobs that no task is on its way for: timers, retries and lost tasks."""
        runner.resume_parked()
        due = Job.objects.filter(
            state=Job.State.WAITING, queue__in=self.queues, run_at__lte=timezone.now()
        )
        if due.exists():  # Seldom, so an idle process makes this one query.
            for queue in self.queues:
                self._fill(queue)

    def send_forever(self) -> None:
        while True:
            job = self._outbox.get()
            if monotonic() < self._broker_away_until:
                self.wake(job)
                continue
            try:
                app.send_task(celery_name(job.kind), [job.pk], queue=celery_name(job.queue))
            except Exception:
                logger.exception("broker.unreachable")
                self._broker_away_until = monotonic() + RETRY_BROKER_SECONDS
                self.wake(job)
            self._forget_old_sends()

    def _fill(self, queue: Queue) -> None:
        if runner.stopping.is_set() or not (spare := self._spare_threads(queue)):
            return
        self._backlogged.discard(queue)
        being_claimed = list(self._busy[queue])
        found = list(ready(queue=queue).exclude(pk__in=being_claimed)[: spare + 1])
        if len(found) > spare:
            self._backlogged.add(queue)
        for job in found[:spare]:
            sent_at = self._sent_at.get(job.pk)
            if sent_at is None:
                self.wake(job)
            elif monotonic() - sent_at > UNDELIVERED_AFTER_SECONDS:
                self._own_threads.submit(self.work, job.pk, queue)

    def _spare_threads(self, queue: Queue) -> int:
        return THREADS[queue] - len(self._busy[queue])

    def _forget_old_sends(self) -> None:
        """A task that went to another process never arrives here."""
        old = monotonic() - 10 * UNDELIVERED_AFTER_SECONDS
        with self._lock:
            while self._sent_at and self._sent_at[first := next(iter(self._sent_at))] < old:
                del self._sent_at[first]
