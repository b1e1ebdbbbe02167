"""From the conditions in a request to one tracker's queries."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import product
from typing import Any

from integrations.errors import Permanent
from integrations.operations import Condition
from integrations.ticket_fields import FIELDS, FILTERS, ValueType
from integrations.tracker import CLOSED, OPEN, Filter, Label, Query, Stage, Status, Ticket
from routing import dates
from routing.handlers.tickets.asking import Option, Unclear, Unknown, ask, by_name, squashed
from routing.handlers.tickets.values import DONE, Values
from routing.services.trackers.names import MAX_TEAMS_CONSULTED

MAX_QUERIES = 8

STAGE_WORDS = {
    **dict.fromkeys(DONE, (Stage.DONE,)),
    **dict.fromkeys(("closed", "close"), CLOSED),
    **dict.fromkeys(("open", "unfinished", "unresolved", "outstanding", "remaining"), OPEN),
    **dict.fromkeys(("notdone", "notfinished", "incomplete", "left", "active"), OPEN),
    **dict.fromkeys(("notstarted", "unstarted"), (Stage.BACKLOG, Stage.TODO)),
    **dict.fromkeys(("started", "workingon", "inflight", "underway"), (Stage.STARTED,)),
    **dict.fromkeys(("untriaged", "triage"), (Stage.BACKLOG,)),
}
VAGUE_PERIODS = {"": "a week", "recently": "a week", "lately": "a week", "awhile": "two weeks"}
# A word that is no label may well name a project, and so on.
INTERCHANGEABLE = ("label", "project", "team", "status")
COMPARED = {"at_least": "at least", "at_most": "at most", "above": "above", "below": "below"}
DUE_RELATIONS = {"at_most": "by", "below": "before", "above": "after"}
_ANY = re.compile(r"(?:a|any|some)(?:sprint|cycle|project)s?")
OLDER = re.compile(r"\b(?:over|older|more than|at least)\b")


@dataclass(frozen=True)
class Clause:
    """One condition in the tracker's terms. A ticket must fit any one of the filters."""

    filters: Sequence[Filter]
    words: str


