"""Whether an environment or a release has a change, and what it lacks, going by its commit."""

import re
from contextlib import suppress

from integrations.chat import at_most, code, plain
from integrations.errors import ServiceError
from integrations.git import Commit
from integrations.github import Pull
from integrations.tracker import TICKET_KEY
from routing.handlers.answer import history, scope
from routing.handlers.answer.asked import Asked, joined
from routing.handlers.codebase import pulls
from routing.handlers.codebase.view import View, github_of
from routing.models import Repo
from routing.reports.deployments import Deployment

MAX_LINES = 10
REVISION = re.compile(r"(?<![\w/.:])(?:[\w-]+/[\w./-]*\w|v?\d+(?:\.\d+)+)")
IN_RELEASE = re.compile(r"\b(?:in|into|part of) (?:(?:release|version|tag) )?`?(v?\d+(?:\.\d+)+)")


def place(one: Deployment) -> str:
    repo = code(one.run.repo.name) if one.run.repo else ""
    where = f"**{plain(one.environment.capitalize())}**" if one.environment else ""
    return " of ".join(filter(None, [where, repo])) or "An unnamed environment"


def change_in(text: str) -> str:
    """A ticket's key, a pull request as "#12", a branch, a version or a commit."""
    if key := TICKET_KEY.search(text):
        return key[0].upper()
    if pull := pulls.ANY.search(text):
        return f"#{pull[2] or pull[3]}"
    if bare := re.search(r"\b(?:is|has|did) (\d{2,6})\b(?!\.\d)", text, re.IGNORECASE):
        return f"#{bare[1]}"
    if (revision := REVISION.search(text)) and not re.search(r"(?i)\bwhat", text):
        return revision[0]
    return next(filter(scope.COMMIT.fullmatch, re.findall(r"\w+", text)), "")


def authors_change(asked: Asked) -> str:
    """The asker's most recently updated pull request that is open or merged."""
    login, repo = asked.context.author.github_login.lower(), asked.context.repo
    with suppress(ServiceError):
        for pull in pulls.read_all(repo, "all") if repo and login else ():
            if pull.author.lower() == login and pull.state != "closed":
                return f"#{pull.number}"
    return ""


def _deployed(one: Deployment) -> tuple[View, View] | None:
    """The default branch and what the environment has, if Relay can tell."""
    if one.run.repo and one.revision:
        view = View.best_available(one.run.repo)
        if view.mirror.find(one.revision):
            return view, view.at(one.revision)
    return None


def is_out(asked: Asked, one: Deployment, change: str) -> str:
    def in_repo(repo: Repo) -> str:
        if views := _deployed(one):
            return _has(change, *views, name=place(one))
        tip = View.best_available(repo)
        merged = history.lines(repo, _commits_of(change, tip))
        heading = f"{cannot_tell} {code(tip.mirror.default_branch)} has this for it:"
        return "\n".join([heading, *merged]) if merged else cannot_tell

    cannot_tell = f"I can't tell whether {place(one)} has {plain(change)}."
    return asked.in_each_repo(in_repo, [one.run.repo]) if one.run.repo else cannot_tell


def in_release(asked: Asked) -> str:
    """The answer to "is ENG-9 in v1.2?", or "" if that is not what is asked."""
    release = IN_RELEASE.search(asked.text)
    if not release or not (change := change_in(asked.text[: release.start()])):
        return ""

    def in_repo(repo: Repo) -> str:
        tip = View.best_available(repo)
        for name in scope.revisions_named(release[1], tip):
            return _has(change, tip, tip.at(name), name=f"{code(name)} of {code(repo.name)}")
        return f"I found no {code(release[1])} in {code(repo.name)}."

    return asked.in_each_repo(in_repo)


def _has(change: str, tip: View, held: View, *, name: str) -> str:
    """Whether `held`, which is called `name`, has what the default branch has of the change."""
    out = _commits_of(change, held)
    missing = [commit for commit in _commits_of(change, tip) if commit not in out]
    if not (out or missing):
        return f"I found no merged commit for {plain(change)} in {code(tip.repo.name)}."
    verdict = "Partly" if out and missing else "Yes" if out else "No"
    has = "lacks" if missing else "has"
    lines = at_most(MAX_LINES, [history.line(tip.repo, commit) for commit in missing or out])
    basis = "" if change_in(change) else ", going by commit messages"
    return "\n".join([f"**{verdict}.** {name} {has} this for {plain(change)}{basis}:", *lines])


def _commits_of(change: str, view: View) -> list[Commit]:
    """Those that mention the change; or else the commits of its pull requests that `view` has."""
    if scope.COMMIT.fullmatch(change) or REVISION.fullmatch(change):
        commits = [view.mirror.find(change) or view.mirror.find(f"v{change}") or ""]
    elif mentions := view.snapshot.log(
        mentioning=change.split(), whole_words=True, limit=MAX_LINES * 5
    ):
        return mentions
    else:
        repo = view.repo
        commits = [
            github_of(repo).merge_commit(repo.github, pull.number) or pull.head_sha
            for pull in _pulls_of(change, repo)
        ]
    known = [view.at(commit).snapshot for commit in commits if view.mirror.find(commit)]
    return [one.log(limit=1)[0] for one in known if not one.log(after=view.snapshot, limit=1)]


def _pulls_of(change: str, repo: Repo) -> list[Pull]:
    if repo.github and change.startswith("#"):
        return [pulls.read(repo, int(change[1:]))]
    if repo.github and TICKET_KEY.fullmatch(change):
        every = pulls.read_all(repo, "all")
        return [one for one in every if one.state != "closed" and pulls.is_for(one, change)][:3]
    return []


def not_yet_out(asked: Asked, one: Deployment, other: Deployment | None = None) -> str:
    """What the environment lacks of the default branch, or of another environment."""

    def in_repo(repo: Repo) -> str:
        if not (views := _deployed(one)):
            return cannot_tell
        tip, deployed = views
        goal = code(tip.mirror.default_branch)
        if other:
            if other.run.repo != repo or not (its := _deployed(other)):
                return cannot_tell
            tip, goal = its[1], plain(other.environment) or "the other"
        commits = tip.snapshot.log(after=deployed.snapshot, limit=history.MAX_COUNTED)
        if commits:
            heading = f"{place(one)} lacks {history.counted(commits)} of {goal}:"
            return joined(["\n".join([heading, *history.lines(repo, commits)]), tip.warning])
        more = "" if tip.snapshot.id == deployed.snapshot.id else ", and has other commits too"
        return joined([f"{place(one)} is up to date with {goal}{more}.", tip.warning])

    cannot_tell = f"I can't tell what {place(one)} lacks."
    return asked.in_each_repo(in_repo, [one.run.repo]) if one.run.repo else cannot_tell
