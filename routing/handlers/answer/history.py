"""What changed in a repo: in a period, in a file, or by a person."""

import re
from functools import lru_cache
from pathlib import Path

from integrations.chat import code, plain
from integrations.git import Commit, Snapshot
from integrations.git.command import Git
from integrations.tracker import TICKET_KEY
from routing.handlers.answer.periods import Period
from routing.handlers.answer.status import ago
from routing.handlers.case import Case
from routing.handlers.codebase.view import View, cite_commit
from routing.models import Repo
from routing.workspaces import repos

MOST_COMMITS = 10
COMMITS_INDEXED = 2000


def changes(case: Case, view: View, period: Period | None) -> str:
    path, author = _path_named(case.text, view), _author_named(case)
    commits = view.snapshot.log(
        since=period.since if period else None,
        until=period.until if period else None,
        path=path,
        author=author,
        limit=MOST_COMMITS + 1,
    )
    scope = f"to {code(path)} in {code(view.repo.name)}" if path else f"in {code(view.repo.name)}"
    scope += f" by {plain(author)}" if author else ""
    scope += f" {period.words}" if period else ""
    if commits:
        heading = f"**{'Commits' if period else 'Latest commits'} {scope}**"
    else:
        commits = view.snapshot.log(path=path, author=author, limit=1)
        heading = f"No commits {scope}.{' The latest:' if commits else ''}"
    lines = [_line(view.repo, commit) for commit in commits[:MOST_COMMITS]]
    more = ["- and earlier ones"] if period and commits[MOST_COMMITS:] else []
    return "\n".join([heading, *lines, *more])


def mentioning(repo: Repo, ticket: str) -> str:
    """From the mirror as it stands, so that a question about a ticket waits for no fetch."""
    mirror = repos.mirror(repo)
    if not mirror.is_fetched:
        return ""
    commits = _by_ticket(mirror.directory, mirror.fetched_at).get(ticket.upper(), [])
    lines = [_line(repo, commit) for commit in commits[:MOST_COMMITS]]
    heading = f"**Commits in {code(repo.name)} that mention {plain(ticket)}**"
    return "\n".join([heading, *lines]) if lines else ""


@lru_cache(maxsize=32)
def _by_ticket(directory: Path, fetched_at: float) -> dict[str, list[Commit]]:
    """`fetched_at` only makes each fetch a new entry."""
    found: dict[str, list[Commit]] = {}
    for commit in Snapshot(Git(directory), "HEAD").log(limit=COMMITS_INDEXED):
        for ticket in set(TICKET_KEY.findall(commit.subject.upper())):
            found.setdefault(ticket, []).append(commit)
    return found


def _line(repo: Repo, commit: Commit) -> str:
    who_and_when = f"{plain(commit.author)}, {ago(commit.at)}"
    return f"- {cite_commit(repo, commit.id)} {plain(commit.subject[:200])} ({who_and_when})"


def _path_named(text: str, view: View) -> str:
    """The one file or folder that a word of the question names."""
    repo_names = {name.lower() for name in (view.repo.name, *view.repo.aliases)}
    text = text[:500].lower()
    spelled_out = re.findall(r"[\w-]+(?:[./][\w-]+)+", text)
    after_cue = re.findall(r"\b(?:in|to|of|under|touched|changed|wrote) (?:the )?`?([\w-]+)", text)
    for word in (word for word in (*spelled_out, *after_cue) if word not in repo_names):
        naming = re.compile(rf"(?:^|/){re.escape(word)}(?:(?=/)|(?:\.\w+)?$)", re.IGNORECASE)
        fitting = {
            path[: found.end()] for path in view.snapshot.files() if (found := naming.search(path))
        }
        if len(fitting) == 1:
            return fitting.pop()
    return ""


def _author_named(case: Case) -> str:
    asked = re.search(r"\b(?:did|has|have|by) @?(\w+)", case.text[:500], re.IGNORECASE)
    if asked is None:
        return ""
    if asked[1].lower() in ("i", "me"):
        return case.author.name
    known = case.workspace.people.filter(name__iregex=rf"^{asked[1]}( |$)").exists()
    return asked[1] if known else ""
