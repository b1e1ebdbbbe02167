"""The values that go into the router and come out of it."""

from dataclasses import dataclass
from enum import StrEnum


class Intent(StrEnum):
    QUESTION = "question"
    CODE_TASK = "code_task"
    PM_ACTION = "pm_action"
    RUN_ACTION = "run_action"
    CHIT_CHAT = "chit_chat"
    IGNORE = "ignore"


class Outcome(StrEnum):
    """From the most permissive to the strictest. Silence stands apart: no guard touches it."""

    SILENCE = "silence"
    REPLY = "reply"
    ACT = "act"
    CONFIRM = "confirm"
    APPROVAL = "approval"
    REFUSE = "refuse"

    @property
    def strictness(self) -> int:
        return _STRICTNESS[self]


ACTING = (Outcome.ACT, Outcome.CONFIRM, Outcome.APPROVAL)  # At once, or after a yes.


class Route(StrEnum):
    IGNORE = "ignore"
    CLARIFY = "clarify"
    ANSWER = "answer"
    PLAN = "plan"
    RUN_ACTION = "run_action"
    PM_READ = "pm_read"
    PM_DO = "pm_do"
    PM_WRITE = "pm_write"

    @property
    def outcome(self) -> Outcome:
        """What the route leads to before any guard."""
        return _OUTCOMES[self]


_STRICTNESS = {outcome: rank for rank, outcome in enumerate(Outcome)}
_OUTCOMES = {
    Route.IGNORE: Outcome.SILENCE,
    Route.CLARIFY: Outcome.REPLY,
    Route.ANSWER: Outcome.REPLY,
    Route.PM_READ: Outcome.REPLY,
    Route.PLAN: Outcome.APPROVAL,
    Route.PM_WRITE: Outcome.APPROVAL,
    Route.PM_DO: Outcome.ACT,
    Route.RUN_ACTION: Outcome.ACT,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Facts:
    """All that the router knows of a request. The model gives the first two; code, the rest."""

    intent: Intent
    confidence: float
    addressed: bool = True
    in_thread: bool = False
    clarifying_question: bool = False
    needs_repo: bool = False
    repo_matched: bool = False
    action_matched: bool = False
    own_connection: bool = False
    changes: int = 0
    deletes: int = 0

    # Only the guards read these.
    outsider: bool = False
    channel_open: bool = False
    action_allowed: bool = True
    action_needs_approval: bool = False
    other_changes: int = 0  # Changes and deletes in the message's other requests.
    waits: bool = False
    others_spoke: bool = False
    late: bool = False
    stated: bool = True

    def __post_init__(self) -> None:
        require_fraction("confidence", self.confidence)


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    route: Route
    rule: int
    guard: str | None
    outcome: Outcome
    reason: str


def require_fraction(name: str, value: float) -> None:
    # NaN fails this too. It would otherwise count as sure, being below no threshold.
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, not {value}.")
