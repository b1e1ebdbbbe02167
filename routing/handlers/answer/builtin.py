"""Answers that need no model: matches from the code, and facts from git, trackers and Relay."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from integrations.chat import code, code_block, plain
from integrations.code_index import Found
from integrations.errors import Permanent, ServiceError
from integrations.tracker import TICKET_KEY
from routing import dates
from routing.handlers.answer import history, scope, status, topics
from routing.handlers.answer.topics import Topic
from routing.handlers.codebase import ci, finding, loops, pulls, terms, tickets
from routing.handlers.codebase.view import View
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import reading
from routing.models import Repo
from routing.understand.old_operations import ListTickets

MAX_REPOS = 5
MAX_FILES = 5
OPENING_LINES = 12
ONLY_MATCHES = "I searched for your words without Claude, so I can point but not explain."
NO_TERMS = (
    "Without Claude I can only search. Name a function, a file or a ticket,"
    " or ask what changed today."
)


def repos_meant(context: HandlerContext) -> list[Repo]:
    """The matched repo; or every repo, where there are few."""
    if context.repo:
        return [context.repo]
    every = list(context.workspace.repos.order_by("name")[: MAX_REPOS + 1])
    return every if len(every) <= MAX_REPOS else []


def answer(context: HandlerContext, repos: list[Repo]) -> str:
    return without_fetching(context, repos) or _from_repos(context, repos)


def without_fetching(context: HandlerContext, repos: list[Repo]) -> str:
    """The answer, or "" where it has to wait for a repo's server."""
    topic = topics.of(context.text)
    if about_tickets := _named_tickets(context, topic, repos):
        return about_tickets
    match topic:
        case Topic.APPROVALS:
            return status.approvals(context)
        case Topic.RUNS:
            return status.runs(context)
        case Topic.STATUS:
            return _joined([status.approvals(context), status.runs(context)])
        case Topic.REPOS:
            names = ", ".join(code(repo.name) for repo in context.workspace.repos.order_by("name"))
            return f"I can read {names}." if names else _name_a_repo(context)
        case Topic.CODE:
            for operation in context.request.operations:
                if isinstance(operation, ListTickets):
                    return _from_tracker(partial(reading.listed, context, operation.filter))
    return ""


def _from_repos(context: HandlerContext, repos: list[Repo]) -> str:
    match topic := topics.of(context.text):
        case Topic.CI | Topic.PULLS:
            on_github = [repo for repo in repos if repo.github] or repos
            return _each(on_github, partial(_from_github, context, topic)) or _name_a_repo(context)
        case Topic.REFS:
            return _each(repos, _branches_and_tags) or _name_a_repo(context)
        case Topic.CHANGES:
            return _changes(context, repos)
    return _matches(context, repos)


def _named_tickets(context: HandlerContext, topic: Topic, repos: list[Repo]) -> str:
    """The state of the tickets that the question names, and the commits that mention them."""
    text = context.text
    if (
        topic in (Topic.CODE, Topic.STATUS)
        and topics.is_about_it(text)
        and not TICKET_KEY.search(text)
    ):
        text += f" {context.thread.ticket}"
    found = _from_tracker(partial(tickets.named, context, text))
    keys = list(dict.fromkeys(key.upper() for key in TICKET_KEY.findall(text[-2000:])))[:3]
    missing = ", ".join(
        key
        for key in map(str.upper, topics.surely_tickets(text))
        # Beside a ticket that was found, only an id with its prefix is surely one too.
        if not found or (key[: key.index("-") + 1] in found and not re.search(rf"{key}\b", found))
    )
    not_found = f"I can't find {plain(missing)} in any tracker that I may use." if missing else ""
    if not found:
        return not_found

    def commits(repo: Repo) -> str:
        with suppress(ServiceError):  # An empty repo is no news to someone asking about a ticket.
            return _joined(history.mentioning(repo, key) for key in keys)
        return ""

    return _joined([found, not_found, *map(commits, repos)])


def _changes(context: HandlerContext, repos: list[Repo]) -> str:
    period = dates.past_period(context.text, now=loops.now_for(context))
    scopes = []

    def commits(repo: Repo) -> str:
        view = View.best_available(repo)
        scopes.append(scope.of(context, view))
        return _joined([history.changes(view, scopes[-1], period), view.warning])

    parts = [_each(repos, commits) or _name_a_repo(context)]
    if period and not any(one.author or one.paths or one.revisions for one in scopes):
        # A tracker knows only when a ticket last changed, so its period has no end.
        words = f"since {period.since:%F}" if period.until else period.words
        parts.append(
            _from_tracker(partial(tickets.updated, context, since=period.since, words=words))
        )
    return _joined(parts)


