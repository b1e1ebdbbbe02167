"""The commit that a run is for. It is fixed when the run is asked for, and shown to approvers."""

import os
from dataclasses import dataclass
from pathlib import Path

from integrations import process
from integrations.errors import NotFound, Permanent
from integrations.git import Mirror
from routing.handlers.codebase.view import github_of
from routing.models import Repo, SavedAction
from routing.workspaces import repos

FETCH_SECONDS = 30  # Short, since the thread's other requests wait for this fetch.
CHECKOUT_SECONDS = 600


@dataclass(frozen=True)
class Tip:
    branch: str
    commit: str
    subject: str


def newest(action: SavedAction, repo: Repo, branch: str) -> Tip | None:
    """The tip of a branch or tag, or else of the default branch. None if there is no such name."""
    if action.runner == SavedAction.Runner.GITHUB:
        client = github_of(repo)
        branch = branch or client.repository(repo.github).default_branch
        found = client.tip(repo.github, branch)
        return found and Tip(branch, *found)
    mirror = repos.fresh_mirror(repo, timeout=FETCH_SECONDS)
    branch = branch or mirror.default_branch
    for ref in f"refs/heads/{branch}", f"refs/tags/{branch}":
        if mirror.find(ref):
            last = mirror.at(ref).log(limit=1)[0]
            return Tip(branch, last.id, last.subject)
    return None


def check_out(repo: Repo, commit: str, folder: Path) -> Mirror:
    """Clone Relay's mirror into the folder."""
    mirror = repos.mirror(repo)
    # Another machine may have taken the request.
    if not ((mirror.is_fetched and mirror.find(commit)) or repos.fresh_mirror(repo).find(commit)):
        raise NotFound(f"{repo} no longer has commit {short(commit)}. Ask again.")
    for step in (
        ["clone", "--quiet", "--shared", "--no-checkout", str(mirror.directory), "."],
        ["remote", "set-url", "origin", repo.url],
        ["checkout", "--quiet", "--detach", commit],
    ):
        done = process.run(["git", *step], cwd=folder, env=host_path(), timeout=CHECKOUT_SECONDS)
        if not done.ok:
            raise Permanent(f"{repo} could not be checked out: git {step[0]} failed.")
    return mirror


def host_path() -> dict[str, str]:
    return {"PATH": os.environ.get("PATH", os.defpath)}


def short(commit: str) -> str:
    return commit[:10]
