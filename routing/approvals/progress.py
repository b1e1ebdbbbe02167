"""How approved work is getting on."""

from django.db import models, transaction

from routing import audit, jobs
from routing.approvals.deciding import queue_work
from routing.approvals.rights import may_reject
from routing.conversations.buttons import Refused
from routing.models import Approval, Effect, Job, Person


class Progress(models.TextChoices):
    RUNNING = "running", "Under way"
    DONE = "done", "Done"
    FAILED = "failed", "Failed"
    ASKED_AGAIN = "asked_again", "Asked again"
    UNKNOWN = "unknown", "Outcome unknown"


def progress(approval: Approval) -> Progress | None:
    """None unless approved. For a list, prefetch the decision's approvals, effects and jobs."""
    if approval.state != Approval.State.APPROVED:
        return None
    if any(other.pk > approval.pk for other in approval.decision.approvals.all()):
        return Progress.ASKED_AGAIN
    job_states = {job.state for job in approval.decision.message.jobs.all()}
    effect_states = {effect.state for effect in approval.decision.effects.all()}
    if job_states & {Job.State.WAITING, Job.State.RUNNING}:
        return Progress.RUNNING
    if Effect.State.UNKNOWN in effect_states:
        return Progress.UNKNOWN
    if Job.State.FAILED in job_states or Effect.State.FAILED in effect_states:
        return Progress.FAILED
    return Progress.DONE


@transaction.atomic
def retry(approval: Approval, *, actor: Person) -> None:
    """Try again the parts of approved work that failed. What succeeded is not done again."""
    approval = Approval.objects.select_for_update().get(pk=approval.pk)
    decision = approval.decision
    if not may_reject(approval, actor):
        raise Refused("Only someone who could approve this can retry it.")
    if progress(approval) is not Progress.FAILED or decision.message.erased:
        raise Refused("Only work that has failed can be retried.")
    decision.effects.filter(state=Effect.State.FAILED).update(
        state=Effect.State.PENDING, error="", sent_at=None
    )
    failed = decision.message.jobs.filter(state=Job.State.FAILED)
    if not [jobs.retry(job, actor=actor) for job in failed]:
        queue_work(approval)
    audit.record("approval.retried", workspace=approval.workspace, actor=actor, decision=decision)