def _from_github(context: HandlerContext, topic: Topic, repo: Repo) -> str:
    if number := pulls.number_in(context.text, repo):
        return ci.pull_status(repo, number)
    if topic is Topic.PULLS:
        state = re.search(r"\b(?:open|merged|closed)\b", context.text.lower())
        return ci.list_pulls(repo, state[0] if state else "open")
    view = View.best_available(repo)
    [branch, *_] = scope.revisions_named(context.text, view) or [view.mirror.default_branch]
    view = view.at(branch)
    heading = f"{code(branch)} of {view.label}:"
    return _joined([heading, ci.checks(repo, view.snapshot.id), view.warning])


def _branches_and_tags(repo: Repo) -> str:
    view = View.best_available(repo)
    return _joined([history.branches_and_tags(view), view.warning])


def _matches(context: HandlerContext, repos: list[Repo]) -> str:
    wanted = terms.of_text(context, repos, context.text)
    asked = terms.subject(context, repos, context.text)
    if not wanted:
        return _joined([_each([context.repo], _introduction) if context.repo else "", NO_TERMS])
    found: list[tuple[View, Found]] = []
    named: list[str] = []

    def search(repo: Repo) -> str:
        view = View.best_available(repo)
        named.append(_file_named(context, view))
        findings = finding.find(view, asked, limit=MAX_FILES)
        found.extend((findings.view, file) for file in findings.files)
        return _joined([view.warning, findings.note])

    problems = _each(repos, search)
    best = sorted(found, key=lambda pair: -pair[1].score)[:MAX_FILES]
    words = ", ".join(map(code, wanted.values()))
    sections = []
    for view in {view.repo.pk: view for view, _ in best}.values():
        lines = [line for its, file in best if its is view for line in _lines(view, file, asked)]
        sections.append("\n".join([f"Best matches for {words} in {view.label}:", *lines]))
    if not repos:
        sections.append(_name_a_repo(context))
    elif not sections and not any(named):
        sections.append(
            f"Nothing in {', '.join(code(repo.name) for repo in repos)} matches {words}."
        )
    related = _from_tracker(partial(tickets.matching, context, " ".join(wanted.values()), limit=3))
    return _joined([*named, *sections, related, problems, ONLY_MATCHES])


def _introduction(repo: Repo) -> str:
    view = View.best_available(repo)
    for path in view.snapshot.files():
        if path.lower().partition(".")[0] == "readme":
            return _opening(view, path)
    return ""


def _file_named(context: HandlerContext, view: View) -> str:
    """How a file begins, if the question spells its name out."""
    spelled_out = " ".join(
        word for word in context.text[:500].split() if re.search(r"[./]\w", word)
    )
    match scope.paths_named(spelled_out, view):
        case (_, [path]) if path in view.snapshot.entries:
            return _opening(view, path)
    return ""


def _opening(view: View, path: str) -> str:
    try:
        lines = view.snapshot.read(path).splitlines()[:OPENING_LINES]
    except Permanent as error:
        return f"{code(path)}: {plain(str(error))}"
    opening = code_block("\n".join(lines)[:1200])
    return f"{view.cite(path)} of {view.label} begins:\n\n{opening}"


def _lines(view: View, file: Found, asked: str) -> list[str]:
    lines = file.best_lines(asked)
    return [f"- {view.cite(file.path, line)} {code(text.strip()[:160])}" for line, text in lines]


def _name_a_repo(context: HandlerContext) -> str:
    if context.workspace.repos.exists():
        return "Name a repo, and I'll look in it."
    return "No repo is set up yet. An admin can add one in Settings → Repos."


def _each(repos: list[Repo], part: Callable[[Repo], str]) -> str:
    """One repo that cannot be read does not cost the answer about the others."""
    parts = []
    for repo in repos:
        try:
            parts.append(part(repo))
        except ServiceError as error:
            parts.append(f"I could not look that up in {code(repo.name)}. {plain(str(error))}")
    return _joined(parts)


def _from_tracker(part: Callable[[], str]) -> str:
    try:
        return part()
    except ServiceError as error:
        return f"I could not read the tracker. {plain(str(error))}"


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
