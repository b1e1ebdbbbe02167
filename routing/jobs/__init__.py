"""One queue for all background work. A job may run twice; `effects` makes each write once."""

from routing.jobs.kinds import Queue, Reschedule, job_delayed, job_failed
from routing.jobs.queue import enqueue, move_to_key, retry

__all__ = ["Queue", "Reschedule", "enqueue", "job_delayed", "job_failed", "move_to_key", "retry"]
