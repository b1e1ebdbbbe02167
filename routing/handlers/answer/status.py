"""What waits for approval and what has run, as far as this thread may know."""

import re
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.timesince import timesince

from integrations.chat import at_most, code_block, link, plain
from integrations.process import last_lines
from routing.approvals import may_approve
from routing.conversations.links import console_url
from routing.conversations.scope import may_be_told
from routing.dates import Period
from routing.handlers.answer.asked import Asked, Unanswerable, joined
from routing.handlers.codebase import terms
from routing.handlers.context import HandlerContext
from routing.models import Approval, Effect, SavedAction
from routing.models.actions import Run
from routing.reports.deployments import USUAL_ENVIRONMENTS, usual_name

MAX_LINES = 10
MAX_RUNS_READ = 500
OVERVIEW_WORDS = r"workspace|things|overview|happening"
RUN_WORDS = (
    r"actions?|jobs?|builds|deploys|ships|output|logs?|errors?|progress|asked"
    rf"|start\w*|complete\w*|results?|saved|kicked|off|queued|{OVERVIEW_WORDS}"
)
APPROVAL_WORDS = (
    r"approv\w+|queue\w*|sign\w*|off|requests?|asked|plans?|changes?|deploys?|ships?|own|review\w*"
    r"|outstanding|open|stuck|blocked|attention|reject\w*|decided?|inbox|items?"
    rf"|{OVERVIEW_WORDS}"
)
STATES = {
    r"(?:running|in progress)": Run.ACTIVE,
    r"(?:what|which|any\w*|last|recent)(?: \w+)? (?:failed|failures?)": (
        Run.State.FAILED,
        Run.State.TIMED_OUT,
    ),
}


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


def actions_named(asked: Asked) -> list[SavedAction]:
    def named(text: str) -> list[SavedAction]:
        return [
            action
            for action in asked.context.workspace.actions.all()
            for name in (action.name, *action.aliases)
            if re.search(rf"(?<![\w-]){re.escape(name.removesuffix('s'))}s?(?![\w-])", text, re.I)
        ]

    return list(dict.fromkeys(asked.detail(named) or ()))


def runs(asked: Asked) -> str:
    """Narrowed by the action, number, parameters, repo, person, state and period that are named."""
    context = asked.context
    found, words = _runs_to_tell(context), []
    if number := re.search(r"\brun #?(\d{1,9})\b", asked.text, re.IGNORECASE):
        found, words = found.filter(pk=number[1]), [f"numbered {number[1]}"]
    elif actions := actions_named(asked):
        found = found.filter(action__in=actions)
        words.append(f"of {' or '.join(plain(action.name) for action in actions)}")
    if context.request.repo and context.repo:
        found = found.filter(repo=context.repo)
        words.append(f"on {plain(context.repo.name)}")
    if person := context.author if asked.says("my|i") else asked.person_in(asked.text):
        found = found.filter(decision__author=person)
        words.append(f"for {plain(person.name)}")
    for pattern, states in STATES.items():
        if asked.says(pattern) and not number:
            found = found.filter(state__in=states)
            words.append("under way" if states == Run.ACTIVE else "that failed")
    latest = list(found[:MAX_RUNS_READ])
    said = set(map(usual_name, re.findall(r"\w[\w./-]*\w", asked.text)))
    known = {usual_name(value) for run in latest for value in run.parameters.values()}
    for value in sorted(said & (known | {"production", "staging"})):
        latest = [run for run in latest if value in map(usual_name, run.parameters.values())]
        words.append(f"with {plain(value)}")
    if period := asked.period:
        latest = [run for run in latest if is_within(period, run.created_at)]
        words.append(period.words)
    names = [name for action in actions_named(asked) for name in (action.name, *action.aliases)]
    names += [] if latest else ["build", "test"]  # With no runs, there are none of these.
    if unused := asked.unused(RUN_WORDS, *words, *names, *USUAL_ENVIRONMENTS):
        raise Unanswerable(unused, "the runs of saved actions", "which runs failed today?")
    if not latest:
        return f"I have no runs {' '.join(words)}".strip() + " to show."
    heading = f"**Recent runs {' '.join(words)}".strip() + "**"
    listing = "\n".join([heading, *(f"- {run_line(run)}" for run in latest[:MAX_LINES])])
    went_wrong = latest[0].state != Run.State.SUCCEEDED and asked.says("why|error|happened")
    if (went_wrong or asked.says("output|logs?")) and latest[0].output:
        ending = code_block(last_lines(latest[0].output))
        return joined([listing, f"The output of run {latest[0].pk} ends:", ending])
    return listing


def done_in_thread(context: HandlerContext) -> str:
    """The part of a thread's timeline that is on record, oldest first."""
    done = context.workspace.effects.filter(
        may_be_told(context.message),
        decision__message__thread=context.message.thread_id,
        state=Effect.State.DONE,
    ).exclude(Q(name=Effect.WAIT) | Q(summary=""))
    lines = [
        f"- {one.summary} (for {plain(one.decision.author.name)},"
        f" {ago(one.sent_at or one.created_at)})"
        for one in done.select_related("decision__author").order_by("pk")
    ]
    heading = "**What I did in this thread**"
    return "\n".join([heading, *at_most(MAX_LINES * 2, lines)]) if lines else ""


def latest_runs(context: HandlerContext) -> str:
    rows = _runs_to_tell(context)[: MAX_LINES * 3]
    return "\n".join(f"- {run_line(run)}" for run in rows) or "I have no runs to show."


def _runs_to_tell(context: HandlerContext) -> QuerySet[Run]:
    found = context.workspace.runs.filter(may_be_told(context.message))
    return found.select_related("decision__author", "repo").defer("output").order_by("-pk")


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
