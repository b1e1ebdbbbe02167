"""What was said earlier in the thread, for "it", "the second one" and "ditto" to refer to."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from integrations.operations import Operation, Selection, TicketOperation
from routing.understand import audience
from routing.understand.assembly import english
from routing.understand.assembly.clauses import names_in
from routing.understand.assembly.edits import edits_in, has_value
from routing.understand.tagging.spotter import spot
from routing.understand.tagging.words import Form, NameType, Word
from routing.understand.types import RELAY, SILENT, ParsedRequest, ReaderInput, Turn, Understanding

MAX_TURNS = 40
MAX_TURN_LENGTH = 6000
MAX_LENGTH_READ_AGAIN = 2000
MAX_TURNS_SINCE_A_CARD = 12
MAX_READ_AGAIN = 5  # Earlier messages that the model reads for the sake of one follow-up.

_TELLING = (NameType.VERSION, NameType.CHOICE, NameType.PATH, NameType.PRIORITY, NameType.CYCLE)
_ADDRESS = re.compile(r"\]\([^)\s]*\)")
_NOT_OWN_WORDS = re.compile(r'\[[^]\n]*\]\([^)\s]*\)|“[^”]*”|"[^"]*"|^>.*|://\S+', re.MULTILINE)
_ASKS_WHICH = re.compile(
    r"(?:^|[.:,] |\n)(?:which|what|who|d(?:o|id) you mean)\b[^\n.]*\?| or [^\n.]*\?",
    re.IGNORECASE,
)
_ITEM = re.compile(r"\s*(?:[-•*]|(?P<number>\d+)[.)])\s")


@dataclass
class ThreadMemory:
    request: ReaderInput
    read: Callable[["ThreadMemory"], Understanding]
    # By the turn's index, and shared with the memories of earlier turns.
    _readings: dict[int, tuple[ParsedRequest, ...]] = field(default_factory=dict)
    _words: dict[int, list[Word]] = field(default_factory=dict)

    def turns(self) -> Iterator[tuple[Turn, list[Word]]]:
        """Newest first."""
        for index in self._indexes():
            turn = self.request.thread[index]
            if index not in self._words:
                self._words[index] = self._spot(turn, turn.text[:MAX_TURN_LENGTH])
            yield turn, self._words[index]

    def said_by(self, words: Sequence[Word]) -> list[tuple[Turn, list[Word]]]:
        """The turns of the person whom the words name, or else of any person. Newest first."""
        people = names_in(words, NameType.PERSON)
        if not people and any(word.spelling in english.ME for word in words):
            people = [self.request.author]
        found = [
            (turn, said)
            for turn, said in self.turns()
            if (turn.author in people if people else turn.author != RELAY)
        ]
        return found[-1:] if any(word.spelling == "first" for word in words) else found

    def names(self, name_type: NameType) -> list[str]:
        """Those in the latest turn that has any."""
        found = (names_in(words, name_type) for _, words in self.turns())
        return next(filter(None, found), [])

    @cached_property
    def keys(self) -> list[str]:
        """Every ticket in the thread, the latest turn's first."""
        return names_in((word for _, words in self.turns() for word in words), NameType.TICKET)

    @cached_property
    def listed(self) -> list[str]:
        """The tickets of the latest list, in its order."""
        for turn, words in self.turns():
            if len(keys := self._items(turn) or names_in(words, NameType.TICKET)) > 1:
                return keys
        return self.names(NameType.TICKET)

    @cached_property
    def list_is_numbered(self) -> bool:
        lines = self.request.thread[-1].text.splitlines() if self.relay_spoke_last else []
        return any((item := _ITEM.match(line)) and item["number"] for line in lines)

    @cached_property
    def focus(self) -> tuple[list[str], bool]:
        """The tickets last spoken of, and whether that is a guess."""
        for turn, words in self.turns():
            if not (keys := names_in(words, NameType.TICKET)):
                continue
            if turn.author not in (RELAY, self.request.author):  # It may have come up in passing.
                return keys, len(self.keys) > 1
            if len(keys) == 1 or turn.author != RELAY:
                return keys, False
            selections = self.last_selections
            asked_about = [key for one in selections if not one.conditions for key in one.keys]
            # After "what blocks ENG-5?", the talk is of the answer.
            given = {
                value for one in selections for each in one.conditions for value in each.values
            }
            if len(answers := [key for key in keys if key not in given]) == 1:
                return answers, True
            items = self._items(turn)
            kinds = [one.kind for one in self.last_operations]
            if not (items or asked_about) and kinds in (["create_ticket"], ["get_ticket"]):
                return keys[:1], True  # The others are its parent or its blockers.
            if named := [key for key in keys if key in asked_about]:
                return named, len(named) > 1 and named != (items or keys)
            return items or keys, bool(items) and len(items) == 1 < len(keys)
        return [], False

    @property
    def relay_spoke_last(self) -> bool:
        return bool(self.request.thread) and self.request.thread[-1].author == RELAY

    @property
    def relay_asked(self) -> bool:
        return self.relay_spoke_last and "?" in _own_words(self.request.thread[-1])

    @property
    def relay_asked_author(self) -> bool:
        asked = [turn.author for turn in self.request.thread[-2:-1]]
        return self.relay_asked and asked == [self.request.author]

    @cached_property
    def proposal(self) -> tuple[ParsedRequest, ...]:
        """The author's changes and runs that wait just above, on a card or for their time."""
        requests = self._requests_in(self._card - 1) if self._card else ()
        if requests and (waiting := self.request.thread[self._card].waiting):
            requests = tuple(one for at, one in enumerate(requests) if at in waiting)
        effects = {each.effect for one in requests for each in one.operations}
        work = all(one.action or one.operations for one in requests) and "read" not in effects
        whole = all(has_value(change) for _, change in edits_in(requests))
        return requests if work and whole else ()

    @property
    def proposed_keys(self) -> list[str]:
        """The tickets of the proposal, in the order shown."""
        card = self.request.thread[self._card]
        return self._items(card) or names_in(self._spot(card, card.text), NameType.TICKET)

    def amended_by(self, requests: Sequence[ParsedRequest]) -> int | None:
        """The id of the message whose place they take."""
        if not any(request.amends for request in requests):
            return None
        return self.request.thread[self._card - 1 if self._card else -2].message_id

    @property
    def is_about_a_run(self) -> bool:
        """Whether the last thing that was asked for here is a run, and not work on a ticket."""
        asked = (one for requests in self.earlier_requests() for one in requests[::-1])
        return next((bool(one.action) for one in asked if one.action or one.operations), False)

    @cached_property
    def _card(self) -> int:
        """The index of Relay's reply to the author's last request, if that still waits, or 0."""
        thread, author = self.request.thread, self.request.author
        for at in self._indexes()[:MAX_TURNS_SINCE_A_CARD]:
            if thread[at].author == RELAY:
                continue
            reply = next((one for one in thread[at + 1 : at + 2] if one.author == RELAY), None)
            # In a dry run only its words tell, and only of the last reply.
            offers = reply is thread[-1] and reply.waiting is None and _offers(reply)
            if reply and thread[at].author == author and (reply.waiting or offers):
                return at + 1
            if not self._is_in_passing(thread[at], answered=bool(reply)):
                break
        return 0

    def _is_in_passing(self, turn: Turn, *, answered: bool) -> bool:
        """Talk, a typed "yes" or words that Relay could not place leave a card the subject."""
        if not answered:
            # Once a colleague has spoken, "make it 2:30" may be said to them.
            is_called = self.request.addressed or audience.names_relay(self.request.text)
            may_pass = is_called or turn.author == self.request.author or self._is_echoed(turn)
            return may_pass and not names_in(
                self._spot(turn, turn.text[:MAX_TURN_LENGTH]), NameType.TICKET
            )
        if turn.author != self.request.author or not (turn.unread or turn.understanding):
            return False
        found = (
            Understanding.model_validate(turn.understanding).requests if turn.understanding else ()
        )
        return all(one.cannot or one.question for one in found)

    def _is_echoed(self, turn: Turn) -> bool:
        """Whether the message repeats a value that the turn gave, as "right, make it 4.4.0" may."""
        theirs, own = (
            spot(text[:MAX_TURN_LENGTH], self.request.vocabulary)
            for text in (turn.text, self.request.text)
        )
        return any({*names_in(theirs, one)} & {*names_in(own, one)} for one in _TELLING)

    @cached_property
    def last_requests(self) -> tuple[ParsedRequest, ...]:
        return next(self.earlier_requests(), ())

    @property
    def last_operations(self) -> list[Operation]:
        return [each for request in self.last_requests for each in request.operations]

    @property
    def last_selections(self) -> list[Selection]:
        return [each.tickets for each in self.last_operations if isinstance(each, TicketOperation)]

    def earlier_requests(self) -> Iterator[tuple[ParsedRequest, ...]]:
        """Those of each message that Relay replied to, newest first."""
        thread = self.request.thread
        for index in self._indexes():
            answered = index + 1 < len(thread) and thread[index + 1].author == RELAY
            heard = thread[index].author != RELAY and (
                answered or f"@{RELAY}" in thread[index].text
            )
            if heard and (requests := self._requests_in(index)):
                yield requests

    def _requests_in(self, index: int) -> tuple[ParsedRequest, ...]:
        turn = self.request.thread[index]
        short = turn.understanding or len(turn.text) <= MAX_LENGTH_READ_AGAIN
        if short and index not in self._readings and len(self._readings) < MAX_READ_AGAIN:
            self._readings[index] = ()
            self._readings[index] = self.read_turn(index, turn.text, turn.understanding)
        return self._readings.get(index, ())

    def read_turn(self, index: int, text: str, stored: Any = None) -> tuple[ParsedRequest, ...]:
        """The requests in `text`, had it been said to Relay in that turn."""
        thread = self.request.thread
        earlier = replace(
            self.request,
            text=text,
            author=thread[index].author,
            addressed=True,
            thread=thread[:index],
            clarifications=(),
        )
        if stored:
            found = Understanding.model_validate(stored).requests
        else:
            found = self.read(replace(self, request=earlier)).requests
        if earlier.author != self.request.author:
            found = tuple(_with_me_as(earlier.author, request) for request in found)
        return tuple(
            request.model_copy(update={"text": request.text or text})
            for request in found
            if request.intent not in SILENT
        )

    def _indexes(self) -> range:
        return range(len(self.request.thread))[: -MAX_TURNS - 1 : -1]

    def _items(self, turn: Turn) -> list[str]:
        """The ticket that each line of a list opens with."""
        lines = filter(_ITEM.match, turn.text[:MAX_TURN_LENGTH].splitlines())
        keys = (names_in(self._spot(turn, line[:200]), NameType.TICKET) for line in lines)
        return list(dict.fromkeys(found[0] for found in keys if found))

    def _spot(self, turn: Turn, text: str) -> list[Word]:
        if turn.author != RELAY:
            return spot(text, self.request.vocabulary)
        # Relay quotes titles and examples, and a name in those is not what it speaks of.
        return [
            word
            for word in spot(_ADDRESS.sub("]", text), self.request.vocabulary)
            if Form.QUOTED not in word.forms
            and not (NameType.TICKET in word.names and Form.CODE in word.forms)
        ]


def _offers(reply: Turn) -> bool:
    return "?" in (said := _own_words(reply)) and not _ASKS_WHICH.search(said)


def _own_words(turn: Turn) -> str:
    return _NOT_OWN_WORDS.sub("", turn.text)


def _with_me_as(name: str, request: ParsedRequest) -> ParsedRequest:
    """A colleague's "assign it to me" must not come to mean whoever takes it up."""

    def named(part: Any, *, of_people: bool = False) -> Any:
        if isinstance(part, dict):
            of_people = part.get("field") in ("assignee", "creator")
            return {key: named(value, of_people=of_people) for key, value in part.items()}
        if isinstance(part, tuple):
            return tuple(named(value, of_people=of_people) for value in part)
        return name if of_people and part == "me" else part

    return ParsedRequest.model_validate(named(request.model_dump()))
