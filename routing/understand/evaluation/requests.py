"""Whether Relay proposed exactly what a message asked for, going by `relay route`'s output."""

from datetime import date, timedelta
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict

from routing.dates import WEEKDAYS

Routed = dict[str, Any]

GOES_AHEAD = ("act", "confirm", "approval")
_FREE_ON_A_NEW_TICKET = ("description", "team", "link")


class Grade(StrEnum):
    RIGHT = "right"
    TAPPED = "right after a tap"
    PART = "part, and said so"
    ASKED = "asked"
    UNHELPFUL = "unhelpful"
    SILENT = "silent"
    OUT_OF_TURN = "spoke out of turn"
    WRONG_PROPOSAL = "wrong proposal"
    DROPPED = "dropped a part"
    WRONG_ACT = "wrong act"

    @property
    def is_right(self) -> bool:
        return self in (Grade.RIGHT, Grade.TAPPED)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class FreeText(_Strict):
    has: list[str] = []
    lacks: list[str] = []


class ExpectedChange(_Strict):
    ticket: str
    field: str
    to: str | FreeText

    def fits(self, got: Routed, today: date) -> bool:
        if self.field == got["field"] == "related":
            return [self.ticket, self.to] in (
                [got["ticket"], got["to"]],
                [got["to"], got["ticket"]],
            )
        if (self.ticket, self.field) != (got["ticket"], got["field"]):
            return False
        value = got["to"].casefold()
        if isinstance(self.to, FreeText):
            held = {word for word in (*self.to.has, *self.to.lacks) if word.casefold() in value}
            return held == set(self.to.has)
        wanted = self.to.casefold()
        if self.field != "due" or not (wanted and value):
            return wanted == value
        week = (today + timedelta(days) for days in range(8))
        days = [day.isoformat() for day in week if WEEKDAYS[day.weekday()] == wanted]
        if wanted[0] == "+" and wanted[1:].isdecimal():
            days = [(today + timedelta(int(wanted))).isoformat()]
        return value in days or value.endswith(wanted)


class ExpectedRun(_Strict):
    action: str
    repo: str = ""
    parameters: dict[str, str] = {}

    def fits(self, got: Routed, defaults: dict[str, Routed]) -> bool:
        """What the case leaves out has to be the action's default."""
        usual = defaults.get(self.action, {"repo": "", "parameters": {}})
        wanted, given = (
            {name: value.removeprefix("v") for name, value in (usual["parameters"] | own).items()}
            for own in (self.parameters, got["parameters"])
        )
        same_repo = (self.repo or usual["repo"]) == (got["repo"] or usual["repo"])
        return self.action == got["action"] and same_repo and wanted == given


class Want(_Strict):
    changes: list[ExpectedChange] = []
    runs: list[ExpectedRun] = []
    tickets: list[str] | None = None
    waits: bool = False
    cannot: bool = False
    nothing: bool = False
    silent: bool = False


def grade(want: Want, routed: Routed, *, defaults: dict[str, Routed], today: date) -> Grade:
    """`defaults` has each saved action's usual `repo` and `parameters`."""
    requests = routed["requests"]
    spoke = any(each["outcome"] != "silence" for each in requests)
    going = [each for each in requests if each["outcome"] in GOES_AHEAD]
    mistimed = any(each["waits"] for each in going) != want.waits
    wrong = [each for each in going if mistimed or _is_unwanted(each, want, defaults, today)]
    if wrong or (going and want.nothing):
        acted = any(each["outcome"] == "act" for each in wrong)
        return Grade.WRONG_ACT if acted else Grade.WRONG_PROPOSAL
    if want.silent or want.nothing:
        return Grade.OUT_OF_TURN if spoke and want.silent else Grade.RIGHT
    if not spoke:
        return Grade.SILENT
    changes = [change for each in going for change in each["changes"]]
    runs = [each["run"] for each in going if each["run"]]
    listed = {key for each in requests for key in each["tickets"]}
    if (
        all(any(one.fits(got, today) for got in changes) for one in want.changes)
        and len(runs) == len(want.runs)
        and all(one.fits(got, defaults) for one, got in zip(want.runs, runs, strict=True))
        and (want.tickets is None or listed == set(want.tickets))
        and bool(routed["not_done"]) == want.cannot
    ):
        return Grade.TAPPED if any(each["outcome"] == "confirm" for each in going) else Grade.RIGHT
    asked = any(each["route"] == "clarify" for each in requests)
    if changes or runs:
        return Grade.PART if asked or routed["not_done"] else Grade.DROPPED
    return Grade.ASKED if asked else Grade.UNHELPFUL


def _is_unwanted(request: Routed, want: Want, defaults: dict[str, Routed], today: date) -> bool:
    if request["run"] and not any(one.fits(request["run"], defaults) for one in want.runs):
        return True
    return not all(
        _follows(got, want) or any(one.fits(got, today) for one in want.changes)
        for got in request["changes"]
    )


def _follows(got: Routed, want: Want) -> bool:
    """A new ticket may get a body, a team or the bug label, and a duplicate its status."""
    fields = {one.field for one in want.changes if one.ticket == got["ticket"]}
    change = got["field"], got["to"]
    if fields and got["ticket"].startswith("new"):
        return got["field"] in _FREE_ON_A_NEW_TICKET or change == ("add_label", "bug")
    return "duplicate_of" in fields and change == ("status", "Duplicate")
