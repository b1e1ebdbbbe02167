"""The log's filters, which live in the URL."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django import forms
from django.http import QueryDict

from relay.pages import choices
from relay.pages.log.fields import DayField, FractionField, PickField
from routing.models import Channel, Decision, Workspace
from routing.reports import listing, search
from routing.router import GUARDS, RULES, Intent, Outcome, Route

# A filter's name in the URL -> its column.
COLUMNS = {"person": "author"} | {
    name: name
    for name in (
        "route",
        "outcome",
        "channel",
        "kind",
        "intent",
        "rule",
        "guard",
        "action",
        "model",
    )
}
FIXED_CHOICES = {
    "route": {route.value: route.value for route in Route},
    "outcome": {outcome.value: outcome.value for outcome in Outcome},
    "kind": dict(Decision.Kind.choices),
    "intent": {intent.value: intent.value for intent in Intent},
    "rule": {str(rule.number): f"{rule.number}. {rule.condition}" for rule in RULES},
    "guard": {guard.name: guard.name for guard in GUARDS},
    "flagged": {"open": "Open"},
}
ALWAYS_SHOWN = ("route", "outcome", "person", "channel", "since", "until")
_TICKET_KEY = re.compile(r"([a-z]\w*?)[\s\u2010-\u2015-]?(\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class Chip:
    label: str
    value: str
    query_without: str


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", max_length=1000)
    route = PickField()
    outcome = PickField()
    person = PickField()
    channel = PickField()
    kind = PickField()
    intent = PickField()
    rule = PickField()
    guard = PickField()
    approver = PickField()
    action = PickField()
    model = PickField()
    ticket = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "ENG-4"}))
    flagged = PickField(label="Flag")
    min_confidence = FractionField(label="Confidence from")
    max_confidence = FractionField(label="Confidence to")
    since = DayField(label="From")
    until = DayField(label="To")
    zone = forms.CharField(label="Time zone", widget=forms.HiddenInput)  # Of those two days.

    def __init__(self, data: QueryDict, workspace: Workspace) -> None:
        super().__init__(data)
        people = _by_id(workspace.people.order_by("name").values_list("pk", "name"))
        self.namesakes = choices.namesakes(workspace.pk)
        people |= _by_id(self.namesakes.items())
        # DMs all have one name. They are found by person.
        named = workspace.channels.exclude(kind__in=[Channel.Kind.DIRECT, Channel.Kind.GROUP])
        channels = named.order_by("name").values_list("pk", "name", "external_id")
        self.labels = FIXED_CHOICES | {
            "person": people,
            "approver": people,
            "channel": _by_id((pk, name or given) for pk, name, given in channels),
            **{
                column: {value: value for value in listing.values_of(workspace, column)}
                for column in ("action", "model")
            },
        }
        for name, field in self.fields.items():
            field.required = False
            if isinstance(field, PickField):
                field.offer(self.labels[name])

    def clean_q(self) -> str:
        if len(search.terms(words := self.cleaned_data["q"])) > search.MAX_TERMS:
            raise forms.ValidationError(
                f"Use at most {search.MAX_TERMS} words, or put a longer phrase in quotes."
            )
        return words

    def clean_zone(self) -> str:
        try:
            return ZoneInfo(name).key if (name := self.cleaned_data["zone"]) else ""
        except (KeyError, ValueError, OSError):
            raise forms.ValidationError("Give a name such as Europe/Paris.") from None

    def clean(self) -> None:
        given = self.cleaned_data
        for low, high in ("min_confidence", "max_confidence"), ("since", "until"):
            if None not in (given.get(low), given.get(high)) and given[low] > given[high]:
                self.add_error(high, f"It comes before “{self[low].label}”.")
        if not (given.get("since") or given.get("until")):
            given["zone"] = ""

    @property
    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}

    @property
    def query(self) -> str:
        return urlencode(self.chosen)

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ALWAYS_SHOWN]

    @property
    def more_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in ("q", *ALWAYS_SHOWN)]

    @property
    def chips(self) -> list[Chip]:
        chosen, chips = self.chosen, []
        for name, value in chosen.items():
            shown = self.labels[name][value] if name in self.labels and name != "rule" else value
            if isinstance(value, date):
                shown = f"{value} ({chosen.get('zone', 'UTC')})"
            rest = urlencode({key: kept for key, kept in chosen.items() if key != name})
            if name != "zone":
                chips.append(Chip(str(self[name].label), str(shown), rest))
        return chips

    def criteria(self) -> listing.Criteria:
        chosen = self.chosen
        zone = ZoneInfo(chosen["zone"]) if "zone" in chosen else UTC
        midnights = {
            name: datetime.combine(chosen[name] + timedelta(days), time(), zone)
            for name, days in (("since", 0), ("until", 1))
            if name in chosen
        }
        confidence = chosen.get("min_confidence", 0), chosen.get("max_confidence", 1)
        return listing.Criteria(
            equal={column: chosen[name] for name, column in COLUMNS.items() if name in chosen},
            words=chosen.get("q", ""),
            tickets=_spellings(chosen["ticket"]) if "ticket" in chosen else (),
            approver_id=int(chosen["approver"]) if "approver" in chosen else None,
            confidence=_as_shown(*confidence) if confidence != (0, 1) else None,
            since=midnights.get("since"),
            until=midnights.get("until"),
            flagged="flagged" in chosen,
        )


def _as_shown(low: float, high: float) -> tuple[float, float]:
    """Pages cut a confidence to two decimals, so "to 0.55" takes in 0.559."""
    cut = 0.01 if round(high, 2) == high else 0
    return low - 1e-11, max(high, high + cut - 1e-11)


def _by_id(rows: Any) -> dict[str, str]:
    return {str(pk): name for pk, name in rows}


def _spellings(ticket: str) -> list[str]:
    """Linear's keys are upper case, as in ENG-4, and ClickUp's ids are lower case."""
    ticket = ticket.lstrip("#")
    spellings = {ticket, ticket.lower(), ticket.upper()}
    if key := _TICKET_KEY.fullmatch(ticket):
        spellings.add(f"{key[1].upper()}-{key[2]}")
    return sorted(spellings)
