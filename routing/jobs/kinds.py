"""What a kind of job is. The kinds themselves are listed in `relay.tasks`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from django.dispatch import Signal

from routing.models import Job


class Queue(StrEnum):
    """Each has its own workers, so that slow work never holds up quick work."""

    DECIDE = "decide"  # Reading messages, and work that takes a few calls.
    DELIVER = "deliver"  # Posting replies, and taps on buttons.
    ANSWER = "answer"  # Model loops that only read.
    WORK = "work"  # Writing code, and other long work.
    RUN = "run"  # Saved actions.


class Reschedule(Exception):
    """Raised by a job to run again after a while. It does not count as a failed attempt."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass(frozen=True)
class Kind:
    run: Callable[[Job], None]
    queue: Queue
    attempts: int = 8  # It runs again after a crash or a Retryable, up to this many times.


KINDS: dict[str, Kind] = {}  # Filled from `relay.tasks` when Django starts.

# Sent with `job`, in the transaction that sets it aside.
job_failed = Signal()
