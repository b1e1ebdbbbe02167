"""A workspace, and the places and services that it is connected to."""

from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from routing.models.fields import SecretsField
from routing.services import registry


class Mode(models.TextChoices):
    LIVE = "live", "Live"
    WATCH = "watch", "Watch only"
    PAUSED = "paused", "Paused"


class Source(StrEnum):
    """Names in the registry, for the code that is particular to one source of messages."""

    SLACK = "slack"
    TRY = "try"


class Service(StrEnum):
    """Names in the registry, for the code that is particular to one kind of connection."""

    SLACK = "slack"
    CLAUDE = "claude"
    GITHUB = "github"
    SAMPLE = "sample"


class Workspace(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.LIVE)
    threshold = models.FloatField(
        "ask when unsure", default=0.6, validators=[MinValueValidator(0), MaxValueValidator(1)]
    )
    approval_hours = models.PositiveIntegerField(
        "approvals expire after (hours)",
        default=72,
        validators=[MinValueValidator(1), MaxValueValidator(24 * 90)],
    )
    needs_second_person = models.BooleanField("needs a second person", default=True)
    retention_days = models.PositiveIntegerField(
        "keep message text for (days)",
        default=90,
        validators=[MinValueValidator(1), MaxValueValidator(36500)],
    )
    daily_spend_cap = models.DecimalField(
        "daily spending cap (US$)",
        max_digits=8,
        decimal_places=2,
        default=Decimal(20),
        validators=[MinValueValidator(0)],
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    restored_at = models.DateTimeField(null=True, blank=True, editable=False)

    preloaded_connections: "list[Connection] | None" = None  # See `clients.preload`.

    def __str__(self) -> str:
        return self.name

    def was_restored_after(self, moment: datetime) -> bool:
        """If so, what was said or shown then may have been dealt with, and then forgotten."""
        return self.restored_at is not None and moment < self.restored_at

    @property
    def approval_lifetime(self) -> timedelta:
        return timedelta(hours=self.approval_hours)


class Connection(models.Model):
    """A credential for a service: the workspace's, or with an owner, that person's own."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="connections")
    service = models.CharField(max_length=10, choices=registry.service_choices)
    owner = models.ForeignKey(
        "Person", models.CASCADE, null=True, blank=True, related_name="connections"
    )
    account = models.CharField(max_length=200, blank=True)  # Whose name its changes carry.
    secrets = SecretsField()
    config = models.JSONField(default=dict, blank=True)
    problem = models.TextField(blank=True)  # Why it is broken, and how to mend it.
    checked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "service"],
                condition=models.Q(owner=None),
                name="one_connection_per_service",
            ),
            models.UniqueConstraint(fields=["owner", "service"], name="one_own_connection"),
        ]

    def __str__(self) -> str:
        return registry.get(self.service).label

    def is_borrowed_by(self, asker: models.Model | None) -> bool:
        """Whether a colleague of its owner is asking, who must not see into private teams."""
        return asker is not None and self.owner_id not in (None, asker.pk)


class Channel(models.Model):
    """A Slack conversation, a tracker's team or list, or the Try page."""

    class Kind(models.TextChoices):
        PUBLIC = "public", "Public channel"
        PRIVATE = "private", "Private channel"
        DIRECT = "direct", "Direct message"
        GROUP = "group", "Group message"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="channels")
    source = models.CharField(max_length=10, choices=registry.source_choices)
    external_id = models.CharField(max_length=100)
    name = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PUBLIC)
    shared = models.BooleanField("shared with another company", default=False)
    checked_at = models.DateTimeField(null=True, blank=True)

    mode = models.CharField(max_length=10, choices=Mode, default=Mode.LIVE)
    open_for_reads = models.BooleanField("outsiders may read here", default=False)
    default_repo = models.ForeignKey("Repo", models.SET_NULL, null=True, blank=True)
    default_tracker = models.CharField(max_length=10, blank=True)
    default_team = models.CharField("default team or list", max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "source", "external_id"], name="one_channel"
            )
        ]

    def __str__(self) -> str:
        return self.name or self.external_id

    @property
    def is_console(self) -> bool:
        return registry.get(self.source).is_console
