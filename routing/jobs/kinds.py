"""The kinds of job, and the chores that recur."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import TypeVar

from django.dispatch import Signal

from routing.models import Job

Function = TypeVar("Function", bound=Callable[..., None])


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
    attempts: int


KINDS: dict[str, Kind] = {}
PERIODIC_TASKS: dict[Callable[[], None], timedelta] = {}

# Sent with `job`, in the transaction that sets it aside.
job_failed = Signal()


def kind(name: str, queue: Queue, *, attempts: int = 8) -> Callable[[Function], Function]:
    """Declare a job. It is run again after a crash or a Retryable, up to `attempts` times."""

    def register(run: Function) -> Function:
        KINDS[name] = Kind(run, queue, attempts)
        return run

    return register


def periodic_task(*, every: timedelta) -> Callable[[Function], Function]:
    """Declare recurring work. Every serving process does it, so it must be safe to repeat."""

    def register(run: Function) -> Function:
        PERIODIC_TASKS[run] = every
        return run

    return register
