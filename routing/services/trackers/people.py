"""Who a tracker's member is in Relay. A verified email address links them to Slack's."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from integrations.tracker import Member, same_address
from routing.models import Identity, Person, Workspace
from routing.services import registry

Standing = Identity.Standing


def known_person(workspace: Workspace, service: str, member: Member) -> Person | None:
    identities = workspace.identities.select_related("person")
    if identity := identities.filter(source=service, external_id=member.id).first():
        return identity.person
    if member.guest:
        return None
    # Only Slack's address counts, since pasting a key is enough to claim a tracker account.
    alike = _members_at(member.email, identities.filter(source=registry.chat().name))
    people = {identity.person for identity in alike}
    return people.pop() if len(people) == 1 else None


@transaction.atomic
def person_for(
    workspace: Workspace,
    service: str,
    member: Member,
    *,
    standing: str = "",
    otherwise: Person | None = None,
) -> Person:
    """The member's row. One whom Relay does not know is `otherwise`, or a new person."""
    person = known_person(workspace, service, member) or otherwise
    newcomer = None if person else workspace.people.create(name=member.name[:200])
    found = {
        "email": member.email[:254],
        "standing": standing or (Standing.GUEST if member.guest else Standing.MEMBER),
        "checked_at": timezone.now(),
    }
    identity, created = workspace.identities.update_or_create(
        source=service,
        external_id=member.id,
        defaults=found,
        create_defaults=found | {"person": person or newcomer},
    )
    if newcomer and not created:  # Another worker met them at the same moment.
        newcomer.delete()
    return identity.person


def adopt(member: Identity) -> bool:
    """Move tracker identities with the same email address to this Slack member."""
    others = Identity.objects.filter(workspace=member.workspace_id).exclude(source=member.source)
    return take_over(_members_at(member.email, others), member.person)


def take_over(identities: QuerySet[Identity], person: Person) -> bool:
    """Give the person those of the identities, with their keys, that belong to nobody else.

    False if there are none.
    """
    strays = identities.filter(
        workspace=person.workspace_id,
        source__in=registry.remote_trackers(),
        person__user=None,
        person__is_active=True,
    ).exclude(person__identities__source=registry.chat().name)
    for stray in strays:
        theirs = person.connections.values("service")
        stray.person.connections.exclude(service__in=theirs).update(owner=person)
        Identity.objects.filter(pk=stray.pk).update(person=person)
    return bool(strays)


def _members_at(address: str, identities: QuerySet[Identity]) -> QuerySet[Identity]:
    alike = identities.filter(email__iexact=address, standing=Standing.MEMBER)
    return identities.filter(pk__in=[one.pk for one in alike if same_address(one.email, address)])
