"""A new ticket: where it goes, the fields said in passing, and whether it exists already."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from integrations.errors import Permanent
from integrations.operations import FieldChange, Selection
from integrations.tracker import Draft, Query, Stage, Status, Team, Ticket, identities
from routing.handlers.tickets import similarity
from routing.handlers.tickets.asking import Unclear, Unknown, squashed, subject
from routing.handlers.tickets.changes import Changer
from routing.handlers.tickets.finding import names_tracker
from routing.handlers.tickets.gateways import Found, TrackerGateway
from routing.handlers.tickets.selecting import Selector
from routing.handlers.tickets.steps import NEW

NO_STATUS_YET = Status(id="", name="New", stage=Stage.BACKLOG)
MAX_TICKETS_FOR_HABIT = 25
# "File a bug" asks for a label only where the team has one of that name.
KINDS_OF_TICKET = ("bug", "feature", "chore", "incident", "task")


@dataclass
class NewTicket:
    """Builds one draft. Until it is created, a stand-in takes the ticket's place."""

    selector: Selector
    changes: Sequence[FieldChange]
    shown: list[tuple[str, str]] = field(default_factory=list)
    refused: list[tuple[FieldChange, str]] = field(default_factory=list)
    team_question: str = ""  # Set if the team is a guess: what to answer to choose another.

    def stand_in(self, *, title: str, key: str, step_index: int) -> Found:
        gateway, team = self.place()
        access = gateway.teams()[team]
        ticket = stand_in_for(Draft(team=team, title=title), key=key, step_index=step_index)
        self.shown = [("title", title), ("team", team.name)]
        changes = [one for one in self.changes if one.field != "team"]
        return self.with_changes(Found(access, ticket), changes)

    def with_changes(self, stand_in: Found, changes: Sequence[FieldChange]) -> Found:
        access, ticket = stand_in.access, stand_in.ticket
        for change in changes:
            if change.field == "assignee" and ticket.assignees != stand_in.ticket.assignees:
                change = change.model_copy(update={"mode": "add"})
            try:
                changed = Changer(self.selector, Found(access, ticket)).apply(change)
                if changed.after.archived:
                    raise Permanent("A ticket cannot be created archived.")
                ticket = access.tracker.prepare(ticket, changed.after)
            except Unknown:
                if change.field != "label" or squashed(str(change.value)) not in KINDS_OF_TICKET:
                    raise
            except Permanent as error:
                self.refused.append((change, str(error)))
            else:
                self.shown += changed.shown
        return Found(access, ticket)

    def place(self) -> tuple[TrackerGateway, Team]:
        selector, channel = self.selector, self.selector.context.thread.channel
        said = [one for one in map(str, self._values_of("team")) if one]
        tracker = next(filter(names_tracker, said), "")
        gateways = [selector.gateway(tracker)] if tracker else selector.gateways
        if named := next((one for one in said if one != tracker), ""):
            gateway = selector.gateway(named, among=gateways)
            return gateway, selector.values(gateway).team(named)
        for parent in self._values_of("parent"):
            if isinstance(parent, Selection):
                found = selector.select(parent.model_copy(update={"one": True}))[0]
            else:
                found = selector.ticket(parent)
            return selector.gateway_of(found), found.ticket.team
        gateways = selector.by_default(gateways)
        if channel.default_team and channel.default_tracker in ("", gateways[0].service):
            gateway = selector.gateway(channel.default_team, among=gateways)
            return gateway, selector.values(gateway).team(channel.default_team)
        places = [(gateway, team) for gateway in gateways for team in self._teams(gateway)]
        default = [
            (one, team) for one, team in places if team == one.accesses[0].tracker.default_team
        ]
        if len(places) == 1 or default:
            return (default or places)[0]
        if usual := self._usual(places):
            return usual
        gateway = selector.gateway(among=gateways)
        return gateway, selector.values(gateway).team("")

    def _teams(self, gateway: TrackerGateway) -> list[Team]:
        """Those that the new ticket's project belongs to, or else all."""
        teams = list(gateway.teams())
        for words in self._values_of("project"):
            with suppress(Unclear):
                project = self.selector.values(gateway).project(str(words))
                return [team for team in teams if team.id in project.team_ids] or teams
        return teams

    def _usual(
        self, places: Sequence[tuple[TrackerGateway, Team]]
    ) -> tuple[TrackerGateway, Team] | None:
        """The team that holds most of the author's own tickets, unless they have been asked."""
        gateways = {gateway.service: gateway for gateway, _ in places}.values()
        questions = {one.service: subject(one.team_noun, "", "") for one in gateways}
        if self.selector.context.answers.keys() & {*questions.values(), subject("tracker", "", "")}:
            return None
        counts: Counter[str] = Counter()
        for gateway in gateways:
            with suppress(Unclear):
                me = identities(
                    Selector(self.selector.context, [gateway]).values(gateway).person("me")
                )
                own = gateway.select(Query().where("assignees", *me), limit=MAX_TICKETS_FOR_HABIT)
                counts.update(ticket.team.id for ticket in own.tickets)
        gateway, team = max(places, key=lambda place: counts[place[1].id])
        if counts[team.id] * 2 <= counts.total():
            return None
        self.team_question = questions[gateway.service]
        self.selector.guesses.append(team.name)
        return gateway, team

    def _values_of(self, name: str) -> list[str | Selection]:
        return [one.value for one in self.changes if one.field == name and one.value]


def stand_in_for(draft: Draft, *, key: str = "new1", step_index: int = 0) -> Ticket:
    fields = dict(draft) | {"status": draft.status or NO_STATUS_YET}
    return Ticket(**fields, id=f"{NEW}{step_index}", key=key, url="")


def draft_of(stand_in: Ticket, body: str) -> Draft:
    fields = {name: getattr(stand_in, name) for name in Draft.model_fields}
    status = None if stand_in.status == NO_STATUS_YET else stand_in.status
    return Draft(**fields | {"status": status, "description": body})


def likely_duplicate(selector: Selector, stand_in: Found) -> Found | None:
    """Leaves out the new ticket's related tickets and siblings, which are alike anyway."""
    ticket = stand_in.ticket
    if ticket.parent or ticket.duplicate_of:
        return None
    known = identities((*ticket.related, *ticket.blocks, *ticket.blocked_by))
    pool = similarity.candidates(selector.gateway_of(stand_in), ticket.title, Query()).found
    return similarity.duplicate(ticket.title, [one for one in pool if one.ticket.id not in known])
