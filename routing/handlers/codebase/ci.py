"""Pull requests, their checks, and the logs of those that failed."""

import re
from contextlib import suppress

from integrations.chat import at_most, code, code_block, link, plain
from integrations.errors import Permanent
from integrations.git import secrecy
from integrations.github import Checks, CommitStatus, Pull, WorkflowJob, WorkflowRun
from integrations.process import last_lines
from routing.handlers.codebase import pulls
from routing.handlers.codebase.view import first_few, github_of
from routing.models import Repo

MAX_PULLS = 15
MAX_CHECKS = 30
MAX_LOGS = 3
MAX_QUOTED_CHARACTERS = 2000
MAX_DESCRIPTION_CHARACTERS = 400
VERDICTS = {
    "failing": "**CI is failing** on",
    "running": "**CI is still running** on",
    "unknown": "**I can't tell** whether CI passed on",
    "passed": "**CI passed** on",
    "none": "**I see no CI results** for",
}


def listing(repo: Repo, found: list[Pull], words: str) -> str:
    """`words` say what they are, as "open pull requests by ana" does."""
    words = f"{words.strip()} in {code(repo.name)}"
    if not found:
        return f"I found no {words}."
    lines = [
        f"- {_title(pull)} by {plain(pull.author)}"
        + (_reviewers(pull) if pull.state == "open" else f", {pull.state}")
        for pull in found[:MAX_PULLS]
    ]
    more = ["- and older ones"] if found[MAX_PULLS:] else []
    return "\n".join(
        [f"**{words[0].upper()}{words[1:]} ({len(found)})**, from GitHub", *lines, *more]
    )


def pull_status(
    repo: Repo, pull: Pull, *, with_comments: bool = False, with_diff: bool = False
) -> str:
    client = github_of(repo)
    state = "a draft" if pull.draft and pull.state == "open" else pull.state
    files = client.files(repo.github, pull.number)
    changed = f"It changes {first_few([file.path for file in files]) or 'no file'}."
    reviews = [
        f"{plain(name)} {did.replace('changes_requested', 'asked for changes')}."
        for name, did in reviews_of(repo, pull).items()
        if did != "commented"
    ]
    reviews = reviews or ["Nobody has approved it or asked for changes."]
    opening = f"{_title(pull)} by {plain(pull.author)} is {state}{_reviewers(pull)}."
    conflicts = "It has merge conflicts." if pull.has_conflicts else ""
    parts = [" ".join(filter(None, [opening, changed, *reviews, conflicts]))]
    if with_comments:
        said = review_comments(repo, pull.number)[-MAX_QUOTED_CHARACTERS:]
        parts += (
            ["Its latest review comments:", code_block(said)]
            if said
            else ["It has no review comments."]
        )
    elif description := pulls.without_secrets(pull.body).strip():
        parts += ["Its description begins:", code_block(description[:MAX_DESCRIPTION_CHARACTERS])]
    if with_diff and files:
        diff = "\n".join(f"{file.path}\n{pulls.patch_of(file)}" for file in files)
        heading = "Its diff begins:" if diff[MAX_QUOTED_CHARACTERS:] else "Its diff:"
        parts += [heading, code_block(diff[:MAX_QUOTED_CHARACTERS])]
    return "\n\n".join([*parts, checks(repo, pull.head_sha)])


def reviews_of(repo: Repo, pull: Pull) -> dict[str, str]:
    """Each reviewer's standing verdict. A comment does not take back an approval."""
    verdicts: dict[str, str] = {}
    for review in github_of(repo).review_comments(repo.github, pull.number):
        if review.verdict in ("approved", "changes_requested"):
            verdicts[review.author] = review.verdict
        elif review.verdict == "dismissed":
            verdicts[review.author] = "commented"
        elif review.author != pull.author:
            verdicts.setdefault(review.author, "commented")
    return verdicts


def pull_checks(repo: Repo, pull: Pull) -> str:
    return checks(repo, pull.head_sha, of=_title(pull))


def review_comments(repo: Repo, number: int) -> str:
    """As plain text, oldest first."""
    parts = []
    for note in github_of(repo).review_comments(repo.github, number):
        place = f"{note.path}:{note.line or 'a line that has since changed'}"
        if not secrecy.is_secret(note.path):
            parts.append(f"{note.author} ({note.verdict or place}): {note.body[:2000]}")
    return pulls.without_secrets("\n\n".join(parts))


def _title(pull: Pull) -> str:
    return link(f"#{pull.number} {pull.title}", pull.url)


def _reviewers(pull: Pull) -> str:
    waits = pull.reviewers and pull.state == "open"
    return f", waiting for {plain(', '.join(pull.reviewers))}" if waits else ""


def checks(repo: Repo, commit: str, *, of: str = "", log_lines: int = 12) -> str:
    """Opens with the verdict. `of` is Markdown for what the commit is the tip of."""
    client = github_of(repo)
    found = client.checks(repo.github, commit)
    place = f"{of} at {code(commit[:7])}" if of else code(commit[:7])
    lines = [
        f"- {link(one.name, one.url)}: {plain((one.conclusion or one.status).replace('_', ' '))}"
        + (f" ({plain(one.summary)})" if isinstance(one, CommitStatus) and one.summary else "")
        for one in found.results
    ]
    parts = ["\n".join([f"{VERDICTS[_verdict(found)]} {place}.", *at_most(MAX_CHECKS, lines)])]
    failed = [job for job in found.results if isinstance(job, WorkflowJob) and job.failed]
    for job in failed[:MAX_LOGS]:
        log = pulls.without_secrets(client.log_or_reason(repo.github, job))
        tail = last_lines(log, lines=log_lines, characters=log_lines * 100)
        steps = f" at {plain(', '.join(job.failed_steps))}" if job.failed_steps else ""
        parts += [f"{link(job.name, job.url)} failed{steps}. Its log ends:", code_block(tail)]
    unread = [f"Some results are missing. {plain(reason)}" for reason in found.unread]
    return "\n\n".join([*parts, *unread, "Read from GitHub Actions and commit statuses."])


def run_linked(repo: Repo, text: str) -> WorkflowRun | None:
    address = rf"/{re.escape(repo.github)}/actions/runs/(\d{{1,18}})"
    if repo.github and (found := re.search(address, text, re.IGNORECASE)):
        with suppress(Permanent):
            return github_of(repo).run(repo.github, int(found[1]))
    return None


def verdict_on(repo: Repo, commit: str) -> str:
    """A key of VERDICTS."""
    return _verdict(github_of(repo).checks(repo.github, commit))


def _verdict(found: Checks) -> str:
    if any(one.failed for one in found.results):
        return "failing"
    if not all(one.finished for one in found.results):
        return "running"
    return "unknown" if found.unread else "passed" if found.results else "none"
