"""Giving and taking roles. A workspace always keeps an admin."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Q, QuerySet

from routing import approvals, audit, clients
from routing.conversations.buttons import Refused
from routing.models import Approval, Job, Person, User, Workspace
from routing.models.accounts import OneTimeLink
from routing.workspaces import onetime
from routing.workspaces.onetime import Purpose
from routing.workspaces.roles import Role, enrol, given_roles, members


def set_roles(person: Person, roles: Collection[str], *, actor: Person) -> None:
    with _changing(person, "member.changed", actor=actor):
        _give(person, roles)


def remove(person: Person, *, actor: Person) -> None:
    """Take their roles and their access, and stop all that would be done in their name."""
    with _changing(person, "member.removed", actor=actor):
        _give(person, ())
        person.is_active = False
        open_invites(person.workspace, person.name).delete()
        for connection in person.connections.all():
            clients.remove(connection, actor=actor)
        involved = Q(consent_from=person) | Q(decision__author=person)
        for approval in person.workspace.approvals.filter(involved, state=Approval.State.PENDING):
            approvals.withdraw(approval, actor=actor, reason=f"{person} was removed.")
        for message in person.messages.filter(jobs__state__in=Job.UNFINISHED).distinct():
            approvals.cancel_request(message, actor=actor)


def restore(person: Person, *, actor: Person) -> None:
    with _changing(person, "member.restored", actor=actor):
        person.is_active = True


@transaction.atomic
def add(
    user: User, workspace: Workspace, roles: Collection[str], *, actor: Person | None
) -> Person:
    """Make the user a member, with these roles beside any that they have."""
    person = enrol(user, workspace)
    with _changing(person, "member.joined", actor=actor or person):
        _give(person, {*given_roles(person), *roles})
        person.is_active = True
    return person


@transaction.atomic
def invite(*, name: str, roles: Collection[str], actor: Person) -> str:
    """The path of a link with which one person can join."""
    workspace, given = actor.workspace, sorted(roles)
    _lock_workspace(workspace.pk)
    if open_invites(workspace, name).exists():
        raise Refused(
            f"{name} has an open invite already. Revoke it under Members first,"
            " or add a surname if this is someone else."
        )
    audit.record(
        "invite.created", workspace=workspace, actor=actor, subject=name, after={"roles": given}
    )
    return onetime.issue(
        Purpose.INVITE, workspace=workspace, issued_by=actor, name=name, roles=given
    )


def open_invites(workspace: Workspace, name: str) -> QuerySet[OneTimeLink]:
    return onetime.unspent(Purpose.INVITE).filter(workspace=workspace, name__iexact=name)


def open_links(workspace: Workspace) -> QuerySet[OneTimeLink]:
    """The invites and reset links that admins have made, and that still work."""
    return onetime.unspent(Purpose.INVITE, Purpose.RESET).filter(workspace=workspace)


@transaction.atomic
def revoke_link(pk: int, *, actor: Person) -> bool:
    link = open_links(actor.workspace).filter(pk=pk).first()
    if link is None or not link.delete()[0]:
        return False
    event = "invite.revoked" if link.purpose == Purpose.INVITE else "password.link_revoked"
    audit.record(event, workspace=actor.workspace, actor=actor, subject=link.person or link.name)
    return True


def last_admin(person: Person) -> str:
    return f"{person} is the last admin. Make someone else an admin first."


def _give(person: Person, roles: Collection[str]) -> None:
    for role in Role:
        setattr(person, f"is_{role}", role in roles)


def _lock_workspace(workspace_id: int) -> None:
    """So that two admins cannot demote each other, or invite one person, at the same moment."""
    Workspace.objects.select_for_update(no_key=True).get(pk=workspace_id)


@contextmanager
def _changing(person: Person, event: str, *, actor: Person) -> Iterator[None]:
    admins = members().filter(workspace=person.workspace_id, is_admin=True)
    with transaction.atomic():
        _lock_workspace(person.workspace_id)
        person.refresh_from_db()
        had_an_admin, was_active, was_admin = admins.exists(), person.is_active, person.is_admin
        with audit.tracking(person, event, actor=actor, always=event == "member.joined"):
            yield
            person.save()
        if not (was_active and person.is_active):
            person.workspace.one_time_links.filter(person=person).delete()
        if had_an_admin and not admins.exists():
            raise Refused(last_admin(person))
        if not (was_admin and person.is_admin):
            person.workspace.one_time_links.filter(issued_by=person).delete()
