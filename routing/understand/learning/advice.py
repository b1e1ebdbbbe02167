"""What each threshold would have done on the messages whose real intent is known."""

from dataclasses import dataclass

from routing.models import Approval, Workspace
from routing.models.learning import Correction
from routing.router import Intent
from routing.understand.evaluation.scores import THRESHOLDS, Judged, SweepRow, best_threshold, sweep

MAX_OF_EACH = 1000
ENOUGH = 30
ENOUGH_OF_EACH = 5  # Of those read rightly, and of those read wrongly.


@dataclass(frozen=True)
class Advice:
    right: int
    wrong: int
    rows: list[SweepRow]
    suggested: float | None

    @property
    def total(self) -> int:
        return self.right + self.wrong


def advise(workspace: Workspace) -> Advice:
    judged = _known(workspace)
    right = sum(each.is_right for each in judged)
    wrong = len(judged) - right
    rows = sweep(judged, sorted({*THRESHOLDS, workspace.threshold}))
    enough = len(judged) >= ENOUGH and min(right, wrong) >= ENOUGH_OF_EACH
    suggested = best_threshold(rows, near=workspace.threshold) if enough else None
    return Advice(right, wrong, rows, suggested)


def _known(workspace: Workspace) -> list[Judged]:
    """An approval confirms an intent, an author's pick names one, a correction overrules both."""
    approved = workspace.approvals.filter(state=Approval.State.APPROVED)
    picks = workspace.messages.filter(
        understanding__requests__0__answers__has_key="intent", completes__isnull=False
    )
    corrections = workspace.corrections.filter(state=Correction.State.ACCEPTED)
    real: dict[int, str] = {}
    for rows in (
        approved.order_by("-pk").values_list("decision", "decision__intent"),
        picks.filter(decisions__isnull=False, completes__decisions__position=0)
        .order_by("-pk")
        .values_list("completes__decisions", "decisions__intent"),
        corrections.order_by("-pk").values_list("decision", "intent"),
    ):
        real.update(rows[:MAX_OF_EACH])
    # Where the author answered a question, the confidence is theirs and not a model's.
    decisions = workspace.decisions.filter(pk__in=list(real), message__completes=None)
    return [
        Judged(
            real=Intent(real[pk]),
            read=Intent(intent),
            confidence=confidence or 0,
            may_ask=addressed or not in_thread,
        )
        for pk, intent, confidence, addressed, in_thread in decisions.filter(
            kind="request"
        ).values_list("pk", "intent", "confidence", "addressed", "in_thread")
    ]
