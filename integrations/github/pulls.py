"""Pull requests and reviews. GitHub has no idempotency keys, so each write looks first."""

from collections.abc import Sequence
from itertools import islice

from integrations.chat import code
from integrations.github.api import GitHubApi, RequestDeclined, repo_path
from integrations.github.types import ChangedFile, Json, Pull, ReviewComment, ReviewNote

MAX_TITLE_LENGTH = 256
MAX_BODY_LENGTH = 65_536


class Pulls(GitHubApi):
    def pull(self, slug: str, number: int) -> Pull:
        return Pull.parse(self.get(_pull_path(slug, number)))

    def pulls(self, slug: str, *, state: str = "open", limit: int = 30) -> list[Pull]:
        """The most recently updated first."""
        found = self.each(f"{repo_path(slug)}/pulls", state=state, sort="updated", direction="desc")
        return [Pull.parse(pull) for pull in islice(found, limit)]

    def find_pull(self, slug: str, *, head: str) -> Pull | None:
        """The newest pull request from a branch of this repository, in any state."""
        # Without the owner, GitHub ignores the filter.
        owner = slug.partition("/")[0]
        found = self.get(f"{repo_path(slug)}/pulls", head=f"{owner}:{head}", state="all")
        return next((Pull.parse(pull) for pull in found if pull["head"]["ref"] == head), None)

    def open_pull(self, slug: str, *, head: str, base: str, title: str, body: str) -> Pull:
        """Open a draft for the branch, unless it has a pull request already."""
        if existing := self.find_pull(slug, head=head):
            return existing
        path = f"{repo_path(slug)}/pulls"
        fields = {
            "head": head,
            "base": base,
            "title": _cut(title, MAX_TITLE_LENGTH),
            "body": _cut(body, MAX_BODY_LENGTH),
        }
        try:
            response = self.call("POST", path, json={**fields, "draft": True})
        except RequestDeclined as refusal:
            if refusal.says("already exists") and (existing := self.find_pull(slug, head=head)):
                return existing
            if not refusal.says("draft pull requests are not supported"):
                raise
            response = self.call("POST", path, json={**fields, "draft": False})
        return Pull.parse(response.json())

    def describe_pull(self, slug: str, number: int, *, body: str) -> None:
        self.call("PATCH", _pull_path(slug, number), json={"body": _cut(body, MAX_BODY_LENGTH)})

    def files(self, slug: str, number: int) -> list[ChangedFile]:
        return [
            ChangedFile(file["filename"], file["status"], file.get("patch", ""))
            for file in self.each(f"{_pull_path(slug, number)}/files")
        ]

    def review_comments(self, slug: str, number: int) -> list[ReviewComment]:
        """The reviews, then the comments on lines. The REST API does not say which are resolved."""
        path = _pull_path(slug, number)
        reviews = [
            ReviewComment(_login(review), review["body"] or "", verdict=review["state"].lower())
            for review in self.each(f"{path}/reviews")
            if review["state"] != "PENDING"
        ]
        return reviews + [
            ReviewComment(_login(note), note["body"], path=note["path"], line=note.get("line") or 0)
            for note in self.each(f"{path}/comments")
        ]

    def merge_commit(self, slug: str, number: int) -> str:
        """The commit that a merge made, or "". This version of the API gives it only as an event.

        It needs no Issues permission. https://docs.github.com/en/rest/issues/events
        """
        events = self.each(f"{repo_path(slug)}/issues/{number:d}/events")
        return next((one["commit_id"] or "" for one in events if one["event"] == "merged"), "")

    def commit_subjects(self, slug: str, number: int) -> list[str]:
        """Oldest first."""
        commits = self.each(f"{_pull_path(slug, number)}/commits")
        return [commit["commit"]["message"].partition("\n")[0] for commit in commits]

    def diff(self, slug: str, number: int) -> str:
        path = _pull_path(slug, number)
        try:
            return self.call("GET", path, accept="application/vnd.github.diff").text
        except RequestDeclined as refusal:
            if refusal.status != 406:  # Too large to be sent whole.
                raise
        return "".join(
            f"diff --git a/{file.path} b/{file.path}\n--- a/{file.path}\n+++ b/{file.path}\n"
            f"{file.patch or '(binary, or too large to show)'}\n"
            for file in self.files(slug, number)
        )

    def review(
        self,
        slug: str,
        number: int,
        *,
        commit: str,
        body: str,
        notes: Sequence[ReviewNote] = (),
        key: str,
    ) -> str:
        """Post one review for each `key` and return its address. It comments, never approves."""
        path = f"{_pull_path(slug, number)}/reviews"
        marker = f"\n\n<!-- relay:{key} -->"
        for review in self.each(path):
            if marker.strip() in (review["body"] or ""):
                return review["html_url"]

        def post(text: str, inline: Sequence[ReviewNote]) -> str:
            comments = [
                {"path": note.path, "line": note.line, "side": "RIGHT", "body": note.body}
                for note in inline
            ]
            text = _cut(text, MAX_BODY_LENGTH - len(marker)) + marker
            fields = {"commit_id": commit, "event": "COMMENT", "body": text, "comments": comments}
            return self.call("POST", path, json=fields).json()["html_url"]

        try:
            return post(body, notes)
        except RequestDeclined as refusal:
            if refusal.status != 422 or not notes:
                raise
        # A single note outside the diff makes GitHub refuse the whole review.
        listed = (f"{code(f'{note.path}:{note.line}')}: {note.body}" for note in notes)
        return post("\n\n".join([body, *listed]), ())


def _login(item: Json) -> str:
    return (item["user"] or {}).get("login", "")


def _pull_path(slug: str, number: int) -> str:
    return f"{repo_path(slug)}/pulls/{number:d}"


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