@dataclass
class QueryBuilder:
    values: Values
    ticket: Callable[[str], Ticket]  # Finds one of this tracker's tickets.
    understood: list[str] = field(default_factory=list)  # The conditions, as Relay took them.

    def queries(self, conditions: Sequence[Condition]) -> list[Query]:
        """A ticket meets the conditions if it fits any of these."""
        parts: list[Sequence[Filter]] = []
        for condition in _normalized(conditions):
            clause = self._clause(condition)
            if condition.negated:
                parts += [
                    [one.model_copy(update={"negated": not one.negated})] for one in clause.filters
                ]
            else:
                parts.append(clause.filters)
            words = f"not {clause.words}" if condition.negated else clause.words
            self.understood.append(words.replace("not no ", "any ", 1))
        if "closed" in self.understood and any(
            one.startswith("closed ") for one in self.understood
        ):
            self.understood.remove("closed")
        queries = []
        for filters in product(*parts):
            queries.append(Query(filters=filters))
            if len(queries) > MAX_QUERIES:
                raise Permanent("That filter has too many alternatives. Please split it.")
        return queries

    def _clause(self, condition: Condition) -> Clause:
        try:
            return self._as_given(condition)
        except Unknown:
            for name in INTERCHANGEABLE if condition.field in INTERCHANGEABLE else ():
                with suppress(Unclear):
                    clause = self._as_given(condition.model_copy(update={"field": name}))
                    self.values.guesses.extend(condition.values)
                    return clause
            raise

    def _as_given(self, condition: Condition) -> Clause:
        name, words = condition.field, condition.values
        if name not in FILTERS:
            raise Permanent(f"I can't filter tickets by {name}.")
        if name == "blocked":
            return self._blocked()
        if name == "child" and words:
            children = list(map(self.ticket, words))
            if not (parents := [one.parent.id for one in children if one.parent]):
                raise Permanent(f"{children[0].key} has no parent.")
            return _clause("id", parents, "parent of", [one.key for one in children])
        if name in ("created", "updated", "closed"):
            return self._when(condition)
        if FILTERS[name] is ValueType.TEXT and words:
            return _clause("text", words, "with the words", [f"“{one}”" for one in words])
        if name not in FIELDS:
            raise ask("What should I search for?", about="request")
        row = FIELDS[name]
        if name == "blocks" and not words and condition.test != "empty":
            return Clause([Filter(field="blocking")], "blocking another")
        if condition.test == "empty" or not words:
            has = condition.test != "empty"
            wording = f"{'any' if has else 'no'} {row.label}"
            return Clause([Filter(field=row.attribute, test="empty", negated=has)], wording)
        match row.type:
            case ValueType.STATUS:
                return self._status(words)
            case ValueType.DAY:
                return self._due(condition)
            case ValueType.PERSON:
                return self._assignee(words)
            case ValueType.PRIORITY:
                return _compared(condition, [self.values.priority(one) for one in words], "{}")
            case ValueType.NUMBER:
                return _compared(condition, [self.values.points(one) for one in words], "{:g}")
            case ValueType.LABEL:
                known = _one_of_each_name(self._labels())
                place = self.values.gateway.name
                names = [self.values.label(one, known, place).name for one in words]
                return _clause(row.attribute, names, row.label, names)
            case ValueType.TICKET:
                tickets = list(map(self.ticket, words))
                keys = [one.key for one in tickets]
                return _clause(row.attribute, [one.id for one in tickets], row.label, keys)
            case ValueType.LINK:
                return _clause(row.attribute, words, row.label, words)
        read: dict[ValueType, Callable[[str], Sequence[Any]]] = {
            ValueType.CYCLE: self.values.cycles,
            ValueType.PROJECT: lambda one: [self.values.project(one)],
            ValueType.TEAM: lambda one: [self.values.team(one)],
        }
        named = [value for one in words for value in read[row.type](one)]
        label = "in" if row.type is ValueType.CYCLE else row.label
        return _clause(row.attribute, [one.id for one in named], label, [one.name for one in named])

    def _assignee(self, words: Sequence[str]) -> Clause:
        people = [self.values.person(one) for one in words]
        ids = tuple(one.id for one in people if one)
        filters = [Filter(field="assignees", values=ids)] if ids else []
        if None in people:
            filters.append(Filter(field="assignees", test="empty"))
        names = " or ".join(one.name if one else "nobody" for one in people)
        return Clause(filters, f"assigned to {names}")

    def _status(self, words: Sequence[str]) -> Clause:
        stages = [stage for one in words for stage in STAGE_WORDS.get(squashed(one), ())]
        filters = [Filter(field="stage", values=tuple(dict.fromkeys(stages)))] if stages else []
        shown = [one for one in words if squashed(one) in STAGE_WORDS]
        if named := [one for one in words if one not in shown]:
            known, place = self._statuses(), self.values.gateway.name
            chosen = [self.values.status(one, _one_of_each_name(known), place) for one in named]
            # Teams may spell one status in different ways.
            wanted = {squashed(one.name) for one in chosen}
            names = dict.fromkeys(one.name for one in known if squashed(one.name) in wanted)
            filters.append(Filter(field="status", values=tuple(names)))
            shown += [one.name for one in chosen]
        return Clause(filters, " or ".join(shown))

    def _blocked(self) -> Clause:
        """Teams say so with a relation, a label or a status."""
        filters = [Filter(field="blocked")]
        for attribute, known in (("labels", self._labels()), ("status", self._statuses())):
            if names := {one.name for one in by_name("blocked", known)}:
                filters.append(Filter(field=attribute, values=tuple(sorted(names))))
        return Clause(filters, "blocked")

    def _due(self, condition: Condition) -> Clause:
        relation, filters, shown = DUE_RELATIONS.get(condition.test, ""), [], []
        for words in condition.values:
            first, last = self.values.due_span(f"{relation} {words}".strip())
            filters.append(_between("due", first, None if condition.test == "at_least" else last))
            days = [dates.written(day) for day in filters[-1].values]
            lead = {"at_least": "from ", "at_most": "by "}.get(filters[-1].test, "")
            shown.append(lead + " to ".join(dict.fromkeys(days)))
        return Clause(filters, f"due {' or '.join(shown)}")

    def _when(self, condition: Condition) -> Clause:
        name, now = condition.field, self.values.now
        asked = " ".join(condition.values)
        words = self.values.context.answers.get(f"period:{asked}", asked).casefold()
        words = VAGUE_PERIODS.get(squashed(words), words)
        span: tuple[datetime | None, datetime | None]
        period, length = dates.past_period(words, now=now), dates.length(words)
        is_age = length and not re.search(r"\b(?:this|last|past|since)\b", words)
        if length and ((is_age and (condition.test != "is" or OLDER.search(words))) or not period):
            is_older = condition.test in ("above", "at_least") or OLDER.search(words)
            moment = now - length
            # "Not touched in over a week" has turned the comparison round already.
            span = (None, moment) if is_older and not condition.negated else (moment, None)
        elif not period:
            problem = f"I can't read “{words}” as a period. Write it like “this week”."
            raise ask(problem, about=f"period:{asked}")
        elif condition.test == "below" or words.startswith("before"):
            span = (None, period.since)
        elif condition.test == "at_most":
            span = (None, period.until or now)
        elif condition.test == "above" or words.startswith("after"):
            span = (period.until or period.since, None)
        else:
            span = (period.since, None if condition.test == "at_least" else period.until)
        return Clause([_between(name, *span)], f"{name} {_written(*span)}")

    def _statuses(self) -> list[Status]:
        teams = list(self.values.gateway.teams().items())[:MAX_TEAMS_CONSULTED]
        return [one for team, access in teams for one in access.statuses(team)]

    def _labels(self) -> list[Label]:
        teams = list(self.values.gateway.teams().items())[:MAX_TEAMS_CONSULTED]
        return [one for team, access in teams for one in access.labels(team)]


