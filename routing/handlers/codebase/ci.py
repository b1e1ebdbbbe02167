"""Pull requests, their checks, and the logs of those that failed."""

from integrations.chat import code, code_block, link, plain
from integrations.github import Checks, CommitStatus, Job
from integrations.process import last_lines
from routing.handlers.codebase import pulls
from routing.handlers.codebase.view import github_of
from routing.models import Repo

MAX_PULLS = 15
CLOSED_PULLS_READ = 50
MAX_CHECKS = 30
MAX_LOGS = 3


def list_pulls(repo: Repo, state: str = "open") -> str:
    """`state` is open, merged or closed. The most recently opened come first."""
    asked, limit = ("open", MAX_PULLS + 1) if state == "open" else ("closed", CLOSED_PULLS_READ)
    found = github_of(repo).pulls(repo.github, state=asked, limit=limit)
    found = [pull for pull in found if state in (asked, pull.state)]
    if not found:
        return f"I found no {state} pull requests in {code(repo.name)}."
    lines = [
        f"- {link(f'#{pull.number} {pull.title}', pull.url)} by {plain(pull.author)}"
        for pull in found[:MAX_PULLS]
    ]
    more = ["- and older ones"] if found[MAX_PULLS:] else []
    heading = f"**{state.title()} pull requests in {code(repo.name)}**, of any author and date"
    return "\n".join([heading, *lines, *more])


def pull_status(repo: Repo, number: int) -> str:
    pull = github_of(repo).pull(repo.github, number)
    state = "a draft" if pull.draft and pull.state == "open" else pull.state
    heading = (
        f"{link(f'#{pull.number} {pull.title}', pull.url)} by {plain(pull.author)} is {state}."
    )
    return f"{heading}\n\n{checks(repo, pull.head_sha)}"


def checks(repo: Repo, commit: str, *, of: str = "", log_lines: int = 12) -> str:
    """Opens with the verdict. `of` is Markdown for what the commit is the tip of."""
    client = github_of(repo)
    found = client.checks(repo.github, commit)
    place = f"{of} at {code(commit[:7])}" if of else code(commit[:7])
    lines = [
        f"- {link(one.name, one.url)}: {plain((one.conclusion or one.status).replace('_', ' '))}"
        + (f" ({plain(one.summary)})" if isinstance(one, CommitStatus) and one.summary else "")
        for one in found.results[:MAX_CHECKS]
    ]
    parts = ["\n".join([_verdict(found, place), *lines])]
    failed = [job for job in found.results if isinstance(job, Job) and job.failed]
    for job in failed[:MAX_LOGS]:
        log = pulls.without_secrets(client.log_or_reason(repo.github, job))
        tail = last_lines(log, lines=log_lines, characters=log_lines * 100)
        steps = f" at {plain(', '.join(job.failed_steps))}" if job.failed_steps else ""
        parts += [f"{link(job.name, job.url)} failed{steps}. Its log ends:", code_block(tail)]
    unread = [f"Some results are missing. {plain(reason)}" for reason in found.unread]
    return "\n\n".join([*parts, *unread, "Read from GitHub Actions and commit statuses."])


def _verdict(found: Checks, place: str) -> str:
    if any(one.failed for one in found.results):
        return f"**CI is failing** on {place}."
    if not all(one.finished for one in found.results):
        return f"**CI is still running** on {place}."
    if found.unread:
        return f"**I can't tell** whether CI passed on {place}."
    return (
        f"**CI passed** on {place}." if found.results else f"**I see no CI results** for {place}."
    )
