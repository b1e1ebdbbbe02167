"""What waits for approval and what has run, as far as this thread may know."""

import re
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.timesince import timesince

from integrations.chat import code_block, link, plain
from integrations.process import last_lines
from routing.approvals import may_approve
from routing.conversations.links import console_url
from routing.conversations.scope import may_be_told
from routing.dates import Period
from routing.handlers.answer.asked import Asked, joined, not_narrowed
from routing.handlers.context import HandlerContext
from routing.models import Approval, SavedAction
from routing.models.actions import Run
from routing.reports.deployments import USUAL_ENVIRONMENTS, usual_name

MAX_LINES = 10
MAX_RUNS_READ = 500
RUN_WORDS = r"actions?|jobs?|builds|deploys|ships|output|logs?|errors?|progress|workspace|things"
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
    found, heading = list(waiting(context)), "for approval"
    if asked.says(r"my (?:own )?(?:plans?|requests?|changes?|deploys?|ships?|runs?)|i asked"):
        found = [one for one in found if one.decision.author == context.author]
        heading = "for approval at your request"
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
    if not found:
        return f"Nothing is waiting {heading}."
    public = set(waiting(context).filter(may_be_told(context.message)))
    lines = [approval_line(one) for one in found if one in public][:MAX_LINES]
    if len(found) > len(lines):
        lines.append(f"- {len(found) - len(lines)} that I can't list here; see the queue in Relay")
    return "\n".join([f"**Waiting {heading} ({len(found)})**", *lines])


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
    found = context.workspace.runs.filter(may_be_told(context.message))
    words = []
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
    rows = found.select_related("decision__author", "repo").defer("output").order_by("-pk")
    latest = list(rows[:MAX_RUNS_READ])
    said = set(map(usual_name, re.findall(r"\w[\w./-]*\w", asked.text)))
    known = {usual_name(value) for run in latest for value in run.parameters.values()}
    for value in sorted(said & (known | {"production", "staging"})):
        latest = [run for run in latest if value in map(usual_name, run.parameters.values())]
        words.append(f"with {plain(value)}")
    if period := asked.period:
        latest = [run for run in latest if is_within(period, run.created_at)]
        words.append(period.words)
    if not latest:
        return f"I have no runs {' '.join(words)}".strip() + " to show."
    heading = f"**Recent runs {' '.join(words)}".strip() + "**"
    listing = "\n".join([heading, *(f"- {run_line(run)}" for run in latest[:MAX_LINES])])
    aliases = [alias for action in actions_named(asked) for alias in action.aliases]
    unused = asked.unused(RUN_WORDS, *words, *aliases, *USUAL_ENVIRONMENTS)
    listing = joined([not_narrowed(unused), listing])
    wants_output = latest[0].state != Run.State.SUCCEEDED and asked.says("why|output|logs?|error")
    if wants_output and latest[0].output:
        ending = code_block(last_lines(latest[0].output))
        return joined([listing, f"The output of run {latest[0].pk} ends:", ending])
    return listing


def latest_runs(context: HandlerContext) -> str:
    found = context.workspace.runs.filter(may_be_told(context.message)).order_by("-pk")
    rows = found.select_related("decision__author", "repo").defer("output")[: MAX_LINES * 3]
    return "\n".join(f"- {run_line(run)}" for run in rows) or "I have no runs to show."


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
