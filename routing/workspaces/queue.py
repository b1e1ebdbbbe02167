"""Each person's view of a workspace's approvals."""

from django.db.models import Q, QuerySet

from routing.models import Approval, Effect, Job, Person
from routing.workspaces.roles import Role, roles_of


def theirs(person: Person) -> QuerySet[Approval]:
    """What is, or was, this person's to decide."""
    named = Approval.named_approvers.through.objects.filter(person=person)
    concerns_them = Q(consent_from=person) | Q(pk__in=named.values("approval"))
    if Role.APPROVER in roles_of(person):
        concerns_them |= Q(needs_approver=True)
    return person.workspace.approvals.filter(concerns_them)


def has_queue(person: Person) -> bool:
    return Role.APPROVER in roles_of(person) or theirs(person).exists()


def may_open(approval: Approval, person: Person) -> bool:
    is_author = approval.decision.author_id == person.pk
    return is_author or theirs(person).filter(pk=approval.pk).exists()


def waiting(person: Person) -> QuerySet[Approval]:
    return theirs(person).filter(state=Approval.State.PENDING)


def gone_wrong(person: Person) -> QuerySet[Approval]:
    """Approved work that failed, or whose outcome nobody knows."""
    workspace = person.workspace
    effects = workspace.effects.filter(state__in=[Effect.State.FAILED, Effect.State.UNKNOWN])
    failed = workspace.jobs.filter(state=Job.State.FAILED)
    return theirs(person).filter(
        Q(decision__in=effects.values("decision"))
        | Q(decision__message__in=failed.values("message")),
        state=Approval.State.APPROVED,
    )
