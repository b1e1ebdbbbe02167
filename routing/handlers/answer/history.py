"""What changed in a repo: in a period, in a file or by a person; and when and why."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache, partial
from pathlib import Path

from django.utils import timezone

from integrations.chat import code, code_block, plain
from integrations.code_index.words import is_identifier
from integrations.errors import Permanent
from integrations.git import Commit, Snapshot
from integrations.git.command import Git
from integrations.tracker import TICKET_KEY
from routing.dates import Period
from routing.handlers.answer import scope as scopes
from routing.handlers.answer.asked import Asked, Unanswerable, from_tracker, joined
from routing.handlers.answer.scope import COMMIT, Scope
from routing.handlers.answer.status import ago
from routing.handlers.codebase import finding, terms, tickets
from routing.handlers.codebase.view import View, cite_commit, first_few
from routing.models import Repo
from routing.workspaces import repos

MAX_COMMITS = 10
MAX_COUNTED = 1000
MAX_BLAMED_FILES = 5
COMMITS_INDEXED = 2000
ADDING = r"add\w*|introduc\w+|switch\w*|mov\w+|migrat\w+|start\w*|adopt\w*|upgrad\w+|bring|brought"
REMOVING = r"drop\w*|remov\w+|delet\w+|rid|stop\w*|disabl\w+|replac\w+|away"
KNOWING = r"who(?:'s| \w+){0,3} (?:knows?|owns?|maintains?|experts?|familiar|ask)"


def answer(asked: Asked) -> str:
    found: list[Scope] = []

    def in_repo(repo: Repo) -> str:
        view = View.best_available(repo)
        found.append(scopes.of(asked, view))
        return joined([_about(asked, view, found[-1]), view.warning])

    parts = [asked.in_each_repo(in_repo)]
    if asked.says("write|draft"):
        parts.insert(0, "I can't write that without Claude. These are the commits for it.")
    elif (period := asked.period) and _is_about_everything(asked, found):
        # A tracker knows only when a ticket last changed, so its period has no end.
        words = f"since {period.since:%F}" if period.until else period.words
        updated = partial(tickets.updated, asked.context, since=period.since, words=words)
        parts.append(from_tracker(updated))
    return joined(parts)


def _is_about_everything(asked: Asked, scopes: list[Scope]) -> bool:
    only_git = asked.says(r"(?:commit|merg|land|push)\w*|prs?|code")
    return not only_git and all(scope == Scope() for scope in scopes)


def in_period(repo: Repo, period: Period) -> str:
    view = View.best_available(repo)
    return joined([changes(view, Scope(), period), view.warning])


def _about(asked: Asked, view: View, scope: Scope) -> str:
    if scope.missing:
        return f"I found no {', '.join(map(code, scope.missing))} in {code(view.repo.name)}."
    is_event = asked.says(f"why|{ADDING}|{REMOVING}|mention\\w*")
    subject = [word for word in scope.words if not re.fullmatch(f"(?i){ADDING}|{REMOVING}", word)]
    if subject and is_event and not scope.line:
        return _event(asked, view, replace(scope, words=subject))
    about_a_place = asked.detail(re.compile(r"(?i)\b(?:whos?|when)\b").search)
    if subject and about_a_place and not (scope.paths or asked.period):
        scope = _placed(view, replace(scope, words=subject))
    if scope.paths and asked.says(KNOWING):
        return _authors(view, scope.paths)
    return changes(
        view, replace(scope, words=scope.words and subject), asked.period, why=asked.says("why")
    )


def _placed(view: View, scope: Scope) -> Scope:
    """The scope, with the code that its words describe in their place."""
    words = " ".join(scope.words)
    if len(scope.words) == 1 and (named := scopes.paths_named(f"in {words}", view)):
        return replace(scope, paths=named[1], words=[])
    found = finding.find(view, words, limit=1)
    for file in () if found.absent else found.files:
        is_whole_file = terms.are_in(scope.words, file.path.replace("_", " "))
        line = 0 if is_whole_file else file.best_lines(words)[0][0]
        return replace(scope, paths=[file.path], line=line, words=[])
    return scope


def _event(asked: Asked, view: View, scope: Scope) -> str:
    """The commit that brought something in or took it out, by messages and by diffs."""
    period = asked.period
    since, until = (period.since, period.until) if period else (None, None)
    tip, base, _ = _range(view, scope)
    log = partial(
        tip.log, paths=scope.paths, author=scope.author, after=base, since=since, until=until
    )
    stems = [word if is_identifier(word) else terms.stem(word.lower()) for word in scope.words]
    said = log(mentioning=stems, limit=MAX_COUNTED)
    names = [word for word in scope.words if is_identifier(word)]
    changing = names[0] if names else " ".join(scope.words)
    changed = log(changing=changing, limit=MAX_COUNTED) if names or len(said) != 1 else []
    removing = asked.says(REMOVING)
    verb = re.compile(rf"\b(?:{REMOVING if removing else ADDING})\b", re.IGNORECASE)

    def fit(commit: Commit) -> tuple[int, float]:
        marks = (commit in said) * (1 + bool(verb.search(commit.subject))) + (commit in changed)
        is_first = asked.says(ADDING) and not removing
        return marks, commit.at.timestamp() * (-1 if is_first else 1)

    listed = ", ".join(map(code, scope.words))
    if not (commits := sorted({*said, *changed}, key=fit, reverse=True)):
        return f"No commit in {code(view.repo.name)} mentions {listed}, or adds or removes it."
    others = "\n".join(["Others that fit:", *lines(view.repo, commits[1:4])]) if commits[1:] else ""
    heading = (
        f"Going by messages and diffs in {code(view.repo.name)}, the best fit for {listed} is:"
    )
    if removing and not (commits[0] in said and verb.search(commits[0].subject)):
        kept = view.snapshot.holding(changing)
        heading = f"{listed} is still in {code(kept[0])}. {heading}" if kept else heading
    return joined([f"{heading}\n{line(view.repo, commits[0])}", _reason(commits[0]), others])


def _reason(commit: Commit) -> str:
    return code_block(commit.body[:1500]) if commit.body else "Its message gives no further reason."


def _authors(view: View, paths: list[str]) -> str:
    files = [file for path in paths for file in view.snapshot.files(path)]
    largest = Counter(view.snapshot.sizes_of(files)).most_common(MAX_BLAMED_FILES)
    counts: Counter[str] = Counter()
    for path, _ in largest:
        with suppress(Permanent):  # It is binary, or holds secrets.
            counts += view.snapshot.authors(path)
    place = " and ".join(map(code, paths))
    if not counts:
        return f"I can't read who wrote {place}."
    shares = [f"{plain(name)} ({n / counts.total():.0%})" for name, n in counts.most_common(3)]
    which = f"the {len(largest)} largest files of " if len(files) > len(largest) else ""
    return f"{', '.join(shares)} last changed the most lines of {which}{place} in {view.label}."


def changes(view: View, scope: Scope, period: Period | None, *, why: bool = False) -> str:
    if len(scope.revisions) == 1 and not scope.after and COMMIT.fullmatch(scope.revisions[0]):
        return _one_commit(view.at(scope.revisions[0]))
    tip, base, between = _range(view, scope)
    log = partial(tip.log, paths=scope.paths, line=scope.line, author=scope.author, after=base)
    since, until = (period.since, period.until) if period else (None, None)
    bounded = period or base
    limit = scope.count or (MAX_COUNTED if bounded else MAX_COMMITS)
    stems = [terms.stem(word.lower()) for word in scope.words]
    commits = log(mentioning=stems, since=since, until=until, limit=limit)
    if stems and not (commits or log(mentioning=stems, limit=1)):
        raise Unanswerable(scope.words, "the commit messages", "what changed this week?")
    places = " or ".join(
        code(f"{path}:{scope.line}" if scope.line else path) for path in scope.paths
    )
    parts = (
        places and f"to {places}",
        f"in {code(view.repo.name)}",
        between,
        scope.author and f"by {plain(scope.author)}",
        period.words if period else "",
        f"that mention {plain(' '.join(scope.words))}" if stems else "",
    )
    words = " ".join(filter(None, parts))
    if commits:
        heading = f"**{counted(commits) if bounded else 'Latest commits'} {words}**"
    else:
        commits = log(mentioning=stems, limit=1) if period else []
        heading = f"No commits {words}.{' The latest:' if commits else ''}"
    reason = f"About the latest:\n\n{_reason(commits[0])}" if why and commits else ""
    return joined(["\n".join([heading, *lines(view.repo, commits)]), reason])


def counted(commits: list[Commit]) -> str:
    more = " or more" if len(commits) == MAX_COUNTED else ""
    return f"{len(commits):,}{more} commit{'s' * (len(commits) != 1)}"


def lines(repo: Repo, commits: list[Commit]) -> list[str]:
    more = ["- and earlier ones"] if commits[MAX_COMMITS:] else []
    return [*(line(repo, commit) for commit in commits[:MAX_COMMITS]), *more]


def branches_and_tags(repo: Repo) -> str:
    view = View.best_available(repo)
    kinds = {"Branches": view.mirror.names("heads"), "Tags": view.mirror.names("tags")}
    parts = [
        f"**{label} of {code(repo.name)}**, newest first: {first_few(names) or 'none'}"
        for label, names in kinds.items()
    ]
    return joined([*parts, view.warning])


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
        case [tag] if tag in (tags := view.mirror.names("tags")):
            for old in tags[tags.index(tag) + 1 :][:1]:
                return at(tag), at(old), f"that {code(tag)} has and {code(old)} has not"
            return at(tag), None, f"up to {code(tag)}"
        case [branch] if branch != default:
            return at(branch), view.snapshot, f"that {code(branch)} has and {code(default)} has not"
    return view.snapshot, None, ""


def _one_commit(view: View) -> str:
    [commit] = view.snapshot.log(limit=1)
    parent = view.mirror.find(f"{commit.id}^")
    files = view.snapshot.changed_since(view.mirror.at(parent)) if parent else view.snapshot.files()
    changed = f"It changed {first_few(files) or 'no file'}."
    return joined([line(view.repo, commit), commit.body and _reason(commit), changed])


def mentioning(repo: Repo, ticket: str) -> str:
    """From the mirror as it stands, so that a question about a ticket waits for no fetch."""
    mirror = repos.mirror(repo)
    if not mirror.is_fetched:
        return ""
    commits = _by_ticket(mirror.directory, mirror.fetched_at).get(ticket.upper(), [])
    heading = f"**Commits in {code(repo.name)} that mention {plain(ticket)}**"
    return "\n".join([heading, *lines(repo, commits)]) if commits else ""


@lru_cache(maxsize=32)
def _by_ticket(directory: Path, fetched_at: float) -> dict[str, list[Commit]]:
    """`fetched_at` only makes each fetch a new entry."""
    found: dict[str, list[Commit]] = {}
    for commit in Snapshot(Git(directory), "HEAD").log(limit=COMMITS_INDEXED):
        for ticket in set(TICKET_KEY.findall(commit.subject.upper())):
            found.setdefault(ticket, []).append(commit)
    return found


def line(repo: Repo, commit: Commit) -> str:
    who_and_when = f"{plain(commit.author)}, {ago(commit.at)}"
    if timezone.now() - commit.at > timedelta(days=7):
        who_and_when = f"{plain(commit.author)}, {commit.at:%F}"
    return f"- {cite_commit(repo, commit.id)} {plain(commit.subject[:200])} ({who_and_when})"
