"""What changed in a repo: in a period, in a file, or by a person."""

from functools import lru_cache, partial
from pathlib import Path

from integrations.chat import code, plain
from integrations.git import Commit, Snapshot
from integrations.git.command import Git
from integrations.tracker import TICKET_KEY
from routing.dates import Period
from routing.handlers.answer.scope import COMMIT, Scope
from routing.handlers.answer.status import ago
from routing.handlers.codebase.view import View, cite_commit
from routing.models import Repo
from routing.workspaces import repos

MAX_COMMITS = 10
COMMITS_INDEXED = 2000


def changes(view: View, scope: Scope, period: Period | None) -> str:
    if len(scope.revisions) == 1 and not scope.after and COMMIT.fullmatch(scope.revisions[0]):
        return _one_commit(view.at(scope.revisions[0]))
    tip, base, between = _range(view, scope)
    log = partial(tip.log, paths=scope.paths, line=scope.line, author=scope.author, after=base)
    since, until = (period.since, period.until) if period else (None, None)
    commits = log(since=since, until=until, limit=MAX_COMMITS + 1)
    places = " or ".join(
        code(f"{path}:{scope.line}" if scope.line else path) for path in scope.paths
    )
    parts = (
        places and f"to {places}",
        f"in {code(view.repo.name)}",
        between,
        scope.author and f"by {plain(scope.author)}",
        period.words if period else "",
    )
    words = " ".join(filter(None, parts))
    bounded = period or base
    if commits:
        heading = f"**{'Commits' if bounded else 'Latest commits'} {words}**"
    else:
        commits = log(limit=1) if period else []
        heading = f"No commits {words}.{' The latest:' if commits else ''}"
    lines = [_line(view.repo, commit) for commit in commits[:MAX_COMMITS]]
    more = ["- and earlier ones"] if bounded and commits[MAX_COMMITS:] else []
    unknown = ", ".join(map(code, scope.unknown))
    caveat = [f"I could not narrow this by {unknown}.", ""] if unknown else []
    return "\n".join([*caveat, heading, *lines, *more])


def branches_and_tags(view: View) -> str:
    parts = []
    for label, names in (
        ("Branches", view.mirror.names("heads")),
        ("Tags", view.mirror.names("tags")),
    ):
        shown = ", ".join(map(code, names[:MAX_COMMITS])) or "none"
        more = f" and {len(names) - MAX_COMMITS} more" if names[MAX_COMMITS:] else ""
        parts.append(f"**{label} of {code(view.repo.name)}**, newest first: {shown}{more}")
    return "\n\n".join(parts)


def _range(view: View, scope: Scope) -> tuple[Snapshot, Snapshot | None, str]:
    """Where the log starts, what it leaves out, and that in words."""
    at, default = view.mirror.at, view.mirror.default_branch
    match scope.revisions:
        case [old, new]:
            if not at(new).log(after=at(old), limit=1):
                old, new = new, old
            return at(new), at(old), f"that {code(new)} has and {code(old)} has not"
        case [old] if scope.after:
            return view.snapshot, at(old), f"since {code(old)}"
        case [tag] if tag in view.mirror.names("tags"):
            return at(tag), None, f"up to {code(tag)}"
        case [branch] if branch != default:
            return at(branch), view.snapshot, f"that {code(branch)} has and {code(default)} has not"
    return view.snapshot, None, ""


def _one_commit(view: View) -> str:
    [commit] = view.snapshot.log(limit=1)
    parent = view.mirror.find(f"{commit.id}^")
    files = view.snapshot.changed_since(view.mirror.at(parent)) if parent else view.snapshot.files()
    more = f" and {len(files) - MAX_COMMITS} more" if files[MAX_COMMITS:] else ""
    changed = ", ".join(map(code, files[:MAX_COMMITS])) or "no file"
    return f"{_line(view.repo, commit)}\n\nIt changed {changed}{more}."


def mentioning(repo: Repo, ticket: str) -> str:
    """From the mirror as it stands, so that a question about a ticket waits for no fetch."""
    mirror = repos.mirror(repo)
    if not mirror.is_fetched:
        return ""
    commits = _by_ticket(mirror.directory, mirror.fetched_at).get(ticket.upper(), [])
    lines = [_line(repo, commit) for commit in commits[:MAX_COMMITS]]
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
