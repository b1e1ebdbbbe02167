"""From a decision to its handler. Work that needs approval starts only from that approval."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from integrations.chat import plain
from integrations.errors import Busy, Retryable, ServiceError
from routing import approvals, clients, jobs
from routing.approvals.waits import Wait
from routing.handlers import actions, answer, plan, tickets, waits
from routing.handlers.context import HandlerContext
from routing.models import Approval, Decision, Effect, Job, Mode
from routing.pipeline import staleness
from routing.pipeline.ordering import Earlier, cards_held_back_by, earlier_requests
from routing.router import Outcome, Route

HANDLERS = {
    Route.PM_READ: tickets.execute,
    Route.PM_DO: tickets.execute,
    Route.PM_WRITE: tickets.execute,
    Route.RUN_ACTION: actions.execute,
    Route.PLAN: plan.execute,
}
RESUME = "request.resume"
MAX_CHECK_SECONDS = 15
SKIPPED = "The request before it did not succeed."
HELD = {
    Earlier.UNFINISHED: "Next, once the part before it is done:",
    Earlier.NOT_DONE: "**Not done**, because the part before it was not:",
    Earlier.DONE: "Started, now that the part before it is done:",
}


def speaks(decision: Decision) -> bool:
    return decision.mode == Mode.LIVE and decision.outcome != Outcome.SILENCE


def needs_a_handler(decision: Decision) -> bool:
    """Whether work is left once it is recorded. A plan must be written before it is approved."""
    if decision.outcome == Outcome.APPROVAL:
        return decision.route == Route.PLAN
    return decision.outcome in (Outcome.ACT, Outcome.REPLY) and decision.route != Route.CLARIFY


def start(context: HandlerContext) -> None:
    decision, message = context.decision, context.message
    if not (speaks(decision) and needs_a_handler(decision)):
        return
    is_a_part = message.has_parts or message.completes_position
    if is_a_part and message.jobs.filter(kind=RESUME, subject=decision.pk).exists():
        return  # An earlier attempt has queued it.
    if decision.outcome == Outcome.ACT and earlier_requests(decision) is not Earlier.DONE:
        with transaction.atomic():
            context.reply(f"{HELD[Earlier.UNFINISHED]} {plain(proposal_of(context).title)}")
            _resume_later(context)
        return
    if decision.outcome == Outcome.ACT:
        context.wait_while_paused()  # A pause may have begun before this retry.
        clients.preload(context.workspace)  # A connection may have gone since it was matched.
    try:
        _handle(context)
    except ServiceError as error:
        if not message.has_parts:
            raise
        # In a job of its own it can wait or fail without hiding what became of the other parts.
        seconds = error.retry_after if isinstance(error, Retryable) else None
        _resume_later(context, seconds=None if isinstance(error, Busy) else seconds)


def resume(job: Job) -> None:
    context = HandlerContext.of(Decision.objects.get(pk=job.subject))
    if context.decision.outcome == Outcome.ACT:
        proposal = proposal_of(context)
        _execute(context, proposal.title, proposal.payload, approval=None)
    else:
        context.wait_while_paused()
        _handle(context)


def execute_approved(job: Job) -> None:
    approval = Approval.objects.get(pk=job.subject, state=Approval.State.APPROVED)
    context = HandlerContext.of(approval.decision)
    if context.message.matches and context.match.wait:
        _execute_when_due(context, approval, context.match.wait)
    else:
        _execute(context, approval.title, approval.payload, approval)


@receiver([actions.run_failed, approvals.not_granted])
def end_cards_after(decision: Decision, **unused: Any) -> None:
    """Nobody is asked to approve work that can no longer start."""
    for card in cards_held_back_by(decision):
        if approvals.withdraw(card, actor=None, reason=SKIPPED):
            end_cards_after(card.decision)


def proposal_of(context: HandlerContext) -> approvals.Proposal:
    if context.match.proposal is None:
        raise ValueError("A request that matched with no question must have a proposal.")
    return context.match.proposal


def _handle(context: HandlerContext) -> None:
    route = Route(context.decision.route)
    if route is Route.ANSWER:
        answer.respond(context)
    elif route is Route.PLAN:
        plan.draft(context)
    else:
        HANDLERS[route](context, proposal_of(context).payload, approval=None)


def _execute(
    context: HandlerContext, title: str, payload: dict[str, Any], approval: Approval | None
) -> None:
    context.wait_while_paused()
    decision = context.decision
    follows_another = context.position or context.message.completes_position
    if follows_another and not decision.effects.exclude(name=Effect.SKIPPED).exists():
        earlier = earlier_requests(decision)
        if earlier is not Earlier.DONE or context.replies.filter(name="reply").exists():
            context.reply(f"{HELD[earlier]} {plain(title)}")
        if earlier is Earlier.UNFINISHED:
            raise _check_later(decision)
        if earlier is Earlier.NOT_DONE:
            failed = {"state": Effect.State.FAILED, "summary": plain(title), "error": SKIPPED}
            context.workspace.effects.update_or_create(
                defaults=failed, decision=decision, name=Effect.SKIPPED
            )
            return
        decision.effects.filter(name=Effect.SKIPPED).delete()  # A retry has mended the earlier one.
    _call_handler(context, payload, approval)


def _execute_when_due(context: HandlerContext, approval: Approval, wait: Wait) -> None:
    decision, effect = context.decision, approvals.waits.begin(approval)
    if effect.state == Effect.State.PENDING:
        earlier = earlier_requests(decision)
        if why := SKIPPED if earlier is Earlier.NOT_DONE else waits.why_too_late(wait, effect):
            approvals.waits.end(decision, why)
            end_cards_after(decision)
            return
        if earlier is Earlier.UNFINISHED:
            raise _check_later(decision)
    if (payload := waits.when_due(context, approval, wait, effect)) is not None:
        _call_handler(context, payload, approval)
    else:
        end_cards_after(decision)


def _call_handler(
    context: HandlerContext, payload: dict[str, Any], approval: Approval | None
) -> None:
    staleness.retract_if_changed(context.message)
    HANDLERS[Route(context.decision.route)](context, payload, approval=approval)


def _check_later(decision: Decision) -> jobs.Reschedule:
    waited = (timezone.now() - decision.created_at).total_seconds()
    return jobs.Reschedule(min(0.5 + waited / 10, MAX_CHECK_SECONDS))


def _resume_later(context: HandlerContext, *, seconds: float | None = None) -> None:
    jobs.enqueue(
        RESUME,
        workspace_id=context.workspace.pk,
        key=f"{RESUME}:message:{context.message.pk}",
        subject=context.decision.pk,
        arguments={"position": context.position},
        message=context.message,
        run_at=timezone.now() + timedelta(seconds=seconds) if seconds else None,
    )
