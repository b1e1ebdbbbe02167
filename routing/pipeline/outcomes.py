"""From a decision to its handler. Work that needs a yes is reached only through its approval."""

from integrations.chat import plain
from routing import approvals, jobs
from routing.conversations import replies
from routing.handlers import actions, answer, clarify, keywords, plan, pm
from routing.handlers.case import Case
from routing.models import Approval, Decision, Job, OpenQuestion
from routing.pipeline import typed_taps
from routing.router import Outcome, Route

CARRY_OUT = {
    Route.PM_READ: pm.carry_out,
    Route.PM_DO: pm.carry_out,
    Route.PM_WRITE: pm.carry_out,
    Route.RUN_ACTION: actions.carry_out,
    Route.PLAN: plan.carry_out,
}


def settle(case: Case, decision: Decision, *, after: OpenQuestion | None) -> bool:
    """In the decision's transaction, do what needs only the database. True if that was all."""
    waits = decision.outcome in (Outcome.CONFIRM, Outcome.APPROVAL)
    if waits or decision.outcome == Outcome.ACT:
        typed_taps.withdraw_corrected(case.message)
    if decision.outcome == Outcome.REFUSE:
        # A guest or a customer who writes to a colleague must not be turned away in their name.
        if not (case.message.on_behalf_of_id and decision.outsider):
            replies.say(case.message, f"I can't do that. {plain(decision.reason)}")
    elif decision.route == Route.CLARIFY:
        clarify.ask(case, decision, after=after)
    elif waits and decision.route != Route.PLAN:
        approvals.request(decision, _proposal(case))
    else:
        return False
    return True


def carry_on(case: Case) -> None:
    """Do what `settle` left, outside any transaction."""
    route = Route(case.message.decision.route)
    if typed_taps.TAP in case.answers:
        typed_taps.press(case)
    elif route is Route.ANSWER:
        keyword = case.understanding.model == keywords.MODEL and keywords.find(case.request.text)
        (keyword or answer.respond)(case)
    elif route is Route.PLAN:
        plan.draft(case)
    else:
        CARRY_OUT[route](case, _proposal(case).payload, approval=None)


@jobs.kind("approval.carry_out", jobs.Queue.DECIDE)
def carry_out_approved(job: Job) -> None:
    approval = Approval.objects.get(pk=job.subject, state=Approval.State.APPROVED)
    case = Case.of(approval.decision.message)
    case.wait_while_paused()
    CARRY_OUT[Route(approval.decision.route)](case, approval.payload, approval=approval)


def _proposal(case: Case) -> approvals.Proposal:
    if case.match.proposal is None:
        raise ValueError("A request that matched with no question must have a proposal.")
    return case.match.proposal
