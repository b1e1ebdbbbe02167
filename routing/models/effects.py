"""Writes to the outside world. Each is recorded before it is sent."""

import uuid

from django.db import models
from django.utils import timezone

from routing.models.workspaces import Workspace


class OutsideWrite(models.Model):
    class State(models.TextChoices):
        PENDING = "pending", "Not sent yet"
        SENDING = "sending", "Under way"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"
        UNKNOWN = "unknown", "Outcome unknown"

    key = models.UUIDField(default=uuid.uuid4, editable=False)
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True


class Effect(OutsideWrite):
    """One thing that a decision led to: a ticket change, a run, a push, a pull request."""

    SKIPPED = "skipped"  # The name given when an earlier request in the message was not done.
    WAIT = "wait"  # Pending while the request waits for a time or an event.

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="effects")
    decision = models.ForeignKey("Decision", models.CASCADE, related_name="effects", db_index=False)
    name = models.CharField(max_length=100)
    ticket = models.CharField(max_length=100, blank=True)
    summary = models.TextField(blank=True)  # Markdown.
    result = models.JSONField(default=dict, blank=True)
    can_retry = models.BooleanField(default=True)  # False if a retry would fail as well.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["decision", "name"], name="one_effect")]
        indexes = [
            models.Index(fields=["workspace", "state"], name="effect_state"),
            models.Index(fields=["workspace", "ticket", "state"], name="effect_ticket"),
        ]
