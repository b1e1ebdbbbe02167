"""The job that takes one Slack message from its event to its reply."""

from integrations.slack.events import Posted
from routing import jobs
from routing.models import Job, Message, Thread
from routing.pipeline import decide
from routing.pipeline.slack import arrival, edits
from routing.pipeline.slack.audience import audience_of
from routing.workspaces.slack_directory import Directory

PROMPT_EDIT_SECONDS = 600


@jobs.kind("slack.message", jobs.Queue.DECIDE)
def receive(job: Job) -> None:
    if directory := arrival.directory_for(job):
        take(directory, Posted.model_validate(job.arguments), job=job, late=job.arguments["late"])


def take(directory: Directory, posted: Posted, *, job: Job, late: bool) -> None:
    """However often and in whichever order a message's events come, it is decided on once."""
    said = posted.message
    thread = arrival.find_thread(directory, posted.channel, said.root_ts)
    stored = edits.versions(thread, said.ts)
    if not stored:
        # Nobody expects an old message to be acted on because they touched it up.
        stale = float(said.edited_ts or said.ts) - float(said.ts) > PROMPT_EDIT_SECONDS
        message = _keep(directory, posted, thread, external_id=said.ts, late=late or stale)
    elif said.edited_ts and edits.apply(directory, posted, stored):
        message = _keep(directory, posted, thread, external_id=said.ts + edits.RECALLED, late=late)
    else:
        message = stored[-1]
    if message and not message.retracted:
        decide.process(message, job=job)


def _keep(
    directory: Directory, posted: Posted, thread: Thread | None, *, external_id: str, late: bool
) -> Message | None:
    audience = audience_of(posted, directory.connection, thread)
    if audience is None:
        return None
    return arrival.keep(directory, posted, audience, thread, external_id=external_id, late=late)
