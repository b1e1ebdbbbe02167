from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from integrations.chat import link
from integrations.operations import Value
from routing import audit, jobs
from routing.approvals import cards, waits
from routing.approvals.deciding import alike, withdraw
from routing.approvals.retracting import cancel_if_outdated
from routing.conversations.links import console_url
from routing.conversations.scope import may_be_told
from routing.jobs.effects import WITHDRAWN
from routing.models import Approval, Decision
from routing.router import Outcome, Route, consent_is_enough

MAX_REMINDER_DELAY = timedelta(days=1)


class Proposal(Value):
    """Exactly what would happen: in words for people, and as data for the handler."""

    title: str  # Plain text.
    details: str = ""  # Markdown.
    # JSON, with a "version". It may have "confirm_label" and "options" for the card, and
    # "replaces": the id of a waiting approval that this one takes the place of.
    payload: dict[str, Any]
    repo_id: int | None = None  # A plan's repo, whose own approvers decide it.
    credential_owner_id: int | None = None  # Whose own credential it would use.


@transaction.atomic
def request(decision: Decision, proposal: Proposal) -> Approval:
    """Ask for the approval, consent or confirmation that the decision requires."""
    workspace, message, now = decision.workspace, decision.message, timezone.now()
    confirming = decision.outcome == Outcome.CONFIRM
    owner_id = message.on_behalf_of_id or proposal.credential_owner_id
    consent_only = confirming or consent_is_enough(decision.facts, Route(decision.route))
    approval = Approval(
        workspace=workspace,
        decision=decision,
        expires_at=now + workspace.approval_lifetime,
        title=proposal.title,
        details=proposal.details,
        payload=proposal.payload,
        needs_approver=not consent_only,
        repo=workspace.repos.filter(pk=proposal.repo_id or 0).first(),
        consent_from_id=decision.author_id if confirming else owner_id,
    )
    if not consent_only:
        _flag_repeat(approval)
    if "action_id" in approval.payload:
        _flag_scheduled(approval)
    approval.save()
    audit.record("approval.requested", workspace=workspace, actor=None, decision=decision)
    remind_at = now + min(workspace.approval_lifetime / 2, MAX_REMINDER_DELAY)
    for kind, run_at in ("approval.remind", remind_at), ("approval.expire", approval.expires_at):
        jobs.enqueue(kind, workspace_id=workspace.pk, subject=approval.pk, run_at=run_at)
    for replaced in workspace.approvals.filter(pk=proposal.payload.get("replaces") or 0):
        withdraw(replaced, actor=decision.author, reason="It was changed. See the newer card.")
    cards.post(approval)
    # A plan takes minutes to write, and its request may have been taken back meanwhile.
    cancel_if_outdated(decision, proposal.payload)
    if message.is_withdrawn():
        withdraw(approval, actor=None, reason=WITHDRAWN)
    return approval


def _flag_repeat(approval: Approval) -> None:
    if other := alike(approval).filter(may_be_told(approval.decision.message)).first():
        same = link("same request", console_url(approval.workspace, f"approvals/{other.pk}/"))
        approval.details += (
            f"\n\nThe {same} was waiting for approval already when this one was made."
        )


def _flag_scheduled(approval: Approval) -> None:
    """Its author may think that this run takes the place of that one."""
    same = {
        f"decision__approvals__payload__{key}": approval.payload[key]
        for key in ("action_id", "parameters")
    }
    message = approval.decision.message
    others = waits.scheduled(approval.workspace).filter(may_be_told(message), **same)
    if other := others.exclude(decision__message=message).first():
        approval.details += f"\n\nThis stays scheduled as well: {other.summary}."
