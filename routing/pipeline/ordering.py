"""A message's requests run in order, so a change or a run waits for those written before it."""

from enum import Enum, auto

from routing.models import Approval, Decision, Effect, Job
from routing.router import Outcome


class Earlier(Enum):
    DONE = auto()
    UNFINISHED = auto()
    NOT_DONE = auto()


def earlier_requests(decision: Decision) -> Earlier:
    if not decision.position:
        return Earlier.DONE
    message = decision.message
    acting = (Outcome.ACT, Outcome.CONFIRM, Outcome.APPROVAL)
    earlier = message.decisions.filter(position__lt=decision.position, outcome__in=acting)
    before = [one for one in earlier if _comes_first(one, decision)]
    # Read in the order in which work is handed on, so that none is missed between two tables.
    drafting = _job_states(before)
    approvals = Approval.objects.filter(decision__in=before).order_by("pk")
    answers = dict(approvals.values_list("decision", "state"))
    job_states = drafting | _job_states(before)
    effects = set(Effect.objects.filter(decision__in=before).values_list("state", flat=True))
    if (
        Approval.State.PENDING in answers.values()
        or job_states & {Job.State.WAITING, Job.State.RUNNING}
        or effects & {Effect.State.PENDING, Effect.State.SENDING}
    ):
        return Earlier.UNFINISHED
    granted = all(
        one.outcome == Outcome.ACT or answers.get(one.pk) == Approval.State.APPROVED
        for one in before
    )
    succeeded = Job.State.FAILED not in job_states and effects <= {Effect.State.DONE}
    return Earlier.DONE if granted and succeeded else Earlier.NOT_DONE


def _comes_first(earlier: Decision, later: Decision) -> bool:
    """A request that is scheduled for Friday does not hold back the rest of its message."""
    matches = later.message.matches or []
    theirs, own = (
        matches[one.position].get("wait") if matches else None for one in (earlier, later)
    )
    return not theirs or theirs == own or "run" in (theirs["kind"], own and own["kind"])


def _job_states(decisions: list[Decision]) -> set[str]:
    if not decisions:
        return set()
    positions = {decision.position for decision in decisions}
    rows = decisions[0].message.jobs.values_list("arguments", "state")
    return {state for arguments, state in rows if arguments.get("position") in positions}
