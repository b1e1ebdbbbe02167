"""What Claude can call to read the open repo's pull requests."""

from typing import Literal

from integrations.claude import Tool
from integrations.errors import NotFound
from integrations.git import secrecy
from routing.handlers.codebase import ci, pulls
from routing.handlers.codebase.tools import CHARACTERS_PER_READ, CodeTools
from routing.handlers.codebase.view import github_of
from routing.models import Repo


class PullTools:
    def __init__(self, code: CodeTools) -> None:
        self._code = code

    @property
    def _repo(self) -> Repo:
        return self._code.view.repo

    def tools(self) -> list[Tool]:
        return [self.list_pulls, self.read_pull, self.read_patch, self.checks]

    def list_pulls(self, state: Literal["open", "merged", "closed"], login: str) -> str:
        """Pull requests, with whose review each waits for. A GitHub login narrows to those by that
        person or waiting for them; "" does not narrow."""
        found = [
            pull
            for pull in pulls.read_all(self._repo, state)
            if login.lower() in map(str.lower, ("", pull.author, *pull.reviewers))
        ]
        return ci.listing(self._repo, found, f"{state} pull requests")

    def read_pull(self, number: int) -> str:
        """A pull request: its head commit, its review comments and as much of its diff as fits."""
        client, slug = github_of(self._repo), self._repo.github
        pull = client.pull(slug, number)
        parts = [
            f"#{pull.number} {pull.title}\n{pull.url}\n{pull.state}, by {pull.author},"
            f" from {pull.head} at {pull.head_sha} into {pull.base}",
            secrecy.mask(pull.body[:4000]),
            ci.review_comments(self._repo, number)[-CHARACTERS_PER_READ // 2 :],
        ]
        room = CHARACTERS_PER_READ - sum(map(len, parts))
        for file in client.files(slug, number):
            patch = pulls.patch_of(file)
            fits = len(patch) <= room
            room -= len(patch) if fits else 0
            parts.append(f"{file.path} ({file.status})\n{patch if fits else '[See read_patch.]'}")
        return "\n\n".join(parts)

    def read_patch(self, number: int, path: str) -> str:
        """One file's part of a pull request's diff."""
        for file in github_of(self._repo).files(self._repo.github, number):
            if file.path == path:
                return pulls.patch_of(file)
        raise NotFound("The pull request does not change that file.")

    def checks(self, commit: str) -> str:
        """The CI checks on a commit or branch, and the end of each failed job's log."""
        commit = self._code.view.mirror.find(commit) or commit
        return ci.checks(self._repo, commit, log_lines=80)
