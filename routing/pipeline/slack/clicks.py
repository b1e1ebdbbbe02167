"""Taps on buttons. Slack is asked afresh who tapped, since a tap can approve something."""

from contextlib import suppress
from uuid import UUID

from integrations.chat import Card, plain
from integrations.errors import OutcomeUnknown, Permanent
from integrations.slack import blocks
from integrations.slack.events import Click
from integrations.slack.links import time_of
from routing import jobs
from routing.conversations import buttons
from routing.models import Job, Workspace
from routing.pipeline.slack import arrival
from routing.services.slack.conversation import client_for, direct_conversation, find_connection
from routing.services.slack.directory import is_outsider

FROM_BEFORE_RESTORE = (
    "That button is from before Relay was restored from a backup, so it did nothing."
    " If this is still wanted, ask again."
)
UNKNOWN_CARD = (
    "Relay has no record of that card, so the button did nothing."
    " If this is still wanted, ask again."
)


def clicked(job: Job) -> None:
    click = Click.model_validate(job.arguments)
    directory = arrival.directory_for(job)
    if directory is None:
        return
    identity = directory.look_up(click.user)
    posted_at = click.card_ts and time_of(click.card_ts)
    if click.action and posted_at and directory.workspace.was_restored_after(posted_at):
        told = FROM_BEFORE_RESTORE
    elif click.action and click.card_key and not _has_card(directory.workspace, click.card_key):
        told = UNKNOWN_CARD
    else:
        outsider = is_outsider(identity)
        told = buttons.press(identity.person, click.action, click.value, outsider=outsider)
    if told:  # In a job of its own, so that trying again to say it does not tap again.
        jobs.enqueue(
            "slack.whisper",
            workspace_id=job.workspace_id,
            subject=identity.pk,
            arguments={"click": job.arguments, "text": told},
        )


def _has_card(workspace: Workspace, key: str) -> bool:
    """By key, since a database that was restored by hand can use a lost card's ids again."""
    with suppress(ValueError):
        return workspace.replies.filter(key=UUID(key)).exists()
    return False


def reply_privately(job: Job) -> None:
    """Tell only the person who tapped: on the spot, or in a DM where the bot is not present."""
    click, card = Click.model_validate(job.arguments["click"]), Card(plain(job.arguments["text"]))
    app, key = find_connection(job.workspace_id), f"whisper-{job.pk}"
    if app is None:
        return
    content = blocks.messages(card, key=key)[0]
    with suppress(OutcomeUnknown):  # Slack keeps no record of such a message to look in.
        try:
            client_for(app).post_ephemeral(
                click.channel, content, user=click.user, thread_ts=click.thread_ts or ""
            )
        except Permanent:
            direct_conversation(app, click.user).post(card, key=key)
