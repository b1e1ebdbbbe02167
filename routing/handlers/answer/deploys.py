"""What is deployed, who deployed it, whether a change is out, and what would go out next."""

import re
from dataclasses import dataclass

from integrations.chat import at_most, code, plain
from routing import dates
from routing.conversations.scope import may_be_told
from routing.handlers.answer import deployed, history, outcomes, status
from routing.handlers.answer.asked import Asked, Unanswerable, joined
from routing.handlers.codebase import terms
from routing.handlers.codebase.view import cite_commit
from routing.handlers.context import HandlerContext
from routing.models import Person, Repo, SavedAction
from routing.models.actions import Run
from routing.reports import deployments
from routing.reports.deployments import Deployment

MAX_LINES = 10
SOURCE = "I know only of the deploys that I ran myself."
NOT_YET_OUT = (
    r"(?:would|will|to) (?:go out|ship|be deployed|be shipped)|up[ -]to[ -]date"
    r"|behind|in sync|on the latest"
    r"|un(?:deployed|shipped|released)|(?:not|isn't|hasn't|haven't)\b.*\b(?:yet|deployed|shipped|in|on)"
)
DEPLOY_WORDS = (
    r"(?:un|re)?(?:deploy|ship|releas|roll)\w*|back|version|commits?|sha|changes?|env\w*|main|master"
    r"|date|behind|sync|reach\w*|made|landed|hasn|haven|next|diff\w*|push\w*|prs?|same|both|match\w*"
    r"|revision|tag|branch|available|servers?|sitting|new|merged|stuff|today|compared?|ahead|between|vs|progress|live|pull|requests?"
)
A_DESCRIBED_CHANGE = r"(?:the|that|this|our)(?: [\w-]+){1,4} (?:fix|change|feature|patch|work|pr)"
MY_CHANGE = r"my (?:\w+ )?(?:fix|changes?|feature|patch|work|pr|pull request|branch|commits?|code)"
COMPARING = r"same|diff\w*|between|vs|ahead of|behind \w+|match\w*"
LAST_DEPLOY = r"(?:last|latest|recent|who|when)\b.*\b(?:deploy|ship)\w*"
ROLLBACKS = r"roll\w* ?backs?"
NOT_AN_ENVIRONMENT = terms.FILLER | {"main", "master", "date", "ship", "deploy", "pr", "track"}


@dataclass(frozen=True)
class Record:
    """The deployments that a question is about, newest first."""

    environment: str
    every: list[Deployment]
    may_tell: set[int]

    @classmethod
    def of(
        cls, context: HandlerContext, environment: str = "", repo: Repo | None = None
    ) -> "Record":
        every = [
            one
            for one in deployments.of_workspace(context.workspace)
            if environment in ("", one.environment)
            and (repo is None or one.run.repo_id in (None, repo.pk))
        ]
        told = context.workspace.runs.filter(may_be_told(context.message))
        return cls(environment, every, set(told.values_list("pk", flat=True)))

    def line(self, one: Deployment) -> str:
        run = one.run
        if run.pk not in self.may_tell:
            return "A deploy was asked for in private, so I can't describe it here."
        what = "a commit that I don't know"
        if one.revision:
            is_commit = run.repo and one.revision == run.commit
            what = (
                cite_commit(run.repo, run.commit) if run.repo and is_commit else code(one.revision)
            )
        what += f" of {code(branch)}" if (branch := run.parameters.get("branch")) else ""
        how = "was rolled back to" if one.is_rollback else "got"
        if not one.succeeded:
            how = "was to be rolled back to" if one.is_rollback else "was to get"
        return f"{deployed.place(one)} {how} {what}. {status.run_line(run)}"

    def state(self) -> list[str]:
        """What each environment has, then each later attempt that may have changed that."""
        current = deployments.current(self.every)
        lines = [self.line(one) for one in current]
        since = {one.environment: one.run.started_at for one in reversed(current)}
        for one in self.every:
            began, last = one.run.started_at, since.get(one.environment)
            if not one.succeeded and began and (last is None or began > last):
                lines.append(self.line(one))
        return lines[:MAX_LINES]

    @property
    def last_deploy(self) -> str:
        """A rollback is not one."""
        deploys = (one for one in self.every if one.succeeded and not one.is_rollback)
        return next(map(self.line, deploys), self.nothing)

    @property
    def nothing(self) -> str:
        where = f"to {plain(self.environment)}" if self.environment else "of anything"
        return f"I have no record of a finished deploy {where}."


