"""Pull requests, their checks, and the logs of those that failed."""

from integrations.chat import code, code_block, link, plain
from integrations.process import last_lines
from routing.handlers.codebase import pulls
from routing.handlers.codebase.view import github_of
from routing.models import Repo

MAX_PULLS = 15
CLOSED_PULLS_READ = 50
MAX_CHECKS = 30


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


def checks(repo: Repo, commit: str, *, log_lines: int = 12) -> str:
    client = github_of(repo)
    found = sorted(client.checks(repo.github, commit), key=lambda check: not check.failed)
    if not found:
        return f"No checks have run on {code(commit[:7])}."
    lines = [
        f"- {link(check.name, check.url)}: {plain(check.conclusion or check.status)}"
        + (f" ({plain(check.summary)})" if check.summary else "")
        for check in found[:MAX_CHECKS]
    ]
    parts = ["\n".join([f"**Checks on {code(commit[:7])} ({len(found)})**", *lines])]
    if found[0].failed:
        for job, log in client.failed_logs(repo.github, sha=commit):
            tail = last_lines(
                pulls.without_secrets(log), lines=log_lines, characters=log_lines * 100
            )
            steps = f" at {plain(', '.join(job.failed_steps))}" if job.failed_steps else ""
            parts += [f"{link(job.name, job.url)} failed{steps}. Its log ends:", code_block(tail)]
    return "\n\n".join(parts)
