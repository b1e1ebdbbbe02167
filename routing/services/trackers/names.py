"""What each tracker calls its teams, statuses, labels, cycles, projects and people."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from django.core.cache import cache

from integrations.code_index import meaning
from integrations.errors import ServiceError
from integrations.tracker import Named, TicketReader
from routing import clients, jobs
from routing.models import Connection, Job, Person, Workspace
from routing.models.tickets import TrackerNames
from routing.services import registry

MAX_TEAMS_CONSULTED = 20  # Each costs a call for its statuses.
MAX_NAMES = 500  # Of each kind.
SAMPLE_SECONDS = 60  # How long the sample's names are cached. They are only hints.

Names = dict[str, list[str]]


def known(workspace: Workspace, person: Person) -> Names:
    """From the connections that this person may use. It never calls a tracker's service."""
    connections = [
        one for one in clients.to_trackers(workspace) if one.owner_id in (None, person.pk)
    ]
    remote = [one for one in connections if one.service in registry.remote_trackers()]
    if remote:
        stored = TrackerNames.objects.filter(connection__in=remote).order_by("pk")
        copies = list(stored.values_list("names", flat=True))
    else:
        copies = [_of_sample(one) for one in connections]
    merged: Names = defaultdict(list)
    for names in copies:
        for kind, held in names.items():
            merged[kind] += held
    return merged


def refresh(connection: Connection) -> None:
    with suppress(ServiceError):  # The old copy serves until the next round.
        names = _read(registry.trackers()[connection.service].client(connection))
        if Connection.objects.filter(pk=connection.pk).exists():
            TrackerNames.objects.update_or_create(connection=connection, defaults={"names": names})


def refresh_soon(connection: Connection) -> None:
    jobs.enqueue("tracker.names", workspace_id=connection.workspace_id, subject=connection.pk)


def refresh_all() -> None:
    for connection in Connection.objects.filter(service__in=registry.remote_trackers(), problem=""):
        refresh_soon(connection)


def refresh_queued(job: Job) -> None:
    if connection := Connection.objects.filter(pk=job.subject).first():
        meaning.download()  # It finds tickets by description.
        refresh(connection)


def _of_sample(connection: Connection) -> Names:
    key = f"sample-names:{connection.pk}:{connection.checked_at.timestamp()}"
    if (names := cache.get(key)) is None:
        names = _read(registry.trackers()[connection.service].client(connection))
        cache.set(key, names, SAMPLE_SECONDS)
    return names


def _read(tracker: TicketReader) -> Names:
    teams = tracker.teams()[:MAX_NAMES]
    consulted = teams[:MAX_TEAMS_CONSULTED]
    by_area = {team.area_id: team for team in consulted}.values()
    named: dict[str, Sequence[Named]] = {
        "statuses": [one for team in consulted for one in tracker.statuses(team)],
        "labels": [one for team in by_area for one in tracker.labels(team)],
        "cycles": tracker.cycles(),
        "projects": tracker.projects(),
        "people": [one for one in tracker.members() if not one.is_app],
    }
    names = {kind: list(dict.fromkeys(one.name for one in held)) for kind, held in named.items()}
    return {kind: held[:MAX_NAMES] for kind, held in names.items()} | {
        "teams": [team.name for team in teams],
        "team_keys": [team.key for team in teams],
    }
