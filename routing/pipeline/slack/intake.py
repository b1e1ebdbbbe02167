"""Shared by the hook and the socket: drop what is not for Relay, and store the rest.

This runs before Slack is acknowledged, so it makes no network call, and a request costs one INSERT.
"""

from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils import timezone

from integrations.slack import events, links, text
from integrations.slack.types import Content, Message
from routing import dialogue, jobs
from routing.conversations.text import calls_relay, clean, with_usual_name
from routing.jobs.effects import HARMLESS
from routing.jobs.waking import wake
from routing.models import Connection, Identity, Job, Service, Source, Thread, thread_key
from routing.models.slack import CopiedMessage
from routing.services.slack import live
from routing.understand.types import RELAY

REMEMBER_SECONDS = 2  # How long another process's change of settings can go unnoticed.
CATCH_UP = "slack-gap:"  # The key prefix of jobs that fetch missed messages.


@dataclass(frozen=True)
class SlackApp:
    """What intake needs to know of a workspace."""

    workspace_id: int
    team_id: str
    bot_user: str
    bot_name: str
    own_users: frozenset[str]  # Those who have connected their own account.
    signing_secret: str = field(repr=False)
    read_at: float = field(default_factory=monotonic)


_apps: dict[str, SlackApp] = {}


def app_for(slug: str) -> SlackApp | None:
    app = _apps.get(slug)
    if app and monotonic() - app.read_at < REMEMBER_SECONDS:
        return app
    connections = Connection.objects.filter(workspace__slug=slug, service=Service.SLACK)
    bot = connections.filter(owner=None).first()
    if bot is None:
        return None
    own = connections.exclude(owner=None).values_list("config", flat=True)
    app = _apps[slug] = SlackApp(
        workspace_id=bot.workspace_id,
        team_id=bot.config["team_id"],
        bot_user=bot.config["user"],
        bot_name=bot.config.get("name", ""),
        own_users=frozenset(config["user"] for config in own),
        signing_secret=bot.secrets.get("signing_secret", ""),
    )
    return app


@receiver([post_save, post_delete], sender=Connection)
def forget_apps(**unused: Any) -> None:
    _apps.clear()


def accept(app: SlackApp, payload: dict[str, Any], *, late: bool = False) -> str | None:
    """Store what the payload asks for, and return Slack's challenge if it is one.

    Raises `events.Malformed`, and whatever the database raises.
    """
    event = events.parse(payload)
    if isinstance(event, events.Challenge):
        return event.challenge
    teams = events.teams_of(payload)
    if event is not None and (app.team_id in teams or not teams):
        store(app, event, late=late)
    return None


def store(app: SlackApp, event: events.Event, *, late: bool = False) -> None:
    workspace_id = app.workspace_id
    match event:
        case events.Posted(channel=channel, message=message):
            # An edit may have taken the mention out of a thread's first message.
            root_ts = message.root_ts if message.edited_ts else message.thread_ts
            if message.user == app.bot_user:
                return
            if message.edited_ts:
                _update_copies(app, channel, message.ts, message.content)
            if _may_be_request(app, event) or _is_followed(app, channel, root_ts):
                if message.edited_ts or message.ts != root_ts:
                    _catch_up_first(app, channel, root_ts)
                _enqueue_message(app, event, late=late)
        case events.Deleted():
            root_ts = event.thread_ts or event.ts
            _update_copies(app, event.channel, event.ts, None)
            # A request's own event may be yet to come.
            was_request = event.channel_type == "im" or _calls_someone(app, event.text)
            if was_request or _is_followed(app, event.channel, root_ts):
                key = key_for(app, event.channel, root_ts)
                _enqueue("slack.deleted", app, event, key, subject=number_of(event.ts))
        case events.Click():
            # In the thread's order, so that a tap cannot overtake an edit of the request.
            key = key_for(app, event.channel, event.thread_ts or event.user)
            _catch_up_first(app, event.channel, event.thread_ts)
            _enqueue("slack.click", app, event, key)
        case events.Echo():
            _enqueue(live.ECHO, app, event, live.echo_key(workspace_id, event.ts))
        case events.MemberChanged(member=member):
            known = Identity.objects.filter(workspace=workspace_id, source=Source.SLACK)
            if member.id == app.bot_user or known.filter(external_id=member.id).exists():
                _enqueue("slack.member", app, event, f"slack.member:{workspace_id}:{member.id}")
        case events.Revoked():
            _enqueue("slack.revoked", app, event, f"slack.app:{workspace_id}")
        case events.Uninstalled():
            store(app, events.Revoked(people=tuple(app.own_users), bots=(app.bot_user,)))
        case events.ChannelMoved():
            _enqueue("slack.channel_moved", app, event, f"slack.app:{workspace_id}")


