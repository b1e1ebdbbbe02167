"""Whom a message is for: the bot, a person whom Relay listens for, or neither.

Slack sends one event however many tokens can see a message, and names just one of them. So this
goes by who is mentioned, whose DM it is and what each person has chosen.
"""

from dataclasses import dataclass

from django.core.cache import cache

from integrations.errors import Permanent
from integrations.slack import text
from integrations.slack.events import Posted
from routing.conversations.text import without_call
from routing.models import Connection, OpenQuestion, Service, Thread
from routing.pipeline.slack.intake import calls_bot
from routing.services.slack.conversation import client_for
from routing.workspaces.roles import members

IN_SECONDS = 15 * 60
OUT_SECONDS = 30  # Short, as an invitation often follows a mention that got no answer.
DM_SECONDS = 24 * 3600  # Who is in a DM never changes.


@dataclass(frozen=True)
class Audience:
    through: Connection  # Reads the conversation and replies in it.
    addressed: bool = False
    only_context: bool = False  # It is kept for later requests, and gets no decision.


def audience_of(posted: Posted, app: Connection, thread: Thread | None) -> Audience | None:
    if posted.message.from_app:
        # One that mentions Relay gets a decision, so that the log says why it was not obeyed.
        mentions = app.config["user"] in text.mentioned(posted.message.content.words)
        is_kept = (mentions or (thread and is_followed(thread))) and _bot_is_in(posted, app)
        return Audience(app, only_context=not mentions) if is_kept else None
    if is_call(posted, app) and _bot_is_in(posted, app):
        return Audience(app, addressed=True)
    if own := _written_to(posted, app) or _answered(posted, thread):
        return Audience(own)
    if thread and is_followed(thread):
        # Unlike "stop", a bare "mute" can hardly be meant for a colleague.
        is_mute = (
            without_call(posted.message.content.words).casefold() == "mute" and not thread.muted
        )
        return Audience(app, addressed=is_mute) if _bot_is_in(posted, app) else None
    return None


def is_followed(thread: Thread) -> bool:
    return thread.messages.filter(addressed=True, on_behalf_of=None).exists()


def is_call(posted: Posted, app: Connection) -> bool:
    """Whether it is addressed to the bot, provided that the bot is in that conversation."""
    message, config = posted.message, app.config
    by_name = calls_bot(message.content.words, config["user"], config.get("name", ""))
    return message.from_person and (posted.channel_type == "im" or by_name)


def _bot_is_in(posted: Posted, app: Connection) -> bool:
    return not posted.seen_by or _is_in(app, posted)


def _written_to(posted: Posted, app: Connection) -> Connection | None:
    named = text.mentioned(posted.message.content.words)
    if not named and posted.channel_type != "im":
        return None
    listeners = {
        own.config["user"]: own
        for own in app.workspace.connections.filter(
            service=Service.SLACK, owner__in=members(), problem=""
        )
    }
    for user in [posted.seen_by, *listeners] if posted.channel_type == "im" else named:
        own = listeners.get(user)
        if own and user != posted.message.user and _has_chosen(own, posted) and _is_in(own, posted):
            return own
    return None


def _answered(posted: Posted, thread: Thread | None) -> Connection | None:
    """The connection through which Relay has asked this author something in this thread."""
    if thread is None:
        return None
    owners = OpenQuestion.objects.filter(
        message__thread=thread, message__author__identities__external_id=posted.message.user
    ).values("message__on_behalf_of")
    own = Connection.objects.filter(
        service=Service.SLACK, owner__in=members().filter(pk__in=owners)
    )
    return next((connection for connection in own if _has_chosen(connection, posted)), None)


def _has_chosen(own: Connection, posted: Posted) -> bool:
    if posted.channel_type in ("im", "mpim"):
        return own.config["dms"]
    return posted.channel in own.config["channels"]


def _is_in(connection: Connection, posted: Posted) -> bool:
    key = f"slack-in:{connection.config['user']}:{posted.channel}"
    if (is_in := cache.get(key)) is None:
        try:
            is_in = client_for(connection).channel(posted.channel).is_member
        except Permanent:
            is_in = False
        seconds = IN_SECONDS if is_in else OUT_SECONDS
        cache.set(key, is_in, DM_SECONDS if posted.channel_type == "im" else seconds)
    return is_in
