"""The job that takes one Slack message from its event to its reply."""

from integrations.slack.events import Posted
from routing.conversations.text import clean
from routing.models import Job, Message, Thread
from routing.pipeline.process import process
from routing.pipeline.slack import arrival, edits
from routing.pipeline.slack.audience import audience_of, is_call
from routing.services.slack.directory import Directory

PROMPT_EDIT_SECONDS = 600


def receive(job: Job) -> None:
    if directory := arrival.directory_for(job):
        take(directory, Posted.model_validate(job.arguments), job=job, late=job.arguments["late"])


def take(directory: Directory, posted: Posted, *, job: Job, late: bool) -> None:
    """However often and in whichever order a message's events come, it is decided on once."""
    said = posted.message
    # Nobody expects an old message to be acted on because they touched it up.
    late = late or float(said.edited_ts or said.ts) - float(said.ts) > PROMPT_EDIT_SECONDS
    thread = arrival.find_thread(directory, posted.channel, said.root_ts)
    if stored := edits.versions(thread, said.ts):
        message = _revisit(directory, posted, thread, stored[-1], late=late)
    elif edits.was_deleted(job, said):
        return
    else:
        message = _keep(directory, posted, thread, external_id=said.ts, late=late)
    if message:
        process(message, job=job)


def _revisit(
    directory: Directory, posted: Posted, thread: Thread | None, known: Message, *, late: bool
) -> Message | None:
    """What is left to do about a message that Relay has a copy of."""
    said, called = posted.message, is_call(posted, directory.connection)
    copy_id = f"{said.ts}:{said.edited_ts or said.ts}"
    if said.edited_ts and not known.erased:
        text = clean(arrival.read(directory, said, known.thread.channel)["text"])
        if text != known.text:
            anew = called and edits.led_nowhere(known)
            copy = (
                _keep(directory, posted, thread, external_id=copy_id, late=late) if anew else None
            )
            edits.retract(known, text=text)
            return copy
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
