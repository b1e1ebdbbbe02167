"""What changed in a repo: in a period, in a file, or by a person."""

import re

from integrations.chat import code, plain
from integrations.git import Commit
from routing.handlers.answer.periods import Period
from routing.handlers.answer.status import ago
from routing.handlers.case import Case
from routing.handlers.codebase.view import View

MOST_COMMITS = 10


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
    lines = [_line(view, commit) for commit in commits[:MOST_COMMITS]]
    more = ["- and earlier ones"] if period and commits[MOST_COMMITS:] else []
    return "\n".join([heading, *lines, *more])


def mentioning(view: View, ticket: str) -> str:
    exactly = re.compile(rf"\b{re.escape(ticket)}\b", re.IGNORECASE)  # ENG-1 is not ENG-12.
    commits = view.snapshot.log(mentioning=ticket, limit=100)
    lines = [_line(view, commit) for commit in commits if exactly.search(commit.subject)]
    heading = f"**Commits in {code(view.repo.name)} that mention {plain(ticket)}**"
    return "\n".join([heading, *lines[:MOST_COMMITS]]) if lines else ""


def _line(view: View, commit: Commit) -> str:
    who_and_when = f"{plain(commit.author)}, {ago(commit.at)}"
    return f"- {view.cite_commit(commit.id)} {plain(commit.subject[:200])} ({who_and_when})"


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
