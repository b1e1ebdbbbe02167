"""The parts of GitHub's answers that Relay uses."""

from dataclasses import dataclass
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
        )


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
class Progress:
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


def _progress(item: Json) -> Json:
    return {
        "name": item.get("name") or "",
        "status": item["status"],
        "conclusion": item["conclusion"] or "",
        "url": item["html_url"] or "",
    }


@dataclass(frozen=True, kw_only=True)
class Check(Progress):
    summary: str

    @classmethod
    def parse(cls, check: Json) -> Self:
        return cls(**_progress(check), summary=check["output"]["title"] or "")

    @classmethod
    def parse_status(cls, status: Json) -> Self:
        """Many CI services outside GitHub report commit statuses instead of checks."""
        pending = status["state"] == "pending"
        return cls(
            name=status["context"],
            status="in_progress" if pending else "completed",
            conclusion="" if pending else status["state"],
            url=status["target_url"] or "",
            summary=status["description"] or "",
        )


@dataclass(frozen=True, kw_only=True)
class Run(Progress):
    id: int
    branch: str
    sha: str

    @classmethod
    def parse(cls, run: Json) -> Self:
        branch = run["head_branch"] or ""
        return cls(**_progress(run), id=run["id"], branch=branch, sha=run["head_sha"])


@dataclass(frozen=True, kw_only=True)
class Job(Progress):
    id: int
    failed_steps: tuple[str, ...]

    @classmethod
    def parse(cls, job: Json) -> Self:
        steps = job.get("steps", ())
        failed = (step["name"] for step in steps if (step["conclusion"] or "") not in HARMLESS)
        return cls(**_progress(job), id=job["id"], failed_steps=tuple(failed))
