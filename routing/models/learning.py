"""Corrections, and the model versions ("heads") trained on them. Neither stores any text."""

from django.db import models
from django.utils import timezone

from routing.models.decisions import Decision
from routing.models.fields import choices
from routing.models.people import Person
from routing.models.workspaces import Workspace
from routing.router import Intent


class Correction(models.Model):
    """The intent that a message really had. If Relay read the same, this confirms it."""

    class State(models.TextChoices):
        PROPOSED = "proposed", "Proposed"
        ACCEPTED = "accepted", "Accepted"
        REJECTED = "rejected", "Rejected"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="corrections")
    decision = models.OneToOneField(Decision, models.CASCADE, related_name="correction")
    intent = models.CharField(max_length=12, choices=choices(Intent))
    state = models.CharField(max_length=10, choices=State, default=State.PROPOSED)
    made_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    reviewed_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")

    @property
    def confirms(self) -> bool:
        return self.intent == self.decision.intent


class Head(models.Model):
    """A version of the workspace's built-in model: what it is taught beyond the stock examples.

    Training is repeatable, so each machine derives the weights from the lessons.
    """

    class State(models.TextChoices):
        TRAINING = "training", "Training"
        FAILED = "failed", "Failed"
        PREVIEW = "preview", "Not in use yet"
        ACTIVE = "active", "In use"
        RETIRED = "retired", "Used before"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="heads")
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.TRAINING)
    made_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    lessons = models.JSONField(default=dict)  # A message's id -> its intent.
    compared = models.PositiveIntegerField(default=0)  # Decisions read again for the preview.
    changes = models.JSONField(default=list)  # Those whose reading would change.
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workspace", "number"], name="one_head_number"),
            models.UniqueConstraint(
                fields=["workspace"], condition=models.Q(state="active"), name="one_active_head"
            ),
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @property
    def in_use(self) -> bool:
        return self.state == self.State.ACTIVE
