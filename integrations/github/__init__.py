"""GitHub's REST API: pull requests, checks and workflow runs."""

from integrations.github.api import DEFAULT_API_URL, SLUG, slug_of
from integrations.github.client import GitHub
from integrations.github.types import ChangedFile, Check, Job, Pull, Repository, ReviewNote, Run

__all__ = [
    "DEFAULT_API_URL",
    "SLUG",
    "ChangedFile",
    "Check",
    "GitHub",
    "Job",
    "Pull",
    "Repository",
    "ReviewNote",
    "Run",
    "slug_of",
]
