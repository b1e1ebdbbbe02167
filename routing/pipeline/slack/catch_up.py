"""Fetches the messages sent while Relay was disconnected, which Slack may never deliver."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q
from django.utils import timezone

from integrations.errors import Permanent
from integrations.slack import types as slack
from integrations.slack.events import Posted
from integrations.slack.links import time_of
from routing import jobs
from routing.models import (
    Approval,
    Channel,
    Connection,
    Job,
    Message,
    Service,
    Source,
    Thread,
    Workspace,
)
from routing.models.slack import SocketPresence
from routing.pipeline.slack import arrival, copies, edits, intake, messages
from routing.services.slack.conversation import client_for, find_connection
from routing.services.slack.directory import KINDS

HEARTBEAT = timedelta(seconds=30)
# A dead socket can look open for 20 s, and Slack's clock is not ours.
MARGIN = timedelta(minutes=2)
MAX_GAP = timedelta(days=7)
# Slack renews every socket several times a day, so after a short gap less is looked through.
SHORT_GAP = timedelta(minutes=5)
ACTIVE_BEFORE_SHORT_GAP = timedelta(days=1)
ACTIVE_BEFORE_LONG_GAP = timedelta(days=14)
# Slack allows about 50 reads of threads a minute. Most of them are left for live requests.
PACE = timedelta(seconds=4)
UNPACED_JOBS = 5
DUE_SOON = timedelta(minutes=15)

CHANNEL_TYPES = {kind.value: channel_type for channel_type, kind in KINDS.items()}


def still_open(app: Connection) -> None:
    SocketPresence.objects.filter(connection=app).update(heard_at=timezone.now())


@transaction.atomic
def opened(app: Connection) -> None:
    """Queue the fetching. A thread in which something happens meanwhile is fetched at once."""
    now = timezone.now()
    presence, is_first = SocketPresence.objects.get_or_create(
        connection=app, defaults={"heard_at": now}
    )
    still_open(app)
    if is_first:
        return
    since = max(presence.heard_at, now - MAX_GAP) - MARGIN
    # What an earlier gap has left to fetch is fetched with this one.
    left = app.workspace.jobs.filter(key__startswith=intake.CATCH_UP, state=Job.State.WAITING)
    for earlier in set(left.values_list("arguments__since", flat=True)):
        since = min(since, time_of(earlier))
    left.delete()
    active = ACTIVE_BEFORE_SHORT_GAP if now - since < SHORT_GAP else ACTIVE_BEFORE_LONG_GAP
    gap = {
        "since": slack.ts_of(since),
        "until": slack.ts_of(now),
        "threads_from": slack.ts_of(since - active),
    }
    threads = _threads_active_after(app, since - active)
    linking = _messages_with_links(threads)
    work = [
        (thread.pk, thread.channel, thread.external_id, arguments)
        for thread in threads
        for arguments in (gap, *(gap | {"links_of": str(pk)} for pk in linking[thread.pk]))
    ]
    _enqueue_paced("slack.catch_up_thread", app.workspace_id, work)
    _look_for_withdrawals(app.workspace)
    key = f"{intake.CATCH_UP}{app.workspace_id}"
    jobs.enqueue("slack.catch_up", workspace_id=app.workspace_id, key=key, arguments=gap)


@transaction.atomic
def started() -> None:
    """Called before a process takes any job, since waiting work would start at once."""
    for app in Connection.objects.filter(service=Service.SLACK, owner=None):
        _look_for_withdrawals(app.workspace)


def _look_for_withdrawals(workspace: Workspace) -> None:
    """Fetch each thread with waiting work, to find edits and deletions before that work runs."""
    kind, now = "slack.catch_up_thread", timezone.now()
    arguments = dict.fromkeys(("since", "until", "only_withdrawals"), slack.ts_of(now))
    unfinished = workspace.jobs.filter(state__in=Job.UNFINISHED)
    pending = workspace.approvals.filter(state=Approval.State.PENDING)
    threads = workspace.threads.filter(channel__source=Source.SLACK).select_related("channel")
    due = threads.filter(
        pk__in=unfinished.filter(run_at__lt=now + DUE_SOON).values("message__thread")
    )
    later = threads.filter(
        Q(pk__in=unfinished.values("message__thread"))
        | Q(pk__in=pending.values("decision__message__thread"))
    )
    # Several processes may start in a row.
    fetches = unfinished.filter(kind=kind, state=Job.State.WAITING).values("subject")
    later = later.exclude(pk__in=fetches).exclude(pk__in=[one.pk for one in due])
    work = [(one.pk, one.channel, one.external_id, arguments) for one in later]
    _enqueue_paced(kind, workspace.pk, work)
    for one in due:
        if fetches.filter(key=one.key).exists():
            continue
        jobs.enqueue(
            kind, workspace_id=workspace.pk, key=one.key, subject=one.pk, arguments=arguments
        )


def list_channels(job: Job) -> None:
    """Slack is asked, since a first DM or an invitation can have come during the gap."""
    directory = arrival.directory_for(job)
    if directory is None:
        return
    rows = job.workspace.channels.filter(source=Source.SLACK)
    known = {row.external_id: row for row in rows.annotate(last=Max("threads"))}
    try:
        joined = client_for(directory.connection).channels(with_dms=True)
    except Permanent:
        return
    with transaction.atomic():
        new = [directory.note_channel(found) for found in joined if found.id not in known]
        old = [known[found.id] for found in joined if found.id in known]
        old.sort(key=lambda channel: -(channel.last or 0))
        first_dms = [channel for channel in new if channel.kind == Channel.Kind.DIRECT]
        channels = dict.fromkeys([*first_dms, *old, *new])
        work = [(channel.pk, channel, "", job.arguments) for channel in channels]
        _enqueue_paced("slack.catch_up_channel", job.workspace_id, work)


def _enqueue_paced(
    kind: str, workspace_id: int, work: Iterable[tuple[int, Channel, str, dict[str, str]]]
) -> None:
    """Each piece of work is a job's subject, its channel and thread, and its arguments."""
    waiting = Job.objects.filter(workspace=workspace_id, kind=kind, state=Job.State.WAITING)
    for place, (subject, channel, root_ts, arguments) in enumerate(work, start=waiting.count()):
        wait = PACE * (place + 1 - UNPACED_JOBS)
        jobs.enqueue(
            kind,
            workspace_id=workspace_id,
            key=intake.catch_up_key(kind, workspace_id, channel.external_id, root_ts),
            subject=subject,
            arguments=arguments,
            run_at=timezone.now() + wait if place >= UNPACED_JOBS else None,
        )


