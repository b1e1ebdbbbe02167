"""What was unfinished at a backup may have been finished since, so a restore holds all of it."""

from typing import Any

from django.utils import timezone

from routing.approvals import waits
from routing.models import Approval, Effect, Job, Notice, OpenQuestion, Reply, Workspace, ids
from routing.models.accounts import OneTimeLink

TIMERS = ("approval.remind", "approval.expire", "reply.remove_copies")
HELD = "Held by a restore: it may have been done after the backup was made."
NOTICE = (
    "Relay was restored from a backup. Work that was unfinished then is held, and approvals and"
    " questions that were waiting are withdrawn: they may have been dealt with since."
)


def hold_unfinished(apps: Any) -> None:
    """`apps` has the models as they were at the backup."""
    now = timezone.now()
    workspaces, notices, jobs, effects, replies, approvals, questions = (
        apps.get_model(model._meta.label).objects
        for model in (Workspace, Notice, Job, Effect, Reply, Approval, OpenQuestion)
    )
    ids.skip_to(ids.last_id_before(now))
    unfinished = jobs.filter(state__in=Job.UNFINISHED)
    unfinished.filter(kind__in=TIMERS).delete()
    unfinished.update(state=Job.State.FAILED, error=HELD, lease="", lease_until=None)
    under_way = effects.filter(state__in=[Effect.State.PENDING, Effect.State.SENDING])
    under_way.exclude(name=waits.EFFECT).update(state=Effect.State.UNKNOWN, error=HELD)
    # If its job is retried, it is looked for before it is posted.
    replies.filter(state=Reply.State.PENDING).update(state=Reply.State.SENDING)
    approvals.filter(state=Approval.State.PENDING).update(
        state=Approval.State.WITHDRAWN, reason=HELD, decided_at=now
    )
    questions.all().delete()
    # Any of them may have been used or revoked since.
    apps.get_model(OneTimeLink._meta.label).objects.all().delete()
    for workspace in workspaces.all():
        key = f"restored:{now.isoformat()}"
        notices.create(
            workspace=workspace, key=key, created_at=now, text=NOTICE, path="settings/jobs/"
        )
    if hasattr(workspaces.model, "restored_at"):  # Older backups get it in a migration.
        workspaces.update(restored_at=now)


def end_waits() -> None:
    for workspace in Workspace.objects.all():
        for effect in waits.scheduled(workspace):
            waits.end(effect.decision, "Relay was restored from a backup.")
