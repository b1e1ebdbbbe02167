"""What is deployed, who deployed it, whether a change is out, and what would go out next."""

import re
from dataclasses import dataclass

from integrations.chat import code, plain
from integrations.git import Commit
from integrations.tracker import TICKET_KEY
from routing import dates
from routing.conversations.scope import may_be_told
from routing.conversations.text import without_call
from routing.handlers.answer import history, scope, status
from routing.handlers.answer.asked import Asked, joined, not_narrowed
from routing.handlers.codebase import pulls, terms
from routing.handlers.codebase.view import View, cite_commit, github_of
from routing.handlers.context import HandlerContext
from routing.models import Person, Repo, SavedAction
from routing.reports import deployments
from routing.reports.deployments import Deployment

MAX_LINES = 10
SOURCE = "I know only of the deploys that I ran myself."
NOT_YET_OUT = (
    r"(?:would|will|to) (?:go out|ship|be deployed|be shipped)|up[ -]to[ -]date|behind|in sync"
    r"|un(?:deployed|shipped|released)|(?:not|isn't|hasn't|haven't)\b.*\b(?:yet|deployed|shipped|in|on)"
)
DEPLOY_WORDS = (
    r"(?:un|re)?(?:deploy|ship|releas|roll)\w*|back|version|commits?|sha|changes?|env\w*|main|master"
    r"|date|behind|sync|reach\w*|made|landed|hasn|haven|next|diff\w*|pushed|prs?"
)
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
        return f"{place(one)} {how} {what}. {status.run_line(run)}"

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
    unused = asked.unused(DEPLOY_WORDS, *used, *(one.environment for one in current))
    change = asked.detail(_change_in)
    if not change and re.match(r"(?:is|are|has|have|did)\b", without_call(asked.text).lower()):
        change = " ".join(unused)  # As in "is the timezone fix in prod?"
    if change and current:
        parts = [_is_out(asked, one, change) for one in current[:MAX_LINES]]
    elif asked.says(NOT_YET_OUT) and current:
        parts = [not_narrowed(unused), *(_not_yet_out(asked, one) for one in current[:MAX_LINES])]
    elif asked.period or person:
        return joined([not_narrowed(unused), _listed(asked, record, person), SOURCE])
    elif any(one.succeeded for one in record.every):
        parts = [not_narrowed([change] if change else unused)]
    else:
        parts = [record.nothing]
    waiting = _waiting(context, environment)
    parts += (
        [waiting, *record.state()]
        if asked.says("status|going|done")
        else [*record.state(), waiting]
    )
    return joined([*parts, SOURCE])


def describe(context: HandlerContext) -> str:
    """For Claude: each environment's state with full commit ids, then the latest deployments."""
    record = Record.of(context)
    latest = [
        f"{record.line(one)} Revision: {one.revision or 'unknown'}."
        for one in record.every[: MAX_LINES * 2]
        if one.run.pk in record.may_tell
    ]
    return joined(["Now:", *(record.state() or [record.nothing]), "Latest first:", *latest, SOURCE])


def place(one: Deployment) -> str:
    repo = code(one.run.repo.name) if one.run.repo else ""
    where = f"**{plain(one.environment.capitalize())}**" if one.environment else ""
    return " of ".join(filter(None, [where, repo])) or "An unnamed environment"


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


def _change_in(text: str) -> str:
    """A ticket's key, a pull request as "#12", or a commit."""
    if key := TICKET_KEY.search(text):
        return key[0].upper()
    if number := re.search(pulls.NAMED, text, re.I) or re.search(r"/pull/(\d{1,9})", text):
        return f"#{number[1]}"
    return next(filter(scope.COMMIT.fullmatch, re.findall(r"\w+", text)), "")


def _deployed(one: Deployment) -> tuple[View, View] | None:
    """The default branch and what the environment has, if Relay can tell."""
    if one.run.repo and one.revision:
        view = View.best_available(one.run.repo)
        if view.mirror.find(one.revision):
            return view, view.at(one.revision)
    return None


