"""A code task while its plan is being written."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from integrations.claude import Tool, ToolLoop
from routing.approvals import Proposal
from routing.handlers.codebase import loops
from routing.handlers.context import HandlerContext
from routing.handlers.plan.revising import HOW_TO_ASK
from routing.handlers.plan.types import Work
from routing.models import Effect, Repo


@dataclass(frozen=True)
class Task:
    context: HandlerContext
    repo: Repo
    request: str  # An earlier message's, where the case only moves it to another repo.
    changes_asked: tuple[str, ...] = ()
    earlier_version: str = ""
    since: datetime | None = None  # When this version was asked for, if it is not the first.

    @property
    def common(self) -> dict[str, Any]:
        """The fields that every kind of Work has."""
        repo = self.repo
        return {"repo_id": repo.pk, "repo_url": repo.url, "changes_asked": self.changes_asked}

    @property
    def own_branch(self) -> str:
        return self.own_push.get("branch", "")

    @property
    def own_push(self) -> dict[str, Any]:
        """What Relay last pushed to this repo for this thread."""
        pushes = Effect.objects.filter(
            decision__message__thread=self.context.thread,
            name="push",
            state=Effect.State.DONE,
            result__repo_id=self.repo.pk,
        )
        push = pushes.order_by("pk").last()
        return push.result if push else {}

    def start(self, purpose: str, *, task: str, tools: Sequence[Tool]) -> ToolLoop:
        return loops.start(self.context, purpose, task=task, tools=tools, since=self.since)

    def opening(self, **more: Any) -> str:
        return loops.opening(
            self.context,
            repo=self.repo.name,
            **more,
            earlier_version=self.earlier_version,
            request=self.request,
            changes_asked_for=self.changes_asked,
        )

    def proposal(self, work: Work, *, title: str, parts: Sequence[str]) -> Proposal:
        return Proposal(
            title=title,
            details="\n\n".join(filter(None, [*parts, HOW_TO_ASK])),
            payload=work.model_dump(mode="json"),
            repo_id=self.repo.pk,
        )
