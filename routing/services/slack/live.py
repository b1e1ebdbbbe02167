"""Slack's live check: read the directory, then post, hear, find, update and delete a DM."""

from time import sleep
from uuid import uuid4

from django.db.models import Q
from django.utils import timezone

from integrations.chat import Button, Card
from integrations.errors import Permanent
from integrations.slack.events import ECHO_KEY
from integrations.slack.manifest import OPTIONAL_SCOPES
from routing.models import Job, Source
from routing.services.live_check import LiveCheck, Skip
from routing.services.slack import connecting, conversation

ECHO = "slack.echo"
MAX_ECHO_SECONDS = 15
LOOKS_PER_SECOND = 4
NOTE = "Relay is testing its connection to Slack, and will delete this message."
CARD = Card(f"**Test.** {NOTE}", buttons=(Button("Test", action="test", value="0"),))
# Slack measures an update in bytes, and these characters take three each.
LONG_CARD = Card(f"{NOTE}\n\n{'テスト ' * 500}")
NOBODY = "No admin is known in Slack. Sign in from Slack, or use `relay doctor --live --dm ID`."


def check(live: LiveCheck) -> None:
    connection = live.connection
    client = conversation.client_for(connection)
    with live.step("sign in", shows_health=True) as signed_in:
        connecting.check(connection)
    if not signed_in.passed:
        return
    with live.step("have every scope", essential=False):
        granted = client.identity().scopes
        if lacking := [] if granted is None else sorted(OPTIONAL_SCOPES.keys() - granted):
            uses = "; ".join(f"{scope}, to {OPTIONAL_SCOPES[scope]}" for scope in lacking)
            raise Permanent(f"Add these and install the app again: {uses}.")
    with live.step("list members"):
        client.members()
    with live.step("list channels"):
        if not client.channels():
            raise Skip("Relay is in none. In a channel, type /invite @Relay.")
    _use_a_dm(live)


def _use_a_dm(live: LiveCheck) -> None:
    key, began = f"{ECHO_KEY}{uuid4()}", timezone.now()
    with live.step("post a DM") as posted:
        dm = conversation.direct_conversation(live.connection, _recipient(live))
        ts = dm.post(CARD, key=key)
    if not posted.passed:
        return
    with live.step("hear the DM come back as an event"):
        _wait_for_echo(live, ts)
    with live.step("find the DM again"):
        if dm.find(CARD, key=key, since=began) != ts:
            raise Permanent("Slack's history does not show it, so a reply could be posted twice.")
    with live.step("update the DM"):
        dm.update(ts, LONG_CARD, key=key)
    with live.step("delete the DM"):
        dm.client.delete(dm.channel, ts)


def echo_key(workspace_id: int, ts: str) -> str:
    return f"{ECHO}:{workspace_id}:{ts}"


def _wait_for_echo(live: LiveCheck, ts: str) -> None:
    """Whichever process gets the event stores a job for it, so this one need not be serving."""
    workspace = live.connection.workspace
    for _ in range(MAX_ECHO_SECONDS * LOOKS_PER_SECOND):
        if Job.objects.filter(key=echo_key(workspace.pk, ts)).exists():
            return
        sleep(1 / LOOKS_PER_SECOND)
    if connecting.uses_socket(live.connection):
        way = "that Socket Mode is on, that nothing else uses the app's token"
    else:
        way = (
            f"that the app's Request URL ends in /hooks/{workspace.slug}/slack and is verified,"
            " that Relay has the app's signing secret"
        )
    raise Permanent(
        f"Slack's event did not reach Relay in {MAX_ECHO_SECONDS} seconds, so requests would not"
        f" either. Check that `relay serve` is running, {way}, and that the app's Event"
        " Subscriptions are on and include message.im."
    )


def _recipient(live: LiveCheck) -> str:
    if live.options.dm_user:
        return live.options.dm_user.strip().upper()
    known = live.connection.workspace.identities.filter(source=Source.SLACK, person__is_active=True)
    for whose in Q(person=live.options.actor), Q(person__is_admin=True):
        if identity := known.filter(whose).order_by("pk").last():
            return identity.external_id
    raise Skip(NOBODY)
