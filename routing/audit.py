"""Who changed what. Call these in the transaction that makes the change."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import models, transaction

from routing.models import AuditEvent, Decision, Person, Workspace
from routing.models.fields import SecretsField


def record(
    name: str,
    *,
    workspace: Workspace,
    actor: Person | None,
    subject: object = "",
    decision: Decision | None = None,
    before: Mapping[str, Any] | None = None,
    after: Mapping[str, Any] | None = None,
) -> AuditEvent:
    """Log an event. Of two snapshots, only what differs is kept, and no secret's value."""
    before, after = before or {}, after or {}
    changes: dict[str, Any] = {}
    for field in {**before, **after}:
        old, new = before.get(field), after.get(field)
        if old != new:
            secret = isinstance(old, _Secret) or isinstance(new, _Secret)
            changes[field] = "changed" if secret else [old, new]
    return AuditEvent.objects.create(
        workspace=workspace,
        name=name,
        actor=actor,
        subject=str(subject)[:200],
        decision=decision,
        changes=changes,
    )


@contextmanager
def tracking(row: Any, name: str, *, actor: Person | None, always: bool = False) -> Iterator[None]:
    """In one transaction, log how the block adds, changes or deletes the row.

    If nothing changes, nothing is logged, unless `always`.
    """
    workspace = row if isinstance(row, Workspace) else row.workspace
    with transaction.atomic():
        before = snapshot(row)
        yield
        if (after := snapshot(row)) != before or always:
            record(name, workspace=workspace, actor=actor, subject=row, before=before, after=after)


def snapshot(row: models.Model) -> dict[str, Any]:
    """A row's settings as stored now, by their labels, for `record`'s `before` and `after`."""
    stored = type(row)._default_manager.filter(pk=row.pk).first()
    if stored is None:
        return {}
    values: dict[str, Any] = {}
    for field in (*stored._meta.fields, *stored._meta.many_to_many):
        label, value = str(field.verbose_name), getattr(stored, field.name)
        if isinstance(field, SecretsField):
            values |= {name: _Secret(secret) for name, secret in value.items()}
        elif field.many_to_many:
            values[label] = sorted(map(str, value.all()))
        elif field.name not in ("id", "workspace") and not isinstance(field, models.DateTimeField):
            is_json = isinstance(value, str | int | float | list | dict | None)
            values[label] = value if is_json else str(value)
    return values


class _Secret(str):
    pass
