"""A repo at one commit, and how to point people at places in it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote

from django.conf import settings

from integrations.chat import code, link, plain
from integrations.errors import Permanent, ServiceError
from integrations.git import Mirror, Snapshot
from integrations.github import GitHub
from integrations.github.api import web_url_of
from routing.models import Repo, Workspace
from routing.services import github
from routing.workspaces import repos

MAX_NAMES = 10
PATIENCE_SECONDS = 5  # For a fetch, where an earlier one can stand in.
FRESH_SECONDS = 2  # A burst of questions costs the repo's server one fetch.


@dataclass(frozen=True)
class View:
    repo: Repo
    mirror: Mirror
    snapshot: Snapshot
    stale: str = ""  # Why it could not be fetched just now.

    @classmethod
    def fresh(cls, repo: Repo) -> Self:
        mirror = repos.fresh_mirror(repo)
        return cls(repo, mirror, mirror.at())

    @classmethod
    def best_available(cls, repo: Repo) -> Self:
        mirror = repos.mirror(repo)
        if not mirror.is_fetched:
            return cls.fresh(repo)
        just_fetched = time.time() - mirror.fetched_at < FRESH_SECONDS
        try:
            if repo.url.startswith("/") or not just_fetched:
                repos.fresh_mirror(repo, timeout=PATIENCE_SECONDS)
        except ServiceError as error:
            return cls(repo, mirror, mirror.at(), stale=str(error))
        return cls(repo, mirror, mirror.at())

    def at(self, revision: str) -> Self:
        return replace(self, snapshot=self.mirror.at(revision))

    @property
    def label(self) -> str:
        return f"{code(self.repo.name)} at {self.cite_commit(self.snapshot.id)}"

    @property
    def warning(self) -> str:
        if not self.stale:
            return ""
        return f"My copy of {code(self.repo.name)} may be out of date. {plain(self.stale)}"

    def cite(self, path: str, first: int = 0, last: int = 0) -> str:
        label, anchor = path, ""
        if first:
            label, anchor = f"{path}:{first}", f"#L{first}"
        if last:
            label, anchor = f"{label}-{last}", f"{anchor}-L{last}"
        return _link(self.repo, label, f"blob/{self.snapshot.id}/{quote(path)}{anchor}")

    def cite_commit(self, commit: str) -> str:
        return cite_commit(self.repo, commit)


def cite_commit(repo: Repo, commit: str) -> str:
    return _link(repo, commit[:7], f"commit/{commit}")


def first_few(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_NAMES} more" if names[MAX_NAMES:] else ""
    return ", ".join(map(code, names[:MAX_NAMES])) + more


def _link(repo: Repo, label: str, page: str) -> str:
    if not repo.github:
        return code(label)
    return link(label, f"{web_url_of(settings.GITHUB_API_URL)}/{repo.github}/{page}")


def github_of(repo: Repo) -> GitHub:
    """Raises Permanent with the reason if the repo's pull requests are out of reach."""
    if not repo.github:
        raise Permanent(f"The repo {repo.name} is not on GitHub.")
    return github_client(repo.workspace)


def github_client(workspace: Workspace) -> GitHub:
    if client := github.client(workspace):
        return client
    raise Permanent("GitHub is not connected. An admin can connect it in Settings.")
