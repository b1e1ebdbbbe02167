"""Jobs that arrive at the same moment share one commit, and so one wait for the disk."""

import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from django.db import Error

from routing.jobs import direct
from routing.models import Job


@dataclass
class _Arrival:
    job: Job
    stored: bool = False


_arrivals: deque[_Arrival] = deque()
_turn = threading.Lock()


def store(job: Job) -> None:
    """Return once the job is committed. Only for a caller that is in no transaction."""
    mine = _Arrival(job)
    _arrivals.append(mine)
    with _turn:
        if not mine.stored and _arrivals:
            batch = [_arrivals.popleft() for _ in range(len(_arrivals))]
            with suppress(Error):
                direct.insert(*(arrival.job for arrival in batch))
                for arrival in batch:
                    arrival.stored = True
    if not mine.stored:  # The batch failed. Each tries alone, and gets its own error.
        direct.insert(job)
