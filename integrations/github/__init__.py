"""GitHub's REST API: pull requests, commit statuses and workflow runs."""

from integrations.github.api import DEFAULT_API_URL, SLUG, slug_of
from integrations.github.client import GitHub
from integrations.github.types import (
    ChangedFile,
    Checks,
    CommitStatus,
    Job,
    Pull,
    Repository,
    ReviewComment,
    ReviewNote,
    Run,
)

__all__ = [
    "DEFAULT_API_URL",
    "SLUG",
    "ChangedFile",
    "Checks",
    "CommitStatus",
    "GitHub",
    "Job",
    "Pull",
    "Repository",
    "ReviewComment",
    "ReviewNote",
    "Run",
    "slug_of",
]
