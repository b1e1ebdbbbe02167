"""Relay's own bare copy of a repo: the only place where it reads, commits and pushes from."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal
from uuid import uuid4

from filelock import FileLock, Timeout

from integrations.errors import NotFound, Permanent, Retryable
from integrations.git.command import Git, GitFailed, text
from integrations.git.remote import Remote, explain
from integrations.git.snapshot import Snapshot

BRANCH_PREFIX = "relay/"
TRANSFER_SECONDS = 600
DEFAULT_BRANCH_SECONDS = 3600  # Asking makes the server list every ref, so it is done seldom.
# In a local repo the receiving git is Relay's own process too, but it reads that repo's settings.
LOCAL_RECEIVER = (
    "git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c receive.autogc=false"
    " -c receive.denyCurrentBranch=refuse receive-pack"
)
REVISION = re.compile(r"\w[\w./@+#~^-]{0,250}")


class BranchMoved(Permanent):
    """The branch holds commits that the pushed one does not build on."""


class Mirror:
    def __init__(self, directory: Path, remote: Remote) -> None:
        self.directory = directory
        self._remote = remote
        self._git = Git(directory)
        self._stamp = directory / "relay-fetched"

    @property
    def is_fetched(self) -> bool:
        return self._stamp.exists()

    @property
    def fetched_at(self) -> float:
        """When the last fetch ended, in seconds since the epoch; 0 if none has."""
        return self._stamp.stat().st_mtime if self.is_fetched else 0

    @property
    def default_branch(self) -> str:
        return text(self._git("symbolic-ref", "HEAD")).removeprefix("refs/heads/")

    def refresh(self, *, timeout: float = TRANSFER_SECONDS) -> None:
        """Make the mirror if need be, and bring its branches and tags up to date."""
        with self._alone(timeout):
            first = not self.is_fetched
            if first:
                self._git("init", "--bare", "--quiet", "--template=")
            self._talk(
                *("fetch", "--quiet", "--prune", "--no-write-fetch-head", self._remote.url),
                *("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"),
                timeout=timeout,
            )
            age = time.time() - (self.directory / "HEAD").stat().st_mtime
            if first or age > DEFAULT_BRANCH_SECONDS or not self.find("HEAD"):
                self._learn_default_branch(timeout)
            self._stamp.touch()

    def find(self, revision: str) -> str | None:
        """The id of the commit that a branch, tag or abbreviated id names."""
        if not REVISION.fullmatch(revision) or ".." in revision:
            return None
        # Git would read "refs/heads/x-g1a2b3c4" as a description of the commit 1a2b3c4.
        if revision.startswith("refs/"):
            names = self._git("for-each-ref", "--format=%(refname)", revision)
            if revision not in text(names).split("\n"):
                return None
        found = self._git(
            "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}", accept=(0, 1)
        )
        return text(found) or None

    def names(self, kind: Literal["heads", "tags"]) -> list[str]:
        """The branches or the tags, newest first."""
        order = ("--sort=-version:refname", "--sort=-creatordate")
        listing = self._git("for-each-ref", *order, "--format=%(refname:strip=2)", f"refs/{kind}")
        return text(listing).split()

    def at(self, revision: str = "HEAD") -> Snapshot:
        if commit := self.find(revision):
            return Snapshot(self._git, commit)
        if revision == "HEAD":
            raise NotFound("The repo has no commits on its default branch.")
        raise NotFound("The repo has no such branch, tag or commit.")

    def branch_holds(self, branch: str, commit: str) -> bool:
        tip = self.find(f"refs/heads/{branch}")
        return bool(tip and self.find(commit)) and not self._git(
            "rev-list", "--max-count=1", commit, f"^{tip}"
        )

    def push(self, commit: str, *, branch: str) -> None:
        """Never forced, so sending the same commit again is harmless."""
        if not branch.startswith(BRANCH_PREFIX) or branch == self.default_branch:
            raise Permanent(f"Relay pushes only to its own {BRANCH_PREFIX} branches.")
        self._push(commit, branch)

    def check_push(self, *, timeout: float) -> None:
        """Raise unless the server would take a push. Nothing is sent."""
        self._push("HEAD", f"{BRANCH_PREFIX}{uuid4().hex}", "--dry-run", timeout=timeout)

    def _push(
        self, commit: str, branch: str, *options: str, timeout: float = TRANSFER_SECONDS
    ) -> None:
        receiver = [f"--receive-pack={LOCAL_RECEIVER}"] if self._remote.is_local else []
        self._talk(
            *("push", "--quiet", "--no-verify", *options, *receiver),
            *(self._remote.url, f"{commit}:refs/heads/{branch}"),
            timeout=timeout,
        )

    def _learn_default_branch(self, timeout: float) -> None:
        listing = self._talk("ls-remote", "--symref", self._remote.url, "HEAD", timeout=timeout)
        if found := re.search(r"^ref: (refs/heads/\S+)\tHEAD$", listing, re.MULTILINE):
            self._git("symbolic-ref", "HEAD", found[1])
        elif not self.find("HEAD"):  # The remote's HEAD is detached, or names no branch.
            branches = text(self._git("for-each-ref", "--format=%(refname)", "refs/heads")).split()
            own = f"refs/heads/{BRANCH_PREFIX}"
            usual = ["refs/heads/main", *(name for name in branches if not name.startswith(own))]
            if head := next((name for name in usual if name in branches), None):
                self._git("symbolic-ref", "HEAD", head)

    def _talk(self, *arguments: str, timeout: float = TRANSFER_SECONDS) -> str:
        try:
            return text(self._git(*arguments, settings=self._remote.settings(), timeout=timeout))
        except GitFailed as failure:
            if arguments[0] == "push" and "! [rejected]" in failure.detail:
                raise BranchMoved("Someone else has pushed to the branch meanwhile.") from None
            raise explain(failure) from None

    @contextmanager
    def _alone(self, timeout: float) -> Iterator[None]:
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with FileLock(self.directory / "relay-busy", timeout=timeout):
                # A power cut leaves git's locks behind, and they would block every later fetch.
                for lock in [
                    *self.directory.glob("*.lock"),
                    *self.directory.glob("refs/**/*.lock"),
                ]:
                    if time.time() - lock.stat().st_mtime > TRANSFER_SECONDS:
                        lock.unlink()
                yield
        except Timeout:
            raise Retryable("The repo is still being fetched.") from None
