"""Where a code task starts: its base branch, and the ticket or pull request that it is about."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from integrations.chat import code, plain
from integrations.errors import NotFound, Permanent
from integrations.github import Pull, WorkflowRun
from integrations.tracker import TICKET_KEY, Ticket
from routing.handlers.codebase import ci, pulls, terms
from routing.handlers.codebase.view import View, github_of
from routing.handlers.plan.task import Task
from routing.handlers.plan.types import CannotPlan
from routing.handlers.tickets import reading
from routing.services import github

LOG_LINES = 80
NAME = (
    r"(?:the )?(?P<before>branch )?[`\"“]?(?:origin/)?"
    r"(?P<name>\w[\w./-]*\w)[`\"”]?(?P<after> branch)?"
)
# After these words a name is meant as the base, whether or not there is such a branch.
SURE_BASE = re.compile(
    r"\b(?:(?:prs?|pull request) (?:against|into|targeting)|base branch(?: is|:)?"
    rf"|branch(?:ed|ing)? off(?: of)?) {NAME}",
    re.IGNORECASE,
)
MAYBE_BASE = re.compile(
    rf"\b(?P<cue>against|onto|off(?: of)?|target(?:ing)?|on"
    rf"|in|into|to|start(?:ing)? from|for) (?={NAME})",
    re.I,
)
AS_AN_EXAMPLE = re.compile(
    r"\b(?:like|as|similar to|same as|unlike)(?: \w+){0,3}"
    r" (?:prs? ?#?\d+|#\d+|pull request \d+|http\S+|(?:my|\w+['’]s) (?:pr|pull request)\b)",
    re.IGNORECASE,
)
REVIEW_COMMENTS = re.compile(
    r"\b(?:review(?:er)?(?:['’]?s)?|pr) (?:comments?|feedback|notes)\b", re.I
)
THE_PULL = re.compile(
    r"\b(?:this|that|the) (?:pr|pull request)\b(?! (?:against|into))|\bfailing\b"
    r"|\bfix (?:it|this|that)\W*$",
    re.IGNORECASE,
)
RED_CI = re.compile(
    r"\b(?:fix|failing|broken|red) (?:the )?(?:ci|build|pipeline|checks|tests?)\b"
    r"|\b(?:ci|build|pipeline|checks|tests?) (?:is |are )?(?:fail\w*|broken|red)\b",
    re.IGNORECASE,
)
NEW_BRANCH = re.compile(
    r"\b(?:new|separate|another|different|fresh|its own) (?:pr|pull request|branch)\b"
    r"|\bseparately\b",
    re.IGNORECASE,
)
# Elsewhere a bare number is as likely a status code or a limit.
BARE_NUMBER = re.compile(
    r"\b(?:ci|build|checks?|tests?|comments?|feedback|conflicts?)"
    r" (?:on|in) (\d{1,6})(?=\W*$|[,;])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Origin:
    view: View  # At the commit to start from.
    base_branch: str
    adds_to_own_branch: bool = False
    pull: Pull | None = None
    failed_commit: str = ""  # Of the red CI that the request links to or speaks of.

    def evidence(self) -> dict[str, str]:
        """What Claude is told about it."""
        repo, pull = self.view.repo, self.pull
        commit = pull.head_sha if pull else self.failed_commit
        facts = {"ci": ci.checks(repo, commit, log_lines=LOG_LINES)} if commit else {}
        if pull:
            facts["pull_request"] = pulls.without_secrets(f"#{pull.number} {pull.title}")
            facts["review_comments"] = ci.review_comments(repo, pull.number)[-20_000:]
        return facts


def find(task: Task, view: View) -> Origin:
    """Raises CannotPlan rather than start from another place than the one that was named."""

    def on(branch: str, **more: Any) -> Origin:
        if not view.mirror.find(f"refs/heads/{branch}"):
            raise CannotPlan(
                f"{code(task.repo.name)} has no branch {code(branch)}, so I have no plan."
            )
        return Origin(view.at(f"refs/heads/{branch}"), branch, **more)

    own = task.own_branch
    wants_new = any(map(NEW_BRANCH.search, [task.context.text, *task.changes_asked]))
    if own and (wants_new or not is_open(view, own)):
        own = ""
    named = base_named(task, view)
    pull = _pull_meant(task, own)
    if named:
        start = on(named, pull=pull, adds_to_own_branch=named == own)
        return _with_red_ci(task, start)
    if pull and pull.state == "open":
        if pull.from_fork:
            raise CannotPlan(f"PR {pull.number} comes from a fork, which I can't read or build on.")
        return on(pull.head, pull=pull, adds_to_own_branch=pull.head == own)
    if own:
        return on(own, adds_to_own_branch=True)
    default = view.mirror.default_branch
    if run := _run_linked(task):
        branch = run.branch if view.mirror.branch_holds(run.branch, run.sha) else default
        return on(branch, failed_commit=run.sha)
    return _with_red_ci(task, Origin(view, default, pull=pull))


def _with_red_ci(task: Task, start: Origin) -> Origin:
    """In "fix the build", what is to be fixed is in the branch's CI log."""
    commit, is_about_ci = start.view.snapshot.id, not start.pull and RED_CI.search(task.request)
    with suppress(Permanent):
        if is_about_ci and ci.verdict_on(task.repo, commit) == "failing":
            return replace(start, failed_commit=commit)
    return start


