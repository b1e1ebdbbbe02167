"""Edited and deleted messages. What waits for one is withdrawn, and nothing is done again."""

from django.db import transaction

from integrations.slack.events import Deleted, Posted
from routing import approvals, jobs
from routing.conversations.text import clean
from routing.models import Job, Message, Thread
from routing.pipeline.slack import arrival
from routing.pipeline.slack.intake import calls_bot
from routing.router import Outcome
from routing.workspaces.slack_directory import Directory

# Ends the id of a message's second copy, stored when an edit first addresses it to Relay.
RECALLED = ":edited"


def versions(thread: Thread | None, ts: str) -> list[Message]:
    if thread is None:
        return []
    return list(thread.messages.filter(external_id__in=[ts, ts + RECALLED]).order_by("pk"))


def apply(directory: Directory, posted: Posted, stored: list[Message]) -> bool:
    """Take in an edit. True if it makes a request of a message that Relay had let pass."""
    message = stored[-1]
    text = clean(arrival.read(directory, posted.message, message.thread.channel)["text"])
    if text == message.text or message.erased:
        return False
    passed_over = _was_passed_over(message)
    retract(message, text=text)
    now_called = calls_bot(posted.message.text, directory.connection.config["user"])
    return passed_over and now_called and not message.addressed


@jobs.kind("slack.deleted", jobs.Queue.DECIDE)
def deleted(job: Job) -> None:
    event = Deleted.model_validate(job.arguments)
    if directory := arrival.directory_for(job):
        thread = arrival.find_thread(directory, event.channel, event.thread_ts or event.ts)
        for message in versions(thread, event.ts):
            retract(message, text="")


@transaction.atomic
def retract(message: Message, *, text: str) -> None:
    """A request keeps its words, as the log must show what was decided on. Other talk does not."""
    approvals.retract(message)
    message.retracted = True
    if _was_passed_over(message):
        message.text = text
        message.save(update_fields=["text"])


def _was_passed_over(message: Message) -> bool:
    decision = getattr(message, "decision", None)
    return message.handled and (decision is None or decision.outcome == Outcome.SILENCE)
