"""Users sign in. People ask and approve, and most of them never sign in."""

from django.contrib.auth.models import AbstractUser
from django.db import models

from routing.models.workspaces import Workspace
from routing.services import registry


class User(AbstractUser):
    pass


class Person(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="people")
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="people")
    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, default="UTC")
    # As they typed it. It only narrows answers, and grants nothing.
    github_login = models.CharField("GitHub login", max_length=39, blank=True, db_default="")
    is_active = models.BooleanField("active", default=True)  # If not, roles are void.
    is_admin = models.BooleanField("admin", default=False)
    is_approver = models.BooleanField("approver", default=False)
    is_support = models.BooleanField("support", default=False)

    class Meta:
        verbose_name_plural = "people"
        constraints = [
            models.UniqueConstraint(fields=["workspace", "user"], name="one_person_per_user")
        ]

    def __str__(self) -> str:
        return self.name


class Identity(models.Model):
    """Who a person is in Slack or a tracker."""

    class Standing(models.TextChoices):
        MEMBER = "member", "Full member"
        GUEST = "guest", "Guest"
        EXTERNAL = "external", "From another company"
        DEACTIVATED = "deactivated", "Deactivated"
        UNKNOWN = "unknown", "Could not be looked up"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="identities")
    person = models.ForeignKey(Person, models.CASCADE, related_name="identities")
    source = models.CharField(max_length=10, choices=registry.source_choices)
    external_id = models.CharField(max_length=100)
    email = models.EmailField(blank=True)  # From the service, never from a form.
    standing = models.CharField(max_length=12, choices=Standing, default=Standing.UNKNOWN)
    checked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "source", "external_id"], name="one_identity"
            )
        ]
