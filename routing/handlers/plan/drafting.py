"""From a request to something that an approver can say yes to."""

from integrations.chat import code
from integrations.errors import Retryable, ServiceError
from routing import approvals, jobs
from routing.approvals import Proposal
from routing.conversations import replies
from routing.conversations.text import without_call
from routing.handlers.case import Case
from routing.handlers.plan import brief, planning, review, revising
from routing.handlers.plan.task import Task
from routing.handlers.plan.types import CannotPlan, stored_work
from routing.models import Approval, Job
from routing.workspaces import claude

TRIES_WITH_CLAUDE = 3


def draft(case: Case) -> None:
    if not revising.amend(case):
        revising.queue_draft(case.message)


@jobs.kind("plan.draft", jobs.Queue.ANSWER, attempts=TRIES_WITH_CLAUDE + 2)
def write_draft(job: Job) -> None:
    """The job's subject is the approval that the new plan replaces, or 0."""
    assert job.message
    case = Case.of(job.message)
    case.wait_while_paused()
    decision = case.message.decision
    replaced = decision.approvals.filter(pk=job.subject).first()
    # The plan that this message amends may not have been written when it arrived.
    if decision.approvals.filter(pk__gt=job.subject).exists() or (
        not replaced and revising.amend(case)
    ):
        return
    try:
        task = _task(case, replaced)
        proposal = _propose(task, last_try=job.attempts >= TRIES_WITH_CLAUDE)
    except CannotPlan as reason:
        replies.say(case.message, str(reason), name=f"no-plan:{job.subject}")
    else:
        approvals.request(decision, proposal)


def _task(case: Case, replaced: Approval | None) -> Task:
    if case.repo is None:
        raise CannotPlan("That repo has been removed from Relay.")
    original, moved = case, revising.moved_from(case)
    earlier = replaced or moved
    changes = stored_work.validate_python(earlier.payload).changes_asked if earlier else ()
    while moved:
        original = Case.of(moved.decision.message)
        moved = revising.moved_from(original)
    if replaced:
        changes += (replaced.reason.removeprefix(revising.ASKED),)
    elif earlier:
        changes += (without_call(case.text),)
    return Task(
        case,
        case.repo,
        request=original.text,
        changes_asked=changes,
        earlier_version=replaced.details if replaced else "",
        since=replaced.decided_at if replaced else None,
    )


def _propose(task: Task, *, last_try: bool) -> Proposal:
    case = task.case
    if not claude.is_connected(case.workspace):
        return brief.propose(task, why="Claude is not connected.")
    try:
        if review.is_asked_for(task.request):
            return review.propose(task)
        reading = f"I'm reading {code(task.repo.name)} to write a plan."
        replies.say(case.message, reading, name="reading")
        return planning.propose(task)
    except ServiceError as error:
        if isinstance(error, Retryable) and not last_try:
            raise
        return brief.propose(task, why=str(error))
