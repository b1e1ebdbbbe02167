"""Saved actions, and each time that one was run."""

from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from routing.models.effects import Effect
from routing.models.fields import SecretsField
from routing.models.people import Person
from routing.models.workspaces import Channel, Workspace

# A webhook's address is often a credential in itself, so it is kept among the secrets.
WEBHOOK_URL = "webhook address"
SIGNING_SECRET = "signing secret"
ENVIRONMENT_PARAMETERS = ("environment", "env", "stage", "target")
VERSION_PARAMETERS = ("commit", "sha", "ref", "tag", "version")


class SavedActions(models.QuerySet["SavedAction"]):
    def using_repo(self, repo: models.Model) -> Self:
        return self.filter(models.Q(repo=repo.pk) | models.Q(other_repos=repo.pk)).distinct()


class SavedAction(models.Model):
    class Kind(models.TextChoices):
        BUILD = "build"
        CHECK = "check"
        UPLOAD = "upload"
        SHIP = "ship"
        RELEASE = "release"

    class Runner(models.TextChoices):
        COMMAND = "command", "Command"
        GITHUB = "github", "GitHub Actions workflow"
        WEBHOOK = "webhook", "Signed webhook"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="actions")
    name = models.CharField(max_length=100)
    aliases = models.JSONField(default=list, blank=True)
    kind = models.CharField(max_length=10, choices=Kind)
    # Each has a "name", "choices" or a "pattern", and perhaps a "default".
    parameters = models.JSONField(default=list, blank=True)
    needs_approval = models.BooleanField(null=True, blank=True)  # None: as its kind says.
    timeout = models.PositiveIntegerField(
        "timeout (seconds)",
        default=900,
        validators=[MinValueValidator(1), MaxValueValidator(24 * 3600)],
    )

    people = models.ManyToManyField(Person, blank=True, related_name="+")
    channels = models.ManyToManyField(Channel, blank=True, related_name="+")
    # Without these, deleting the last allowed person or channel would open the action to all.
    limited_to_people = models.BooleanField(default=False, editable=False)
    limited_to_channels = models.BooleanField(default=False, editable=False)

    runner = models.CharField(max_length=10, choices=Runner, default=Runner.COMMAND)
    repo = models.ForeignKey("Repo", models.RESTRICT, null=True, blank=True, related_name="actions")
    other_repos = models.ManyToManyField("Repo", blank=True, related_name="other_actions")
    command = models.JSONField(default=list, blank=True)
    directory = models.CharField("folder", max_length=500, blank=True)
    workflow = models.CharField("workflow file", max_length=200, blank=True)
    allow_private = models.BooleanField("allow a private address or plain HTTP", default=False)
    secrets = SecretsField()

    objects = SavedActions.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_action")]

    def __str__(self) -> str:
        return self.name

    @property
    def waits_for_approval(self) -> bool:
        if self.needs_approval is None:
            return self.kind not in (self.Kind.BUILD, self.Kind.CHECK)
        return self.needs_approval

    @property
    def touches_host(self) -> bool:
        return self.runner == self.Runner.COMMAND or self.allow_private

    def allows(self, person: Person, channel: Channel) -> bool:
        people, channels = list(self.people.all()), list(self.channels.all())
        return (person in people or not (people or self.limited_to_people)) and (
            channel in channels or not (channels or self.limited_to_channels)
        )


class Run(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", "Queued"
        RUNNING = "running", "Running"
        NOT_STARTED = "not_started", "Not started"
        SUCCEEDED = "succeeded", "Succeeded"
        FAILED = "failed", "Failed"
        TIMED_OUT = "timed_out", "Timed out"
        CANCELLED = "cancelled", "Cancelled"
        UNKNOWN = "unknown", "Outcome unknown"

    ACTIVE = (State.QUEUED, State.RUNNING)

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="runs")
    decision = models.ForeignKey("Decision", models.CASCADE, related_name="runs")
    effect = models.ForeignKey(Effect, models.CASCADE, related_name="runs")
    action = models.ForeignKey(SavedAction, models.SET_NULL, null=True, related_name="runs")
    name = models.CharField(max_length=100)  # The action's, at the time.
    fingerprint = models.CharField(max_length=64)  # Of the action as it was asked for.
    repo = models.ForeignKey("Repo", models.SET_NULL, null=True, blank=True, related_name="+")
    parameters = models.JSONField(default=dict, blank=True)

    state = models.CharField(max_length=12, choices=State, default=State.QUEUED)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    deadline = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    cancelled_at = models.DateTimeField(null=True, blank=True)
    cancelled_by = models.ForeignKey(
        Person, models.PROTECT, null=True, blank=True, related_name="+"
    )
    # Its outcome is unknown, so its action is blocked until a person has checked.
    holds = models.BooleanField(default=False)
    resolution = models.CharField(max_length=300, blank=True)

    commit = models.CharField(max_length=64, blank=True)
    github_repo = models.CharField(max_length=200, blank=True)
    github_run = models.BigIntegerField(null=True, blank=True)
    url = models.CharField(max_length=500, blank=True)
    summary = models.TextField(blank=True)
    output = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["action"], condition=models.Q(state="running"), name="one_run_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"run {self.pk} of {self.name}"

    def get_absolute_url(self) -> str:
        return f"/w/{self.workspace.slug}/runs/{self.pk}/"

    def superseded_by(self) -> "Run | None":
        """A later request's run on the same repo and environment, which this would overwrite."""
        if self.action is None:
            return None
        # A parameter with choices names where it goes, such as staging.
        places = [
            one["name"]
            for one in self.action.parameters
            if one.get("choices") or one["name"].lower() in ENVIRONMENT_PARAMETERS
        ]
        later = self.action.runs.filter(repo=self.repo_id, decision__gt=self.decision_id)
        not_failed = later.exclude(effect__state=Effect.State.FAILED).defer("output")
        for run in not_failed.order_by("-pk"):
            if all(run.parameters.get(name) == self.parameters.get(name) for name in places):
                return run
        return None

    @property
    def what_it_sends(self) -> list[str]:
        named = sorted(self.parameters.items())
        return [self.commit, *(to for name, to in named if name.lower() in VERSION_PARAMETERS)]

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def duration(self) -> str:
        if self.started_at is None or self.state == self.State.UNKNOWN:
            return ""
        elapsed = (self.ended_at or timezone.now()) - self.started_at
        minutes, seconds = divmod(max(round(elapsed.total_seconds()), 1), 60)
        return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
