"""Who belongs to a workspace, and in which roles."""

from django.db import models
from django.db.models import QuerySet

from routing.models import Person, User, Workspace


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


def workspaces_of(user: User) -> QuerySet[Workspace]:
    workspaces = Workspace.objects.order_by("name")
    if user.is_superuser:
        return workspaces
    return workspaces.filter(people__user=user, people__is_active=True)


def person_for(user: User, slug: str) -> Person | None:
    """The user as this workspace knows them, if they may open it."""
    people = Person.objects.select_related("workspace", "user")
    person = people.filter(user=user, workspace__slug=slug).first()
    if not user.is_superuser:
        return person if person and person.is_active else None
    if person is None and (workspace := Workspace.objects.filter(slug=slug).first()):
        # The log needs someone to name for what a visiting superuser does.
        name = user.get_full_name() or user.username
        person, _ = people.get_or_create(workspace=workspace, user=user, defaults={"name": name})
    return person