def key_for(app: SlackApp, channel: str, root_ts: str) -> str:
    return thread_key(app.workspace_id, Source.SLACK, channel, root_ts)


def catch_up_key(kind: str, workspace_id: int, channel: str, root_ts: str) -> str:
    return f"{CATCH_UP}{kind}:{workspace_id}:{channel}:{root_ts}"


def _catch_up_first(app: SlackApp, channel: str, root_ts: str | None) -> None:
    """If the thread is yet to be fetched after a gap, put that ahead of this event."""
    if root_ts is None:
        return
    key = catch_up_key("slack.catch_up_thread", app.workspace_id, channel, root_ts)
    waiting = Job.objects.filter(key=key, state=Job.State.WAITING)
    for job in waiting:
        job.key, job.run_at = key_for(app, channel, root_ts), timezone.now()
        if waiting.filter(pk=job.pk).update(key=job.key, run_at=job.run_at):
            transaction.on_commit(partial(wake, job))


def _update_copies(app: SlackApp, channel: str, ts: str, content: Content | None) -> None:
    """Queue an update in each thread that links to the message or forwards it."""
    original = links.message_id(channel, ts)
    copies = CopiedMessage.objects.filter(workspace=app.workspace_id, original=original)
    for copy in copies.select_related("channel"):
        jobs.enqueue(
            "slack.original_changed",
            workspace_id=app.workspace_id,
            key=key_for(app, copy.channel.external_id, copy.thread_ts),
            subject=copy.pk,
            arguments={"content": content and _cleaned(content.model_dump())},
        )


def number_of(ts: str) -> int:
    """A message's id as a job's subject."""
    return int(ts.replace(".", "")) % 2**63


def calls_bot(wire_text: str, bot_user: str, bot_name: str) -> bool:
    if bot_user in text.mentioned(wire_text):
        return True
    return calls_relay(with_usual_name(text.decode(wire_text), bot_name))


def _may_be_request(app: SlackApp, posted: events.Posted) -> bool:
    message = posted.message
    if message.from_app:
        return app.bot_user in text.mentioned(message.content.words)
    if posted.channel_type == "im":
        # One that Slack sent for a third party's token is between two people.
        return posted.seen_by in ("", message.user) or posted.seen_by in app.own_users
    return _calls_someone(app, message.content.words)


def _calls_someone(app: SlackApp, wire_text: str) -> bool:
    names_an_owner = app.own_users and app.own_users.intersection(text.mentioned(wire_text))
    return bool(names_an_owner) or calls_bot(wire_text, app.bot_user, app.bot_name)


def _is_followed(app: SlackApp, channel: str, root_ts: str | None) -> bool:
    if root_ts is None:
        return False
    threads = Thread.objects.filter(
        channel__workspace=app.workspace_id,
        channel__source=Source.SLACK,
        channel__external_id=channel,
        external_id=root_ts,
    )
    # The request that opens the thread may still be waiting for a worker.
    queued = Job.objects.filter(key=key_for(app, channel, root_ts), kind="slack.message")
    return threads.exists() or queued.exists()


def _enqueue_message(app: SlackApp, posted: events.Posted, *, late: bool) -> None:
    message = posted.message
    kept = message.model_dump(exclude={"blocks"}, exclude_defaults=True)
    jobs.enqueue(
        "slack.message",
        workspace_id=app.workspace_id,
        key=key_for(app, posted.channel, message.root_ts),
        arguments={
            **posted.model_dump(exclude={"message"}, exclude_defaults=True),
            "message": _cleaned(kept),
            "late": late,
            **({} if may_withdraw(app, message) else {HARMLESS: True}),
        },
    )


def may_withdraw(app: SlackApp, message: Message) -> bool:
    words = text.decode(message.content.words, {app.bot_user: RELAY}.get)
    words = with_usual_name(words, app.bot_name)
    return bool(message.edited_ts) or dialogue.may_overtake(words) or dialogue.is_correction(words)


def _cleaned(value: Any) -> Any:
    """With pasted credentials masked in every text, before any of it is stored."""
    if isinstance(value, dict):
        return {name: _cleaned(part) for name, part in value.items()}
    if isinstance(value, tuple):
        return [_cleaned(part) for part in value]
    return clean(value) if isinstance(value, str) else value


def _enqueue(kind: str, app: SlackApp, event: events.Event, key: str, subject: int = 0) -> None:
    arguments = event.model_dump(mode="json")
    if isinstance(event, events.Click) and event.action == "approve":
        arguments[HARMLESS] = True  # The work that it starts must not wait for its job to end.
    jobs.enqueue(kind, workspace_id=app.workspace_id, key=key, subject=subject, arguments=arguments)
