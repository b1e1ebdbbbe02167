"""From a request to something that an approver can say yes to."""

from django.db import transaction
from django.db.models import QuerySet

from integrations.chat import code
from integrations.errors import Retryable, ServiceError
from routing import approvals
from routing.approvals import Proposal
from routing.conversations import replies
from routing.conversations.text import without_call
from routing.handlers.context import HandlerContext
from routing.handlers.plan import asking, brief, planning, reverting, review, revising
from routing.handlers.plan.task import Task
from routing.handlers.plan.types import CannotPlan, stored_work
from routing.models import Approval, Job, Reply
from routing.services import claude

TRIES_WITH_CLAUDE = 3
PROGRESS = "progress"
FINISHED = "I have finished reading. The result is below."


@transaction.atomic
def draft(context: HandlerContext) -> None:
    if revising.amend(context):
        return
    if claude.is_connected(context.workspace) and not _progress(context).exists():
        _show_start(context, context.text)
    revising.queue_draft(context)


def write_draft(job: Job) -> None:
    """The job's subject is the approval that the new plan replaces, or 0."""
    context = HandlerContext.of_job(job)
    context.wait_while_paused()
    decision = context.decision
    replaced = decision.approvals.filter(pk=job.subject).first()
    if decision.approvals.filter(pk__gt=job.subject).exists():
        return
    # The plan that this message amends may not have been written when it arrived.
    if not replaced and revising.amend(context):
        _show_end(context, "I took this as a change to the plan that was waiting.")
        return
    try:
        task = _task(context, replaced)
        proposal = _propose(task, last_try=job.attempts >= TRIES_WITH_CLAUDE)
    except CannotPlan as reason:
        if replaced:
            _show_end(context, FINISHED)
        name = f"no-plan:{replaced.pk}" if replaced else PROGRESS
        context.reply(str(reason), name=name)
    else:
        with transaction.atomic():
            _show_end(context, FINISHED)
            approvals.request(decision, proposal)


def _show_start(context: HandlerContext, request: str) -> None:
    """One post follows the drafting. The card is a post of its own, since an edit tells nobody."""
    purpose = "review the pull request" if asking.for_review(request) else "write a plan"
    context.reply(f"I'm reading {code(context.match.repo)} to {purpose}.", name=PROGRESS)


def _show_end(context: HandlerContext, text: str) -> None:
    if post := _progress(context).first():
        replies.revise(post, text)


def _progress(context: HandlerContext) -> QuerySet[Reply]:
    return context.replies.filter(name=PROGRESS)


def _task(context: HandlerContext, replaced: Approval | None) -> Task:
    if context.repo is None:
        raise CannotPlan("That repo has been removed from Relay.")
    original, moved = context, revising.moved_from(context)
    earlier = replaced or moved
    changes = stored_work.validate_python(earlier.payload).changes_asked if earlier else ()
    while moved:
        original = HandlerContext.of(moved.decision)
        moved = revising.moved_from(original)
    if replaced:
        changes += (replaced.reason.removeprefix(revising.ASKED),)
    elif earlier:
        changes += (without_call(context.text),)
    return Task(
        context,
        context.repo,
        request=original.text,
        changes_asked=changes,
        earlier_version=replaced.details if replaced else "",
        since=replaced.decided_at if replaced else None,
    )


def _propose(task: Task, *, last_try: bool) -> Proposal:
    context = task.context
    if reverting.is_asked(task):
        return reverting.propose(task)
    if not claude.is_connected(context.workspace):
        return _without_claude(task, why="Claude is not connected.")
    _show_start(context, task.request)
    try:
        propose = review.propose if asking.for_review(task.request) else planning.propose
        return propose(task)
    except ServiceError as error:
        if isinstance(error, Retryable) and not last_try:
            raise
        return _without_claude(task, why=str(error))


def _without_claude(task: Task, *, why: str) -> Proposal:
    """A change can be handed to a person as a brief. A ticket is no stand-in for a review."""
    if asking.for_review(task.request):
        raise CannotPlan(review.instead(task, why=why))
    return brief.propose(task, why=why)