def base_named(task: Task, view: View) -> str:
    """The latest words win. A branch with an everyday name counts only where it is used as one."""
    known = set(view.mirror.names("heads"))
    for text in reversed([task.request, *task.changes_asked]):
        text = text[: terms.MAX_CHARACTERS]
        if sure := SURE_BASE.search(text):
            return view.mirror.default_branch if sure["name"] == "default" else sure["name"]
        for found in MAYBE_BASE.finditer(text):
            name, called_one = found["name"], found["before"] or found["after"]
            ends_the_clause = re.match(r"\W*(?:$|instead)|[,;:.]", text[found.end("name") :])
            strong_cue = found["cue"].lower() in ("against", "onto", "on", "off", "off of")
            if name in known:
                is_folder = view.snapshot.files(name) and not called_one
                if not is_folder and (
                    called_one or not name.isalpha() or (strong_cue and ends_the_clause)
                ):
                    return name
            elif called_one and not name.isalpha():
                return name
    return ""


def ticket_meant(task: Task) -> Ticket | None:
    """The one ticket that the request names, or the thread's after "fix it"."""
    context, request = task.context, task.request
    says_no_more = not terms.of(
        terms.subject(context, [task.repo], request), ignoring=["ticket", "issue"]
    )
    keys = TICKET_KEY.findall(request)
    if says_no_more and not keys and "://" not in request:
        request += f" {context.thread.ticket}"
    found = reading.named(context, request)
    if keys and says_no_more and not found:
        raise CannotPlan(f"I can't find {plain(keys[0].upper())} in any tracker that I may use.")
    return found[0][1] if len(found) == 1 else None


def is_open(view: View, branch: str) -> bool:
    """Whether one of Relay's branches can take a further commit."""
    tip = view.mirror.find(f"refs/heads/{branch}")
    if tip is None or view.mirror.branch_holds(view.mirror.default_branch, tip):
        return False
    client = github.client(view.repo.workspace) if view.repo.github else None
    pull = client.find_pull(view.repo.github, head=branch) if client else None
    return pull is None or pull.state == "open"


def _pull_meant(task: Task, own: str) -> Pull | None:
    repo, request = task.repo, AS_AN_EXAMPLE.sub(" ", task.request)
    try:
        if pull := pulls.named(task.context, repo, request):
            return pull
        if repo.github and (bare := BARE_NUMBER.search(request)):
            with suppress(NotFound):
                if (pull := pulls.read(repo, int(bare[1]))).state == "open":
                    return pull
        is_needed = REVIEW_COMMENTS.search(request)
        if is_needed or (
            THE_PULL.search(request) and repo.github and github.client(repo.workspace)
        ):
            if own:
                return github_of(repo).find_pull(repo.github, head=own)
            if in_thread := pulls.number_in_thread(task.context, repo):
                with suppress(NotFound):
                    return pulls.read(repo, in_thread)
    except Permanent as error:
        if re.search(r"#\d", request) and not re.search(r"(?i)\bprs?\b|\bpr\d|\bpull\b", request):
            return None  # A bare "#12" may be an issue, or a colour.
        raise CannotPlan(f"I can't read that pull request. {plain(str(error))}") from None
    if is_needed:
        raise CannotPlan("Which pull request? Ask again with its number.")
    return None


def _run_linked(task: Task) -> WorkflowRun | None:
    texts = [task.request]
    if THE_PULL.search(task.request):
        texts += [attachment.text for attachment in task.context.attachments]
        texts += [turn.full_text for turn in reversed(task.context.turns)]
    return next(filter(None, (ci.run_linked(task.repo, text) for text in texts)), None)
