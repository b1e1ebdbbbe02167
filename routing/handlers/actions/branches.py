"""The branch for a run whose request points at a pull request, a ticket or the thread's subject."""

import re

from django.conf import settings

from integrations.errors import Permanent
from integrations.github import Pull
from integrations.github.api import web_url_of
from integrations.tracker import TICKET_KEY
from routing.handlers.codebase import ci, pulls
from routing.handlers.codebase.view import github_of
from routing.handlers.context import HandlerContext
from routing.models import Decision, Repo
from routing.router import Route
from routing.workspaces.actions.parameters import BRANCH

# What stands in a branch's place and describes a pull request. "Bo's branch" comes as "Bo's".
DESCRIBED = re.compile(
    rf"{pulls.ANY.pattern}|(?:^| )(?:pr|pull request)$|['’]s$|^my$|^\d{{1,9}}$", re.I
)
POINTS_BACK = re.compile(
    r"\b(?:it|this|that)(?: one)?(?=\W*$| (?:on|onto|to|now|out|please|pls|at|once|when)\b)"
    r"|\bre-?(?:run|try)|\bagain\b",
    re.IGNORECASE,
)
SEVERAL_CLAUSES = re.compile(r"[,;.] |\n|\b(?:for|because|since|so)\b", re.IGNORECASE)


def described(context: HandlerContext, repo: Repo, words: str) -> str:
    """The branch of "PR 12", "Bo's branch" and the like. Raises Permanent if there is none."""
    if words.isdecimal():
        return _head(pulls.read(repo, int(words)))
    text = re.sub(r"(?i)\bbranch\b", "PR", context.text.replace(context.request.wait, ""))
    for said in words, text:
        if pull := pulls.named(context, repo, said) or _of_ticket(repo, said):
            return _head(pull)
    if branch := _in_thread(context, repo):
        return branch
    raise Permanent("I can't tell which pull request you mean. Ask again with its number.")


def implied(context: HandlerContext, repo: Repo) -> str | None:
    """For a request that gives no branch, as "ship ENG-4" and "test it" do.

    It is "" if what it points at has no branch of its own, and None if it points at nothing.
    """
    if pulls.ANY.search(context.request.wait):  # "Ship it once PR 12 is merged."
        return None
    text = context.text.replace(context.request.wait, "")
    if TICKET_KEY.search(text) and not SEVERAL_CLAUSES.search(text):
        pull = _of_ticket(repo, text)
        return _head(pull) if pull else ""
    if POINTS_BACK.search(text):
        return _in_thread(context, repo)
    return None if context.request.stated else _of_last_run(context, repo)


def ci_run_meant(context: HandlerContext) -> str:
    """The address of the CI run that "rerun it" is about."""
    page = re.compile(rf"{re.escape(web_url_of(settings.GITHUB_API_URL))}/[\w./-]+/runs/\d+")
    texts = [context.text, *(turn.full_text for turn in reversed(context.turns))]
    found = next(filter(None, map(page.search, texts)), None)
    return found[0] if found and POINTS_BACK.search(context.text) else ""


def _of_ticket(repo: Repo, text: str) -> Pull | None:
    key = TICKET_KEY.search(text)
    found = pulls.open_for(repo, key[0]) if key else []
    if found[1:]:
        raise Permanent("Several pull requests name that ticket. Ask again with one's number.")
    return found[0] if found else None


def _head(pull: Pull) -> str:
    if pull.from_fork:
        raise Permanent(f"PR {pull.number} comes from a fork, so I ran nothing.")
    if pull.state != "open":
        raise Permanent(f"PR {pull.number} is {pull.state}, so I ran nothing. Name a branch.")
    return pull.head


def _in_thread(context: HandlerContext, repo: Repo) -> str | None:
    """The branch of the run, pull request or CI result that the thread spoke of last."""
    if (branch := _of_last_run(context, repo)) is not None:
        return branch
    for turn in reversed(context.turns):
        try:
            if len(set(re.findall(pulls.LINKED, turn.full_text))) > 1:
                return ""
            number = pulls.number_in(turn.full_text, repo)
            pull = pulls.read(repo, number) if number else None
        except Permanent:
            return ""
        if pull:
            return _head(pull) if pull.state == "open" else ""
        if run := ci.run_linked(repo, turn.full_text):
            default = github_of(repo).repository(repo.github).default_branch
            return "" if run.branch == default else run.branch
    return None


def _of_last_run(context: HandlerContext, repo: Repo) -> str | None:
    """If the thread's latest request was a run. Its branch may be in nobody's words."""
    earlier = Decision.objects.filter(
        message__thread=context.thread, message__lt=context.original.pk, kind=Decision.Kind.REQUEST
    )
    last = earlier.exclude(route__in=[Route.IGNORE, Route.CLARIFY]).order_by("pk").last()
    if not last or last.message.erased or not (run := HandlerContext.of(last).match.run):
        return None
    return run.parameters.get(BRANCH, "") if run.repo == repo.name else ""
