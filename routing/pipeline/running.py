"""From a decision to its handler. Work that needs a yes is reached only through its approval."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from integrations.chat import plain
from routing import approvals, jobs
from routing.approvals.waits import Wait
from routing.handlers import actions, answer, plan, tickets, waits
from routing.handlers.context import HandlerContext
from routing.models import Approval, Decision, Effect, Job, Mode
from routing.pipeline.ordering import Earlier, earlier_requests
from routing.router import Outcome, Route

HANDLERS = {
    Route.PM_READ: tickets.execute,
    Route.PM_DO: tickets.execute,
    Route.PM_WRITE: tickets.execute,
    Route.RUN_ACTION: actions.execute,
    Route.PLAN: plan.execute,
}
MAX_CHECK_SECONDS = 15
SKIPPED = "The request before it in the message did not succeed."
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
    decision = context.decision
    if not (speaks(decision) and needs_a_handler(decision)):
        return
    if decision.route == Route.ANSWER:
        answer.respond(context)
    elif decision.route == Route.PLAN:
        plan.draft(context)
    elif context.position and context.message.jobs.filter(**_resuming(decision)).exists():
        return  # An earlier attempt has held it back.
    elif decision.outcome == Outcome.ACT and earlier_requests(decision) is not Earlier.DONE:
        with transaction.atomic():
            context.reply(f"{HELD[Earlier.UNFINISHED]} {plain(proposal_of(context).title)}")
            context.enqueue(**_resuming(decision))
    else:
        HANDLERS[Route(decision.route)](context, proposal_of(context).payload, approval=None)


def resume(job: Job) -> None:
    context = HandlerContext.of(Decision.objects.get(pk=job.subject))
    proposal = proposal_of(context)
    _execute(context, proposal.title, proposal.payload, approval=None)


def execute_approved(job: Job) -> None:
    approval = Approval.objects.get(pk=job.subject, state=Approval.State.APPROVED)
    context = HandlerContext.of(approval.decision)
    if context.message.matches and context.match.wait:
        _execute_when_due(context, approval, context.match.wait)
    else:
        _execute(context, approval.title, approval.payload, approval)


def proposal_of(context: HandlerContext) -> approvals.Proposal:
    if context.match.proposal is None:
        raise ValueError("A request that matched with no question must have a proposal.")
    return context.match.proposal


def _execute(
    context: HandlerContext, title: str, payload: dict[str, Any], approval: Approval | None
) -> None:
    context.wait_while_paused()
    decision = context.decision
    earlier = earlier_requests(decision)
    was_held = context.position and context.replies.filter(name="reply").exists()
    if earlier is not Earlier.DONE or (was_held and not decision.effects.exists()):
        context.reply(f"{HELD[earlier]} {plain(title)}")
    if earlier is Earlier.UNFINISHED:
        raise _look_again(decision)
    if earlier is Earlier.NOT_DONE:
        failed = {"state": Effect.State.FAILED, "summary": plain(title), "error": SKIPPED}
        context.workspace.effects.update_or_create(
            defaults=failed, decision=decision, name="skipped"
        )
        return
    if context.position:  # The part before it may have been retried since.
        decision.effects.filter(name="skipped").delete()
    HANDLERS[Route(decision.route)](context, payload, approval=approval)


def _execute_when_due(context: HandlerContext, approval: Approval, wait: Wait) -> None:
    decision = context.decision
    if approvals.waits.begin(approval).state == Effect.State.PENDING:
        earlier = earlier_requests(decision)
        if earlier is Earlier.UNFINISHED:
            raise _look_again(decision)
        if earlier is Earlier.NOT_DONE:
            approvals.waits.end(decision, SKIPPED)
    if (payload := waits.when_due(context, approval, wait)) is not None:
        HANDLERS[Route(decision.route)](context, payload, approval=approval)


def _look_again(decision: Decision) -> jobs.Reschedule:
    waited = (timezone.now() - decision.created_at).total_seconds()
    return jobs.Reschedule(min(0.5 + waited / 10, MAX_CHECK_SECONDS))


def _resuming(decision: Decision) -> dict[str, Any]:
    return {"kind": "request.resume", "subject": decision.pk}
