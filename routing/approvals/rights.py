"""Who may decide an approval, as things stand at this moment."""

from django.utils import timezone

from routing.models import Approval, Person
from routing.workspaces.roles import members


def approvers(approval: Approval) -> list[Person]:
    """Those who may decide it as an approver, as opposed to giving their consent."""
    if not approval.needs_approver:
        return []
    with_the_role = members().filter(workspace=approval.workspace_id, is_approver=True)
    eligible = _repo_approvers(approval) or list(with_the_role)
    others = [person for person in eligible if person.pk != approval.decision.author_id]
    return others if others and approval.workspace.needs_second_person else eligible


def may_approve(approval: Approval, person: Person) -> bool:
    """Whether it still waits for this person's approval or consent."""
    return gives_consent(approval, person) or gives_approval(approval, person)


def gives_consent(approval: Approval, person: Person) -> bool:
    return approval.awaits_consent and approval.consent_from_id == person.pk and person.is_active


def gives_approval(approval: Approval, person: Person) -> bool:
    return approval.awaits_approver and is_approver(approval, person)


def may_reject(approval: Approval, person: Person) -> bool:
    """Also true for someone who has agreed already, while a second person has yet to."""
    return approval.consent_from_id == person.pk or is_approver(approval, person)


def _repo_approvers(approval: Approval) -> list[Person]:
    return list(approval.repo.approvers.filter(pk__in=members())) if approval.repo else []


def is_approver(approval: Approval, person: Person) -> bool:
    eligible = approvers(approval)
    if person in eligible:
        return True
    # A superuser may approve anywhere, but gets no cards and is not counted as a second person.
    superuser = approval.workspace.people.filter(pk=person.pk, user__is_superuser=True)
    own_request = person.pk == approval.decision.author_id
    return (
        approval.needs_approver
        and not (own_request and eligible and approval.workspace.needs_second_person)
        and not _repo_approvers(approval)
        and superuser.filter(is_active=True).exists()
    )


def why_not(approval: Approval, person: Person) -> str:
    """Why this person cannot approve, in words for them."""
    if approval.state != Approval.State.PENDING:
        return f"This no longer waits. {ending(approval)}"
    if approval.expires_at <= timezone.now():
        return "This has expired."
    if not approval.awaits_approver:
        return f"Only {approval.consent_from} can decide this."
    eligible = approvers(approval)
    if not eligible:
        return "Nobody here can approve this yet. An admin gives that role in Settings → Members."
    names = ", ".join(sorted(approver.name for approver in eligible))
    if person.is_approver and person.pk == approval.decision.author_id:
        return f"Your own request needs a second person: {names}."
    return f"Only these people can approve this: {names}."


def ending(approval: Approval) -> str:
    """How an approval ended, as a plain sentence."""
    confirmed = approval.state == Approval.State.APPROVED and not approval.needs_approver
    verb = "Confirmed" if confirmed else approval.get_state_display()
    person = approval.approved_by if approval.state == Approval.State.APPROVED else None
    by = f" by {who}" if (who := person or approval.decided_by) else ""
    return f"{verb}{by}: {approval.reason}" if approval.reason else f"{verb}{by}."
