"""What became of each request: its run, or else its card. Only what this thread may be told."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from integrations.chat import plain
from routing.approvals.rights import ending
from routing.conversations.scope import may_be_told
from routing.handlers.answer import status
from routing.handlers.context import HandlerContext, Match
from routing.models import Approval, Decision, Effect
from routing.models.actions import Run

MAX_READ = 500
SCHEDULED = "scheduled"


@dataclass(frozen=True)
class Record:
    decision: Decision
    state: str  # A run's, an approval's, or SCHEDULED.
    at: datetime  # When it came to that state, or is due.
    action_id: int | None
    repo_id: int | None
    parameters: dict[str, str]
    approval: Approval | None
    run: Run | None = None
    note: str = ""  # Markdown: what became of a card.

    @property
    def line(self) -> str:
        if not self.run:
            assert self.approval
            return f"{status.approval_line(self.approval)}. {self.note}"
        approved = f" {plain(ending(self.approval))}" if self.approval and self.approver else ""
        return f"- {status.run_line(self.run)}{approved}"

    @property
    def approver(self) -> int | None:
        return self.approval.approved_by_id if self.approval else None


def of(context: HandlerContext) -> list[Record]:
    """The most recently asked for come first."""
    told = may_be_told(context.message)
    runs = (
        context.workspace.runs.filter(told)
        .select_related("decision__author", "repo")
        .prefetch_related("decision__approvals")
        .defer("output")
    )
    # One that needs only a person's consent is theirs alone, until it is scheduled.
    shown = Q(needs_approver=True) | Q(consent_from=context.author)
    shown |= Q(decision__waits=True, state=Approval.State.APPROVED)
    cards = (
        context.workspace.approvals.filter(told, shown, decision__runs=None)
        .filter(decision__message__erased=False, decision__message__retracted=False)
        .select_related("decision__author", "decision__message", "approved_by", "decided_by")
        .prefetch_related("decision__effects")
    )
    found = [
        *map(_of_run, runs.order_by("-pk")[:MAX_READ]),
        *map(_of_card, cards.order_by("-pk")[:MAX_READ]),
    ]
    return sorted(found, key=_asked_at, reverse=True)


def _asked_at(one: Record) -> datetime:
    return one.at if one.run else one.decision.created_at


def _of_run(run: Run) -> Record:
    approval = max(run.decision.approvals.all(), key=lambda one: one.pk, default=None)
    what = (run.action_id, run.repo_id, run.parameters)
    return Record(run.decision, run.state, run.created_at, *what, approval, run)


def _of_card(card: Approval) -> Record:
    decision, payload = card.decision, card.payload
    state, at, note = card.state, card.decided_at or card.created_at, plain(ending(card))
    if state == Approval.State.PENDING:
        note = f"Waiting for {'approval' if card.awaits_approver else 'confirmation'}."
    for effect in decision.effects.all() if state == Approval.State.APPROVED else ():
        if (effect.name, effect.state) == (Effect.WAIT, Effect.State.PENDING):
            wait = Match.model_validate((decision.message.matches or [])[decision.position]).wait
            state, at = SCHEDULED, (wait and wait.at) or timezone.now()
            note += " It is scheduled."
        elif effect.name in (Effect.WAIT, Effect.SKIPPED) and effect.error:
            state, note = Run.State.CANCELLED, f"{note} Not done: {plain(effect.error)}"
    what = (payload.get("action_id"), payload.get("repo_id"), payload.get("parameters", {}))
    return Record(decision, state, at, *what, card, note=note)
