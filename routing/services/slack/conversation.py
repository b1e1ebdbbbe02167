"""Slack as a place to reply: the client for a connection, and the conversation for a reply."""

from datetime import datetime
from functools import partial

from django.conf import settings
from django.core.cache import cache
from django.db.models import Q

from integrations.chat import Card, Conversation
from integrations.errors import NotFound, Permanent
from integrations.slack.client import SlackClient
from integrations.slack.conversation import SlackConversation
from integrations.slack.mrkdwn import MAX_SECTION_LENGTH
from routing import clients
from routing.conversations.links import console_url
from routing.conversations.notices import notify_admins
from routing.models import Connection, Identity, Message, Reply, Service, Source
from routing.models.rows import one_or_none

SETTINGS_PATH = "settings/slack/"
BROKEN_NOTICE = "slack-broken"
BOT_REVOKED = (
    "Slack no longer accepts the bot token. In the Slack app's settings, open Install App, install"
    " it again, and paste the new Bot User OAuth Token into Settings → Connections → Slack."
)
OWN_REVOKED = "Slack no longer accepts your token. Connect your account again."


def client_with(token: str) -> SlackClient:
    return SlackClient(token, base_url=settings.SLACK_API_URL)


def client_for(connection: Connection) -> SlackClient:
    """Speaks as the bot, or as the connection's owner. A refused token marks it as broken."""
    own = bool(connection.owner_id)
    return SlackClient(
        connection.secrets["user_token" if own else "bot_token"],
        base_url=settings.SLACK_API_URL,
        on_bad_token=partial(mark_broken, connection, OWN_REVOKED if own else BOT_REVOKED),
    )


def mark_broken(connection: Connection, problem: str) -> None:
    if connection.problem == problem:
        return
    clients.set_health(connection, problem=problem)
    if not connection.owner_id:
        key = f"{BROKEN_NOTICE}:{connection.checked_at:%F %H}"
        notify_admins(connection.workspace, problem, key=key, path=SETTINGS_PATH, in_slack=False)


def find_connection(workspace_id: int, *, owner_id: int | None = None) -> Connection | None:
    return one_or_none(
        Connection.objects.filter(workspace=workspace_id, service=Service.SLACK, owner=owner_id)
    )


def copies_of(ts: str) -> Q:
    """The stored messages for one in Slack. An edit that makes it a request stores it again."""
    return Q(external_id=ts) | Q(external_id__startswith=f"{ts}:")


def direct_conversation(connection: Connection, user: str) -> SlackConversation:
    """The bot's DM with a Slack user."""
    client = client_for(connection)
    key = f"slack-dm:{connection.config['user']}:{user}"
    channel = cache.get(key) or client.open_dm(user)
    cache.set(key, channel)
    return SlackConversation(client=client, channel=channel)


def thread_conversation(
    connection: Connection, message: Message, *, more_url: str = ""
) -> SlackConversation:
    owner = connection.owner
    return SlackConversation(
        client=client_for(connection),
        channel=message.thread.channel.external_id,
        thread_ts=message.thread.external_id,
        footer=f"Written by Relay for {owner.name}." if owner else "",
        more_url=more_url,
    )


def open_conversation(reply: Reply) -> Conversation:
    message = None if reply.recipient_id else reply.message
    owner_id = message.on_behalf_of_id if message else None
    connection = find_connection(reply.workspace_id, owner_id=owner_id)
    if connection is None:
        return Disconnected()
    if message:
        is_long = len(reply.text) > MAX_SECTION_LENGTH  # Spares the usual reply a query.
        decision = message.decisions.first() if is_long else None
        page = console_url(connection.workspace, f"log/{decision.pk}/") if decision else ""
        return thread_conversation(connection, message, more_url=page)
    identities = Identity.objects.filter(person=reply.recipient_id, source=Source.SLACK)
    return direct_conversation(connection, identities.latest("pk").external_id)


class Disconnected:
    """Where a reply goes once the connection that it needs has been removed."""

    def post(self, card: Card, *, key: str) -> str:
        raise Permanent("The Slack connection for it has been removed.")

    def update(self, posted_id: str, card: Card, *, key: str) -> None:
        raise NotFound("The Slack connection for it has been removed.")

    def find(self, card: Card, *, key: str, since: datetime) -> str | None:
        return None