def catch_up_thread(job: Job) -> None:
    directory = arrival.directory_for(job)
    thread = Thread.objects.select_related("channel").filter(pk=job.subject).first()
    if directory is None or thread is None:
        return
    jobs.move_to_key(job, thread.key)
    if "links_of" in job.arguments:  # In a job of its own, since each link costs a call.
        copies.read_links_again(directory, thread.messages.get(pk=job.arguments["links_of"]))
        return
    stored = {message.external_id: message for message in thread.messages.all()}
    owner_id = next(filter(None, (message.on_behalf_of_id for message in stored.values())), None)
    own = owner_id and find_connection(job.workspace_id, owner_id=owner_id)
    reader = own or directory.connection
    said = _fetch(reader, thread.channel, thread_ts=thread.external_id)
    if not said:
        return

    present = {message.ts for message in said if message.subtype != "tombstone"}
    kept = [ts for ts in stored if ts.replace(".", "").isdecimal()]  # Not taps, nor copies.
    for ts in set(kept) - present:
        for version in edits.versions(thread, ts):
            edits.retract(version)
    since = min(job.arguments["since"], max(kept, default="9"))
    missed = [message for message in said if message.from_person and _is_in_gap(message, since)]
    edited = [message for message in missed if message.ts in stored]
    new = [message for message in missed if message.ts not in stored]
    app = intake.app_for(job.workspace.slug)
    if "only_withdrawals" in job.arguments and not (
        app and any(intake.may_withdraw(app, message) for message in new)
    ):
        new = []  # Their events may still arrive, and then they do not count as late.
    for message in edited + new:  # A new request would wait for one that an edit withdraws.
        posted = _posted(thread.channel, message, seen_by=own.config["user"] if own else "")
        messages.take(directory, posted, job=job, late=message.ts < job.arguments["until"])
        job.message = None