def _is_out(asked: Asked, one: Deployment, change: str) -> str:
    def in_repo(repo: Repo) -> str:
        if not (views := _deployed(one)):
            return cannot_tell
        tip, deployed = views
        out = _commits_of(change, deployed)
        missing = [commit for commit in _commits_of(change, tip) if commit not in out]
        if not (out or missing):
            return f"I found no merged commit for {plain(change)} in {code(repo.name)}."
        verdict = "Partly" if out and missing else "Yes" if out else "No"
        has = "lacks" if missing else "has"
        lines = [history.line(repo, commit) for commit in (missing or out)[:MAX_LINES]]
        return "\n".join([f"**{verdict}.** {place(one)} {has} this for {plain(change)}:", *lines])

    cannot_tell = f"I can't tell whether {place(one)} has {plain(change)}."
    return asked.in_each_repo(in_repo, [one.run.repo]) if one.run.repo else cannot_tell


def _commits_of(change: str, view: View) -> list[Commit]:
    commit = change if scope.COMMIT.fullmatch(change) else ""
    if not commit:
        mentions = view.snapshot.log(
            mentioning=change.split(), whole_words=True, limit=MAX_LINES * 5
        )
        if mentions or not (change.startswith("#") and view.repo.github):
            return mentions
        commit = github_of(view.repo).merge_commit(view.repo.github, int(change[1:]))
    if not view.mirror.find(commit) or view.at(commit).snapshot.log(after=view.snapshot, limit=1):
        return []
    return view.at(commit).snapshot.log(limit=1)


def _not_yet_out(asked: Asked, one: Deployment) -> str:
    def in_repo(repo: Repo) -> str:
        if not (views := _deployed(one)):
            return cannot_tell
        tip, deployed = views
        branch = code(tip.mirror.default_branch)
        commits = tip.snapshot.log(after=deployed.snapshot, limit=history.MAX_COUNTED)
        if commits:
            heading = f"{place(one)} lacks {history.counted(commits)} of {branch}:"
            return joined(["\n".join([heading, *history.lines(repo, commits)]), tip.warning])
        more = "" if tip.snapshot.id == deployed.snapshot.id else ", and has other commits too"
        return joined([f"{place(one)} is up to date with {branch}{more}.", tip.warning])

    cannot_tell = f"I can't tell what {place(one)} lacks."
    return asked.in_each_repo(in_repo, [one.run.repo]) if one.run.repo else cannot_tell


def _listed(asked: Asked, record: Record, author: Person | None) -> str:
    period = asked.period
    lines = [
        f"- {record.line(one)}"
        for one in record.every
        if (not period or status.is_within(period, one.run.started_at))
        and author in (None, one.run.decision.author)
    ]
    where = record.environment and f"to {plain(record.environment)}"
    words = " ".join(
        filter(
            None,
            [where, f"for {plain(author.name)}" if author else "", period.words if period else ""],
        )
    )
    listing = f"I ran no deploy {words}."
    if lines:
        listing = "\n".join([f"**Deploys {words} ({len(lines)})**", *lines[:MAX_LINES]])
    if record.environment or author or not period:
        return listing
    return joined([listing, asked.in_each_repo(lambda repo: history.in_period(repo, period))])


def _waiting(context: HandlerContext, environment: str) -> str:
    ships = context.workspace.actions.filter(kind=SavedAction.Kind.SHIP).values_list(
        "pk", flat=True
    )
    lines = []
    for approval in status.waiting(context).filter(may_be_told(context.message)):
        named = map(deployments.usual_name, approval.payload.get("parameters", {}).values())
        if approval.payload.get("action_id") in ships and environment in ("", *named):
            lines.append(status.approval_line(approval))
    return "\n".join(["**Waiting for approval**", *lines[:MAX_LINES]]) if lines else ""
