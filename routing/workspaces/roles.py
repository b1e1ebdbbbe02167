"""Who belongs to a workspace, and in which roles."""

from django.db import models
from django.db.models import QuerySet

from routing.models import Identity, Person, User, Workspace
from routing.services import registry


class Role(models.TextChoices):
    ADMIN = "admin", "Admin"
    APPROVER = "approver", "Approver"
    SUPPORT = "support", "Support"


def given_roles(person: Person) -> list[Role]:
    return [role for role in Role if getattr(person, f"is_{role}")]


def roles_of(person: Person) -> frozenset[Role]:
    """The roles that count now. A superuser holds them all, given or not."""
    if person.user and person.user.is_superuser:
        return frozenset(Role)
    return frozenset(given_roles(person) if person.is_active else ())


def members() -> QuerySet[Person]:
    """Everyone who has not been removed, nor become a guest in Slack, in any workspace."""
    outsiders = Identity.objects.filter(
        source=registry.chat().name,
        standing__in=[Identity.Standing.GUEST, Identity.Standing.EXTERNAL],
    )
    active = Person.objects.filter(is_active=True).exclude(user__is_active=False)
    return active.exclude(pk__in=outsiders.values("person"))


def workspaces_of(user: User) -> QuerySet[Workspace]:
    workspaces = Workspace.objects.order_by("name")
    if user.is_superuser:
        return workspaces
    return workspaces.filter(people__in=members().filter(user=user))


def person_for(user: User, slug: str) -> Person | None:
    """The user as this workspace knows them, if they may open it."""
    people = Person.objects.all() if user.is_superuser else members()
    theirs = people.filter(user=user, workspace__slug=slug).select_related("workspace", "user")
    person = theirs.first()
    if person is None and user.is_superuser:
        # The log needs someone to name for what a visiting superuser does.
        workspace = Workspace.objects.filter(slug=slug).first()
        return enrol(user, workspace) if workspace else None
    return person


def enrol(user: User, workspace: Workspace) -> Person:
    name = user.get_full_name() or user.username
    return workspace.people.get_or_create(user=user, defaults={"name": name})[0]
