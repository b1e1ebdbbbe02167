"""The ways to ask for each ticket operation, as one table. The first form that fits wins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from routing.understand import old_operations as op
from routing.understand.grammar import slots
from routing.understand.grammar.filters import FILTER
from routing.understand.grammar.slots import EDGE, NOUN, NOUNS, TRACKER, split_labels
from routing.understand.grammar.words import QUOTED

Target = str | op.TicketFilter

TICKETS = (
    rf"(?:(?P<listed>{slots.LISTED})|(?P<them>{slots.THEM})|(?P<filter>{FILTER})"
    rf"|(?P<described>{slots.DESCRIBED})|(?P<it>{slots.IT}))"
)
_T = f" {TICKETS}"
_MAYBE_T = f"(?:{_T})?"  # "close ENG-4 and assign to Bo"
_ITS = f"(?:{_T}(?:'s)?| its| their| the)?"
_OF = f" (?:of|on|for){_T}"
_TO = r"(?: (?:to|as|at|into)\b| ?(?:->|=>|→|=|:)) ?"
_SET = "set|change|update|make|mark|put|switch|move"
_RANK = f"{_SET}|bump|raise|lower|drop|increase|decrease|escalate|downgrade|flag|prioriti[sz]e"
_MOVE = f"{_SET}|mv|transition|drag|send|flip|push|bump|shift"
_REMOVE = "remove|drop|delete|clear|unset|take|strip"

_STATUS = rf"(?:the )?(?P<value>{slots.STATUS})(?: (?:status|state|column))?"
_PERSON = rf"(?P<value>{slots.PERSON})"
_PRIORITY = slots.PRIORITY_WORD
_LEVEL = rf"(?P<value>{slots.LEVEL})"
_ANY_LEVEL = rf"(?P<value>{slots.LEVEL}|none|no {_PRIORITY}|[0-4])"
_DATE = rf"(?P<value>{slots.DATE})"
_LABELS = rf"(?P<value>{slots.LABELS})"
_LABEL = "(?:label|tag)s?"
_DUE = r"(?:due[\s-]?date|deadline|due)"
_OWNER = "(?:assignee|owner)"
_TITLE = "(?:title|name)"
_NOTE = "(?: an?| this| the following)? (?:comment|note)"
_SAYING = (
    r"(?: ?[:,—]\s*+| - | (?:(?:saying|that says|to say)(?: that)?:?|with:|with(?= [\"'`])) "
    r"| that | (?=[\"'`]))"
)
_DESCRIBES = r"(?:with|about|on|for|to|from|by|and|is|\w+ing)\b"  # What the comment is to say.
_CLOSED_AS = f"{_MAYBE_T}(?: out)?(?: as (?:an? )?(?P<value>{slots.KNOWN_STATUS}))?"
_SHOW = f"show|get|open(?! {NOUNS})|view|display|fetch|pull up|bring up|look ?up|see|give|find|list"


@dataclass(frozen=True)
class Form:
    verbs: str
    rest: str
    build: Callable[[Target, str], Sequence[op.Operation]]
    free_text: bool = False  # The value is the words that follow `rest`.
    # Also said of code, so only a ticket's id, or the word "ticket", settles what is meant.
    ambiguous: bool = False
    only_after: str = ""  # The kind of operation whose verb it borrows.


def _status(ticket: Target, value: str) -> list[op.Operation]:
    return [op.SetStatus(ticket=ticket, status=value)]


def _status_of(default: str) -> Callable[[Target, str], list[op.Operation]]:
    return lambda ticket, value: _status(ticket, value or default)


def _assign(ticket: Target, value: str) -> list[op.Operation]:
    return [op.SetAssignee(ticket=ticket, assignee=_who(value))]


def _take_off(ticket: Target, value: str) -> list[op.Operation]:
    return [op.SetAssignee(ticket=ticket, assignee="", remove=_who(value))]


def _who(value: str) -> str:
    return "me" if value.lower() == "myself" else value


def _priority(ticket: Target, value: str) -> list[op.Operation]:
    return [op.SetPriority(ticket=ticket, priority=value or "none")]


def _due(ticket: Target, value: str) -> list[op.Operation]:
    return [op.SetDueDate(ticket=ticket, due=value)]


def _title(ticket: Target, value: str) -> list[op.Operation]:
    return [op.SetTitle(ticket=ticket, title=value)]


def _label(ticket: Target, value: str) -> list[op.Operation]:
    return [op.AddLabel(ticket=ticket, label=label) for label in split_labels(value)]


def _unlabel(ticket: Target, value: str) -> list[op.Operation]:
    return [op.RemoveLabel(ticket=ticket, label=label) for label in split_labels(value)]


def _comment(ticket: Target, value: str) -> list[op.Operation]:
    return [op.Comment(ticket=ticket, body=value)]


def search(ticket: Target, value: str) -> list[op.Operation]:
    return [op.SearchTickets(query=value)]


def _show(ticket: Target, value: str) -> list[op.Operation]:
    if isinstance(ticket, op.TicketFilter):
        return [op.ListTickets(filter=ticket)]
    return [op.GetTicket(ticket=ticket)]


def _just(
    operation: type[op.ArchiveTicket | op.RestoreTicket | op.DeleteTicket],
) -> Callable[[Target, str], list[op.Operation]]:
    return lambda ticket, value: [operation(ticket=ticket)]


LABEL_BUILDERS = (_label, _unlabel)
FORMS = (
    Form(_RANK, f"{_ITS} {_PRIORITY}(?: up| down)?(?:{_TO}| ){_ANY_LEVEL}", _priority),
    Form(_RANK, f"(?: the)? {_PRIORITY}{_OF}{_TO}{_ANY_LEVEL}", _priority),
    Form(
        _RANK,
        rf"{_MAYBE_T}(?: up| down)?(?:{_TO}| )(?:an? )?{_LEVEL}(?:[\s-]{_PRIORITY})?",
        _priority,
    ),
    Form("give", f"{_T} (?:an? )?{_LEVEL} {_PRIORITY}", _priority),
    Form(_REMOVE, f"(?: the| its)? {_PRIORITY}(?: (?:of|on|from|for){_T})?", _priority),
    Form(
        f"{_MOVE}|extend",
        f"{_ITS}(?: as| to be| to)? {_DUE}(?:{_TO}| on | by | for | ){_DATE}",
        _due,
    ),
    Form(f"{_MOVE}|extend", f"(?: the| a)? {_DUE}{_OF}{_TO}{_DATE}", _due),
    Form(
        "push|postpone|reschedule|move|bump|extend",
        f"{_T}(?: back| out)? to {_DATE}",
        _due,
        ambiguous=True,
    ),
    Form("give", f"{_T} a {_DUE} of {_DATE}", _due),
    Form(_REMOVE, f"{_ITS} {_DUE}", _due),
    Form(_REMOVE, f"(?: the)? {_DUE} (?:of|on|from|for|off){_T}", _due),
    Form(
        "assign|re-?assign",
        f"{_MAYBE_T}(?: back| over| from (?P<former>{slots.PERSON}))?"
        f"(?: to | ?(?:->|→) ?){_PERSON}",
        _assign,
    ),
    Form(
        "give|hand|pass|delegate",
        f"{_T}(?: back| over| off)? to {_PERSON}",
        _assign,
        ambiguous=True,
    ),
    Form("move|send", f"{_T}(?: back| over)? to (?=@|me\\b){_PERSON}", _assign, ambiguous=True),
    Form("assign|re-?assign", f"{_T} (?=@|me\\b){_PERSON}", _assign),
    Form("assign", f" {_PERSON}(?: to)?{_T}", _assign),
    Form("put", f" {_PERSON} on{_T}", _assign, ambiguous=True),
    Form(_SET, f"{_ITS} {_OWNER}{_TO}{_PERSON}", _assign),
    Form(_SET, f"(?: the)? {_OWNER}{_OF}{_TO}{_PERSON}", _assign),
    Form("make|set", f" {_PERSON}(?: as)?(?: the)? {_OWNER}{_OF}", _assign),
    Form("un-?assign", _MAYBE_T, _assign),
    Form("un-?assign", f" {_PERSON}(?: from{_T})?", _take_off),
    Form("take", f" {_PERSON} off(?: of)?{_T}", _take_off, ambiguous=True),
    Form(_REMOVE, f"(?: the| its)? {_OWNER}(?: (?:of|on|from|for|off){_T})?", _assign),
    Form(
        "add|put|apply|attach|set",
        f"(?: the| an?)? {_LABEL}:? {_LABELS}(?: (?:to|on){_T})?",
        _label,
    ),
    Form(
        "add|put|apply|attach",
        f"(?: the| an?)? {_LABELS} {_LABEL}(?: (?:to|on){_T})?",
        _label,
        ambiguous=True,
    ),
    Form(
        "label|tag",
        f"{_T}(?: as| with|:)?(?: the| an?)? {_LABELS}(?: {_LABEL})?",
        _label,
        ambiguous=True,
    ),
    Form("label|tag", f" (?:as|with) {_LABELS}", _label, ambiguous=True),
    Form("mark|flag", f"{_T} as an? (?P<value>bug|feature|regression|chore)", _label),
    Form(
        _REMOVE,
        f"(?: the)? {_LABEL}:? {_LABELS}(?: (?:from|on|off(?: of)?){_T})?",
        _unlabel,
        ambiguous=True,
    ),
    Form(
        _REMOVE,
        f"(?: the)? {_LABELS} {_LABEL}(?: (?:from|on|off(?: of)?){_T})?",
        _unlabel,
        ambiguous=True,
    ),
    Form("unlabel|untag", f"{_T}(?: as)? {_LABELS}", _unlabel),
    Form(
        "rename|retitle",
        f"{_T}(?: (?:to|as):? | ?(?::|->|→) ?| (?=[\"'`]))",
        _title,
        True,
        ambiguous=True,
    ),
    Form(_SET, f"{_ITS} {_TITLE}(?: to:? | ?: ?)", _title, True, ambiguous=True),
    Form(_SET, f"(?: the)? {_TITLE}{_OF}(?: to:? | ?: ?)", _title, True, ambiguous=True),
    Form("comment|note|reply", f"(?: on| to| in)?{_T}{_SAYING}", _comment, True),
    Form(
        "add|leave|post|put|write|drop",
        f"{_NOTE} (?:on|to|in){_T}{_SAYING}",
        _comment,
        True,
        ambiguous=True,
    ),
    Form("comment|post|note", f" (?P<value>{QUOTED})(?: (?:on|to|in){_T})?", _comment),
    Form(
        "add|leave|post|put|write",
        f"{_NOTE}(?: saying)? (?P<value>{QUOTED}) (?:on|to|in){_T}",
        _comment,
    ),
    Form("comment", _SAYING, _comment, True, ambiguous=True),
    Form("add|leave|post", f"{_NOTE}{_SAYING}", _comment, True, ambiguous=True),
    Form("comment", f"(?: on)? (?P<listed>{slots.REFERENCE}) (?!{_DESCRIBES})", _comment, True),
    Form("close(?: out)?", _CLOSED_AS, _status_of("closed")),
    Form("resolve|complete", _CLOSED_AS, _status_of("done"), ambiguous=True),
    Form("re-?open", _MAYBE_T, _status_of("open")),
    Form("cancel", _T, _status_of("canceled"), ambiguous=True),
    Form(_MOVE, f"{_ITS} (?:status|state)(?: back)?{_TO}{_STATUS}", _status),
    Form(_MOVE, f"(?: the)? (?:status|state){_OF}(?: back)?{_TO}{_STATUS}", _status),
    Form(
        _MOVE,
        f"{_MAYBE_T}(?: back| over)?(?:{_TO}| | (?:back )?in )(?:the |an? )?"
        f"(?P<value>{slots.KNOWN_STATUS})(?: (?:status|state|column))?",
        _status,
    ),
    Form(
        _MOVE,
        f"{_T}(?: from {slots.STATUS})?(?: back| over)?{_TO}{_STATUS}",
        _status,
        ambiguous=True,
    ),
    Form("archive", _MAYBE_T, _just(op.ArchiveTicket)),
    Form("un-?archive|undelete", _MAYBE_T, _just(op.RestoreTicket)),
    Form(
        "restore|bring back|recover",
        f"{_T}(?: from (?:the )?(?:archive|trash))?",
        _just(op.RestoreTicket),
        ambiguous=True,
    ),
    Form(
        "(?:permanently )?delete|del|rm|remove|trash|erase|nuke|get rid of",
        f"{_MAYBE_T}(?: permanently| for good)?",
        _just(op.DeleteTicket),
        ambiguous=True,
    ),
    Form(
        _SHOW,
        f"(?: me| us)?(?: a list of|(?: the)? (?:details|comments) (?:of|on|for))?{_T}"
        "(?: details)?",
        _show,
        ambiguous=True,
    ),
    Form(
        "search|find|look|list|show",
        "(?: me| for| up| in| through)?(?: the| our| all| any)? "
        f"(?:{NOUNS}|{NOUN}|{TRACKER}|tracker)"
        "(?: (?:for|about|mentioning|matching|containing|related to|that mentions?|regarding"
        "|with) | ?: ?)",
        search,
        True,
    ),
    Form(
        "search|look",
        f"(?: for)? (?P<value>{QUOTED}|{slots.WORD}(?: {slots.WORD}){{0,5}}) (?:in|on) "
        f"(?:the |our )?(?:{NOUNS}|{TRACKER}|tracker)",
        search,
    ),
    Form("search", " for ", search, True, ambiguous=True),
    # With no verb of their own: "ENG-4 -> done", "assign ENG-4 to Bo and ENG-5 to Ana".
    Form("", f"(?P<listed>{slots.LISTED}) to {_PERSON}", _assign, only_after="set_assignee"),
    Form("", f"(?P<listed>{slots.LISTED}){_TO}{_LEVEL}", _priority),
    Form(
        "",
        f"(?P<listed>{slots.LISTED})(?: to | ?(?:->|=>|→) ?)(?P<value>{slots.KNOWN_STATUS})",
        _status,
    ),
    Form("", f"(?P<listed>{slots.LISTED}) (?:to|as) {_STATUS}", _status, only_after="set_status"),
    Form("", f"(?:its )?{_PRIORITY}(?:{_TO}| ){_ANY_LEVEL}", _priority, only_after="any"),
    Form("", f"(?:its )?{_DUE}(?:{_TO}| on | by | ){_DATE}", _due, only_after="any"),
    Form("", f"(?P<filter>(?=my |all |open ){FILTER}){EDGE}", _show),
)
