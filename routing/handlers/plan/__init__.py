"""Code tasks. Drafting only reads; whatever writes is reached through `execute`, after a yes."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from integrations.errors import Permanent
from routing.handlers.context import HandlerContext
from routing.handlers.plan import brief, publishing, review
from routing.handlers.plan.drafting import draft
from routing.handlers.plan.revising import ask_for_changes, can_ask_for_changes, job_key
from routing.handlers.plan.types import Brief, Change, stored_work
from routing.models import Approval, Job

__all__ = ["ask_for_changes", "can_ask_for_changes", "draft", "execute"]


def execute(context: HandlerContext, payload: dict[str, Any], *, approval: Approval | None) -> None:
    if approval is None:
        raise ValueError("A plan is never carried out without an approval.")
    work = stored_work.validate_python(payload)
    if isinstance(work, Brief):
        brief.file(context, work)
    elif isinstance(work, Change):
        key, since = job_key(context.message), timezone.now().isoformat()
        context.enqueue("plan.execute", key=key, subject=approval.pk, since=since)
    else:
        review.post(context, work, approval)


def make_change(job: Job) -> None:
    approval = Approval.objects.get(pk=job.subject, state=Approval.State.APPROVED)
    context = HandlerContext.of(approval.decision)
    context.wait_while_paused()
    if context.message.erased:
        raise Permanent("The plan has been erased.")
    change = Change.model_validate(approval.payload)
    publishing.publish(
        context, change, approval, since=datetime.fromisoformat(job.arguments["since"])
    )
