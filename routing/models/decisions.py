"""The record of what Relay decided. It holds nobody's words, and it never changes."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NoReturn

from django.db import models
from django.utils import timezone

from routing.models.fields import choices
from routing.models.messages import Message
from routing.models.people import Person
from routing.models.workspaces import Channel, Mode, Workspace
from routing.router import Facts, Intent, Outcome, Route

FACT_NAMES = tuple(field.name for field in fields(Facts))
OFTEN_BLANK = ("guard", "action", "ticket")


def facts_of(columns: Mapping[str, Any]) -> Facts:
    values = {name: columns[name] for name in FACT_NAMES if name != "intent"}
    return Facts(intent=Intent(columns["intent"]), **values)


def _filter_index(column: str) -> models.Index:
    """An index for one of the log's filters, sorted as the log is. Blank values are left out."""
    return models.Index(
        fields=["workspace", column, "created_at"],
        condition=~models.Q(**{column: ""}) if column in OFTEN_BLANK else None,
        name=f"decision_{column}",
    )


class AppendOnly(models.QuerySet["Decision"]):
    def update(self, **values: Any) -> NoReturn:
        raise TypeError("A decision cannot be changed.")

    def delete(self) -> NoReturn:
        raise TypeError("A decision cannot be deleted.")


class Decision(models.Model):
    """One for each request in a message. A message that is no request has one with no route."""

    class Kind(models.TextChoices):
        REQUEST = "request", "Request"
        CONTROL = "control", "Control"
        REFUSAL = "refusal", "Not read"
        ASIDE = "aside", "Aside"

    workspace = models.ForeignKey(
        Workspace, models.PROTECT, related_name="decisions", db_index=False
    )
    message = models.ForeignKey(Message, models.PROTECT, related_name="decisions", db_index=False)
    position = models.PositiveSmallIntegerField(default=0)  # Of the request in its message.
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REQUEST)
    author = models.ForeignKey(Person, models.PROTECT, related_name="decisions", db_index=False)
    channel = models.ForeignKey(Channel, models.PROTECT, related_name="decisions", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.LIVE)

    # Who read the message, and what it turned out to be about.
    model = models.CharField(max_length=100, blank=True)
    to_relay = models.FloatField(default=1)
    ticket = models.CharField(max_length=100, blank=True)
    action = models.CharField(max_length=100, blank=True)
    repo = models.CharField(max_length=100, blank=True)
    understand_ms = models.PositiveIntegerField(default=0)
    match_ms = models.PositiveIntegerField(default=0)

    # What went into the router: one column for each of its Facts, and the threshold.
    intent = models.CharField(max_length=12, choices=choices(Intent), blank=True)
    confidence = models.FloatField(null=True, blank=True)
    addressed = models.BooleanField(default=True)
    in_thread = models.BooleanField(default=False)
    clarifying_question = models.BooleanField(default=False)
    needs_repo = models.BooleanField(default=False)
    repo_matched = models.BooleanField(default=False)
    action_matched = models.BooleanField(default=False)
    own_connection = models.BooleanField(default=False)
    changes = models.PositiveIntegerField(default=0)
    deletes = models.PositiveIntegerField(default=0)
    outsider = models.BooleanField(default=False)
    channel_open = models.BooleanField(default=False)
    action_allowed = models.BooleanField(default=True)
    action_needs_approval = models.BooleanField(default=False)
    other_changes = models.PositiveIntegerField(default=0)
    waits = models.BooleanField(default=False)
    others_spoke = models.BooleanField(default=False)
    late = models.BooleanField(default=False)
    stated = models.BooleanField(default=True)
    threshold = models.FloatField()

    # What came out.
    route = models.CharField(max_length=12, choices=choices(Route), blank=True)
    rule = models.PositiveSmallIntegerField(null=True, blank=True)
    guard = models.CharField(max_length=30, blank=True)
    outcome = models.CharField(max_length=10, choices=choices(Outcome))
    reason = models.CharField(max_length=200)

    objects = AppendOnly.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "position"], name="one_decision")]
        indexes = [
            models.Index(fields=["workspace", "created_at"], name="decision_time"),
            models.Index(fields=["workspace", "confidence"], name="decision_confidence"),
            *map(
                _filter_index, ("route", "intent", "rule", "outcome", "model", "channel", "author")
            ),
            *map(_filter_index, OFTEN_BLANK),
        ]

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("A decision cannot be changed.")
        super().save(**options)

    def delete(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("A decision cannot be deleted.")

    @property
    def is_request(self) -> bool:
        return self.kind == self.Kind.REQUEST

    @property
    def facts(self) -> Facts:
        return facts_of(vars(self))
