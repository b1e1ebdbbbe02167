from django.db import models
from django.utils import timezone

from routing.models.messages import Message
from routing.models.workspaces import Workspace


class Job(models.Model):
    """A piece of work. This table is the queue of record; a Celery task carries only its id."""

    class State(models.TextChoices):
        WAITING = "waiting", "Waiting"
        RUNNING = "running", "Running"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"

    UNFINISHED = (State.WAITING, State.RUNNING)

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="jobs", db_index=False)
    kind = models.CharField(max_length=50)
    subject = models.BigIntegerField(default=0)  # The id of the row to work on.
    arguments = models.JSONField(default=dict, blank=True, editable=False)  # Emptied when done.
    # The request that it works on, whose author hears of a failure.
    message = models.ForeignKey(
        Message, models.CASCADE, null=True, blank=True, related_name="jobs", db_index=False
    )
    queue = models.CharField(max_length=10)
    key = models.CharField(max_length=300)  # Only a key's oldest unfinished job runs.

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    run_at = models.DateTimeField(default=timezone.now)
    # When a wait for `run_at` began. Empty if `run_at` is a time that was asked for.
    queued_at = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    lease = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "queue", "run_at"]),
            models.Index(fields=["key", "state"]),
            models.Index(
                fields=["message"], condition=models.Q(message__isnull=False), name="job_message"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["key"], condition=models.Q(state="running"), name="one_running_job_per_key"
            )
        ]

    @property
    def request_position(self) -> int:
        """Which of its message's requests it works on."""
        return self.arguments.get("position", 0)
