"""A wake-up asks a worker to run a job. Losing one only delays the job: the sweep finds it."""

from collections.abc import Callable

from routing.models import Job

# Set by a serving process. Other commands only write rows.
listener: Callable[[Job], None] | None = None


def wake(job: Job) -> None:
    if listener is not None:
        listener(job)
