"""One queue for all background work. A job may run twice; `effects` keeps its writes single."""

from routing.jobs.kinds import Later, Queue, chore, job_failed, kind
from routing.jobs.queue import enqueue, retry

__all__ = ["Later", "Queue", "chore", "enqueue", "job_failed", "kind", "retry"]
