"""Single-use links for setting up, joining and signing in."""

from django.db import models
from django.utils import timezone

from routing.models.people import Person
from routing.models.workspaces import Workspace


class OneTimeLink(models.Model):
    """Only a hash of the token is kept, so a copy of the database opens no link."""

    class Purpose(models.TextChoices):
        """Each value is also the first part of the link's path."""

        SETUP = "setup", "Set-up"
        INVITE = "invite", "Invite"
        RESET = "reset", "Password reset"
        LOGIN = "signin", "Sign-in"

    purpose = models.CharField(max_length=10, choices=Purpose)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    workspace = models.ForeignKey(
        Workspace, models.CASCADE, null=True, blank=True, related_name="one_time_links"
    )
    # Who it signs in, or whose password it resets.
    person = models.ForeignKey(Person, models.CASCADE, null=True, blank=True, related_name="+")
    issued_by = models.ForeignKey(Person, models.CASCADE, null=True, blank=True, related_name="+")
    # Whom an invite is meant for, and what it gives them.
    name = models.CharField(max_length=200, blank=True)
    roles = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
