"""From a request to something that an approver can say yes to."""

from django.db import transaction
from django.db.models import QuerySet

from integrations.chat import code
from integrations.errors import Retryable, ServiceError
from routing import approvals, jobs
from routing.approvals import Proposal
from routing.conversations import replies
from routing.conversations.text import without_call
from routing.handlers.case import Case
from routing.handlers.plan import asking, brief, planning, review, revising
from routing.handlers.plan.task import Task
from routing.handlers.plan.types import CannotPlan, stored_work
from routing.models import Approval, Job, Reply
from routing.workspaces import claude

TRIES_WITH_CLAUDE = 3
PROGRESS = "progress"
FINISHED = "I have finished reading. The result is below."


@transaction.atomic
def draft(case: Case) -> None:
    if revising.amend(case):
        return
    if claude.is_connected(case.workspace) and not _progress(case).exists():
        _show_start(case, case.text)
    revising.queue_draft(case.message)


@jobs.kind("plan.draft", jobs.Queue.ANSWER, attempts=TRIES_WITH_CLAUDE + 2)
def write_draft(job: Job) -> None:
    """The job's subject is the approval that the new plan replaces, or 0."""
    assert job.message
    case = Case.of(job.message)
    case.wait_while_paused()
    decision = case.message.decision
    replaced = decision.approvals.filter(pk=job.subject).first()
    if decision.approvals.filter(pk__gt=job.subject).exists():
        return
    # The plan that this message amends may not have been written when it arrived.
    if not replaced and revising.amend(case):
        _show_end(case, "I took this as a change to the plan that was waiting.")
        return
    try:
        task = _task(case, replaced)
        proposal = _propose(task, last_try=job.attempts >= TRIES_WITH_CLAUDE)
    except CannotPlan as reason:
        if replaced:
            _show_end(case, FINISHED)
        name = f"no-plan:{replaced.pk}" if replaced else PROGRESS
        replies.say(case.message, str(reason), name=name)
    else:
        with transaction.atomic():
            _show_end(case, FINISHED)
            approvals.request(decision, proposal)


def _show_start(case: Case, request: str) -> None:
    """One post follows the drafting. The card is a post of its own, since an edit tells nobody."""
    purpose = "review the pull request" if asking.for_review(request) else "write a plan"
    replies.say(case.message, f"I'm reading {code(case.match.repo)} to {purpose}.", name=PROGRESS)


def _show_end(case: Case, text: str) -> None:
    if post := _progress(case).first():
        replies.revise(post, text)


def _progress(case: Case) -> QuerySet[Reply]:
    return case.message.replies.filter(name=PROGRESS)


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
    _show_start(case, task.request)
    try:
        propose = review.propose if asking.for_review(task.request) else planning.propose
        return propose(task)
    except ServiceError as error:
        if isinstance(error, Retryable) and not last_try:
            raise
        return brief.propose(task, why=str(error))
