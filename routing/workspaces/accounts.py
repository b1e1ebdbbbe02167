"""Creating users, by set-up or invitation, and resetting their passwords."""

from django.db import transaction

from routing import audit
from routing.conversations.buttons import Refused
from routing.models import Person, User
from routing.models.accounts import OneTimeLink
from routing.workspaces import members, onetime
from routing.workspaces.onetime import Purpose
from routing.workspaces.roles import roles_of


def setup_path() -> str | None:
    """A fresh link to the set-up page, for as long as there is no user."""
    return None if User.objects.exists() else onetime.issue(Purpose.SETUP)


def find_setup(token: str) -> OneTimeLink:
    if User.objects.exists():
        raise onetime.Spent
    return onetime.find(Purpose.SETUP, token)


@transaction.atomic
def set_up(link: OneTimeLink, user: User) -> None:
    """Save the first user, who runs the site."""
    others = list(onetime.unspent(Purpose.SETUP).select_for_update().order_by("pk"))
    onetime.spend(link)
    for other in others:
        other.delete()
    user.is_superuser = user.is_staff = True
    user.save()


def why_no_invite(link: OneTimeLink, user: User) -> str:
    """Why this user should leave the invite for someone else."""
    person = user.people.filter(workspace=link.workspace).first()
    if person is None:
        return ""
    if not person.is_active:
        return f"You were removed from {link.workspace}, and only an admin can restore you."
    if set(link.roles) <= roles_of(person):
        return f"You have all that this invite gives already. Pass the link on to {link.name}."
    return ""


@transaction.atomic
def accept_invite(link: OneTimeLink, user: User) -> Person:
    """`user` is the one who is signed in, or a new one."""
    assert link.workspace
    if user.pk and (why := why_no_invite(link, user)):
        raise Refused(why)
    onetime.spend(link)
    members.open_invites(link.workspace, link.name).delete()
    if user.pk is None:
        user.first_name = user.first_name or link.name[:150]
        user.save()
    return members.add(user, link.workspace, link.roles, actor=None)


def why_no_reset(person: Person, *, actor: Person) -> str:
    """A reset link signs its holder in, so it must not give an admin more access."""
    if person.user is None or not person.is_active:
        return f"{person} has no sign-in here."
    if actor.user and actor.user.is_superuser:
        return ""
    if _has_wider_access(person):
        return f"{person} has access beyond this workspace, so only a superuser can make the link."
    if not person.user.has_usable_password():
        return f"{person} has no password, and signs in by sending Relay “login” in Slack."
    if person.connections.exists():
        return f"Relay can act in {person}'s name, so only a superuser can make the link."
    return ""


@transaction.atomic
def issue_reset(person: Person, *, actor: Person) -> str:
    if why := why_no_reset(person, actor=actor):
        raise Refused(why)
    OneTimeLink.objects.filter(purpose=Purpose.RESET, person=person).delete()
    audit.record("password.link_made", workspace=person.workspace, actor=actor, subject=person)
    return onetime.issue(Purpose.RESET, person=person, issued_by=actor)


def find_reset(token: str) -> tuple[OneTimeLink, User]:
    link = onetime.find(Purpose.RESET, token)
    person, issuer = link.person, link.issued_by
    if not (person and person.user and issuer) or why_no_reset(person, actor=issuer):
        raise onetime.Spent
    return link, person.user


@transaction.atomic
def reset_password(link: OneTimeLink, user: User, password: str) -> None:
    assert link.person
    onetime.spend(link)
    set_password(user, password)
    audit.record(
        "password.reset", workspace=link.person.workspace, actor=link.person, subject=link.person
    )


@transaction.atomic
def set_password(user: User, password: str) -> None:
    user.set_password(password)
    user.save(update_fields=["password"])
    OneTimeLink.objects.filter(purpose=Purpose.RESET, person__user=user).delete()


def _has_wider_access(person: Person) -> bool:
    user = person.user
    elsewhere = Person.objects.exclude(workspace=person.workspace_id)
    return user is not None and (
        user.is_superuser or user.is_staff or elsewhere.filter(user=user).exists()
    )
