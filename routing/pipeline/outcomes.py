"""From a decision to its handler. Work that needs a yes is reached only through its approval."""

from integrations.chat import plain
from routing import approvals
from routing.handlers import actions, answer, clarify, keywords, plan, tickets
from routing.handlers.context import HandlerContext
from routing.models import Approval, Decision, Job, OpenQuestion
from routing.pipeline import typed_taps
from routing.router import Outcome, Route

EXECUTE = {
    Route.PM_READ: tickets.execute,
    Route.PM_DO: tickets.execute,
    Route.PM_WRITE: tickets.execute,
    Route.RUN_ACTION: actions.execute,
    Route.PLAN: plan.execute,
}


def settle(context: HandlerContext, decision: Decision, *, after: OpenQuestion | None) -> bool:
    """In the decision's transaction, do what needs only the database. True if that was all."""
    waits = decision.outcome in (Outcome.CONFIRM, Outcome.APPROVAL)
    if waits or decision.outcome == Outcome.ACT:
        typed_taps.withdraw_corrected(context.message)
    if decision.outcome == Outcome.REFUSE:
        # A guest or a customer who writes to a colleague must not be turned away in their name.
        if not (context.message.on_behalf_of_id and decision.outsider):
            context.reply(f"I can't do that. {plain(decision.reason)}")
    elif decision.route == Route.CLARIFY:
        clarify.ask(context, decision, after=after)
    elif waits and decision.route != Route.PLAN:
        approvals.request(decision, _proposal(context))
    else:
        return False
    return True


def carry_on(context: HandlerContext) -> None:
    """Do what `settle` left, outside any transaction."""
    route = Route(context.decision.route)
    if typed_taps.TAP in context.answers:
        typed_taps.press(context)
    elif route is Route.ANSWER:
        keyword = context.request.model == keywords.MODEL and keywords.find(context.original.text)
        (keyword or answer.respond)(context)
    elif route is Route.PLAN:
        plan.draft(context)
    else:
        EXECUTE[route](context, _proposal(context).payload, approval=None)


def execute_approved(job: Job) -> None:
    approval = Approval.objects.get(pk=job.subject, state=Approval.State.APPROVED)
    context = HandlerContext.of(approval.decision)
    context.wait_while_paused()
    EXECUTE[Route(approval.decision.route)](context, approval.payload, approval=approval)


def _proposal(context: HandlerContext) -> approvals.Proposal:
    if context.match.proposal is None:
        raise ValueError("A request that matched with no question must have a proposal.")
    return context.match.proposal
