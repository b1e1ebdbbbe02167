"""Jobs for Slack's events about members, tokens and channels."""

from django.db import transaction

from integrations.slack.events import ChannelMoved, MemberChanged, Revoked
from routing import jobs
from routing.models import Connection, Job, Service, Source
from routing.pipeline.slack import arrival
from routing.services.slack import connecting
from routing.services.slack import own as slack_own
from routing.services.slack.conversation import BOT_REVOKED, mark_broken


def member_changed(job: Job) -> None:
    if directory := arrival.directory_for(job):
        member = MemberChanged.model_validate(job.arguments).member
        if member.id == directory.connection.config["user"]:
            connecting.refresh(directory.connection)
        else:
            directory.note(member)


def revoked(job: Job) -> None:
    event = Revoked.model_validate(job.arguments)
    for connection in job.workspace.connections.filter(service=Service.SLACK):
        if connection.config["user"] in event.bots:
            mark_broken(connection, BOT_REVOKED)
        elif connection.config["user"] in event.people and connection.owner_id:
            slack_own.disconnect(connection, actor=None)


@transaction.atomic
def channel_moved(job: Job) -> None:
    event = ChannelMoved.model_validate(job.arguments)
    channels = job.workspace.channels.filter(source=Source.SLACK)
    if not channels.filter(external_id=event.new_channel_id).exists():
        moved = channels.filter(external_id=event.old_channel_id)
        moved.update(external_id=event.new_channel_id, checked_at=None)


def review_directories() -> None:
    """Events can be lost, and a deactivated person sends no message that would show it."""
    apps = Connection.objects.filter(service=Service.SLACK, owner=None, problem="")
    for workspace_id in apps.values_list("workspace", flat=True):
        jobs.enqueue("slack.directory", workspace_id=workspace_id, subject=workspace_id)


def review_directory(job: Job) -> None:
    """A page in each job, so that a rate limit costs a wait and never the pages before it."""
    if directory := arrival.directory_for(job):
        _, cursor = directory.review(job.arguments.get("cursor", ""))
        if cursor:
            jobs.enqueue(
                "slack.directory",
                workspace_id=job.workspace_id,
                subject=job.subject,
                arguments={"cursor": cursor},
            )
        else:
            directory.note_channels()
            connecting.refresh(directory.connection)
