"""Answers that need no model. Each kind of question has one source, and no other stands in."""

import re
from contextlib import suppress
from functools import partial

from integrations.chat import code, plain
from integrations.errors import ServiceError
from integrations.tracker import TICKET_KEY
from routing.handlers import help
from routing.handlers.answer import deploys, history, matches, pull_requests, status
from routing.handlers.answer.asked import Asked, from_tracker, joined
from routing.handlers.codebase import tickets
from routing.handlers.codebase.view import View
from routing.models import Repo
from routing.understand.types import QuestionKind

NEEDS_CLAUDE = {
    QuestionKind.THREAD: "I can't summarise or draft without Claude.",
    QuestionKind.GENERAL: (
        "I have no source for that. Without Claude I can only look things up in your repos,"
        " tickets, CI and runs."
    ),
}
MAY_NAME_TICKETS = (
    QuestionKind.TICKETS,
    QuestionKind.CODE,
    QuestionKind.GENERAL,
    QuestionKind.HISTORY,
)
WHICH_TICKETS = "I can't tell which tickets you mean. Name one, or ask for “my open tickets”."
BUILDS = r"builds?|tests?|checks?"  # People call both CI and saved actions by these names.


def answer(asked: Asked) -> str:
    return without_fetching(asked) or _from_repos(asked)


def without_fetching(asked: Asked) -> str:
    """The answer, or "" where it has to wait for a repo's server."""
    kind = asked.kind
    if _trace(asked):
        return ""
    if kind in MAY_NAME_TICKETS and (found := _named_tickets(asked)):
        return found
    match kind:
        case QuestionKind.TICKETS:
            return WHICH_TICKETS
        case QuestionKind.APPROVALS:
            return status.approvals(asked)
        case QuestionKind.RUNS if not _may_mean_ci(asked):
            return status.runs(asked)
        case QuestionKind.ABILITIES:
            return help.describe(asked.context.message)
        case QuestionKind.WORKSPACE if asked.says("repos?|repositories") and not _about_refs(asked):
            repos = asked.context.workspace.repos.order_by("name")
            names = ", ".join(code(repo.name) for repo in repos)
            return f"I can read {names}." if names else ""
        case QuestionKind.WORKSPACE if not _about_refs(asked):
            if asked.unused("workspace|things|overview|happening|update"):
                return NEEDS_CLAUDE[QuestionKind.GENERAL]
            return joined([status.approvals(asked), status.runs(asked)])
    return NEEDS_CLAUDE.get(kind, "")


def _from_repos(asked: Asked) -> str:
    if trace := _trace(asked):
        return matches.about_trace(asked, trace)
    match asked.kind:
        case QuestionKind.CI | QuestionKind.RUNS:
            return _builds(asked)
        case QuestionKind.PULLS:
            return pull_requests.about_pulls(asked)
        case QuestionKind.DEPLOYS:
            return deploys.answer(asked)
        case QuestionKind.HISTORY:
            return history.answer(asked)
        case QuestionKind.WORKSPACE:
            return asked.in_each_repo(_branches_and_tags)
    return matches.answer(asked)


def _trace(asked: Asked) -> str:
    about_code = asked.kind in (QuestionKind.CODE, QuestionKind.GENERAL)
    return matches.trace_meant(asked) if about_code and asked.repos else ""


def _about_refs(asked: Asked) -> bool:
    return asked.says("branch(?:es)?|tags?|releases?|versions?")


def _may_mean_ci(asked: Asked) -> bool:
    return asked.says(BUILDS) and any(repo.github for repo in asked.repos)


def _builds(asked: Asked) -> str:
    """CI comes first where there is any, then the runs of a saved action that has that name."""
    runs = status.runs(asked) if status.actions_named(asked) else ""
    parts = [pull_requests.about_ci(asked), runs]
    return joined(parts if any(repo.github for repo in asked.repos) else parts[::-1])


def _named_tickets(asked: Asked) -> str:
    """The state of the tickets that the question names, and the commits that mention them."""
    context, text = asked.context, asked.context.text
    about_tickets = asked.kind is QuestionKind.TICKETS
    points_at_one = asked.points_back or asked.says("(?:the|this|that) (?:ticket|issue)")
    if about_tickets and points_at_one and not TICKET_KEY.search(text):
        text += f" {context.thread.ticket}"
    found = from_tracker(partial(tickets.named, context, text))
    keys = list(dict.fromkeys(key.upper() for key in TICKET_KEY.findall(text[-2000:])))[:3]
    missing = ", ".join(
        key
        for key in (keys if about_tickets else ())  # Elsewhere "UTF-8" looks like a key too.
        # Beside a ticket that was found, only an id with its prefix is surely one too.
        if not found or (key[: key.index("-") + 1] in found and not re.search(rf"{key}\b", found))
    )
    not_found = f"I can't find {plain(missing)} in any tracker that I may use." if missing else ""
    if not found:
        return not_found

    def commits(repo: Repo) -> str:
        with suppress(ServiceError):  # An empty repo is no news to someone asking about a ticket.
            return joined(history.mentioning(repo, key) for key in keys)
        return ""

    return joined([found, not_found, *map(commits, asked.repos)])


def _branches_and_tags(repo: Repo) -> str:
    view = View.best_available(repo)
    return joined([history.branches_and_tags(view), view.warning])
