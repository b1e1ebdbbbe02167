"""Each person's view of a workspace's approvals."""

from typing import Any

from django.db.models import Exists, IntegerField, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce

from routing.models import Approval, Effect, Job, Message, Person
from routing.workspaces.roles import Role, roles_of


def theirs(person: Person) -> QuerySet[Approval]:
    """What is, or was, this person's to decide."""
    their_repos = person.workspace.repos.filter(approvers=person)
    concerns_them = Q(consent_from=person) | Q(repo__in=their_repos, needs_approver=True)
    if Role.APPROVER in roles_of(person):
        # An approver may call off whatever is scheduled, unless it is in someone's own name.
        waited = Exists(Effect.objects.filter(decision=OuterRef("decision"), name=Effect.WAIT))
        concerns_them |= Q(needs_approver=True) | Q(waited, decision__own_connection=False)
    return person.workspace.approvals.filter(concerns_them)


def has_queue(person: Person) -> bool:
    return Role.APPROVER in roles_of(person) or theirs(person).exists()


def may_open(approval: Approval, person: Person) -> bool:
    is_author = approval.decision.author_id == person.pk
    return is_author or theirs(person).filter(pk=approval.pk).exists()


def waiting(person: Person) -> QuerySet[Approval]:
    return theirs(person).filter(state=Approval.State.PENDING)


def scheduled(person: Person) -> QuerySet[Approval]:
    waits = person.workspace.effects.filter(name=Effect.WAIT, state=Effect.State.PENDING)
    return theirs(person).filter(decision__in=waits.values("decision"))


def gone_wrong(person: Person) -> QuerySet[Approval]:
    """Approved work whose outcome nobody knows, or that failed and is still wanted."""
    effects = Effect.objects.filter(decision=OuterRef("decision"))
    jobs = Job.objects.alias(position=Coalesce(Cast(KT("arguments__position"), IntegerField()), 0))
    failed_jobs = jobs.filter(
        state=Job.State.FAILED,
        message=OuterRef("decision__message"),
        position=OuterRef("decision__position"),
    )
    failed = Exists(effects.filter(state=Effect.State.FAILED).exclude(name=Effect.SKIPPED))
    withdrawn = Q(retracted=True) | Q(cancelled=True)
    taken_back = Message.objects.filter(
        withdrawn,
        Q(pk=OuterRef("decision__message")) | Q(pk=OuterRef("decision__message__completes")),
    )
    newer = Approval.objects.filter(decision=OuterRef("decision"), pk__gt=OuterRef("pk"))
    return theirs(person).filter(
        Q(pk__in=_with_failures(person)),
        Exists(effects.filter(state=Effect.State.UNKNOWN))
        | (failed | Exists(failed_jobs)) & ~Exists(taken_back),
        ~Exists(newer),
        ~Exists(effects.filter(name=Effect.WAIT, state=Effect.State.FAILED)),
        state=Approval.State.APPROVED,
        closed_at=None,
    )


def _with_failures(person: Person) -> QuerySet[Approval, Any]:
    """Ids of approvals that may have gone wrong. For speed, it starts from the failures."""
    effects = person.workspace.effects.filter(state__in=[Effect.State.FAILED, Effect.State.UNKNOWN])
    jobs = person.workspace.jobs.filter(state=Job.State.FAILED)
    by_effect = Approval.objects.filter(decision__in=effects.values("decision"))
    by_job = Approval.objects.filter(decision__message__in=jobs.values("message"))
    return by_effect.values("pk").union(by_job.values("pk"))


def counts(person: Person) -> dict[str, int]:
    return {"waiting": waiting(person).count(), "wrong": gone_wrong(person).count()}
