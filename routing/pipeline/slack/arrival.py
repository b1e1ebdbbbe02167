"""Turning a Slack message into a stored one, with its author, its channel and its thread so far."""

from django.db import transaction

from integrations.errors import Permanent, Retryable
from integrations.slack import types as slack
from integrations.slack.events import Posted
from routing import clients
from routing.conversations import inbox
from routing.handlers.context import CONTEXT_MESSAGES, EVIDENCE_MESSAGES, FENCE, OPENING_MESSAGES
from routing.models import Channel, Connection, Job, Message, Service, Source, Thread
from routing.models.rows import one_or_none
from routing.pipeline.slack.audience import Audience, is_followed
from routing.pipeline.slack.reading import MessageReader
from routing.services.slack.conversation import client_for
from routing.services.slack.directory import Directory

MAX_LOOKUP_ATTEMPTS = 3  # After these, a look-up that keeps failing counts as failed.


def directory_for(job: Job) -> Directory | None:
    """None if Slack has been disconnected since the job was made."""
    workspace = clients.preloaded_workspace(job.workspace_id)
    app = clients.find(workspace, Service.SLACK) if workspace else None
    return Directory(app, raises_retryable=job.attempts <= MAX_LOOKUP_ATTEMPTS) if app else None


def find_thread(directory: Directory, channel: str, root_ts: str) -> Thread | None:
    threads = Thread.objects.select_related("channel").filter(
        channel__workspace=directory.workspace,
        channel__source=Source.SLACK,
        channel__external_id=channel,
        external_id=root_ts,
    )
    if thread := one_or_none(threads):
        thread.workspace = directory.workspace
    return thread


def keep(
    directory: Directory,
    posted: Posted,
    audience: Audience,
    thread: Thread | None,
    *,
    external_id: str,
    late: bool,
) -> Message:
    """All the look-ups come first, so that one transaction stores the thread and its messages."""
    message = posted.message
    channel = directory.channel(
        posted.channel,
        channel_type=posted.channel_type,
        known=thread.channel if thread else None,
        through=audience.through,
    )
    reader = MessageReader(directory, channel, audience.through)
    channel.shared = channel.shared or posted.shared
    fields = reader.read(message, refresh_author=True)
    fields["outsider"] = fields["outsider"] or channel.shared
    fields["external_id"] = external_id
    # Relay can know a thread from an app's mention, without having followed it since.
    joins = not thread or (audience.addressed and not is_followed(thread))
    said = _earlier(directory, message, channel, audience.through) if joins else []
    earlier = [reader.read(other) for other in said]

    with transaction.atomic():
        thread = thread or directory.workspace.threads.create(
            channel=channel, external_id=message.root_ts
        )
        thread.channel = channel
        if thread.muted and audience.addressed:
            thread.muted = False
            thread.save(update_fields=["muted"])
        for context in earlier:
            inbox.store(thread, handled=True, private=bool(audience.through.owner_id), **context)
        return inbox.store(
            thread,
            **fields,
            addressed=audience.addressed,
            on_behalf_of=audience.through.owner,
            late=late,
            handled=audience.only_context,
        )


def _earlier(
    directory: Directory, message: slack.Message, channel: Channel, through: Connection
) -> list[slack.Message]:
    """The thread's messages from before Relay was called in, up to the limits on context."""
    if message.root_ts == message.ts or message.from_app:
        return []
    try:
        said = client_for(through).messages(channel.external_id, thread_ts=message.root_ts)
    except (Permanent, Retryable) as error:
        directory.reraise_if_worth_waiting(error)
        return []
    before = [
        other
        for other in said
        if other.ts < message.ts
        and other.subtype != "tombstone"
        and (other.from_person or other.from_app)
        and not other.content.is_empty
    ]
    older, recent = before[:-CONTEXT_MESSAGES], before[-CONTEXT_MESSAGES:]
    evidence = [other for other in older[OPENING_MESSAGES:] if _is_evidence(other)]
    return [*older[:OPENING_MESSAGES], *evidence[:EVIDENCE_MESSAGES], *recent]


def _is_evidence(message: slack.Message) -> bool:
    content = message.content
    return bool(message.from_app or content.passages or content.files or FENCE in content.words)