def says_whether_open(conditions: Sequence[Condition]) -> bool:
    """Whether the author has chosen between open and closed tickets."""
    return any(
        (one.field in ("status", "closed") and not one.negated) or one.field == "duplicate_of"
        for one in _normalized(conditions)
    )


def _normalized(conditions: Sequence[Condition]) -> list[Condition]:
    meant = list(map(_meant, conditions))
    # "Closed last sprint" is a cycle and a status.
    if any(
        (a.field, b.field) == ("closed", "cycle") for a, b in zip(conditions, meant, strict=True)
    ):
        meant.append(Condition(field="status", values=("closed",)))
    return meant


def _meant(condition: Condition) -> Condition:
    """Some conditions are worded as one field and mean another."""
    name, negated = condition.field, condition.negated
    said = {squashed(one) for one in condition.values}
    if name in ("cycle", "project") and said and all(map(_ANY.fullmatch, said)):
        return Condition(field=name, negated=negated)
    if name == "closed" and not said:
        return Condition(field="status", values=("open" if negated else "closed",))
    if name == "status" and negated and said and said <= {*DONE, "open"}:
        return Condition(field="status", values=("closed" if "open" in said else "open",))
    if name == "status" and said == {"overdue"}:
        return condition.model_copy(update={"field": "due"})
    if (name == "status" and said == {"blocked"}) or (name == "blocked_by" and not said):
        return Condition(field="blocked", negated=negated != (condition.test == "empty"))
    if name in ("due", "closed", "updated") and any(re.search("sprint|cycle", one) for one in said):
        return Condition(field="cycle", values=condition.values, negated=negated)
    return condition


def _clause(attribute: str, values: Iterable[Any], label: str, names: Iterable[str]) -> Clause:
    words = f"{label} {' or '.join(dict.fromkeys(names))}"
    return Clause([Filter(field=attribute, values=tuple(values))], words)


def _compared(condition: Condition, values: Sequence[Any], form: str) -> Clause:
    row = FIELDS[condition.field]
    if condition.test not in COMPARED:
        return _clause(row.attribute, values, row.label, map(form.format, values))
    words = f"{row.label} {COMPARED[condition.test]} {form.format(values[0])}"
    return Clause([Filter(field=row.attribute, test=condition.test, values=(values[0],))], words)


def _between(attribute: str, first: Any, last: Any) -> Filter:
    if first and last:
        return Filter(field=attribute, test="between", values=(first, last))
    return Filter(field=attribute, test="at_least" if first else "at_most", values=(first or last,))


def _written(since: datetime | None, until: datetime | None) -> str:
    bounds = (("since", since), ("before", until))
    return " and ".join(f"{word} {dates.written(moment)}" for word, moment in bounds if moment)


def _one_of_each_name(things: Iterable[Option]) -> list[Option]:
    return list({squashed(thing.name): thing for thing in things}.values())
