"""Erasing old messages' text and all that derives from it. Their decisions stay."""

import logging
from datetime import datetime, timedelta
from typing import Any

from django.db import connection, models, transaction
from django.db.models import F, Q
from django.utils import timezone

from routing.jobs.runner import stopping
from routing.models import (
    Approval,
    Effect,
    Job,
    Message,
    OpenQuestion,
    RemovedWords,
    Reply,
    Workspace,
)
from routing.models.actions import Run
from routing.models.flags import Flag
from routing.reports import search

logger = logging.getLogger(__name__)

BATCH = 500
REST_SECONDS = 0.1  # Between batches, so that messages get their turn to write.

# Each table that holds such text: its way to the message, and what its columns become.
ERASED: dict[type[models.Model], tuple[str, dict[str, Any]]] = {
    Message: (
        "pk",
        {"text": "", "mentions": {}, "understanding": None, "matches": []}
        | {"edited_text": "", "attachments": [], "erased": True, "handled": True},
    ),
    # With no revision left to post, an empty reply is never delivered.
    Reply: ("message", {"text": "", "buttons": [], "error": "", "posted_revision": F("revision")}),
    Job: ("message", {"arguments": {}, "error": ""}),
    Approval: (
        "decision__message",
        {"title": "", "details": "", "payload": {}, "reason": "", "closing_note": ""},
    ),
    Effect: ("decision__message", {"summary": "", "result": {}, "error": ""}),
    Run: ("decision__message", {"parameters": {}, "summary": "", "output": "", "url": ""}),
    Flag: ("decision__message", {"note": ""}),
}


def erase_old_text() -> None:
    for workspace in Workspace.objects.all():
        cutoff = timezone.now() - timedelta(days=workspace.retention_days)
        if count := _erase_messages(workspace, cutoff):
            logger.info("retention.erased %d", count, extra={"workspace": workspace.slug})
        _erase_other_text(workspace, cutoff)
    search.purge()
    _empty_write_ahead_log()


def _erase_messages(workspace: Workspace, cutoff: datetime) -> int:
    # An answer to Relay's question is stored with what was understood of the first request.
    old = Q(sent_at__lt=cutoff) | Q(completes__sent_at__lt=cutoff)
    due = workspace.messages.filter(old, erased=False).order_by("pk").values_list("pk", flat=True)
    count = last = 0
    while batch := list(due.filter(pk__gt=last)[:BATCH]):
        with transaction.atomic():
            ids = set(batch) - _in_use(workspace, batch)
            for model, (way, blanks) in ERASED.items():
                model._default_manager.filter(**{f"{way}__in": ids}).update(**blanks)
            OpenQuestion.objects.filter(message__in=ids).delete()
        count, last = count + len(ids), batch[-1]
        if len(batch) == BATCH and stopping.wait(REST_SECONDS):
            break
    return count


def _in_use(workspace: Workspace, batch: list[int]) -> set[int]:
    """Messages that unfinished work still needs. They are erased once it has ended."""
    unfinished = workspace.jobs.filter(state__in=Job.UNFINISHED)
    undelivered = Reply.objects.filter(pk__in=unfinished.filter(kind="reply").values("subject"))
    waiting = workspace.approvals.filter(state=Approval.State.PENDING)
    active = Run.objects.filter(decision__message__in=batch, state__in=Run.ACTIVE)
    ids: set[int] = set()
    for rows, way in (
        (unfinished, "message"),
        (undelivered, "message"),
        (waiting, "decision__message"),
        (active, "decision__message"),
    ):
        ids.update(*rows.values_list(way, f"{way}__completes"))
    # The job that is deciding on a message is known only by its thread's key.
    keys = set(unfinished.values_list("key", flat=True))
    messages = Message.objects.filter(pk__in=batch).select_related("thread__channel")
    return ids | {message.pk for message in messages if message.thread.key in keys}


@transaction.atomic
def _erase_other_text(workspace: Workspace, cutoff: datetime) -> None:
    """Erase old text that has no message, or that was added after its message was erased."""
    workspace.jobs.filter(state=Job.State.FAILED, message=None, run_at__lt=cutoff).delete()
    replies = Reply.objects.filter(workspace=workspace, message=None, created_at__lt=cutoff)
    replies.exclude(text="").update(**ERASED[Reply][1])
    RemovedWords.objects.filter(workspace=workspace, created_at__lt=cutoff).delete()
    workspace.flags.filter(created_at__lt=cutoff).exclude(note="").update(note="")


def _empty_write_ahead_log() -> None:
    """SQLite's log file keeps old copies of pages. If someone is reading, next time will do."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 200")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience}")