def answer(asked: Asked) -> str:
    context = asked.context
    environment = asked.detail(lambda text: _environment_in(text, asked)) or ""
    # A thread's or a channel's repo narrows nothing that the question leaves open.
    record = Record.of(context, environment, context.repo if context.request.repo else None)
    current = [one for one in deployments.current(record.every) if one.run.pk in record.may_tell]
    person = (
        context.author if asked.says("did i|i last|my deploys?") else asked.person_in(asked.text)
    )
    used = [environment, *deployments.USUAL_ENVIRONMENTS, person.name if person else ""]
    change = asked.detail(deployed.change_in) or ""
    used += [change, *(one.environment for one in record.every)]
    unused = asked.unused(DEPLOY_WORDS, *used)
    if described := _described_change(asked, used):
        change = change or described
    elif not change and asked.says(MY_CHANGE):
        if not (change := deployed.authors_change(asked)):
            return "I can't tell which change is yours. Name its pull request, ticket or commit."
    elif unused:
        raise Unanswerable(unused, "the deploys that I ran", "what's on production?")
    if (
        len(current) == 2
        and not environment
        and asked.says(COMPARING)
        and not asked.says("main|master")
    ):
        parts = [deployed.not_yet_out(asked, one, other) for one, other in (current, current[::-1])]
    elif change and current:
        parts = [deployed.is_out(asked, one, change) for one in current[:MAX_LINES]]
    elif _is_about_what_is_missing(asked) and current:
        parts = [deployed.not_yet_out(asked, one) for one in current[:MAX_LINES]]
    elif asked.period or person or asked.says(ROLLBACKS):
        return joined([_listed(asked, record, person), SOURCE])
    elif asked.says("deploying|shipping|in progress|under ?way"):
        active = [record.line(one) for one in record.every if one.run.state in Run.ACTIVE]
        return joined([*(active or ["No deploy is under way."]), SOURCE])
    elif asked.says(LAST_DEPLOY) and any(one.is_rollback for one in current):
        parts = [record.last_deploy]
    else:
        parts = [] if any(one.succeeded for one in record.every) else [record.nothing]
    waiting = _waiting(context, environment)
    parts += (
        [waiting, *record.state()]
        if asked.says("status|going|done")
        else [*record.state(), waiting]
    )
    return joined([*dict.fromkeys(parts), SOURCE])


def _is_about_what_is_missing(asked: Asked) -> bool:
    about_a_deploy = asked.period or asked.says("who|when|did")
    return asked.says(NOT_YET_OUT) or (asked.says("main|master") and not about_a_deploy)


def _described_change(asked: Asked, used: list[str]) -> str:
    """As in "is the rate limit fix out?". A follow-up with no words of its own keeps it."""
    for one in (asked, *map(Asked, asked.earlier)):
        if unused := one.unused(DEPLOY_WORDS, *used):
            return " ".join(unused) if one.says(A_DESCRIBED_CHANGE) else ""
    return ""


def describe(context: HandlerContext) -> str:
    """For Claude: each environment's state with full commit ids, then the latest deployments."""
    record = Record.of(context)
    latest = [
        f"{record.line(one)} Revision: {one.revision or 'unknown'}."
        for one in record.every[: MAX_LINES * 2]
        if one.run.pk in record.may_tell
    ]
    return joined(["Now:", *(record.state() or [record.nothing]), "Latest first:", *latest, SOURCE])


def _environment_in(text: str, asked: Asked) -> str:
    """A name that Relay does not know counts too, so that no other environment stands in."""
    workspace = asked.context.workspace
    known = dict(deployments.USUAL_ENVIRONMENTS)
    for parameters in workspace.actions.values_list("parameters", flat=True):
        for parameter in parameters:
            if parameter["name"].lower() in deployments.ENVIRONMENT_PARAMETERS:
                choices = parameter.get("choices", ())
                known |= {one.lower(): deployments.usual_name(one) for one in choices}
    text = text.lower()
    if named := [known[word] for word in re.findall(r"[\w-]+", text) if word in known]:
        return named[0] if len(set(named)) == 1 else ""
    repos = {name.lower() for repo in workspace.repos.all() for name in (repo.name, *repo.aliases)}
    for word in re.findall(
        r"\b(?:on|in|to) (?:the )?([a-z][\w-]*)(?=\W*$| (?:yet|right|now|env))", text
    ):
        if word not in NOT_AN_ENVIRONMENT | repos and not dates.WORD.fullmatch(word):
            return word
    return ""


def _listed(asked: Asked, record: Record, author: Person | None) -> str:
    period, rollbacks = asked.period, asked.says(ROLLBACKS)
    what = "rollback" if rollbacks else "deploy"
    lines = [
        f"- {record.line(one)}"
        for one in record.every
        if (not period or status.is_within(period, one.run.started_at))
        and author in (None, one.run.decision.author)
        and (one.is_rollback or not rollbacks)
    ]
    where = record.environment and f"to {plain(record.environment)}"
    words = " ".join(
        filter(
            None,
            [where, f"for {plain(author.name)}" if author else "", period.words if period else ""],
        )
    )
    listing = f"I ran no {what} {words}".strip() + "."
    if lines:
        heading = f"{what.capitalize()}s {words}".strip()
        listing = "\n".join([f"**{heading} ({len(lines)})**", *at_most(MAX_LINES, lines)])
    if record.environment or author or rollbacks or not period:
        return listing
    return joined([listing, asked.in_each_repo(lambda repo: history.in_period(repo, period))])


def _waiting(context: HandlerContext, environment: str) -> str:
    ships = context.workspace.actions.filter(kind=SavedAction.Kind.SHIP).values_list(
        "pk", flat=True
    )

    def fits(action_id: int | None, parameters: dict[str, str]) -> bool:
        named = map(deployments.usual_name, parameters.values())
        return action_id in ships and environment in ("", *named)

    lines = [
        status.approval_line(one)
        for one in status.waiting(context).filter(may_be_told(context.message)).reverse()
        if fits(one.payload.get("action_id"), one.payload.get("parameters", {}))
    ]
    cards = "\n".join(["**Waiting for approval**", *at_most(MAX_LINES, lines)]) if lines else ""
    scheduled = outcomes.scheduled(context, lambda one: fits(one.action_id, one.parameters))
    return joined([cards, scheduled])
