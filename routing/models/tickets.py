"""The sample tracker's tickets. They live here so that every process, and each backup, has them."""

from collections.abc import Callable, Iterator

from django.db import models, transaction
from django.utils import timezone

from integrations.sample import Record, starting_records
from routing.models.workspaces import Workspace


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


class SampleStore:
    """One workspace's rows, as an `integrations.sample.Store`."""

    def __init__(self, workspace_id: int) -> None:
        self._workspace_id = workspace_id

    @property
    def _rows(self) -> models.QuerySet[SampleTicket]:
        return SampleTicket.objects.filter(workspace=self._workspace_id)

    def fill(self) -> None:
        """Add whichever of the starting tickets have never been there."""
        rows = map(self._row, starting_records(timezone.now()))
        SampleTicket.objects.bulk_create(rows, ignore_conflicts=True)

    def records(self) -> Iterator[Record]:
        return map(
            Record.model_validate, self._rows.order_by("-pk").values_list("record", flat=True)
        )

    def find(self, id_or_key: str) -> Record | None:
        named = self._rows.filter(models.Q(external_id=id_or_key) | models.Q(key=id_or_key))
        return next(map(Record.model_validate, named.values_list("record", flat=True)), None)

    def children(self, ticket_id: str) -> Iterator[Record]:
        rows = self._rows.filter(parent=ticket_id).order_by("pk")
        return map(Record.model_validate, rows.values_list("record", flat=True))

    @transaction.atomic
    def add(self, ticket_id: str, build: Callable[[int], Record]) -> Record:
        # Locking the first ticket keeps two workers from taking the same number.
        self._rows.select_for_update().order_by("pk").first()
        if not (record := self.find(ticket_id)):
            record = build(self._rows.count() + 1)
            self._row(record).save()
        return record

    @transaction.atomic
    def change(self, ticket_id: str, edit: Callable[[Record], Record]) -> None:
        row = self._rows.select_for_update().get(external_id=ticket_id)
        row.record = edit(Record.model_validate(row.record)).model_dump(mode="json")
        row.save(update_fields=["record"])

    def _row(self, record: Record) -> SampleTicket:
        return SampleTicket(
            workspace_id=self._workspace_id,
            external_id=record.ticket.id,
            key=record.ticket.key,
            parent=record.parent_id,
            record=record.model_dump(mode="json"),
        )
