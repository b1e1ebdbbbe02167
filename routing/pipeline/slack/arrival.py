"""Turning a Slack message into a stored one, with its author, its channel and its thread so far."""

from typing import Any

from django.db import transaction

from integrations.errors import Permanent, Retryable
from integrations.slack import text
from integrations.slack import types as slack
from integrations.slack.events import Posted
from routing.conversations import inbox
from routing.handlers.context import CONTEXT_MESSAGES
from routing.models import Channel, Connection, Identity, Job, Message, Source, Thread
from routing.pipeline.slack.audience import Audience
from routing.services.slack.conversation import client_for, find_connection
from routing.services.slack.directory import Directory, is_outsider
from routing.understand.types import RELAY

PATIENT_ATTEMPTS = 3  # After these, a look-up that keeps failing counts as failed.
MAX_MENTIONS = 25


def directory_for(job: Job) -> Directory | None:
    """None if Slack has been disconnected since the job was made."""
    app = find_connection(job.workspace_id)
    return Directory(app, patient=job.attempts <= PATIENT_ATTEMPTS) if app else None


def find_thread(directory: Directory, channel: str, root_ts: str) -> Thread | None:
    threads = Thread.objects.select_related("channel").filter(
        channel__workspace=directory.workspace,
        channel__source=Source.SLACK,
        channel__external_id=channel,
        external_id=root_ts,
    )
    if thread := threads.first():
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
    fields = read(directory, message, channel, vouched=True)
    fields["outsider"] = fields["outsider"] or posted.shared or channel.shared
    fields["external_id"] = external_id
    earlier = [] if thread else _earlier(directory, message, channel, audience.through)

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
        )


def read(
    directory: Directory, message: slack.Message, channel: Channel, *, vouched: bool = False
) -> dict[str, Any]:
    """A message's fields for the inbox. `vouched`: its author's standing must be up to date."""
    bot_user = directory.connection.config["user"]
    named = [user for user in text.mentioned(message.text) if user != bot_user][:MAX_MENTIONS]
    known = directory.known([message.user, *named])
    author = _author(directory, message, known.get(message.user), vouched=vouched)

    names, mentions = {bot_user: RELAY}, {}
    for user in named:
        person = (known.get(user) or directory.look_up(user)).person
        # Two people can have one name, and a person can be called Relay.
        taken = person.name in mentions or person.name.casefold() == RELAY.casefold()
        names[user] = f"{user} ({person.name})" if taken else person.name
        mentions[names[user]] = person.pk
    return {
        "external_id": message.ts,
        "author": author.person,
        "outsider": is_outsider(author),
        "text": text.decode(message.full_text, names.get),
        "mentions": mentions,
        "sent_at": message.sent_at,
        "url": _permalink(directory.connection, channel, message),
    }


def _author(
    directory: Directory, message: slack.Message, known: Identity | None, *, vouched: bool
) -> Identity:
    if message.from_app:  # Under the app's own id, since it may have used a person's token.
        app = message.bot_id or message.app_id or message.user
        return directory.enrol(app, name=message.username or "An app", is_bot=True)
    return known if known and not vouched else directory.current(message.user, known)


def _earlier(
    directory: Directory, message: slack.Message, channel: Channel, through: Connection
) -> list[dict[str, Any]]:
    """What was said in the thread before Relay was called into it: its opening and its end."""
    if message.root_ts == message.ts:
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
        and other.full_text
    ]
    kept = before[:1] + before[1:][1 - CONTEXT_MESSAGES :]
    return [read(directory, other, channel) for other in kept]


def _permalink(app: Connection, channel: Channel, message: slack.Message) -> str:
    if not app.config["url"]:
        return ""
    url = f"{app.config['url']}archives/{channel.external_id}/p{message.ts.replace('.', '')}"
    return f"{url}?thread_ts={message.thread_ts}" if message.thread_ts else url
