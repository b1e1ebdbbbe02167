"""Decisions that support has flagged to the admins."""

from django.db import models
from django.utils import timezone

from routing.models.decisions import Decision
from routing.models.people import Person
from routing.models.workspaces import Workspace


class Flag(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="flags")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="flags")
    raised_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    note = models.TextField(blank=True)  # It may quote the message, so retention erases it.
    resolved_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    resolved_at = models.DateTimeField(null=True, blank=True)
