"""What a kind of job is. The kinds themselves are listed in `relay.tasks`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from django.dispatch import Signal

from routing.models import Job


class Queue(StrEnum):
    """Each has its own share of a worker's threads, so slow work never holds up quick work."""

    DECIDE = "decide"  # Reading messages, and work that takes a few calls.
    DELIVER = "deliver"  # Posting replies.
    ANSWER = "answer"  # Model loops that only read.
    WORK = "work"  # Writing code, and other long work.
    RUN = "run"  # Saved actions.


THREADS = {Queue.DECIDE: 12, Queue.DELIVER: 8, Queue.ANSWER: 4, Queue.WORK: 4, Queue.RUN: 8}
QUICK_QUEUES = (Queue.DECIDE, Queue.DELIVER)


class Reschedule(Exception):
    """Raised by a job to run again after a while. It does not count as a failed attempt."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass(frozen=True)
class JobKind:
    run: Callable[[Job], None]
    queue: Queue
    attempts: int = 8  # It runs again after a crash or a Retryable, up to this many times.


KINDS: dict[str, JobKind] = {}  # Filled from `relay.tasks` when Django starts.

# Sent with `job`, in the transaction that marks it as failed.
job_failed = Signal()
# Sent with `job` and `service`, when a quick job has waited a few seconds for that service.
job_delayed = Signal()
