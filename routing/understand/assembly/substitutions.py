"""A reply that only puts one name in the place of another, in the request that waits above it.

The tagger takes "thursday" for a due date, but under a timed run it is the time, and under the
comment "ships monday" a word of that comment.
"""

import re
from collections.abc import Sequence

from integrations.operations import ChangeTicket, Comment, CreateTicket, Operation
from routing.understand.assembly import english
from routing.understand.assembly.clauses import COMMENT, fields_named, names_in
from routing.understand.assembly.edits import edits_in
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.assembly.second_thoughts import CORRECTING
from routing.understand.tagging.spotter import spot
from routing.understand.tagging.words import NameType, Word
from routing.understand.types import ParsedRequest

MAX_WORDS = 8

_BESIDE = CORRECTING | english.words(
    "make say said not but should change typo better try run move push reschedule delay postpone np"
)
_OF_OTHER_THINGS = english.words("? i'm i'll im don't also too again")
_LENGTH = re.compile(r"(?:[hm]|hrs?|hours?|mins?|minutes?)$(?<![ap]m)")
# The names that a text can hold, and the field that each could be meant for instead.
_IN_TEXTS = {NameType.DATE: "due", NameType.NUMBER: "estimate", NameType.VERSION: ""}
_TEXT_FIELDS = {COMMENT, "title", "description"}


def applied(words: Sequence[Word], thread: ThreadMemory) -> list[ParsedRequest]:
    """The waiting requests with that change, as guesses. Empty if the reply says more."""
    own = [word for word in english.content(words) if word.spelling not in _BESIDE]
    named = [word for word in own if word.names.keys() & {*_IN_TEXTS, NameType.TIME}]
    if not named or len(own) > MAX_WORDS or not fields_named(own) <= _TEXT_FIELDS:
        return []
    if any(word.spelling in _OF_OTHER_THINGS for word in words):
        return []
    waiting = list(thread.proposal)
    # Any other word has to say which is meant, as in "move the smoke test to 11".
    others = [word for word in own if word not in named and not fields_named([word])]
    hits = [[word for word in others if _is_part_of(word, one)] for one in waiting]
    if not all(any(word in some for some in hits) for word in others):
        return []
    changed = [
        (_retimed(one, named, thread) or _reworded(one, named, thread))
        if len(some) == max(map(len, hits))
        else {}
        for one, some in zip(waiting, hits, strict=True)
    ]
    if len({one.wait for one, found in zip(waiting, changed, strict=True) if "wait" in found}) > 1:
        return []
    return [
        one.model_copy(update=found | {"stated": False, "amends": True})
        for one, found in zip(waiting, changed, strict=True)
        if any(changed)
    ]


def _is_part_of(word: Word, request: ParsedRequest) -> bool:
    own = {request.action, *request.action.split("-"), request.repo, *request.parameters.values()}
    own |= {*request.text.casefold().split()}
    return not own.isdisjoint((word.spelling, *word.names.values()))


def _retimed(request: ParsedRequest, named: list[Word], thread: ThreadMemory) -> dict[str, object]:
    """A new day keeps the hour, and a new hour the day."""
    before = spot(request.wait, thread.request.vocabulary)
    old, new = (
        [names_in(said, name_type) for name_type in (NameType.DATE, NameType.TIME)]
        for said in (before, named)
    )
    days, times = (
        [one for one in now if one not in then] for then, now in zip(old, new, strict=True)
    )
    is_timed = old[0] or old[1]
    has_due = any(change.field == "due" for _, change in edits_in([request]))
    if not is_timed or (days and has_due) or not (days or times) or days[1:] or times[1:]:
        return {}
    if not any(map(_LENGTH.search, times)):
        days, times = days or old[0], times or [one for one in old[1] if not _LENGTH.search(one)]
    return {"wait": " ".join([*days, *times])}


def _reworded(request: ParsedRequest, named: list[Word], thread: ThreadMemory) -> dict[str, object]:
    fields = {change.field for _, change in edits_in([request])}

    def reworded(text: str) -> str:
        held = spot(text, thread.request.vocabulary)
        for name_type, field in _IN_TEXTS.items():
            there, said = names_in(held, name_type), names_in(named, name_type)
            new = [one for one in said if one not in there]
            # A day alone could as well be a due date that the author adds.
            unsaid = there if field not in fields | {"due"} else []
            old = [one for one in said if one in there] or unsaid
            if len(old) == len(new) == 1:
                gone = [word for word in held if word.names.get(name_type) == old[0]]
                put = [word.text for word in named if word.names.get(name_type) == new[0]]
                if held.index(gone[-1]) - held.index(gone[0]) < len(gone):
                    return text[: gone[0].start] + " ".join(put) + text[gone[-1].end :]
        return text

    def changed(one: Operation) -> Operation:
        match one:
            case Comment():
                return one.model_copy(update={"body": reworded(one.body)})
            case CreateTicket():
                return one.model_copy(update={"title": reworded(one.title)})
            case ChangeTicket(change=change) if change.field in _TEXT_FIELDS:
                value = {"value": reworded(str(change.value))}
                return one.model_copy(update={"change": change.model_copy(update=value)})
        return one

    operations = tuple(map(changed, request.operations))
    return {"operations": operations} if operations != request.operations else {}
