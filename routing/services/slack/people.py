"""Giving Slack's people roles and accounts. Only a link sent by DM proves who someone is there."""

from collections.abc import Collection
from uuid import uuid4

from django.db import transaction
from django.db.models import Q
from django.utils.text import slugify

from routing import approvals, audit
from routing.conversations.buttons import Refused
from routing.models import Approval, Person, Source, User
from routing.models.accounts import OneTimeLink
from routing.services.slack.directory import Directory, is_outsider
from routing.workspaces import onetime
from routing.workspaces.roles import Role, given_roles


def add_roles(directory: Directory, user: str, roles: Collection[str], *, actor: Person) -> Person:
    identity = directory.look_up(user)
    if is_outsider(identity):
        raise Refused("Only an active, full member of the Slack workspace can have a role.")
    _grant(identity.person, roles, event="member.changed", actor=actor)
    return identity.person


def holder_of(link: OneTimeLink) -> Person:
    """Whom the link was sent to, if they are still a full member."""
    person = link.person
    identities = person.identities.filter(source=Source.SLACK) if person else ()
    if person is None or not identities or any(map(is_outsider, identities)):
        raise onetime.Spent
    return person


@transaction.atomic
def sign_in(link: OneTimeLink) -> User:
    """Spend the link, and return its holder's account, which is made at the first sign-in."""
    person = holder_of(link)
    if person.user and (not person.user.is_active or _has_wider_access(person.user, person)):
        raise Refused("This account cannot be opened from Slack. Sign in with its password.")
    onetime.spend(link)
    if person.user is None:
        person.user = User.objects.create_user(f"{slugify(person.name)[:100]}-{uuid4().hex[:8]}")
        person.save(update_fields=["user"])
    audit.record("member.signed_in", workspace=person.workspace, actor=person, subject=person)
    return person.user


@transaction.atomic
def tie(link: OneTimeLink, user: User) -> Person:
    """Spend the link, and make its holder and this account one person."""
    person = holder_of(link)
    other = person.workspace.people.filter(user=user).exclude(pk=person.pk).first()
    if other and other.identities.filter(source=Source.SLACK).exists():
        raise Refused("This account is tied to someone else in Slack. Sign out first.")
    if other and not other.is_active:
        raise Refused("This account has been removed from the workspace. Sign out first.")
    if person.user and person.user != user and person.user.has_usable_password():
        raise Refused(f"{person} is tied to another account. Sign out first.")
    onetime.spend(link)
    if other:
        _merge(other, into=person)
    person.user = user
    _grant(person, given_roles(other) if other else (), event="member.tied", actor=person)
    return person


def _has_wider_access(user: User, person: Person) -> bool:
    """A workspace's admins hold its Slack credentials, so its links must open nothing beyond it."""
    elsewhere = user.has_usable_password() and user.people.exclude(pk=person.pk).exists()
    return user.is_superuser or user.is_staff or elsewhere


def _merge(old: Person, *, into: Person) -> None:
    """Decisions never change, so `old` stays as the author of its past. The rest moves over."""
    old.user, old.is_active = None, False
    old.save(update_fields=["user", "is_active"])
    old.identities.update(person=into)
    old.connections.exclude(service__in=into.connections.values("service")).update(owner=into)
    old.connections.all().delete()
    for relation in Person._meta.get_fields(include_hidden=True):
        if relation.many_to_many and relation.auto_created and relation.related_model:
            name = relation.remote_field.name  # type: ignore[union-attr]
            for row in relation.related_model._default_manager.filter(**{name: old}):
                getattr(row, name).remove(old)
                getattr(row, name).add(into)
    # Left waiting, they could be approved by their own author as if by a second person.
    theirs = Q(decision__author=old) | Q(consent_from=old)
    for approval in old.workspace.approvals.filter(theirs, state=Approval.State.PENDING):
        approvals.withdraw(approval, actor=into, reason=f"{old}'s account was tied to Slack.")


def _grant(person: Person, roles: Collection[str], *, event: str, actor: Person) -> None:
    with audit.tracking(person, event, actor=actor):
        for role in roles:
            setattr(person, f"is_{Role(role)}", True)
        person.save()
