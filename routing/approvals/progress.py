"""The status of a request's work. For a list, prefetch approvals, effects and jobs."""

from django.db import models

from routing.models import Approval, Decision, Effect, Job
from routing.models.actions import Run


class Progress(models.TextChoices):
    SCHEDULED = "scheduled", "Scheduled"
    CALLED_OFF = "called_off", "Called off"
    RUNNING = "running", "Under way"
    DONE = "done", "Done"
    FAILED = "failed", "Failed"
    UNKNOWN = "unknown", "Outcome unknown"
    SUPERSEDED = "superseded", "Superseded"
    CLOSED = "closed", "Failed, closed"
    SKIPPED = "skipped", "Not started"
    TAKEN_BACK = "taken_back", "Taken back"
    ASKED_AGAIN = "asked_again", "Asked again"


def progress(approval: Approval) -> Progress | None:
    """None unless approved."""
    if approval.state != Approval.State.APPROVED:
        return None
    if any(other.pk > approval.pk for other in approval.decision.approvals.all()):
        return Progress.ASKED_AGAIN
    return Progress.CLOSED if approval.closed_at else progress_of_work(approval.decision)


def progress_of_work(decision: Decision) -> Progress:
    job_states = {job.state for job in jobs_of(decision)}
    effects = decision.effects.all()
    failed = {effect.name for effect in effects if effect.state == Effect.State.FAILED}
    if Effect.WAIT in failed:
        return Progress.CALLED_OFF
    if any((it.name, it.state) == (Effect.WAIT, Effect.State.PENDING) for it in effects):
        return Progress.SCHEDULED
    if job_states.intersection(Job.UNFINISHED):
        return Progress.RUNNING
    if any(effect.state == Effect.State.UNKNOWN for effect in effects):
        return Progress.UNKNOWN
    if not failed and Job.State.FAILED not in job_states:
        return Progress.DONE
    if decision.message.is_withdrawn():
        return Progress.TAKEN_BACK
    if failed == {Effect.SKIPPED}:
        return Progress.SKIPPED
    return Progress.SUPERSEDED if superseding_run(decision) else Progress.FAILED


def jobs_of(decision: Decision) -> list[Job]:
    """Those of its message's jobs that work on this request."""
    jobs = decision.message.jobs.all()
    return [job for job in jobs if job.request_position == decision.position]


def superseding_run(decision: Decision) -> Run | None:
    run = decision.runs.order_by("pk").last() if decision.action else None
    return run.superseded_by() if run else None
