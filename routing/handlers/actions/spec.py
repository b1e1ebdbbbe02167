"""Exactly what a request would run."""

import hashlib
import json
import shlex
from collections.abc import Mapping
from typing import Literal
from urllib.parse import urlsplit

from integrations.chat import code, code_block, plain
from integrations.git import BRANCH_PREFIX
from integrations.operations import Value
from integrations.process import mask
from routing.approvals import Proposal
from routing.handlers.actions.commits import Tip, short
from routing.models import Repo
from routing.models.actions import WEBHOOK_URL, SavedAction
from routing.workspaces.actions.parameters import BRANCH, PYTHON, fill_command

MAX_SUBJECT_LENGTH = 100


class RunSpec(Value):
    version: Literal[1] = 1
    action_id: int
    name: str
    repo_id: int | None
    parameters: dict[str, str]
    fingerprint: str
    commit: str  # "" with no repo.


def fingerprint(action: SavedAction, repo: Repo | None) -> str:
    """Changes when the action would do something other than what was asked for or approved."""
    definition = [
        *(action.runner, action.command, action.directory, action.workflow, action.parameters),
        *(action.secrets.get(WEBHOOK_URL), action.waits_for_approval),
        repo and (repo.url, repo.github),
    ]
    return hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()


def names_relay_branch(values: Mapping[str, str]) -> bool:
    """Any parameter may be used as a branch, and as origin/relay/x or refs/heads/relay/x too."""
    parts = (part for value in values.values() for part in value.lower().split("/")[:-1])
    return any(f"{part}/".endswith(BRANCH_PREFIX) for part in parts)


def title(name: str, repo: Repo | None, values: Mapping[str, str]) -> str:
    settings = ", ".join(f"{parameter} {value}" for parameter, value in values.items())
    return name + (f" on {repo}" if repo else "") + (f" ({settings})" if values else "")


def propose(
    action: SavedAction, repo: Repo | None, values: dict[str, str], tip: Tip | None
) -> Proposal:
    details = _what_it_does(action, repo, values, tip)
    if names_relay_branch(values):
        details += (
            "\n\nRelay wrote that branch. Its code would run outside the sandbox: read it first."
        )
    run_spec = RunSpec(
        action_id=action.pk,
        name=action.name,
        repo_id=repo.pk if repo else None,
        parameters=values,
        fingerprint=fingerprint(action, repo),
        commit=tip.commit if tip else "",
    )
    return Proposal(
        title=f"Run {title(action.name, repo, values)}",
        details=details,
        payload=run_spec.model_dump(mode="json"),
    )


def _what_it_does(
    action: SavedAction, repo: Repo | None, values: Mapping[str, str], tip: Tip | None
) -> str:
    place = plain(str(repo))
    if tip:
        subject = plain(tip.subject[:MAX_SUBJECT_LENGTH])
        place += f" at commit {code(short(tip.commit))} of {code(tip.branch)}, “{subject}”"
    match action.runner:
        case SavedAction.Runner.GITHUB:
            return (
                f"Starts the GitHub workflow {code(action.workflow)} in {place}."
                " If the branch has moved by then, nothing is started."
            )
        case SavedAction.Runner.WEBHOOK:
            host = urlsplit(action.secrets.get(WEBHOOK_URL, "")).hostname or ""
            return f"Sends a signed webhook to {code(host)}."
    folder = code(action.directory) if action.directory else "an empty folder"
    where = f"a fresh checkout of {place}" if repo else folder
    filled = {**values, PYTHON: PYTHON} | ({BRANCH: tip.branch} if tip else {})
    argv = (mask(part, action.secrets.values()) for part in fill_command(action.command, filled))
    return f"Runs this on Relay's host, in {where}:\n\n{code_block(shlex.join(argv))}"
