"""Whom and where a form offers. What is chosen already stays, so saving never drops it unseen."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from routing.models import Channel, Person, Workspace
from routing.workspaces.roles import members


def people(workspace: Workspace, chosen: Iterable[Person] = ()) -> QuerySet[Person]:
    offered = Q(pk__in=members()) | Q(pk__in=[person.pk for person in chosen])
    return workspace.people.filter(offered).order_by("name")


def channels(workspace: Workspace, chosen: Iterable[Channel] = ()) -> QuerySet[Channel]:
    direct = Q(kind__in=[Channel.Kind.DIRECT, Channel.Kind.GROUP])
    offered = ~direct | Q(pk__in=[channel.pk for channel in chosen])
    return workspace.channels.filter(offered).order_by("name")
