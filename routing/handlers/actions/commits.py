"""The commit that a run is for. It is fixed when the run is asked for, and shown to approvers."""

import os
from dataclasses import dataclass
from pathlib import Path

from integrations import process
from integrations.errors import NotFound, Permanent
from integrations.git import Mirror
from integrations.git.command import Git, text
from integrations.github import GitHub
from routing.models import Repo, SavedAction, Workspace
from routing.services import github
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
        client = github_client(repo.workspace)
        branch = branch or client.repository(github_slug(repo)).default_branch
        found = client.tip(github_slug(repo), branch)
        return found and Tip(branch, *found)
    mirror = repos.fresh_mirror(repo, timeout=FETCH_SECONDS)
    branch = branch or mirror.default_branch
    for ref in f"refs/heads/{branch}", f"refs/tags/{branch}":
        if _has_ref(mirror, ref):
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


def github_client(workspace: Workspace) -> GitHub:
    if client := github.client(workspace):
        return client
    raise Permanent("GitHub is not connected. An admin can connect it in Settings.")


def github_slug(repo: Repo | None) -> str:
    if repo and repo.github:
        return repo.github
    raise Permanent("The action's repo is not on GitHub.")


def host_path() -> dict[str, str]:
    return {"PATH": os.environ.get("PATH", os.defpath)}


def short(commit: str) -> str:
    return commit[:10]


def _has_ref(mirror: Mirror, ref: str) -> bool:
    """By its exact name. git would also read "x-g1a2b3c4" as that commit, on whatever branch."""
    listed = Git(mirror.directory)("for-each-ref", "--format=%(refname)", ref)
    return ref in text(listed).splitlines()
