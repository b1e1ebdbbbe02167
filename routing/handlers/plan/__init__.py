"""Code tasks. Drafting only reads; whatever writes is reached through `carry_out`, after a yes."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from integrations.errors import Permanent
from routing import jobs
from routing.handlers.case import Case
from routing.handlers.plan import brief, publishing, review
from routing.handlers.plan.drafting import draft
from routing.handlers.plan.revising import ask_for_changes, can_ask_for_changes, job_key, recognise
from routing.handlers.plan.types import Brief, Change, stored_work
from routing.models import Approval, Job

__all__ = ["ask_for_changes", "can_ask_for_changes", "carry_out", "draft", "recognise"]


def carry_out(case: Case, payload: dict[str, Any], *, approval: Approval | None) -> None:
    if approval is None:
        raise ValueError("A plan is never carried out without an approval.")
    work = stored_work.validate_python(payload)
    if isinstance(work, Brief):
        brief.file(case, work)
    elif isinstance(work, Change):
        jobs.enqueue(
            "plan.carry_out",
            workspace_id=case.workspace.pk,
            key=job_key(case.message),
            subject=approval.pk,
            arguments={"since": timezone.now().isoformat()},
            message=case.message,
        )
    else:
        review.post(case, work, approval)


@jobs.kind("plan.carry_out", jobs.Queue.WORK, attempts=4)
def make_change(job: Job) -> None:
    approval = Approval.objects.get(pk=job.subject, state=Approval.State.APPROVED)
    case = Case.of(approval.decision.message)
    case.wait_while_paused()
    if case.message.erased:
        raise Permanent("The plan has been erased.")
    change = Change.model_validate(approval.payload)
    publishing.publish(case, change, approval, since=datetime.fromisoformat(job.arguments["since"]))
