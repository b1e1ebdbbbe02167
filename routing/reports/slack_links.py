"""From a pasted Slack link to that message's decision, or to the reason why there is none."""

from dataclasses import dataclass

from integrations.slack.links import Link, time_of
from routing.models import Decision, Job, Service, Source, Workspace, thread_key
from routing.services.slack.conversation import copies_of

ONLY_REQUESTS = (
    "Relay reads a message only if it mentions Relay, opens with its name, is a DM to it, or"
    " follows one of these in a thread."
)


@dataclass(frozen=True)
class NoDecision:
    why: str
    nearest: Decision | None = None  # In the same thread.


def trace(workspace: Workspace, link: Link) -> Decision | NoDecision:
    if not link.ts:
        return NoDecision("That links to a channel. In Slack, choose Copy link on one message.")
    channel = workspace.channels.filter(source=Source.SLACK, external_id=link.channel).first()
    threads = workspace.threads.filter(channel=channel) if channel else workspace.threads.none()
    thread = threads.filter(external_id=link.root_ts).first()
    # A link to a reply can have lost its thread_ts, so with no such thread the whole channel is
    # looked through.
    copies = workspace.messages.filter(
        copies_of(link.ts), thread__in=[thread] if thread else threads
    )
    message = copies.select_related("thread").order_by("pk").last()
    if message and (decision := message.decisions.first()):
        return decision
    thread = message.thread if message else thread
    in_thread = Decision.objects.filter(message__thread=thread).order_by("pk")
    nearest = in_thread.first() if thread else None

    if message and message.handled:
        why = "An app wrote it" if message.from_app else "It came before anyone called Relay there"
        return NoDecision(f"{why}. Relay keeps it as context only.", nearest)
    key = thread_key(workspace.pk, Source.SLACK, link.channel, link.root_ts)
    unfinished = workspace.jobs.filter(key=key, arguments__message__ts=link.ts)
    job = unfinished.first()  # A finished job has no arguments.
    if job and job.state == Job.State.FAILED:
        return NoDecision(
            "Relay received it, but reading it kept failing. An admin can"
            " retry it in Settings → Jobs.",
            nearest,
        )
    if job or message:
        return NoDecision("Relay has received it, and has not decided on it yet.", nearest)
    if thread:
        return NoDecision(
            "Relay knows this thread but never read this message. It does not read its own"
            " posts or notices such as someone joining. Otherwise, Slack did not deliver it.",
            nearest,
        )
    return NoDecision(_why_unseen(workspace, link, channel_known=channel is not None))


def _why_unseen(workspace: Workspace, link: Link, *, channel_known: bool) -> str:
    if not workspace.connections.filter(service=Service.SLACK, owner=None).exists():
        return "This workspace is not connected to Slack, so Relay receives nothing from it."
    if time_of(link.ts) < workspace.created_at:
        return "It was written before this workspace was set up."
    if not channel_known:
        return (
            "No request has ever reached Relay from that conversation. Check that Relay has been"
            f" invited to it. {ONLY_REQUESTS}"
        )
    return (
        f"Nobody has called Relay into that thread. {ONLY_REQUESTS} All other talk is dropped"
        " unread. If this message did call Relay, Slack did not deliver it."
    )
