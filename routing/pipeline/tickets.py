"""Ticket comments, on their way into the pipeline."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from integrations.errors import NotFound, Permanent
from integrations.tracker import CommentEvent, Member, Ticket
from routing import approvals, jobs
from routing.conversations import inbox
from routing.conversations.questions import OPEN_FOR
from routing.conversations.text import calls_relay, clean
from routing.models import (
    Channel,
    Connection,
    Identity,
    Job,
    OpenQuestion,
    Thread,
    thread_key,
)
from routing.pipeline import staleness
from routing.pipeline.process import process
from routing.services.trackers import comments, people
from routing.services.trackers.conversation import message_id
from routing.trackers import Config, TrackerAccess

STANDING_SECONDS = 60
PROMPT = timedelta(seconds=5)
LATE = timedelta(minutes=30)  # Linear tries again after a minute, and then only after an hour.


def listening(slug: str, service: str) -> Connection | None:
    """The workspace's connection, if it takes requests from comments."""
    found = Connection.objects.filter(workspace__slug=slug, service=service, owner=None).first()
    return found if found and comments.are_on(found) else None


def accept(connection: Connection, event: CommentEvent) -> None:
    """Queue a comment, unless it is new and neither calls on Relay nor may answer its question."""
    if event.happening == "posted" and not (_is_addressed(event) or _may_answer(connection, event)):
        return
    jobs.enqueue(
        "ticket.comment",
        workspace_id=connection.workspace_id,
        key=thread_key(connection.workspace_id, connection.service, "", event.ticket_id),
        subject=connection.pk,
        arguments=event.model_copy(update={"text": clean(event.text)}).model_dump(mode="json"),
    )


def handle(job: Job) -> None:
    event = CommentEvent.model_validate(job.arguments)
    connection = Connection.objects.filter(pk=job.subject).first()
    if connection is None or _is_relays_own(connection, event):
        return
    if event.happening != "posted":
        _retract(connection, event)
        return
    if event.created and staleness.predates_restore(connection.workspace, event.created, job):
        return
    age = timezone.now() - event.created if event.created else timedelta()
    access = TrackerAccess(connection)
    try:
        ticket = access.tracker.get(event.ticket_id)
    except NotFound:  # Deleted, or in a team that is not open to Relay.
        return
    member = _member(access, event.author.id)
    if member and member.is_app:
        return
    author = people.person_for(
        connection.workspace,
        connection.service,
        member or Member(id=event.author.id, name=event.author.name),
        standing="" if member else Identity.Standing.UNKNOWN,
    )
    message = inbox.store(
        _thread(connection, ticket),
        external_id=message_id(event),
        author=author,
        text=event.text,
        url=ticket.url[:500],
        addressed=_is_addressed(event),
        outsider=member is None or member.guest or not author.is_active,
        late=age > LATE,
    )
    if (job.error or age > PROMPT) and not message.handled:
        staleness.retract_if_changed(message)
    process(message, job=job)


def _is_addressed(event: CommentEvent) -> bool:
    return event.mentions_relay or calls_relay(event.text)


def _retract(connection: Connection, event: CommentEvent) -> None:
    """Nothing may go on waiting for a request whose words have changed or gone."""
    messages = connection.workspace.messages.filter(
        thread__channel__source=connection.service,
        thread__external_id=event.ticket_id,
        external_id=message_id(event),
    )
    for message in messages:
        text = "" if event.happening == "deleted" else event.text
        is_deleted = message.retracted and not message.edited_text
        if text != message.current_text and not is_deleted:
            approvals.retract(message, text=text)


def _may_answer(connection: Connection, event: CommentEvent) -> bool:
    return OpenQuestion.objects.filter(
        workspace=connection.workspace_id,
        message__thread__external_id=event.ticket_id,
        message__author__identities__source=connection.service,
        message__author__identities__external_id=event.author.id,
        message__sent_at__gt=timezone.now() - OPEN_FOR,
    ).exists()


def _is_relays_own(connection: Connection, event: CommentEvent) -> bool:
    """Whether Relay wrote the comment, which with a person's key shows only in its id."""
    with suppress(ValueError):
        return connection.workspace.effects.filter(key=UUID(event.id)).exists()
    return False


def _member(access: TrackerAccess, member_id: str) -> Member | None:
    with suppress(Permanent):
        for seconds in (STANDING_SECONDS, 0):  # Someone new may not be in the cache.
            access.max_age = seconds
            for member in access.members():
                if member.id == member_id:
                    return member
    return None


def _thread(connection: Connection, ticket: Ticket) -> Thread:
    areas = {area.id.rpartition(":")[2]: area for area in Config.of(connection).areas}
    area = areas.get(ticket.team.area_id)
    kind = {"kind": Channel.Kind.PUBLIC if area and not area.private else Channel.Kind.PRIVATE}
    defaults = {"default_tracker": connection.service, "default_team": ticket.team.id}
    channel, _ = connection.workspace.channels.update_or_create(
        source=connection.service,
        external_id=ticket.team.id,
        defaults={"name": ticket.team.name[:200], **kind},
        create_defaults={"name": ticket.team.name[:200], **kind, **defaults},
    )
    thread, _ = channel.threads.get_or_create(
        external_id=ticket.id, defaults={"workspace": connection.workspace, "ticket": ticket.key}
    )
    return thread
