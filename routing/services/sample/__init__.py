"""The sample tracker, whose made-up tickets are kept in Relay's own database."""

from collections.abc import Iterator

from django.db import transaction

from integrations.sample import SampleTracker
from integrations.tracker import Tracker
from routing.conversations.links import console_url
from routing.models import Connection, Identity, Person, Service, Workspace
from routing.models.tickets import SampleStore
from routing.services.trackers.base import TrackerService

OUTSIDE = (Identity.Standing.GUEST, Identity.Standing.EXTERNAL, Identity.Standing.DEACTIVATED)


class SampleService(TrackerService):
    label = "Sample tracker"
    name_in_prose = SampleTracker.name
    is_sample = True

    def client(self, connection: Connection, *, asker: Person | None = None) -> Tracker:
        workspace = connection.workspace

        def people() -> Iterator[str]:
            members = workspace.people.filter(is_active=True)
            inside = members.exclude(identities__standing__in=OUTSIDE)
            yield from inside.values_list("name", flat=True)
            if asker:
                yield asker.name

        url = console_url(workspace, "tickets/")
        return SampleTracker(SampleStore(workspace.pk), url=url, people=people)


@transaction.atomic
def add_sample(workspace: Workspace) -> None:
    """Give the workspace the sample tracker. Tickets that are there already stay as they are."""
    workspace.connections.get_or_create(service=Service.SAMPLE, owner=None)
    SampleStore(workspace.pk).fill()
