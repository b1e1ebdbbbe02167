"""What waits for approval and what has run, as far as this thread may know."""

from datetime import datetime

from django.db.models import Q
from django.utils import timezone
from django.utils.timesince import timesince

from integrations.chat import link, plain
from routing.conversations.links import console_url
from routing.handlers.context import HandlerContext
from routing.models import Approval

MAX_LINES = 10


def approvals(context: HandlerContext) -> str:
    waiting = context.workspace.approvals.filter(
        state=Approval.State.PENDING, expires_at__gt=timezone.now()
    )
    total = waiting.count()
    if not total:
        return "Nothing is waiting for approval."
    public = waiting.filter(_may_be_told(context)).select_related("decision__author").order_by("pk")
    lines = [
        f"- {link(approval.title, console_url(context.workspace, f'approvals/{approval.pk}/'))},"
        f" asked for by {plain(approval.decision.author.name)} {ago(approval.created_at)}"
        for approval in public[:MAX_LINES]
    ]
    if total > len(lines):
        lines.append(f"- {total - len(lines)} that I can't list here; see the queue in Relay")
    return "\n".join([f"**Waiting for approval ({total})**", *lines])


def runs(context: HandlerContext) -> str:
    latest = context.workspace.runs.filter(_may_be_told(context)).select_related("decision__author")
    lines = [
        f"- {link(run.name, console_url(context.workspace, f'runs/{run.pk}/'))}:"
        f" {run.get_state_display().lower()},"
        f" asked for by {plain(run.decision.author.name)} {ago(run.created_at)}"
        for run in latest.order_by("-pk")[:MAX_LINES]
    ]
    return "\n".join(["**Recent runs**", *lines]) if lines else "I have no runs to show."


def ago(moment: datetime) -> str:
    if (timezone.now() - moment).total_seconds() < 60:
        return "just now"
    return f"{timesince(moment, depth=1)} ago".replace("\N{NO-BREAK SPACE}", " ")


def _may_be_told(context: HandlerContext) -> Q:
    """What was asked for in private stays there, and outsiders hear only of their own channel."""
    channel = context.thread.channel
    here = Q(decision__channel=channel, decision__message__on_behalf_of=None)
    if context.message.outsider or channel.shared:
        return here
    return here | Q(decision__message__private=False)
