"""Edited and deleted messages. What waits for one is withdrawn, and nothing is done again."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from integrations.slack import types as slack
from integrations.slack.events import Deleted
from routing import approvals
from routing.models import Job, Message, Thread
from routing.pipeline.slack import arrival, copies, intake
from routing.router import Outcome, Route
from routing.services.slack.conversation import copies_of


def versions(thread: Thread | None, ts: str) -> list[Message]:
    """The stored copies of a Slack message, oldest first. Each has its own decision, or none."""
    if thread is None:
        return []
    return list(thread.messages.filter(copies_of(ts)).order_by("pk"))


def was_deleted(job: Job, said: slack.Message) -> bool:
    """Whether its deletion event arrived first. The finished job is the only record of that."""
    deletions = Job.objects.filter(key=job.key, kind="slack.deleted")
    return deletions.filter(subject=intake.number_of(said.ts)).exists()


def deleted(job: Job) -> None:
    event = Deleted.model_validate(job.arguments)
    if directory := arrival.directory_for(job):
        thread = arrival.find_thread(directory, event.channel, event.thread_ts or event.ts)
        for message in versions(thread, event.ts):
            retract(message)


@transaction.atomic
def retract(message: Message, *, text: str = "", attachments: Sequence[object] = ()) -> None:
    """Store its new content. Only a request also keeps its old text, for the log."""
    approvals.retract(message, text=text, attachments=attachments)
    if _was_passed_over(message):
        Message.objects.filter(pk=message.pk, erased=False).update(text=text)


def forget_removed_previews(message: Message, shown: list[dict[str, str]]) -> None:
    kept = [one for one in message.attachments if one["kind"] != "app" or one in shown]
    if kept != message.attachments:
        approvals.replace_attachments(message, kept)
        message.attachments = kept


def differs(message: Message, fields: Mapping[str, Any]) -> bool:
    """Whether its author has changed it. A preview or a download can differ by itself."""

    def given(attachments: list[dict[str, str]]) -> list[str]:
        return [
            one.get("source" if one["kind"] in ("file", "image") else "text", "")
            for one in copies.before_links(attachments)
            if one["kind"] != "app"
        ]

    before = message.current_text, given(message.attachments)
    return before != (fields["text"], given(fields["attachments"]))


def is_only_context(message: Message) -> bool:
    return message.handled and message.matches is None


def led_nowhere(message: Message) -> bool:
    """Whether it got no decision yet, only silence, or a question that was never answered."""
    if message.matches is None or _was_passed_over(message):
        return True
    asked = not message.decisions.exclude(route=Route.CLARIFY).exclude(kind="refusal").exists()
    return asked and not Message.objects.filter(completes=message).exists()


def _was_passed_over(message: Message) -> bool:
    return message.handled and not message.decisions.exclude(outcome=Outcome.SILENCE).exists()
