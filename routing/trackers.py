"""From a tracker's connection to its client, with the names that seldom change kept in a cache."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from django.conf import settings
from django.core.cache import cache
from django.db import transaction

from integrations import clickup, linear, tracker
from integrations.operations import Value
from integrations.sample import SampleTracker
from integrations.tracker import Account, Area, Label, Member, Status, Team, Tracker
from routing.models import Connection, Identity, Person, Service
from routing.models.tickets import SampleStore

SERVICES = (Service.LINEAR, Service.CLICKUP)
CACHE_SECONDS = 600
OUTSIDE = (Identity.Standing.GUEST, Identity.Standing.EXTERNAL, Identity.Standing.DEACTIVATED)

Names = TypeVar("Names")


class Config(Value):
    """A Linear or ClickUp connection's `config`."""

    account: Account
    areas: tuple[Area, ...] = ()  # Those that were ticked.
    webhook_id: str = ""

    @classmethod
    def of(cls, connection: Connection) -> "Config":
        return cls.model_validate(connection.config)


def open_service(connection: Connection, *, public_only: bool = False) -> tracker.RemoteTracker:
    config = Config.of(connection)
    areas = [area.id for area in config.areas if not (public_only and area.private)]
    if connection.service == Service.LINEAR:
        return linear.LinearTracker(linear_client(connection), areas=areas)
    return clickup.ClickUpTracker(clickup_client(connection), config.account, areas=areas)


def linear_client(connection: Connection) -> linear.Client:
    secrets = connection.secrets
    login = secrets.get("key") or linear.AppLogin(
        secrets["client_id"],
        secrets["client_secret"],
        token=secrets.get("token", ""),
        keep=partial(_keep_token, connection),
    )
    return linear.Client(login, url=settings.LINEAR_API_URL)


def clickup_client(connection: Connection) -> clickup.Client:
    return clickup.Client(connection.secrets["key"], url=settings.CLICKUP_API_URL)


class TrackerAccess:
    """An open connection. The names that it gives are up to `max_age` seconds old."""

    def __init__(self, connection: Connection, *, asker: Person | None = None) -> None:
        self.connection = connection
        self.max_age: float = CACHE_SECONDS
        self.oldest_used: float = 0
        self.is_sample = connection.service == Service.SAMPLE
        # A colleague who writes to a key's owner does not get into their private teams.
        self._public_only = bool(asker and connection.owner_id not in (None, asker.pk))
        self.tracker: Tracker = (
            _open_sample(connection, asker)
            if self.is_sample
            else open_service(connection, public_only=self._public_only)
        )

    def teams(self) -> tuple[Team, ...]:
        return self._cached(f"teams:{self._public_only}", self.tracker.teams)

    def statuses(self, team: Team) -> tuple[Status, ...]:
        return self._cached(f"statuses:{team.id}", lambda: self.tracker.statuses(team))

    def labels(self, team: Team) -> tuple[Label, ...]:
        return self._cached(f"labels:{team.area_id}", lambda: self.tracker.labels(team))

    def members(self) -> tuple[Member, ...]:
        return self._cached("members", self.tracker.members)

    def _cached(self, name: str, load: Callable[[], Names]) -> Names:
        if self.is_sample:
            return load()
        # Saving the connection moves `checked_at`, which leaves what was cached behind.
        key = f"tracker:{self.connection.pk}:{self.connection.checked_at.timestamp()}:{name}"
        loaded_at, names = cache.get(key, (0, None))
        if (age := time.time() - loaded_at) > self.max_age:
            names, age = load(), 0
            cache.set(key, (time.time(), names), CACHE_SECONDS)
        self.oldest_used = max(self.oldest_used, age)
        return names


def _open_sample(connection: Connection, asker: Person | None) -> SampleTracker:
    workspace = connection.workspace

    def people() -> Iterator[str]:
        members = workspace.people.filter(is_active=True).exclude(identities__standing__in=OUTSIDE)
        yield from members.values_list("name", flat=True)
        if asker:
            yield asker.name

    url = settings.RELAY_URL and f"{settings.RELAY_URL}/w/{workspace.slug}/tickets/"
    return SampleTracker(SampleStore(workspace.pk), url=url, people=people)


@transaction.atomic
def _keep_token(connection: Connection, token: str) -> None:
    connection.secrets["token"] = token
    stored = Connection.objects.select_for_update().filter(pk=connection.pk).first()
    if stored and stored.secrets.get("client_secret") == connection.secrets["client_secret"]:
        stored.secrets["token"] = token
        stored.save(update_fields=["secrets"])
