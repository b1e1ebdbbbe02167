"""The parts of GitHub's answers that Relay uses."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

Json = dict[str, Any]
# GitHub adds conclusions over time, so whatever is not known to be harmless counts as a failure.
HARMLESS = frozenset({"", "success", "neutral", "skipped"})


@dataclass(frozen=True)
class Repository:
    slug: str
    default_branch: str
    url: str


@dataclass(frozen=True, kw_only=True)
class Pull:
    number: int
    title: str
    body: str
    state: str  # open, closed or merged
    draft: bool
    url: str
    author: str
    head: str
    head_sha: str
    base: str
    from_fork: bool
    reviewers: tuple[str, ...]  # Whose review is asked for and not yet given.
    merged_at: datetime | None
    has_conflicts: bool  # Known only of one that is read by its number.

    @classmethod
    def parse(cls, pull: Json) -> Self:
        return cls(
            number=pull["number"],
            title=pull["title"],
            body=pull["body"] or "",
            state="merged" if pull.get("merged_at") else pull["state"],
            draft=pull.get("draft", False),
            url=pull["html_url"],
            author=(pull["user"] or {}).get("login", ""),
            head=pull["head"]["ref"],
            head_sha=pull["head"]["sha"],
            base=pull["base"]["ref"],
            from_fork=_repo_of(pull["head"]) != _repo_of(pull["base"]),
            reviewers=tuple(user["login"] for user in pull.get("requested_reviewers") or ()),
            merged_at=datetime.fromisoformat(at) if (at := pull.get("merged_at")) else None,
            has_conflicts=pull.get("mergeable") is False,
        )


def _repo_of(side: Json) -> str:
    return (side["repo"] or {}).get("full_name", "")  # A deleted fork has none.


@dataclass(frozen=True)
class ReviewComment:
    author: str
    body: str
    verdict: str = ""  # Of a whole review: approved, changes_requested, commented or dismissed.
    path: str = ""
    line: int = 0  # 0 once the line has changed.


@dataclass(frozen=True)
class ChangedFile:
    path: str
    status: str
    patch: str  # Empty for a binary or huge file.


@dataclass(frozen=True)
class ReviewNote:
    path: str
    line: int
    body: str


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    name: str
    status: str
    conclusion: str  # Empty until it has finished.
    url: str

    @property
    def finished(self) -> bool:
        return self.status == "completed"

    @property
    def failed(self) -> bool:
        return self.conclusion not in HARMLESS


def _result_fields(item: Json) -> Json:
    return {
        "name": item.get("name") or "",
        "status": item["status"],
        "conclusion": item["conclusion"] or "",
        "url": item["html_url"] or "",
    }


@dataclass(frozen=True, kw_only=True)
class CommitStatus(CheckResult):
    summary: str

    @classmethod
    def parse(cls, status: Json) -> Self:
        """Many CI services outside GitHub report these."""
        pending = status["state"] == "pending"
        return cls(
            name=status["context"],
            status="in_progress" if pending else "completed",
            conclusion="" if pending else status["state"],
            url=status["target_url"] or "",
            summary=status["description"] or "",
        )


@dataclass(frozen=True, kw_only=True)
class WorkflowRun(CheckResult):
    id: int
    branch: str
    sha: str
    event: str

    @classmethod
    def parse(cls, run: Json) -> Self:
        branch = run["head_branch"] or ""
        return cls(
            **_result_fields(run),
            id=run["id"],
            branch=branch,
            sha=run["head_sha"],
            event=run["event"],
        )


@dataclass(frozen=True, kw_only=True)
class WorkflowJob(CheckResult):
    id: int
    failed_steps: tuple[str, ...]

    @classmethod
    def parse(cls, job: Json) -> Self:
        steps = job.get("steps", ())
        failed = (step["name"] for step in steps if (step["conclusion"] or "") not in HARMLESS)
        return cls(**_result_fields(job), id=job["id"], failed_steps=tuple(failed))


@dataclass(frozen=True)
class Checks:
    """All that CI says about one commit."""

    results: list[CheckResult]  # Failures first. A run that failed is given as its jobs.
    unread: list[str]  # Why a source of results could not be read.
