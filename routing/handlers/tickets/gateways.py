"""Which trackers a request may use, and through whose credential."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from integrations.errors import BadCredentials, NotFound, Permanent
from integrations.tracker import Cycle, Listing, Member, Project, Query, Team, Ticket, TicketReader
from routing import clients
from routing.handlers.context import HandlerContext
from routing.handlers.tickets.asking import Option
from routing.models import Service
from routing.services import registry
from routing.trackers import Config, TrackerAccess


@dataclass(frozen=True)
class Found:
    access: TrackerAccess
    ticket: Ticket


@dataclass(frozen=True)
class Hits:
    found: Sequence[Found] = ()
    cut: bool = False  # More tickets fit than were asked for.
    partial: bool = False  # Not every ticket was looked at.

    @property
    def tickets(self) -> list[Ticket]:
        return [one.ticket for one in self.found]

    def __or__(self, other: "Hits") -> "Hits":
        found: dict[str, Found] = {}
        for one in (*self.found, *other.found):
            found.setdefault(one.ticket.id, one)
        return Hits(list(found.values()), self.cut or other.cut, self.partial or other.partial)


@dataclass(frozen=True)
class TrackerGateway:
    """One tracker. Where a person's own connection is open, it comes before the workspace's."""

    accesses: Sequence[TrackerAccess]
    records_health: bool

    @property
    def service(self) -> str:
        return self.accesses[0].connection.service

    @property
    def connection_id(self) -> int:
        return self.accesses[-1].connection.pk

    @property
    def name(self) -> str:
        return self.accesses[0].tracker.name

    @property
    def team_noun(self) -> str:
        return registry.trackers()[self.service].team_noun

    def get(self, text: str) -> Found | None:
        for access in self.accesses:
            if reference := access.tracker.reference(text):
                with self.using(access), suppress(NotFound):
                    return Found(access, access.tracker.get(reference))
        return None

    def recognizes(self, text: str) -> bool:
        return any(access.tracker.reference(text) for access in self.accesses)

    def teams(self) -> dict[Team, TrackerAccess]:
        teams: dict[Team, TrackerAccess] = {}
        for access in self.accesses:
            with self.using(access):
                teams = teams | {team: access for team in access.teams() if team not in teams}
        return teams

    def members(self) -> tuple[Member, ...]:
        with self.using(self.accesses[0]):
            return tuple(member for member in self.accesses[0].members() if not member.is_app)

    def cycles(self) -> list[Cycle]:
        return self._from_all(TrackerAccess.cycles)

    def projects(self) -> list[Project]:
        return self._from_all(TrackerAccess.projects)

    def select(self, query: Query, *, limit: int) -> Hits:
        return self._listed(lambda tracker: tracker.select(query, limit=limit))

    def candidates(self, words: str, query: Query, *, limit: int) -> Hits:
        return self._listed(lambda tracker: tracker.candidates(words, query, limit=limit))

    def in_full(self, found: Found) -> Found:
        """A list leaves out a ticket's relations, links and sub-issues."""
        with self.using(found.access):
            return Found(found.access, found.access.tracker.get(found.ticket.id))

    def _listed(self, read: Callable[[TicketReader], Listing]) -> Hits:
        hits = Hits()
        for access in self.accesses:
            with self.using(access):
                part = read(access.tracker)
            hits |= Hits([Found(access, one) for one in part.tickets], part.cut, part.partial)
        return hits

    def _from_all(self, read: Callable[[TrackerAccess], Sequence[Option]]) -> list[Option]:
        names: dict[str, Option] = {}
        for access in reversed(self.accesses):
            with self.using(access):
                names |= {one.id: one for one in read(access)}
        return list(names.values())

    @contextmanager
    def using(self, access: TrackerAccess) -> Iterator[None]:
        """A refused credential is marked as broken, and the error says whose it is."""
        try:
            yield
        except BadCredentials as error:
            owner = access.connection.owner
            mend = (
                f"{owner} can replace their key in Relay, under Your connections."
                if owner
                else "An admin can connect it again in Relay's Settings → Connections."
            )
            problem = f"{error} {mend}"
            if self.records_health:
                clients.set_health(access.connection, problem=problem)
            raise Permanent(problem) from error


def open_gateways(context: HandlerContext) -> list[TrackerGateway]:
    """The workspace's and the author's own. The sample is used only with no real tracker."""
    owner_id = context.message.on_behalf_of_id or context.author.pk
    connections = clients.to_trackers(context.workspace)
    remote = registry.remote_trackers()
    real = any(connection.service in remote for connection in connections)
    gateways = []
    for service in remote if real else (Service.SAMPLE,):
        usable = [
            TrackerAccess(connection, asker=context.author)
            for connection in sorted(connections, key=lambda one: one.owner_id is None)
            if connection.service == service and connection.owner_id in (None, owner_id)
            if not real or Config.of(connection).areas
        ]
        if usable:
            gateways.append(TrackerGateway(usable, records_health=bool(context.message.pk)))
    return gateways


def require_gateways(context: HandlerContext) -> list[TrackerGateway]:
    if gateways := open_gateways(context):
        return gateways
    names = " or ".join(service.label for service in registry.remote_trackers().values())
    raise Permanent(
        f"No tracker is connected that I may use for you. An admin can connect {names}"
        " for everyone in Relay's Settings → Connections. Or add your own key under Your"
        " connections, and tick the teams or spaces where I may use it."
    )


def locate(
    gateways: Sequence[TrackerGateway], connection_id: int
) -> tuple[TrackerGateway, TrackerAccess]:
    for gateway in gateways:
        for access in gateway.accesses:
            if access.connection.pk == connection_id:
                return gateway, access
    raise Permanent("The tracker connection that this was to use has been removed or closed.")
