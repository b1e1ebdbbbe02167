"""When a job is set aside, its author and the admins hear of it."""

from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from integrations.chat import plain
from routing import jobs
from routing.conversations import notices, replies
from routing.models import Job, Message, Mode
from routing.pipeline.decide import record_unread


@receiver(jobs.job_failed)
def report(job: Job, **unused: Any) -> None:
    notices.notify_admins(
        job.workspace,
        "Some work kept failing and was set aside.",
        key=f"set-aside:{timezone.now():%F %H}",
        path="settings/jobs/",
        in_slack=job.kind != "reply",
    )
    message = Message.objects.filter(pk=job.message_id or 0).first()
    if message is None:
        return
    if message.match is None:
        record_unread(message, f"I could not handle that, and did nothing. {job.error}")
    elif message.mode is Mode.LIVE:
        replies.reply(message, plain(f"I could not finish that. {job.error}"), name="error")
