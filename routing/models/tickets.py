"""The trackers' names and the sample's tickets, kept where every process and backup has them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from django.db import models, transaction
from django.db.models.functions import Cast
from django.utils import timezone

from integrations.sample import SampleRecord, add_starting_tickets
from routing.models.workspaces import Connection, Workspace

MAX_CACHED_RECORDS = 10_000

# Parsing is most of what a list costs. The text is the cache's key, so nothing in it goes stale.
_parse = lru_cache(MAX_CACHED_RECORDS)(SampleRecord.model_validate_json)


class TrackerNames(models.Model):
    """A copy of a tracker's names, so that reading a message never waits for the tracker."""

    connection = models.OneToOneField(Connection, models.CASCADE, related_name="+")
    names = models.JSONField()


class SampleTicket(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    external_id = models.CharField(max_length=40)
    key = models.CharField(max_length=20)
    parent = models.CharField(max_length=40, blank=True)
    record = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workspace", "external_id"], name="one_sample_id"),
            models.UniqueConstraint(fields=["workspace", "key"], name="one_sample_key"),
        ]
        indexes = [models.Index(fields=["workspace", "parent"], name="sample_parent")]


@cache
def _record_texts() -> models.QuerySet[SampleTicket, str]:
    return SampleTicket.objects.values_list(Cast("record", models.TextField()), flat=True)


class SampleStore:
    """One workspace's rows, as an `integrations.sample.Store`."""

    def __init__(self, workspace_id: int) -> None:
        self._workspace_id = workspace_id

    @property
    def _rows(self) -> models.QuerySet[SampleTicket]:
        return SampleTicket.objects.filter(workspace=self._workspace_id)

    def _texts(self, *tests: models.Q, **values: str) -> models.QuerySet[SampleTicket, str]:
        return _record_texts().filter(*tests, workspace=self._workspace_id, **values)

    def fill(self) -> None:
        add_starting_tickets(self, timezone.now())

    @contextmanager
    def lock(self) -> Iterator[None]:
        with transaction.atomic():
            # The first ticket's row lock serves for all. SQLite's transactions are exclusive.
            if transaction.get_connection().features.has_select_for_update:
                self._rows.select_for_update().order_by("pk").values("pk").first()
            yield

    def records(self) -> Iterator[SampleRecord]:
        return map(_parse, self._texts().order_by("-pk"))

    def find(self, id_or_key: str) -> SampleRecord | None:
        named = models.Q(external_id=id_or_key) | models.Q(key=id_or_key)
        return next(map(_parse, self._texts(named)), None)

    def children(self, ticket_id: str) -> Iterator[SampleRecord]:
        return map(_parse, self._texts(parent=ticket_id).order_by("pk"))

    def next_key(self, team_key: str) -> str:
        return f"{team_key}-{self._rows.filter(key__startswith=f'{team_key}-').count() + 1}"

    def save(self, record: SampleRecord) -> None:
        ticket = record.ticket
        columns = {
            "key": ticket.key,
            "parent": ticket.parent.id if ticket.parent else "",
            "record": record.model_dump(mode="json"),
        }
        if not self._rows.filter(external_id=ticket.id).update(**columns):
            SampleTicket.objects.create(
                workspace_id=self._workspace_id, external_id=ticket.id, **columns
            )

    def remove(self, ticket_id: str) -> None:
        self._rows.filter(external_id=ticket_id).delete()
