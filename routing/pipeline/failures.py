"""Tells the author and the admins when a job has failed for good."""

from typing import Any

from django.utils import timezone

from integrations.chat import plain
from routing.conversations import notices, replies
from routing.dialogue import Refusal
from routing.models import Job, Message, Mode
from routing.pipeline.recording import record_unread


def report(job: Job, **unused: Any) -> None:
    notices.notify_admins(
        job.workspace,
        "Some work kept failing, so Relay has stopped trying.",
        key=f"job-failed:{timezone.now():%F %H}",
        path="settings/jobs/",
        in_slack=job.kind != "reply",
    )
    message = Message.objects.filter(pk=job.message_id or 0).first()
    if message is None:
        return
    if message.matches is None:
        why = f"I could not handle that, and did nothing. {job.error}"
        record_unread(message, Refusal(reason=why, addressed=message.addressed))
    elif message.mode is Mode.LIVE:
        text = plain(f"I could not finish that. {job.error}")
        replies.reply(message, text, name="error", position=job.request_position)
        replies.release_shared(message)
