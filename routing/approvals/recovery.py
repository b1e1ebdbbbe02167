"""What a person can do about work that went wrong: retry, resolve or close it."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from integrations.chat import plain
from routing import audit, jobs
from routing.approvals.deciding import queue_work
from routing.approvals.progress import Progress, jobs_of, progress, superseding_run
from routing.approvals.rights import may_reject
from routing.conversations import replies
from routing.conversations.buttons import Refused
from routing.conversations.text import clean
from routing.jobs import effects
from routing.models import Approval, Decision, Effect, Job, Person, Workspace
from routing.workspaces import queue

MAX_NOTE_LENGTH = 2000
CLOSABLE = (Progress.FAILED, Progress.SUPERSEDED)


def why_no_retry(approval: Approval) -> str:
    decision, state = approval.decision, progress(approval)
    if state is Progress.SUPERSEDED:
        return f"A later request has started {superseding_run(decision)}, which a retry would undo."
    if state not in (Progress.FAILED, Progress.SKIPPED):
        return "Only work that has failed can be retried."
    if decision.message.erased:
        return "Its text has been erased, so it cannot be retried."
    failed = [effect for effect in decision.effects.all() if effect.state == Effect.State.FAILED]
    if failed and not any(effect.can_retry for effect in failed):
        return "A retry would fail in the same way. If it is still wanted, ask again."
    return ""


@transaction.atomic
def retry(approval: Approval, *, actor: Person) -> None:
    """Try again the parts of approved work that failed. What succeeded is not done again."""
    approval = Approval.objects.select_for_update().get(pk=approval.pk)
    decision = approval.decision
    if not may_reject(approval, actor):
        raise Refused("Only someone who could approve this can retry it.")
    if why := why_no_retry(approval):
        raise Refused(why)
    decision.effects.filter(state=Effect.State.FAILED, can_retry=True).update(
        state=Effect.State.PENDING, error="", sent_at=None
    )
    _resume(decision, actor)
    audit.record("approval.retried", workspace=approval.workspace, actor=actor, decision=decision)


@transaction.atomic
def close(approval: Approval, *, actor: Person, note: str = "") -> None:
    """Leave failed work as it is, for good."""
    approval = Approval.objects.select_for_update().get(pk=approval.pk)
    decision = approval.decision
    if not queue.may_open(approval, actor):
        raise Refused("Only its author, and those who can decide it, can close this.")
    if progress(approval) not in CLOSABLE:
        raise Refused("Only work that has failed can be closed.")
    if len(note) > MAX_NOTE_LENGTH:
        raise Refused(f"A note can have at most {MAX_NOTE_LENGTH:,} characters.")
    for job in _failed_jobs(decision):
        discard_job(job, actor=actor)
    approval.closed_by, approval.closed_at = actor, timezone.now()
    approval.closing_note = clean(note)
    approval.save(update_fields=["closed_by", "closed_at", "closing_note"])
    audit.record("approval.closed", workspace=approval.workspace, actor=actor, decision=decision)


@transaction.atomic
def retry_job(job: Job, *, actor: Person) -> bool:
    """False if it has been retried or discarded already, or its text is erased."""
    if not jobs.retry(job, actor=actor):
        return False
    if decision := _decision_of(job):
        _correct_error(decision, f"I could not finish that at first. {actor} had me go on.")
    _clear_notice(job.workspace)
    return True


@transaction.atomic
def discard_job(job: Job, *, actor: Person) -> bool:
    """Forget a failed job. Its request goes on showing as failed."""
    if not Job.objects.filter(pk=job.pk, state=Job.State.FAILED).delete()[0]:
        return False
    if decision := _decision_of(job):
        effects.give_up(decision, "discarded", summary="Finish the request", error=job.error)
    audit.record("job.discarded", workspace=job.workspace, actor=actor, subject=job.kind)
    _clear_notice(job.workspace)
    return True


def resume_resolved(effect: Effect, happened: bool, actor: Person, **unused: Any) -> None:
    """Once each unknown write is known to have happened, the handler finishes and reports."""
    decision = effect.decision
    if decision.effects.filter(state=Effect.State.UNKNOWN).exists():
        return
    is_run = effect.runs.exists()  # Its own card shows who checked.
    if happened and (not is_run or _failed_jobs(decision)):
        _resume(decision, actor)
    news = f"{actor} checked: it {'happened' if happened else 'did not happen'}."
    if not (_correct_error(decision, news) or is_run or decision.message.erased):
        text = f"{effect.summary}\n\n{plain(news)}"
        replies.reply(decision.message, text, name="resolved", position=decision.position)


def _resume(decision: Decision, actor: Person) -> None:
    retried = [retry_job(job, actor=actor) for job in _failed_jobs(decision)]
    approved = decision.approvals.filter(state=Approval.State.APPROVED).order_by("pk").last()
    if approved and not (retried or decision.message.erased):
        queue_work(approved)


def _failed_jobs(decision: Decision) -> list[Job]:
    return [job for job in jobs_of(decision) if job.state == Job.State.FAILED]


def _decision_of(job: Job) -> Decision | None:
    return Decision.objects.filter(
        message=job.message_id or 0, position=job.request_position
    ).first()


def _correct_error(decision: Decision, text: str) -> bool:
    """Replace the "I could not finish that" in its thread. False if there is none."""
    said = decision.message.replies.filter(name="error", position=decision.position)
    if reply := said.exclude(message__erased=True).first():
        replies.revise(reply, plain(text))
    return reply is not None


def _clear_notice(workspace: Workspace) -> None:
    if not workspace.jobs.filter(state=Job.State.FAILED).exists():
        workspace.notices.filter(key__startswith="job-failed:").update(dismissed=True)
