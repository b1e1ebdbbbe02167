"""From the author's words to a tracker's statuses, people, labels, teams, priorities and days."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar
from zoneinfo import ZoneInfo

from integrations.tracker import (
    CLOSED,
    OPEN,
    Label,
    Member,
    Named,
    Priority,
    Query,
    Stage,
    Status,
    Team,
    Ticket,
    same_address,
)
from routing import dates
from routing.handlers.context import HandlerContext
from routing.handlers.tickets.asking import ask, by_name, by_part_of_name, choose, squashed, subject
from routing.handlers.tickets.gateways import TrackerGateway
from routing.models import Person, Source
from routing.trackers import Config, TrackerAccess
from routing.understand.old_operations import TicketFilter

MAX_TEAMS_CONSULTED = 20  # Each costs a call for its statuses.

ME = ("me", "myself", "my", "mine", "i")
NOBODY = ("", "nobody", "noone", "none", "unassigned")
NO_DATE = ("", "none", "never", "nodate", "nothing", "clear")
PRIORITIES = {
    Priority.URGENT: ("urgent", "critical", "highest", "p0", "1"),
    Priority.HIGH: ("high", "p1", "2"),
    Priority.MEDIUM: ("medium", "med", "normal", "p2", "3"),
    Priority.LOW: ("low", "lowest", "p3", "p4", "4"),
    Priority.NONE: ("none", "no", ""),
}
# Words that mean the same, and the stages to try when a team uses none of them.
DONE = ("done", "closed", "close", "complete", "completed", "finished", "resolved", "fixed")
SYNONYMS = (
    (DONE, (Stage.DONE,)),
    (("todo", "open", "reopen", "reopened", "notstarted"), (Stage.TODO, Stage.BACKLOG)),
    (("inprogress", "started", "start", "wip", "doing"), (Stage.STARTED,)),
    (("inreview", "review", "codereview", "incodereview"), ()),
    (("canceled", "cancelled", "cancel", "wontfix", "wontdo"), (Stage.CANCELED,)),
    (("backlog",), (Stage.BACKLOG,)),
)
STAGE_WORDS = dict.fromkeys(DONE, (Stage.DONE,)) | {"open": OPEN, "closed": CLOSED}
STAYS = {"open": Stage.STARTED, "reopen": Stage.STARTED, "closed": Stage.CANCELED}

Thing = TypeVar("Thing", bound=Named)


@dataclass(frozen=True)
class Values:
    """Each method gives one value, or raises Unclear."""

    context: HandlerContext
    gateway: TrackerGateway
    guesses: list[str] = field(default_factory=list)  # Gains each name that is only likely.

    def status(self, words: str, statuses: Sequence[Status], place: str) -> Status:
        answers = self.context.answers
        return choose("status", words, statuses, fitting=_statuses, answers=answers, place=place)

    def new_status(self, words: str, ticket: Ticket, statuses: Sequence[Status]) -> Status:
        """Reopening does not send work in progress back, nor does closing make a cancel a fix."""
        stays = STAYS.get(squashed(words))
        if ticket.status.stage is stays and not by_name(words, statuses):
            return ticket.status
        return self.status(words, statuses, ticket.team.name)

    def label(self, words: str, labels: Sequence[Label], place: str) -> Label:
        answers = self.context.answers
        return choose("label", words, labels, fitting=_labels, answers=answers, place=place)

    def team(self, words: str) -> Team:
        noun = "list" if self.gateway.service == "clickup" else "team"
        if not words and (default := self.gateway.accesses[0].tracker.default_team):
            return default
        teams = list(self.gateway.teams())
        return choose(noun, words, teams, fitting=fitting_teams, answers=self.context.answers)

    def assignee(self, words: str) -> Named | None:
        answered = self.context.answers.get(subject("person", words, self.gateway.name), words)
        return None if squashed(answered) in NOBODY else self.person(words)

    def person(self, words: str) -> Named:
        member = choose(
            "person",
            words,
            self.gateway.members(),
            fitting=self._members,
            answers=self.context.answers,
            place=self.gateway.name,
        )
        return Named(id=member.id, name=member.name)

    def priority(self, words: str) -> Priority:
        options = [Named(id=level, name=level.capitalize()) for level in PRIORITIES]
        chosen = choose(
            "priority", words, options, fitting=_priorities, answers=self.context.answers
        )
        return Priority(chosen.id)

    def due(self, words: str) -> date | None:
        said = self.context.answers.get(f"day:{words}", words)
        if squashed(said) in NO_DATE:
            return None
        today = self._today()
        # After "next week", the answer "friday" is that week's.
        days = (
            dates.weekdays(said, min(dates.days(words, today), default=today))
            if said != words
            else []
        )
        days = days or dates.days(said, today)
        if len(days) != 1:
            raise self._which_day(words, said, days)
        return days[0]

    def query(self, wanted: TicketFilter) -> Query:
        chosen = self.team(wanted.team) if wanted.team and not names_tracker(wanted.team) else None
        assignee = self.assignee(wanted.assignee)
        due_from, due_until = self._span(wanted.due) if wanted.due else (None, None)
        stages = STAGE_WORDS.get(squashed(wanted.status), ())
        statuses: tuple[str, ...] = ()
        label = ""
        if wanted.status and not stages:
            statuses = self._status_names(wanted.status, chosen)
        if wanted.label:
            labels = (one for team, access in self._teams(chosen) for one in access.labels(team))
            label = self.label(wanted.label, _one_of_each_name(labels), self.gateway.name).name
        if squashed(wanted.due) == "overdue" and not wanted.status:
            stages = OPEN
        return Query(
            team_ids=(chosen.id,) if chosen else (),
            assignee_id=assignee.id if assignee else "",
            unassigned=bool(wanted.assignee and not assignee),
            statuses=statuses,
            stages=stages,
            label=label,
            priority=self.priority(wanted.priority) if wanted.priority else None,
            due_from=due_from,
            due_until=due_until,
        )

    def _teams(self, chosen: Team | None) -> list[tuple[Team, TrackerAccess]]:
        teams = [item for item in self.gateway.teams().items() if chosen in (None, item[0])]
        return teams[:MAX_TEAMS_CONSULTED]

    def _status_names(self, words: str, chosen: Team | None) -> tuple[str, ...]:
        """Teams may spell one status in different ways."""
        known = [one for team, access in self._teams(chosen) for one in access.statuses(team)]
        name = squashed(self.status(words, _one_of_each_name(known), self.gateway.name).name)
        return tuple(dict.fromkeys(one.name for one in known if squashed(one.name) == name))

    def _span(self, words: str) -> dates.Span:
        spans = dates.spans(words, self._today())
        if len(spans) == 1:
            return spans[0]
        relation = words.split()[0] if spans and None in spans[0] else ""
        said = self.context.answers.get(f"day:{words}", words)
        answered = dates.spans(f"{relation} {said}", self._today())
        if said != words and len(answered) == 1:
            return answered[0]
        raise self._which_day(words, said, dates.days(words.removeprefix(relation), self._today()))

    def _which_day(self, words: str, said: str, days: Sequence[date]) -> Exception:
        problem = (
            f"“{said}” fits more than one day." if days else f"I can't read “{said}” as a day."
        )
        options = (Named(id=str(day), name=dates.written(day)) for day in days)
        hint = "" if days else " Write it like “friday” or “15 January”."
        return ask(f"{problem} Which day do you mean?{hint}", about=f"day:{words}", options=options)

    def _today(self) -> date:
        return self.context.original.sent_at.astimezone(
            ZoneInfo(self.context.author.time_zone)
        ).date()

    def _members(self, words: str, members: Sequence[Member]) -> Sequence[Member]:
        name = words.strip().removeprefix("@")
        if squashed(name) in ME:
            return self._accounts_of(self.context.author, members)
        mentioned = {key.casefold(): pk for key, pk in self.context.message.mentions.items()}
        if person_id := mentioned.get(name.casefold()):
            return self._accounts_of(self.context.workspace.people.get(pk=person_id), members)
        if addressed := [one for one in members if same_address(name, one.email)]:
            return addressed
        return _people_called(name, members)

    def _accounts_of(self, person: Person, members: Sequence[Member]) -> Sequence[Member]:
        identities = list(person.identities.all()) if person.pk else []
        ids = {one.external_id for one in identities if one.source == self.gateway.service}
        for access in self.gateway.accesses:
            if access.is_sample:
                ids.add(person.name)
            elif person.pk and access.connection.owner_id == person.pk:
                ids.add(Config.of(access.connection).account.member.id)
        emails = [one.email for one in identities if one.source == Source.SLACK and one.email]
        addressed = [one for one in members if any(same_address(one.email, at) for at in emails)]
        if known := [one for one in members if one.id in ids] or addressed:
            return known
        # With an address that no member has, only the whole name is worth suggesting.
        if emails and not by_name(person.name, members):
            return []
        if person.pk:  # A dry run's author is nothing but a name.
            self.guesses.append(person.name)
        return _people_called(person.name, members)


def names_tracker(words: str) -> bool:
    return squashed(words) in ("linear", "clickup", "sample")


def fitting_teams(words: str, teams: Sequence[Team]) -> Sequence[Team]:
    keyed = [team for team in teams if words and words.casefold() in (team.key.casefold(), team.id)]
    in_folder = [team for team in teams if squashed(words) == squashed(team.folder + team.name)]
    return keyed or by_name(words, teams) or in_folder or by_part_of_name(words, teams)


def _people_called(name: str, members: Sequence[Member]) -> Sequence[Member]:
    """A first name is not one person's alone, even where it is their whole name or handle."""
    if " " in name and (whole := by_name(name, members)):
        return whole
    handles = [one for one in members if name.casefold() == one.handle.casefold()]
    return list(dict.fromkeys(by_name(name, members) + handles + by_part_of_name(name, members)))


def _statuses(words: str, statuses: Sequence[Status]) -> Sequence[Status]:
    if named := by_name(words, statuses):
        return named
    for synonyms, stages in SYNONYMS:
        if squashed(words) in synonyms:
            alike = [one for one in statuses if squashed(one.name) in synonyms]
            staged = ([one for one in statuses if one.stage is stage] for stage in stages)
            if found := alike or next(filter(len, staged), []):
                return found
    return by_part_of_name(words, statuses)


def _labels(words: str, labels: Sequence[Label]) -> Sequence[Label]:
    singular = words.casefold().removesuffix("s")
    return by_name(words, labels) or by_name(singular, labels) or by_name(f"{words}s", labels)


def _priorities(words: str, options: Sequence[Named]) -> Sequence[Named]:
    level = squashed(words).replace("priority", "")
    return [option for option in options if level in PRIORITIES[Priority(option.id)]]


def _one_of_each_name(things: Iterable[Thing]) -> list[Thing]:
    return list({squashed(thing.name): thing for thing in things}.values())
