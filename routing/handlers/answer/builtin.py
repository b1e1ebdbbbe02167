"""Answers that need no model: matches from the code, and facts from git, trackers and Relay."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from integrations.chat import code, code_block, plain
from integrations.errors import ServiceError
from integrations.operations import ListTickets
from integrations.tracker import TICKET_KEY
from routing.handlers.answer import history, periods, status, topics
from routing.handlers.answer.topics import Topic
from routing.handlers.case import Case
from routing.handlers.codebase import ci, loops, pulls, ranking, terms, tickets
from routing.handlers.codebase.view import View
from routing.handlers.pm import reading
from routing.models import Repo

MOST_REPOS = 5
MOST_FILES = 5
README_LINES = 12
ONLY_MATCHES = "I searched for your words without Claude, so I can point but not explain."
NO_TERMS = (
    "Without Claude I can only search. Name a function, a file or a ticket,"
    " or ask what changed today."
)


def repos_meant(case: Case) -> list[Repo]:
    """The matched repo; or every repo, where there are few."""
    if case.repo:
        return [case.repo]
    every = list(case.workspace.repos.order_by("name")[: MOST_REPOS + 1])
    return every if len(every) <= MOST_REPOS else []


def answer(case: Case, repos: list[Repo]) -> str:
    topic = topics.of(case.text)
    if about_tickets := _named_tickets(case, topic, repos):
        return about_tickets
    match topic:
        case Topic.APPROVALS:
            return status.approvals(case)
        case Topic.RUNS:
            return status.runs(case)
        case Topic.STATUS:
            return _joined([status.approvals(case), status.runs(case)])
        case Topic.REPOS:
            names = ", ".join(code(repo.name) for repo in case.workspace.repos.order_by("name"))
            return f"I can read {names}." if names else _name_a_repo(case)
        case Topic.CI | Topic.PULLS:
            on_github = [repo for repo in repos if repo.github] or repos
            return _each(on_github, partial(_from_github, case, topic)) or _name_a_repo(case)
        case Topic.CHANGES:
            return _changes(case, repos)
    for operation in case.understanding.operations:
        if isinstance(operation, ListTickets):
            return _from_tracker(partial(reading.listed, case, operation.filter))
    return _matches(case, repos)


def _named_tickets(case: Case, topic: Topic, repos: list[Repo]) -> str:
    """The state of the tickets that the question names, and the commits that mention them."""
    text = case.text
    if (
        topic in (Topic.CODE, Topic.STATUS)
        and topics.is_about_it(text)
        and not TICKET_KEY.search(text)
    ):
        text += f" {case.thread.ticket}"
    found = _from_tracker(partial(tickets.named, case, text))
    keys = list(dict.fromkeys(key.upper() for key in TICKET_KEY.findall(text[-2000:])))[:3]
    if not found:
        missing = ", ".join(topics.surely_tickets(text))
        return f"I can't find {plain(missing)} in any tracker that I may use." if missing else ""

    def commits(repo: Repo) -> str:
        with suppress(ServiceError):  # An empty repo is no news to someone asking about a ticket.
            return _joined(history.mentioning(repo, key) for key in keys)
        return ""

    return _joined([found, *map(commits, repos)])


def _changes(case: Case, repos: list[Repo]) -> str:
    period = periods.find(case.text, now=loops.now_for(case))

    def commits(repo: Repo) -> str:
        view = View.best_available(repo)
        return _joined([history.changes(case, view, period), view.warning])

    parts = [_each(repos, commits) or _name_a_repo(case)]
    if period:  # A tracker knows only when a ticket last changed, so its period has no end.
        words = f"since {period.words.removeprefix('on ')}" if period.until else period.words
        parts.append(_from_tracker(partial(tickets.updated, case, since=period.since, words=words)))
    return _joined(parts)


def _from_github(case: Case, topic: Topic, repo: Repo) -> str:
    if number := pulls.number_in(case.text, repo):
        return ci.pull_status(repo, number)
    if topic is Topic.PULLS:
        return ci.open_pulls(repo)
    view = View.best_available(repo)
    heading = f"{code(view.mirror.default_branch)} of {view.label}:"
    return _joined([heading, ci.checks(repo, view.snapshot.id), view.warning])


def _matches(case: Case, repos: list[Repo]) -> str:
    wanted = terms.of_request(case, repos)
    if not wanted:
        return _joined([_each([case.repo], _introduction) if case.repo else "", NO_TERMS])
    found: list[tuple[View, ranking.Found]] = []

    def search(repo: Repo) -> str:
        view = View.best_available(repo)
        found.extend((view, file) for file in ranking.rank(view.snapshot, wanted, limit=MOST_FILES))
        return view.warning

    problems = _each(repos, search)
    best = sorted(found, key=lambda pair: -pair[1].score)[:MOST_FILES]
    words = ", ".join(map(code, wanted.values()))
    sections = []
    for view in {view.repo.pk: view for view, _ in best}.values():
        lines = [line for its, file in best if its is view for line in _lines(view, file)]
        sections.append("\n".join([f"Best matches for {words} in {view.label}:", *lines]))
    if not repos:
        sections.append(_name_a_repo(case))
    elif not sections:
        sections.append(
            f"Nothing in {', '.join(code(repo.name) for repo in repos)} matches {words}."
        )
    related = _from_tracker(partial(tickets.matching, case, " ".join(wanted.values()), limit=3))
    return _joined([*sections, related, problems, ONLY_MATCHES])


def _introduction(repo: Repo) -> str:
    view = View.best_available(repo)
    for path in view.snapshot.files():
        if path.lower().partition(".")[0] == "readme":
            opening = "\n".join(view.snapshot.read(path).splitlines()[:README_LINES])[:1200]
            return f"{view.cite(path)} of {view.label} begins:\n\n{code_block(opening)}"
    return ""


def _lines(view: View, file: ranking.Found) -> list[str]:
    lines = [f"- {view.cite(file.path, hit.line)} {code(hit.text[:160])}" for hit in file.lines]
    return lines or [f"- {view.cite(file.path)}"]


def _name_a_repo(case: Case) -> str:
    if case.workspace.repos.exists():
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
