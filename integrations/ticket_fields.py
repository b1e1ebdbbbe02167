"""The one table of ticket fields. Operations, cards, Undo, help and Claude's schema read it."""

from dataclasses import dataclass
from enum import StrEnum

from integrations.operations import ChangeMode


class ValueType(StrEnum):
    TEXT = "text"
    STATUS = "status"
    PERSON = "person"
    PRIORITY = "priority"
    DAY = "day"
    LABEL = "label"
    NUMBER = "number"
    CYCLE = "cycle"
    PROJECT = "project"
    TEAM = "team"
    TICKET = "ticket"
    LINK = "link"
    FLAG = "flag"


@dataclass(frozen=True)
class TicketField:
    name: str  # In operations, and in the output of `relay route`.
    attribute: str  # On a Ticket, a Draft and a Query's filter.
    type: ValueType
    words: tuple[str, ...]  # What people call it. Relay says the first.
    modes: tuple[ChangeMode, ...]  # The first is what "set" means where it is not listed.
    example: str
    several: bool = False  # It holds a set, in which other people's entries are left alone.

    @property
    def label(self) -> str:
        return self.words[0]


_ONE: tuple[ChangeMode, ...] = ("set", "clear")
_SET: tuple[ChangeMode, ...] = ("add", "remove", "clear")
_T = ValueType

# fmt: off
_ROWS = (
    TicketField("title", "title", _T.TEXT, ("title", "name"), ("set",),
                "rename ENG-7 to Dark mode"),
    TicketField("description", "description", _T.TEXT, ("description", "body", "details"),
                ("set", "add", "clear"), "add to the description of ENG-7: see the mockups"),
    TicketField("status", "status", _T.STATUS, ("status", "state"), ("set",),
                "move ENG-7 to In Review"),
    TicketField("assignee", "assignees", _T.PERSON, ("assignee", "owner"), ("set", *_SET),
                "assign ENG-7 to Bo", several=True),
    TicketField("priority", "priority", _T.PRIORITY, ("priority", "prio"),
                (*_ONE, "raise", "lower"), "make ENG-7 urgent"),
    TicketField("due", "due", _T.DAY, ("due date", "deadline"), (*_ONE, "raise", "lower"),
                "ENG-7 is due friday"),
    TicketField("label", "labels", _T.LABEL, ("label", "tag"), _SET,
                "label ENG-7 backend", several=True),
    TicketField("estimate", "estimate", _T.NUMBER, ("estimate", "points", "size"),
                (*_ONE, "raise", "lower"), "estimate ENG-7 at 3 points"),
    TicketField("cycle", "cycle", _T.CYCLE, ("cycle", "sprint"), _ONE,
                "move ENG-7 to next sprint"),
    TicketField("project", "project", _T.PROJECT, ("project",), _ONE,
                "put ENG-7 in the Checkout project"),
    TicketField("team", "team", _T.TEAM, ("team", "list"), ("set",),
                "move ENG-7 to the Operations team"),
    TicketField("parent", "parent", _T.TICKET, ("parent",), _ONE,
                "make ENG-7 a sub-issue of ENG-15"),
    TicketField("blocked_by", "blocked_by", _T.TICKET, ("blocked by", "depends on"), _SET,
                "ENG-7 is blocked by ENG-3", several=True),
    TicketField("blocks", "blocks", _T.TICKET, ("blocks", "blocking"), _SET,
                "ENG-7 blocks ENG-3", several=True),
    TicketField("related", "related", _T.TICKET, ("related to",), _SET,
                "relate ENG-7 to ENG-3", several=True),
    TicketField("duplicate_of", "duplicate_of", _T.TICKET, ("duplicate of",), _ONE,
                "mark ENG-7 as a duplicate of ENG-3"),
    TicketField("link", "links", _T.LINK, ("link", "attachment"), _SET,
                "attach https://example.com/pull/7 to ENG-7", several=True),
    TicketField("archived", "archived", _T.FLAG, ("archived",), _ONE,
                "archive ENG-7"),
)
# fmt: on

FIELDS = {field.name: field for field in _ROWS}
BY_ATTRIBUTE = {field.attribute: field for field in _ROWS}

# What a condition can test, and the type of its values.
FILTERS = {field.name: field.type for field in _ROWS if field.name != "archived"} | {
    "text": _T.TEXT,
    "created": _T.DAY,
    "updated": _T.DAY,
    "closed": _T.DAY,
    "blocked": _T.FLAG,
    "child": _T.TICKET,
}
GROUPS = ("assignee", "status", "priority", "label", "cycle", "project", "team")
