"""GitHub's REST API: pull requests, commit statuses and workflow runs."""

from integrations.github.api import DEFAULT_API_URL, SLUG, slug_of
from integrations.github.client import GitHub
from integrations.github.types import (
    ChangedFile,
    Checks,
    CommitStatus,
    Pull,
    Repository,
    ReviewComment,
    ReviewNote,
    WorkflowJob,
    WorkflowRun,
)

__all__ = [
    "DEFAULT_API_URL",
    "SLUG",
    "ChangedFile",
    "Checks",
    "CommitStatus",
    "GitHub",
    "Pull",
    "Repository",
    "ReviewComment",
    "ReviewNote",
    "WorkflowJob",
    "WorkflowRun",
    "slug_of",
]
