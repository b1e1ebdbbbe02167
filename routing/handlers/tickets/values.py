"""From the author's words to a tracker's statuses, labels, cycles, teams, numbers and days."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from integrations.errors import Permanent
from integrations.tracker import Cycle, Label, Named, Priority, Project, Stage, Status, Team, Ticket
from routing import dates
from routing.handlers.context import HandlerContext
from routing.handlers.tickets.asking import (
    Option,
    Unclear,
    ask,
    by_name,
    by_part_of_name,
    choose,
    squashed,
    words_of,
)
from routing.handlers.tickets.gateways import TrackerGateway
from routing.handlers.tickets.people import People

NOTHING = ("none", "never", "nodate", "nothing", "clear", "no")
PRIORITIES = {
    Priority.URGENT: ("urgent", "critical", "highest", "top", "asap", "p0", "sev0", "1"),
    Priority.HIGH: ("high", "hi", "important", "p1", "2"),
    Priority.MEDIUM: ("medium", "med", "mid", "normal", "p2", "3"),
    Priority.LOW: ("low", "lowest", "minor", "p3", "p4", "4"),
    Priority.NONE: ("none", "no"),
}
PRIORITY_NAMES = [Named(id=level, name=level.capitalize()) for level in PRIORITIES]
CLOSE = ("closed", "close")
DONE = (
    *(*CLOSE, "done", "complete", "completed", "finish", "finished"),
    *("resolve", "resolved", "fixed", "shipped"),
)
REOPEN = ("open", "reopen", "reopened")
CANCELED = ("canceled", "cancelled", "cancel", "wontfix", "wontdo", "notplanned", "obsolete")
DUPLICATE = ("duplicate", "dupe", "dup")
# Words that mean the same, and the stages to try when a team uses none of them.
STATUS_SYNONYMS = (
    (DONE, (Stage.DONE,)),
    (("todo", *REOPEN, "notstarted"), (Stage.TODO, Stage.BACKLOG)),
    (("inprogress", "started", "start", "wip", "doing"), (Stage.STARTED,)),
    (("inreview", "review", "codereview", "incodereview", "readyforreview"), ()),
    (CANCELED, (Stage.CANCELED,)),
    (DUPLICATE, (Stage.CANCELED,)),
    (("backlog", "icebox"), (Stage.BACKLOG,)),
)
# "Reopen" leaves started work where it is, and "close" leaves a canceled ticket canceled.
UNCHANGED_AT = dict.fromkeys(REOPEN, Stage.STARTED) | dict.fromkeys(CLOSE, Stage.CANCELED)
CYCLE_WORDS = {
    "next": {"next", "upcoming", "following", "coming"},
    "last": {"last", "previous", "prev", "past"},
    "current": {"this", "current", "active", "now"},
}
CYCLE_NOUNS = {"the", "a", "cycle", "sprint", "iteration", "one", "our"}
T_SHIRT_POINTS = {"xs": 1, "s": 2, "m": 3, "l": 5, "xl": 8}  # As Linear counts them.
NUMBERS = dates.COUNTS | {"zero": 0, "half": 0.5, "thirteen": 13} | T_SHIRT_POINTS


@dataclass(frozen=True)
class Values:
    """Each method gives one value, or raises Unclear."""

    context: HandlerContext
    gateway: TrackerGateway
    guesses: list[str]  # Gains each of the author's phrases whose meaning is only likely.

    @property
    def now(self) -> datetime:
        return self.context.original.sent_at.astimezone(ZoneInfo(self.context.author.time_zone))

    def person(self, words: str) -> Named | None:
        return People(self.context, self.gateway, self.guesses).find(words)

    def status(self, words: str, statuses: Sequence[Status], place: str) -> Status:
        return self._choose("status", words, statuses, _statuses, place)

    def new_status(self, words: str, ticket: Ticket, statuses: Sequence[Status]) -> Status:
        stays = ticket.status.stage is UNCHANGED_AT.get(squashed(words))
        if stays and not by_name(words, statuses):
            return ticket.status
        return self.status(words, statuses, ticket.team.name)

    def label(self, words: str, labels: Sequence[Label], place: str) -> Label:
        return self._choose("label", words, labels, fitting_labels, place)

    def team(self, words: str) -> Team:
        return self._choose(
            self.gateway.team_noun, words, list(self.gateway.teams()), fitting_teams
        )

    def project(self, words: str) -> Project:
        return self._choose("project", words, self.gateway.projects(), _projects, self.gateway.name)

    def cycle(self, words: str, team: Team) -> Cycle:
        cycles = [one for one in self.gateway.cycles() if team.id in one.team_ids]
        if not cycles:
            lacking = self.gateway.teams()[team].tracker.lacks(team)
            raise Permanent(lacking.get("cycle", f"{team.name} has no cycles."))
        return self._choose("cycle", words, cycles, fitting_cycles, team.name)

    def cycles(self, words: str) -> Sequence[Cycle]:
        """Each team has a "this sprint" of its own."""
        cycles = self.gateway.cycles()
        return fitting_cycles(words, cycles) or [
            self._choose("cycle", words, cycles, fitting_cycles, self.gateway.name)
        ]

    def priority(self, words: str) -> Priority:
        return Priority(self._choose("priority", words, PRIORITY_NAMES, _priorities).id)

    def points(self, words: str) -> float:
        said = self.context.answers.get(f"points:{words}", words)
        if digits := re.search(r"-?\d{1,6}(?:\.\d{1,2})?", said):
            return float(digits[0])
        named = [NUMBERS[word] for word in words_of(said) if word in NUMBERS]
        if not named:
            problem = f"I can't read “{said}” as a number. How many points?"
            raise ask(problem, about=f"points:{words}")
        return float(named[-1])  # The last, since "a" in "a three" is a number too.

    def due(self, words: str) -> date | None:
        said, today = self.context.answers.get(f"day:{words}", words), self.now.date()
        if squashed(said) in NOTHING:
            return None
        days = []
        if said != words:  # After "next week", the answer "friday" is that week's.
            days = dates.weekdays(said, min(dates.days(words, today), default=today))
        days = days or dates.days(said, today)
        if len(days) > 1 and not re.search(r"\d", said):
            # A card that shows the likeliest day costs one tap, as a question would.
            self.guesses.append(said)
            return days[0] if dates.weekdays(said, today) else days[-1]
        if len(days) != 1:
            raise self._which_day(words, said, days)
        return days[0]

    def due_span(self, words: str) -> dates.Span:
        today = self.now.date()
        spans = dates.spans(words, today)
        if len(spans) == 1:
            return spans[0]
        relation = words.split()[0] if spans and None in spans[0] else ""
        said = self.context.answers.get(f"day:{words}", words)
        answered = dates.spans(f"{relation} {said}", today)
        if said != words and len(answered) == 1:
            return answered[0]
        raise self._which_day(words, said, dates.days(words.removeprefix(relation), today))

    def _choose(
        self,
        noun: str,
        words: str,
        options: Sequence[Option],
        fitting: Callable[[str, Sequence[Option]], Sequence[Option]],
        place: str = "",
    ) -> Option:
        answers, guesses = self.context.answers, self.guesses
        return choose(
            noun, words, options, fitting=fitting, answers=answers, guesses=guesses, place=place
        )

    def _which_day(self, words: str, said: str, days: Sequence[date]) -> Unclear:
        problem = (
            f"“{said}” fits more than one day." if days else f"I can't read “{said}” as a day."
        )
        options = (Named(id=str(day), name=dates.written(day)) for day in days)
        hint = "" if days else " Write it like “friday” or “15 January”."
        return ask(f"{problem} Which day do you mean?{hint}", about=f"day:{words}", options=options)


def fitting_teams(words: str, teams: Sequence[Team]) -> Sequence[Team]:
    bare = _without(words, "the", "team", "list", "board")
    keyed = [team for team in teams if bare and bare.casefold() in (team.key.casefold(), team.id)]
    in_folder = [team for team in teams if squashed(words) == squashed(team.folder + team.name)]
    return keyed or by_name(words, teams) or in_folder or by_part_of_name(bare, teams)


def fitting_labels(words: str, labels: Sequence[Label]) -> Sequence[Label]:
    bare = _without(words, "the", "a", "label", "tag").casefold()
    spellings = (words, bare, bare.removesuffix("s"), f"{bare}s")
    return next(filter(None, (by_name(spelling, labels) for spelling in spellings)), [])


def fitting_cycles(words: str, cycles: Sequence[Cycle]) -> Sequence[Cycle]:
    if named := by_name(words, cycles):
        return named
    said = set(words_of(words)) - CYCLE_NOUNS
    if number := re.search(r"\d{1,6}", words):
        return [one for one in cycles if one.number == int(number[0])]
    if said == {"after", "next"}:
        coming = {(one.team_ids, one.number + 1) for one in cycles if one.when == "next"}
        return [one for one in cycles if (one.team_ids, one.number) in coming]
    for when, synonyms in CYCLE_WORDS.items():
        if said & synonyms or (when == "current" and not said):
            return [one for one in cycles if one.when == when]
    return by_part_of_name(" ".join(said), cycles)


def _projects(words: str, projects: Sequence[Project]) -> Sequence[Project]:
    bare = _without(words, "the", "project", "list")
    return by_name(words, projects) or by_name(bare, projects) or by_part_of_name(bare, projects)


def _statuses(words: str, statuses: Sequence[Status]) -> Sequence[Status]:
    if named := by_name(words, statuses):
        return named
    for synonyms, stages in STATUS_SYNONYMS:
        if squashed(words) in synonyms:
            alike = [one for one in statuses if squashed(one.name) in synonyms]
            staged = ([one for one in statuses if one.stage is stage] for stage in stages)
            if found := alike or next(filter(len, staged), []):
                return found
    return by_part_of_name(words, statuses)


def _priorities(words: str, options: Sequence[Named]) -> Sequence[Named]:
    level = squashed(_without(words, "a", "priority", "prio", "pri"))
    level = level.removesuffix("s")  # "any p0s?"
    return [option for option in options if level in PRIORITIES[Priority(option.id)]]


def _without(words: str, *nouns: str) -> str:
    return " ".join(word for word in words.split() if word.casefold() not in nouns) or words