def catch_up_channel(job: Job) -> None:
    """New requests at a channel's top level, and the threads that have new replies."""
    channel = Channel.objects.filter(pk=job.subject).first()
    if channel is None:
        return
    said = _fetch_as_bot(job, channel, oldest=job.arguments["threads_from"])
    with transaction.atomic():
        _store(job, channel, [message for message in said if message.root_ts == message.ts])
        work = [
            (channel.pk, channel, message.ts, {**job.arguments, "thread_ts": message.ts})
            for message in said
            if (message.latest_reply or "") > job.arguments["since"]
        ]
        _enqueue_paced("slack.catch_up_replies", job.workspace_id, work)


def catch_up_replies(job: Job) -> None:
    """A thread that Relay may have been called into. Intake drops its other talk."""
    if channel := Channel.objects.filter(pk=job.subject).first():
        where = {"thread_ts": job.arguments["thread_ts"], "oldest": job.arguments["since"]}
        _store(job, channel, _fetch_as_bot(job, channel, **where))


def _fetch_as_bot(job: Job, channel: Channel, **where: str) -> list[slack.Message]:
    app = find_connection(job.workspace_id)
    return _fetch(app, channel, **where) if app else []


def _store(job: Job, channel: Channel, said: list[slack.Message]) -> None:
    app = intake.app_for(job.workspace.slug)
    for message in said:
        if app and message.from_person and _is_in_gap(message, job.arguments["since"]):
            late = message.ts < job.arguments["until"]
            intake.store(app, _posted(channel, message), late=late)


def _is_in_gap(message: slack.Message, since: str) -> bool:
    return (message.edited_ts or message.ts) > since


def _threads_active_after(app: Connection, moment: datetime) -> list[Thread]:
    """Those with a waiting approval first, since the web queue could grant a withdrawn request."""
    threads = app.workspace.threads.filter(channel__source=Source.SLACK).select_related("channel")
    recent = threads.filter(messages__decisions__created_at__gt=moment)
    waiting = Approval.objects.filter(
        decision__message__thread=OuterRef("pk"), state=Approval.State.PENDING
    )
    ranked = recent.annotate(waits=Exists(waiting), last=Max("messages__decisions__created_at"))
    return list(ranked.order_by("-waits", "-last"))


def _messages_with_links(threads: list[Thread]) -> dict[int, list[int]]:
    """By thread. What they link to may have been edited or deleted during the gap."""
    found = defaultdict(list)
    rows = Message.objects.filter(thread__in=threads).exclude(attachments=[])
    for message in filter(copies.links_of, rows.only("thread", "attachments").iterator()):
        found[message.thread_id].append(message.pk)
    return found


def _fetch(reader: Connection, channel: Channel, **where: str) -> list[slack.Message]:
    try:
        return client_for(reader).messages(channel.external_id, **where)
    except Permanent:  # Relay has been removed from the channel, or the thread is gone.
        return []


def _posted(channel: Channel, message: slack.Message, *, seen_by: str = "") -> Posted:
    return Posted(
        channel=channel.external_id,
        channel_type=CHANNEL_TYPES[channel.kind],
        message=message,
        seen_by=seen_by,
    )
