"""A message's requests run in order, so a change or a run waits for those written before it."""

from enum import Enum, auto
from typing import Any

from django.db.models import Q

from routing.models import Approval, Decision, Effect, Job, Message, OpenQuestion
from routing.router import ACTING, Intent, Outcome


class Earlier(Enum):
    DONE = auto()
    UNFINISHED = auto()
    NOT_DONE = auto()


def earlier_requests(decision: Decision) -> Earlier:
    message, wait = decision.message, _wait_of(decision)
    if wait.get("decision"):
        awaited = Decision.objects.filter(pk=wait["decision"]).first()
        if (state := _state_of(awaited) if awaited else Earlier.NOT_DONE) is not Earlier.DONE:
            return state
    if not (decision.position or message.completes_position):
        return Earlier.DONE
    # Read before the decisions, since one transaction closes a question and records its answer.
    request = message.completes_id or message.pk
    questions = OpenQuestion.objects.filter(Q(message=request) | Q(message__completes=request))
    awaits_answer = questions.exists()
    earlier = written_before(message, decision.position)
    if wait.get("kind") == "run" and not wait.get("decision"):
        runs = [one for one in earlier if one.intent == Intent.RUN_ACTION]
        if not runs or any(one.outcome not in ACTING for one in runs):
            return Earlier.UNFINISHED if awaits_answer else Earlier.NOT_DONE
    states = {
        _state_of(one) for one in earlier if one.outcome in ACTING and _comes_first(one, decision)
    }
    return next(
        (one for one in (Earlier.UNFINISHED, Earlier.NOT_DONE) if one in states), Earlier.DONE
    )


def cards_held_back_by(decision: Decision) -> list[Approval]:
    """The waiting cards whose work can start only once this request is done."""
    waiting = decision.workspace.approvals.filter(
        state=Approval.State.PENDING, decision__message__thread=decision.message.thread_id
    )

    def is_held_back(later: Decision) -> bool:
        return _wait_of(later).get("decision") == decision.pk or (
            decision in written_before(later.message, later.position)
            and _comes_first(decision, later)
        )

    return [card for card in waiting.order_by("pk") if is_held_back(card.decision)]


def written_before(message: Message, position: int) -> list[Decision]:
    """The newest decision on each earlier request. An answer takes the place of its request."""
    newest = {one.position: one for one in message.decisions.filter(position__lt=position)}
    answers = Decision.objects.filter(
        message__completes=message,
        message__completes_position__lt=position,
        kind=Decision.Kind.REQUEST,
        position=0,
    )
    for one in answers.select_related("message").order_by("pk"):
        newest[one.message.completes_position] = one
    first = (
        written_before(message.completes, message.completes_position) if message.completes else []
    )
    return [*first, *newest.values()]


def _state_of(decision: Decision) -> Earlier:
    # Tables are read in the order in which work moves through them, so that none is missed.
    starting = decision.message.jobs.filter(state__in=Job.UNFINISHED).exclude(
        arguments__has_key="position"
    )
    may_yet_start = starting.exists()
    drafting = _job_states(decision)
    answer = decision.approvals.order_by("pk").values_list("state", flat=True).last()
    job_states = drafting | _job_states(decision)
    effects = set(decision.effects.values_list("state", flat=True))
    if (
        answer == Approval.State.PENDING
        or job_states.intersection(Job.UNFINISHED)
        or effects & {Effect.State.PENDING, Effect.State.SENDING}
        or (may_yet_start and not (answer or effects))
    ):
        return Earlier.UNFINISHED
    granted = (
        bool(effects) if decision.outcome == Outcome.ACT else answer == Approval.State.APPROVED
    )
    succeeded = Job.State.FAILED not in job_states and effects <= {Effect.State.DONE}
    return Earlier.DONE if granted and succeeded else Earlier.NOT_DONE


def _comes_first(earlier: Decision, later: Decision) -> bool:
    """A request that is scheduled for Friday does not hold back the rest of its message."""
    theirs, own = _wait_of(earlier), _wait_of(later)
    return not theirs or theirs == own or "run" in (theirs["kind"], own.get("kind"))


def _wait_of(decision: Decision) -> dict[str, Any]:
    matches = decision.message.matches
    return (matches[decision.position].get("wait") if matches else None) or {}


def _job_states(decision: Decision) -> set[str]:
    own = decision.message.jobs.filter(arguments__position=decision.position)
    return set(own.values_list("state", flat=True))
