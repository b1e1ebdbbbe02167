"""From a tracker's connection to its client, with the names that seldom change kept in a cache."""

import time
from collections.abc import Callable
from typing import TypeVar

from django.core.cache import cache

from integrations.operations import Value
from integrations.tracker import Account, Area, Cycle, Label, Member, Project, Status, Team, Tracker
from routing.models import Connection, Person
from routing.services import registry

CACHE_SECONDS = 600

Names = TypeVar("Names")


class Config(Value):
    """A remote tracker's connection's `config`."""

    account: Account
    areas: tuple[Area, ...] = ()  # Those that were ticked.
    webhook_id: str = ""

    @classmethod
    def of(cls, connection: Connection) -> "Config":
        return cls.model_validate(connection.config)


class TrackerAccess:
    """An open connection. The names that it gives are up to `max_age` seconds old."""

    def __init__(self, connection: Connection, *, asker: Person | None = None) -> None:
        self.connection = connection
        self.max_age: float = CACHE_SECONDS
        self.oldest_used: float = 0
        service = registry.trackers()[connection.service]
        self.is_sample = service.is_sample
        self._public_only = connection.is_borrowed_by(asker)
        self.tracker: Tracker = service.client(connection, asker=asker)

    def teams(self) -> tuple[Team, ...]:
        return self._cached(f"teams:{self._public_only}", self.tracker.teams)

    def statuses(self, team: Team) -> tuple[Status, ...]:
        return self._cached(f"statuses:{team.id}", lambda: self.tracker.statuses(team))

    def labels(self, team: Team) -> tuple[Label, ...]:
        return self._cached(f"labels:{team.area_id}", lambda: self.tracker.labels(team))

    def members(self) -> tuple[Member, ...]:
        return self._cached("members", self.tracker.members)

    def cycles(self) -> tuple[Cycle, ...]:
        return self._cached(f"cycles:{self._public_only}", self.tracker.cycles)

    def projects(self) -> tuple[Project, ...]:
        return self._cached(f"projects:{self._public_only}", self.tracker.projects)

    def _cached(self, name: str, load: Callable[[], Names]) -> Names:
        if self.is_sample:
            return load()
        # Saving the connection changes `checked_at`, and so invalidates the cache.
        key = f"tracker:{self.connection.pk}:{self.connection.checked_at.timestamp()}:{name}"
        loaded_at, names = cache.get(key, (0, None))
        if (age := time.time() - loaded_at) > self.max_age:
            names, age = load(), 0
            cache.set(key, (time.time(), names), CACHE_SECONDS)
        self.oldest_used = max(self.oldest_used, age)
        return names
