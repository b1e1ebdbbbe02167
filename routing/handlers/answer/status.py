"""What waits for approval and what was done, as far as this thread may know."""

from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.timesince import timesince

from integrations.chat import at_most, link, plain
from routing.approvals import may_approve
from routing.conversations.links import console_url
from routing.conversations.scope import may_be_told
from routing.dates import Period
from routing.handlers.answer.asked import Asked, Unanswerable
from routing.handlers.codebase import terms
from routing.handlers.context import HandlerContext
from routing.models import Approval, Effect
from routing.models.actions import Run

MAX_LINES = 10
OVERVIEW_WORDS = r"workspace|things|overview|happening"
APPROVAL_WORDS = (
    r"approv\w+|queue\w*|sign\w*|off|requests?|asked|plans?|changes?|deploys?|ships?|own|review\w*"
    r"|outstanding|open|stuck|blocked|attention|reject\w*|decided?|inbox|items?|scheduled"
    rf"|{OVERVIEW_WORDS}"
)


def waiting(context: HandlerContext) -> QuerySet[Approval]:
    """A request that needs only one person's consent is nobody else's business."""
    pending = context.workspace.approvals.filter(
        Q(needs_approver=True) | Q(consent_from=context.author),
        state=Approval.State.PENDING,
        expires_at__gt=timezone.now(),
    )
    return pending.select_related("decision__author").order_by("pk")


def approvals(asked: Asked) -> str:
    context = asked.context
    if asked.says(r"who (?:can|may|(?:has|needs|is allowed) to) approve"):
        return _approvers(context)
    found, heading = list(waiting(context)), "for approval"
    person, last = None, ""
    if asked.says(r"my (?:\w+ )?(?:plans?|requests?|changes?|deploys?|ships?|runs?)|i asked"):
        found = [one for one in found if one.decision.author == context.author]
        heading, last = "for approval at your request", _last_decided(context)
    elif asked.is_mine:
        found = [one for one in found if may_approve(one, context.author)]
        heading = "for your approval"
    elif person := asked.person_in(asked.text):
        if asked.says("from|by"):
            found = [one for one in found if one.decision.author == person]
            heading = f"for approval at {plain(person.name)}'s request"
        else:
            found = [one for one in found if may_approve(one, person)]
            heading = f"for {plain(person.name)}'s approval"
    public = set(waiting(context).filter(may_be_told(context.message)))
    if words := asked.unused(APPROVAL_WORDS, person.name if person else ""):
        # Titles that may not be told here are not searched either.
        found = [one for one in found if one in public and terms.are_in(words, one.title)]
        heading += f", about {plain(' '.join(words))}"
        if not found:
            raise Unanswerable(words, "the approval queue", "what's waiting for my approval?")
    if not found:
        return f"Nothing is waiting {heading}.{last}"
    lines = [approval_line(one) for one in found if one in public][:MAX_LINES]
    if len(found) > len(lines):
        lines.append(f"- {len(found) - len(lines)} that I can't list here; see the queue in Relay")
    return "\n".join([f"**Waiting {heading} ({len(found)})**", *lines])


def _approvers(context: HandlerContext) -> str:
    people = context.workspace.people.filter(is_approver=True, is_active=True).order_by("name")
    names = plain(", ".join(person.name for person in people)) or "Nobody"
    return f"{names} can approve in this workspace. A repo may have its own approvers for plans."


def _last_decided(context: HandlerContext) -> str:
    own = context.workspace.approvals.filter(
        may_be_told(context.message), decision__author=context.author, needs_approver=True
    )
    last = own.exclude(state=Approval.State.PENDING).order_by("pk").last()
    return f" Your latest was {last.state}:\n{approval_line(last)}" if last else ""


def approval_line(approval: Approval) -> str:
    url = console_url(approval.workspace, f"approvals/{approval.pk}/")
    author = plain(approval.decision.author.name)
    return f"- {link(approval.title, url)}, asked for by {author} {ago(approval.created_at)}"


def done_in_thread(context: HandlerContext) -> str:
    in_thread = Q(decision__message__thread=context.message.thread_id)
    return done(context, in_thread, heading="What I did in this thread")


def done(context: HandlerContext, which: Q, *, heading: str) -> str:
    """The part of a timeline that is on record, oldest first."""
    effects = context.workspace.effects.filter(
        may_be_told(context.message), which, state=Effect.State.DONE
    ).exclude(Q(name=Effect.WAIT) | Q(summary=""))
    lines = [
        f"- {one.summary} (for {plain(one.decision.author.name)},"
        f" {ago(one.sent_at or one.created_at)})"
        for one in effects.select_related("decision__author").order_by("pk")
    ]
    return "\n".join([f"**{heading}**", *at_most(MAX_LINES * 2, lines)]) if lines else ""


def run_line(run: Run) -> str:
    label = link(f"Run {run.pk}, {run.name}", console_url(run.workspace, f"runs/{run.pk}/"))
    settings = ", ".join(f"{name} {value}" for name, value in run.parameters.items())
    details = (f" on {run.repo}" if run.repo else "") + (f" ({settings})" if settings else "")
    return (
        f"{label}{plain(details)}: {run.get_state_display().lower()},"
        f" asked for by {plain(run.decision.author.name)} {ago(run.created_at)}."
    )


def is_within(period: Period, moment: datetime | None) -> bool:
    return bool(moment and period.since <= moment and not (period.until and period.until <= moment))


def ago(moment: datetime) -> str:
    if (timezone.now() - moment).total_seconds() < 60:
        return "just now"
    return f"{timesince(moment, depth=1)} ago".replace("\N{NO-BREAK SPACE}", " ")
