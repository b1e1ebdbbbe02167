"""What people changed, what the models cost, and what admins should know."""

from django.db import models
from django.utils import timezone

from routing.models.decisions import Decision
from routing.models.messages import Message
from routing.models.people import Person
from routing.models.workspaces import Workspace


class AuditEvent(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="audit_events")
    created_at = models.DateTimeField(default=timezone.now)
    name = models.CharField(max_length=50)  # Such as "approval.granted".
    # Nobody: Relay itself, or the command line.
    actor = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    subject = models.CharField(max_length=200, blank=True)
    decision = models.ForeignKey(
        Decision, models.CASCADE, null=True, blank=True, related_name="audit_events"
    )
    changes = models.JSONField(default=dict, blank=True)  # Name -> [before, after], or "changed".


class ModelCall(models.Model):
    workspace = models.ForeignKey(
        Workspace, models.CASCADE, related_name="model_calls", db_index=False
    )
    message = models.ForeignKey(
        Message, models.SET_NULL, null=True, blank=True, related_name="model_calls"
    )
    created_at = models.DateTimeField(default=timezone.now)
    purpose = models.CharField(max_length=20)
    model = models.CharField(max_length=100)
    input_tokens = models.PositiveIntegerField()
    output_tokens = models.PositiveIntegerField()
    cost = models.DecimalField("cost (US$)", max_digits=14, decimal_places=8)

    class Meta:
        indexes = [models.Index(fields=["workspace", "created_at"])]


class Notice(models.Model):
    """Something for the admins, shown until one of them dismisses it."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="notices")
    key = models.CharField(max_length=100)  # The same key is raised only once.
    created_at = models.DateTimeField(default=timezone.now)
    text = models.TextField()
    path = models.CharField(max_length=300, blank=True)
    dismissed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "key"], name="one_notice")]


class LiveReport(models.Model):
    """What the last live check of a workspace's connections found. It holds no secrets."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="+")
    text = models.TextField()
