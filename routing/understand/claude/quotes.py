"""Checks Claude's claim that the author's own words ask for a change or a run."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto

from routing.understand.claude.schema import VALUE_FIELDS
from routing.understand.grammar import Command, actions, read_command
from routing.understand.grammar.create import VERBS as CREATE_VERBS
from routing.understand.grammar.hedges import Hedges, has
from routing.understand.grammar.slots import DATE, NOUN, references
from routing.understand.grammar.words import QUOTED, pattern, plain
from routing.understand.old_operations import CreateTicket, Operation, SetStatus, TicketFilter
from routing.understand.types import ReaderInput

MAX_QUOTE_LENGTH = 2000

_SET = "set|change|update|make|mark|move|put"
_VERBS = {
    "create_ticket": f"{CREATE_VERBS}|turn|track",
    "set_status": f"{_SET}|close|re-?open|resolve|complete|cancel|transition|send",
    "set_assignee": f"{_SET}|(?:re-?|un-?)?assign|give|hand|pass|take",
    "set_priority": f"{_SET}|bump|raise|lower|drop|escalate|prioriti[sz]e",
    "set_due_date": f"{_SET}|push|postpone|reschedule|extend|clear|remove",
    "set_title": "rename|retitle|call|(?:set|change|update)(?=.{0,80}title)",
    "add_label": "label|tag|(?:add|put|apply)(?=.{0,80}(?:label|tag))",
    "remove_label": "unlabel|untag|(?:remove|drop|take)(?=.{0,80}(?:label|tag))",
    "comment": "comment|note|reply|(?:add|leave|post|write)(?=.{0,80}(?:comment|note))",
    "archive_ticket": "archive",
    "restore_ticket": "restore|un-?archive|undelete|bring back",
    "delete_ticket": "delete|remove|trash|erase",
}
_IMPLIED_STATUS = {
    "closed": "close",
    "done": "close|resolve|complete",
    "open": "re-?open",
    "canceled": "cancel",
}
_CLEARS = "un-?assign|clear|remove|nobody|no one"


class Support(Enum):
    STATED = auto()
    GUESSED = auto()
    FORBIDDEN = auto()  # The quoted words say not to.


class Quotes:
    """The author's own words in one request: the message, and their answers about it."""

    def __init__(self, request: ReaderInput) -> None:
        self._vocabulary = request.vocabulary
        self._text = plain("\n".join([request.text, *(said for _, said in request.clarifications)]))

    def holds(self, words: str) -> bool:
        return _find(words, self._text) is not None

    def for_operation(self, operation: Operation, quote: str) -> Support:
        if operation.effect == "read":
            return Support.STATED
        due = getattr(operation, "due", "")
        support = self._asks(_VERBS[operation.kind], quote, due=due)
        if support is Support.STATED and not self._names_it_all(operation, plain(quote)):
            return Support.GUESSED
        return support

    def for_action(self, action: str, parameters: Mapping[str, str], quote: str) -> Support:
        saved = actions.find_name(self._vocabulary.actions, action)
        if saved is None:
            return Support.GUESSED
        name = actions.any_name([saved])
        support = self._asks(f"(?:{actions.VERBS})(?=.{{0,80}}{name})|{name}", quote)
        if support is not Support.STATED:
            return support
        # "Check the logs" holds an action's name too, so the grammar must find this run in it.
        command = read_command(quote, self._vocabulary)
        if command is None or actions.find_name(self._vocabulary.actions, command.action) != saved:
            return Support.GUESSED
        same_values = set(map(_key, command.parameters.values())) == set(
            map(_key, parameters.values())
        )
        return Support.STATED if same_values else Support.GUESSED

    def _asks(self, verbs: str, quote: str, *, due: str = "") -> Support:
        """Whether the quote is the author's, and has one of these verbs as a plain request."""
        if len(quote) > MAX_QUOTE_LENGTH or (found := _find(quote, self._text)) is None:
            return Support.GUESSED
        verb = pattern(rf"(?<![\w'-])(?:{verbs})(?![\w'-])").search(self._text, *found.span())
        if verb is None:
            return Support.GUESSED
        # A quoted title, or the due date that is being set, is no hedge.
        values = rf"(?<!\w){QUOTED}" + (rf"|\b{DATE}" if due else "")
        rest = pattern(values).sub(
            lambda each: "_" * len(each[0]), self._text[verb.end() : found.end()]
        )
        hedges = Hedges(self._text[: verb.end()] + rest + self._text[found.end() :])
        if hedges.forbids(verb.start()):
            return Support.FORBIDDEN
        end = found.start() + len(found[0].rstrip(".!?,; "))
        plainly = hedges.is_imperative(verb.start(), end) and not hedges.around(*verb.span())
        return Support.STATED if plainly else Support.GUESSED

    def _names_it_all(self, operation: Operation, quote: str) -> bool:
        if isinstance(operation, CreateTicket):
            details = (operation.assignee, operation.priority, operation.due, operation.team)
            return has(NOUN, quote) and _all_in((*details, *operation.labels), self._text)
        ticket = getattr(operation, "ticket", "")
        command = read_command(quote, self._vocabulary) or Command()
        parsed = [each for each in command.operations if each.kind == operation.kind]
        # Where the grammar finds tickets in the quote, it must pair the same one with this value.
        if isinstance(ticket, TicketFilter) or any(getattr(each, "ticket", "") for each in parsed):
            return _gist(operation) in map(_gist, parsed)
        if {_taken_off(each) for each in parsed} - {_taken_off(operation)}:
            return False
        spoken_of = [_key(each) for each in references(quote) or references(self._text)]
        named = spoken_of == [_key(ticket)] if spoken_of else ticket in ("", "it")
        return named and _gives_value(operation, quote)


def _gives_value(operation: Operation, quote: str) -> bool:
    if operation.kind not in VALUE_FIELDS:
        return True
    value: str = getattr(operation, VALUE_FIELDS[operation.kind])
    if not value:
        return has(_CLEARS, quote)
    implied = isinstance(operation, SetStatus) and _IMPLIED_STATUS.get(value.lower())
    return bool(implied and has(implied, quote)) or _all_in([value.lstrip("@")], quote)


def _key(words: str) -> str:
    return plain(words).casefold().replace("@", "")


def _gist(operation: Operation) -> str:
    return _key(operation.model_dump_json()).replace('"status":"closed"}', '"status":"done"}')


def _taken_off(operation: Operation) -> str:
    return _key(getattr(operation, "remove", ""))


def _all_in(values: Iterable[str], text: str) -> bool:
    return all(_find(value, text) for value in values if value)


def _find(words: str, text: str) -> re.Match[str] | None:
    """Where these whole words stand in the text, whatever their case and spacing."""
    parts = [re.escape(part) for part in plain(words).split()]
    whole = r"(?<![\w-])" + r"\s++".join(parts) + r"(?:(?<=\W)|(?![\w-]|\.\w))"
    return re.search(whole, text, re.IGNORECASE) if parts else None
