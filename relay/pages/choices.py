"""A form's choices of people and channels. They include what is chosen, so saving keeps it."""

from collections.abc import Iterable

from django import forms
from django.db.models import Count, Q, QuerySet

from routing.models import Channel, Person, Workspace
from routing.workspaces.roles import members


def people(workspace: Workspace, chosen: Iterable[Person] = ()) -> QuerySet[Person]:
    offered = Q(pk__in=members()) | Q(pk__in=[person.pk for person in chosen])
    return workspace.people.filter(offered).order_by("name")


def channels(workspace: Workspace, chosen: Iterable[Channel] = ()) -> QuerySet[Channel]:
    direct = Q(kind__in=[Channel.Kind.DIRECT, Channel.Kind.GROUP])
    offered = ~direct | Q(pk__in=[channel.pk for channel in chosen])
    return workspace.channels.filter(offered).order_by("name")


def namesakes(workspace_id: int, name: str | None = None) -> dict[int, str]:
    """A fuller name, by id, for each person who shares theirs with someone else."""
    everyone = Person.objects.filter(workspace=workspace_id, **({"name": name} if name else {}))
    shared = everyone.values("name").annotate(holders=Count("pk")).filter(holders__gt=1)
    found = everyone.filter(name__in=shared.values("name")).select_related("user")
    return {one.pk: f"{one} ({_handle(one)})" for one in found.prefetch_related("identities")}


def offer_people(
    field: forms.ModelChoiceField, workspace: Workspace, chosen: Iterable[Person]
) -> None:
    fuller = namesakes(workspace.pk)
    field.label_from_instance = lambda obj: fuller.get(obj.pk, str(obj))  # type: ignore[method-assign]
    field.queryset = people(workspace, chosen)


def _handle(person: Person) -> str:
    if person.user:
        return person.user.username
    known = (f"{it.get_source_display()} {it.external_id}" for it in person.identities.all())
    return next(known, f"no. {person.pk}")
