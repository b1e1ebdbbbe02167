"""The job that takes one Slack message from its event to its reply."""

from integrations.slack.events import Posted
from routing.models import Job, Message, Thread
from routing.pipeline import staleness
from routing.pipeline.process import process, process_queued
from routing.pipeline.slack import arrival, edits
from routing.pipeline.slack.audience import audience_of, is_call
from routing.pipeline.slack.reading import MessageReader, connection_for
from routing.services.slack.directory import Directory

PROMPT_EDIT_SECONDS = 600


def receive(job: Job) -> None:
    if job.message_id:  # An earlier attempt has stored it.
        process_queued(job)
    elif directory := arrival.directory_for(job):
        take(directory, Posted.model_validate(job.arguments), job=job, late=job.arguments["late"])


def take(directory: Directory, posted: Posted, *, job: Job, late: bool) -> None:
    """However often and in whichever order a message's events come, it is decided on once."""
    said = posted.message
    if staleness.predates_restore(directory.workspace, said.sent_at, job):
        _note_edit(directory, posted)
        return
    # Nobody expects an old message to be acted on because they touched it up.
    late = late or float(said.edited_ts or said.ts) - float(said.ts) > PROMPT_EDIT_SECONDS
    thread = arrival.find_thread(directory, posted.channel, said.root_ts)
    if edits.was_deleted(job, said):
        return
    if stored := edits.versions(thread, said.ts):
        message = _revisit(directory, posted, thread, stored[-1], late=late)
    else:
        message = _keep(directory, posted, thread, external_id=said.ts, late=late)
    if message:
        process(message, job=job, is_first=thread is None and said.ts == said.root_ts)


def _note_edit(directory: Directory, posted: Posted) -> None:
    thread = arrival.find_thread(directory, posted.channel, posted.message.root_ts)
    if posted.message.edited_ts and (stored := edits.versions(thread, posted.message.ts)):
        _revisit(directory, posted, thread, stored[-1], late=True)


def _revisit(
    directory: Directory, posted: Posted, thread: Thread | None, known: Message, *, late: bool
) -> Message | None:
    """What is left to do about a message that Relay has a copy of."""
    said, called = posted.message, is_call(posted, directory.connection)
    copy_id = f"{said.ts}:{said.edited_ts or said.ts}"
    if said.edited_ts and not known.erased:
        through = connection_for(directory, known)
        now = MessageReader(directory, known.thread.channel, through).read(said)
        if edits.differs(known, now):
            if (
                called
                and edits.led_nowhere(known)
                and (copy := _keep(directory, posted, thread, external_id=copy_id, late=late))
            ):
                edits.retract(known)
                return copy
            edits.retract(known, text=now["text"], attachments=now["attachments"])
            return None
        edits.forget_removed_previews(known, now["attachments"])
    if called and not (known.addressed or known.retracted) and edits.is_only_context(known):
        # A later request overtook this one's event. Its author may have asked again since.
        return _keep(directory, posted, thread, external_id=copy_id, late=True)
    return known


def _keep(
    directory: Directory, posted: Posted, thread: Thread | None, *, external_id: str, late: bool
) -> Message | None:
    audience = audience_of(posted, directory.connection, thread)
    if audience is None:
        return None
    return arrival.keep(directory, posted, audience, thread, external_id=external_id, late=late)
