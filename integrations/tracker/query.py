"""The one filter engine. A tracker asks its service for a superset, and `Query.fits` decides."""

import operator
from collections.abc import Callable
from datetime import date
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import (
    AwareDatetime,
    FiniteFloat,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from integrations.operations import Value
from integrations.tracker.text import fold, searchable, words_in
from integrations.tracker.values import Priority, Stage, Ticket, identities

MAX_COUNTED = 1000  # The most tickets that a count or a grouping reads.

Test = Literal["is", "empty", "at_least", "at_most", "above", "below", "between"]

# Fields that are not compared by the ids or values in the ticket's attribute of that name.
DERIVED: dict[str, Callable[[Ticket], set[Any]]] = {
    "status": lambda ticket: {ticket.status.name},  # Each team has ids of its own.
    "labels": lambda ticket: {label.name for label in ticket.labels},
    "stage": lambda ticket: {ticket.status.stage},
    "priority": lambda ticket: {ticket.priority},
    "blocked": lambda ticket: {
        one.id for one in ticket.blocked_by if one.is_open and ticket.is_open
    },
    "blocking": lambda ticket: {one.id for one in ticket.blocks if one.is_open and ticket.is_open},
}
_ORDERED: dict[str, Any] = {
    "priority": Priority,
    "estimate": FiniteFloat,
    "due": date,
    **dict.fromkeys(("created", "updated", "closed"), AwareDatetime),
}
_TYPES = {name: TypeAdapter(kind) for name, kind in (_ORDERED | {"stage": Stage}).items()}
_TEXT = TypeAdapter(str)
_BOUNDS = {
    "at_least": ("gte",),
    "at_most": ("lte",),
    "above": ("gt",),
    "below": ("lt",),
    "between": ("gte", "lte"),
}
_COMPARE = {"gte": operator.ge, "lte": operator.le, "gt": operator.gt, "lt": operator.lt}


class Filter(Value):
    """One condition. `field` is an attribute of Ticket, a key of DERIVED, or "text".

    With "is", any of the values fits. A text value fits a ticket that holds all of its words.
    "blocked" and "blocking" need no values. `negated` gives exactly the tickets that are left.
    """

    field: str
    test: Test = "is"
    values: tuple[Any, ...] = ()
    negated: bool = False

    @field_validator("values")
    @classmethod
    def _typed(cls, values: tuple[Any, ...], info: ValidationInfo) -> tuple[Any, ...]:
        return tuple(map(_TYPES.get(info.data.get("field", ""), _TEXT).validate_python, values))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.field not in {*Ticket.model_fields, *DERIVED, "text"}:
            raise ValueError(f"Tickets have no field {self.field}.")
        sides = _BOUNDS.get(self.test)
        if sides and (self.field not in _ORDERED or len(self.values) != len(sides)):
            raise ValueError(f"{self.field} cannot be {self.test} {self.values}.")
        return self

    @property
    def bounds(self) -> dict[str, Any]:
        """A range's limits, under "gt", "gte", "lt" and "lte". Empty for other tests."""
        return dict(zip(_BOUNDS.get(self.test, ()), self.values, strict=False))

    def fits(self, ticket: Ticket) -> bool:
        if self.field == "text":
            return self._has_words(ticket) != self.negated
        if derive := DERIVED.get(self.field):
            return self.admits(*derive(ticket))
        return self.admits(*identities(getattr(ticket, self.field)))

    def admits(self, *held: Any) -> bool:
        """Whether a ticket fits whose field holds these values."""
        if self.test == "empty":
            passes = all(one is Priority.NONE for one in held)
        elif self.test != "is":
            passes = any(map(self._is_within, held))
        elif self.field in ("blocked", "blocking") and not self.values:
            passes = bool(held)
        else:
            passes = any(one in self.values for one in held)
        return passes != self.negated

    def _is_within(self, value: Any) -> bool:
        return all(
            _COMPARE[side](_rank(value), _rank(limit)) for side, limit in self.bounds.items()
        )

    def _has_words(self, ticket: Ticket) -> bool:
        text = searchable(ticket)
        return ticket.key in self.values or any(
            all(word in text for word in words) for words in self._phrases
        )

    @cached_property
    def _phrases(self) -> list[list[str]]:
        return [words for phrase in self.values if (words := words_in(fold(phrase)))]


class Query(Value):
    """A ticket must fit every filter. Archived tickets never fit."""

    filters: tuple[Filter, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _read_fixed_fields(cls, data: Any) -> Any:
        """Waiting approvals may hold a query from when it had a fixed field for each condition."""
        if not isinstance(data, dict) or not data.keys() <= _FIXED_FIELDS.keys():
            return data
        filters = []
        for name, value in data.items():
            if value:
                field, test = _FIXED_FIELDS[name]
                values = value if isinstance(value, list | tuple) else [value]
                filters.append(
                    Filter(field=field, test=test, values=() if test == "empty" else tuple(values))
                )
        return {"filters": filters}

    def where(self, field: str, *values: Any, test: Test = "is", negated: bool = False) -> "Query":
        added = Filter(field=field, test=test, values=values, negated=negated)
        return Query(filters=(*self.filters, added))

    def on(self, *fields: str) -> list[Filter]:
        return [one for one in self.filters if one.field in fields]

    def one_of(self, field: str) -> tuple[Any, ...] | None:
        """The values that the query limits this field to, if it does."""
        return next(
            (one.values for one in self.on(field) if one.test == "is" and not one.negated), None
        )

    def admits(self, field: str, value: Any) -> bool:
        return all(one.admits(value) for one in self.on(field))

    def fits(self, ticket: Ticket) -> bool:
        return not ticket.archived and all(one.fits(ticket) for one in self.filters)


_FIXED_FIELDS: dict[str, tuple[str, Test]] = {
    "team_ids": ("team", "is"),
    "assignee_id": ("assignees", "is"),
    "unassigned": ("assignees", "empty"),
    "statuses": ("status", "is"),
    "stages": ("stage", "is"),
    "label": ("labels", "is"),
    "priority": ("priority", "is"),
    "due_from": ("due", "at_least"),
    "due_until": ("due", "at_most"),
    "updated_since": ("updated", "at_least"),
}


def _rank(value: Any) -> Any:
    return value.urgency if isinstance(value, Priority) else value
