"""Plans and their results in words: for the card, the commit and the pull request."""

import re
import shlex

from integrations.chat import code, code_block, link, plain
from integrations.git import secrecy
from routing.conversations.links import console_url
from routing.handlers.codebase.prose import Prose
from routing.handlers.plan.editing import Made, is_ci_file
from routing.handlers.plan.types import Change, Plan
from routing.models import Approval, Repo

SKIPS_CI = (
    "The commit carries `[skip ci]`, as no admin has allowed CI on Relay's code. If you squash or"
    " rebase it, take that out of the message, or CI is skipped on the base branch too."
)


def unlinked(text: str) -> str:
    """On GitHub "@ana" notifies Ana and "fixes #1" closes an issue, in commits and titles too."""
    return re.sub(r"[@#](?=\w)", "\\g<0>\N{WORD JOINER}", text)


def inert(text: str) -> str:
    return plain(unlinked(text))


for_github = Prose(escape=inert)


def plan_sections(plan: Plan, prose: Prose) -> list[str]:
    steps = [f"{number}. {prose.line(step)}" for number, step in enumerate(plan.steps, 1)]
    files = [f"- {code(path)}{_remark(path)}" for path in plan.files]
    risks = [f"- {prose.line(risk)}" for risk in plan.risks] or ["- None found."]
    return [
        f"**Goal:** {prose.line(plan.goal)}",
        "\n".join(["**Steps**", *steps]),
        "\n".join(["**Files**", *files]),
        "\n".join(["**Risks**", *risks]),
        f"**How it will be checked:** {prose.line(plan.checks)}",
    ]


def _remark(path: str) -> str:
    if secrecy.is_secret(path):
        return " **(may hold secrets, so I will not change it)**"
    return " **(a CI workflow)**" if is_ci_file(path) else ""


def promise(change: Change, repo: Repo) -> str:
    """What approving does."""
    if change.is_follow_up:
        push = f"push a further commit to {code(change.branch)}"
    elif change.github:
        push = f"push it to the new branch {code(change.branch)} and open a draft pull request"
        push += f" into {code(change.base_branch)}"
        push += f", linked from {plain(change.ticket)}" if change.ticket else ""
    else:
        push = f"push it to the new branch {code(change.branch)}, with no pull request"
    check = "This repo has no check command, so nothing will be run."
    if repo.check_command:
        check = f"I first run {code(shlex.join(repo.check_command))}, if this host has a sandbox."
    ci = "The push **will start CI**." if repo.allow_ci else "The commit will skip CI."
    return f"Once this is approved I make the change and {push}. {check} {ci}"


def commit_message(change: Change, approval: Approval, *, allow_ci: bool) -> str:
    lines = [change.plan.title + ("" if allow_ci else " [skip ci]"), "", change.plan.goal, ""]
    lines.append(f"Requested-by: {approval.decision.author}")
    lines.append(f"Approved-by: {approval.approved_by}")
    return unlinked("\n".join(lines)) + "\n"


def provenance(approval: Approval, *, by: str = "Relay with Claude") -> str:
    url = approval.decision.message.url
    url = url or console_url(approval.workspace, f"approvals/{approval.pk}/")
    request = f"{link('a request', url)} by {inert(approval.decision.author.name)}"
    approver = inert(str(approval.approved_by))
    return f"Written by {by} for {request}. Approved by {approver}."


def findings(change: Change, made: Made, prose: Prose) -> list[str]:
    """What a reviewer must know about the result."""
    parts = [prose(made.summary)]
    if made.unfinished:
        parts.append(f"**Unfinished:** {prose.line(made.unfinished)}")
    planned = set(change.plan.files)
    for heading, paths in (
        ("Changed outside the plan", [path for path in made.files if path not in planned]),
        ("In the plan but not changed", sorted(planned - set(made.files))),
    ):
        if paths:
            parts.append(f"**{heading}:** {', '.join(map(code, paths))}")
    parts.append(f"**Checks:** {made.checks}")
    return [*parts, code_block(made.check_output)] if made.check_output else parts


def pull_body(change: Change, made: Made, approval: Approval) -> str:
    parts = [
        provenance(approval, by="Relay") if change.reverts else provenance(approval),
        change.ticket and f"Ticket: {link(change.ticket, change.ticket_url)}",
        *findings(change, made, for_github),
    ]
    if made.skips_ci:
        parts.append(SKIPS_CI)
    parts += ["### The approved plan", *plan_sections(change.plan, for_github)]
    parts.append(f"Commit {made.commit}, on top of {made.parent}.")
    if change.is_follow_up:
        parts.insert(0, f"## Further commit: {inert(change.plan.title)}")
    return "\n\n".join(filter(None, parts))
