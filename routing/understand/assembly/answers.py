"""A short reply to Relay's question or proposal. Its one new name goes where its type fits."""

import re
from collections.abc import Iterator, Sequence

from integrations.operations import (
    ChangeTicket,
    CreateTicket,
    FieldChange,
    Operation,
    Selection,
    TicketOperation,
)
from integrations.ticket_fields import FILTERS, ValueType
from routing.conversations.text import without_opening_call
from routing.understand.assembly import english
from routing.understand.assembly.clauses import BRANCH, ParsedClause, branches_in
from routing.understand.assembly.edits import edits_in, has_value
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.assembly.second_thoughts import CORRECTING
from routing.understand.assembly.values import NAME_TYPES
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.words import NameType, Word
from routing.understand.types import ParsedRequest

MAX_WORDS = 5  # Besides small words such as "the".
MIN_TITLE_WORDS = 3

_ASKS_FOR_A_TITLE = r"\b(?:title|called|call it)\b[^.!?]*\?$"
_CORRECTING = CORRECTING | english.words("not should too")
_OTHER_WORK = (Kind.CANNOT, Kind.QUESTION, Kind.ASKED_ABOUT, Kind.UNDO, Kind.HYPOTHETICAL)


def completed(clauses: Sequence[ParsedClause], thread: ThreadMemory) -> list[ParsedRequest]:
    """The earlier request with the reply put in, as a guess. Empty if the reply asks for more."""
    words = [word for clause in clauses for word in clause.said.words]
    content = english.content(words)
    if not thread.relay_asked_author or len(content) > MAX_WORDS:
        return []
    if any(_asks_for_more(one, alone=len(content) == 1) for one in clauses):
        return []
    if len(thread.last_requests) != 1:
        return []
    [request] = thread.last_requests
    lacking = {change.field for _, change in edits_in([request]) if not has_value(change)}
    if any(one.field in lacking for clause in clauses for one in clause.new_values):
        return []  # The tagger has placed it, so it need be no guess.
    _, (_, earlier), *_ = thread.turns()
    known = {name for word in earlier for name in word.names.values()}
    new = [word for word in content if word.names and known.isdisjoint(word.names.values())]
    new = [word for word in new if words[words.index(word) - 1].spelling != "not"]
    corrects = content == new or any(word.spelling in _CORRECTING for word in words)
    found = _with_ticket(request, words, thread)
    if not found and len({tuple(word.names.items()) for word in new}) == 1:
        fill = _with_parameter if request.action else _with_value
        found = fill(request, new[0], thread, corrects=corrects)
    return [request.model_copy(update=found | {"stated": False, "amends": True})] if found else []


def titled(thread: ThreadMemory, requests: list[ParsedRequest]) -> ParsedRequest | None:
    """After "what should the title be?", a statement is the title."""
    request, title = thread.request, without_opening_call(thread.request.text).strip('"“” ')
    if not (thread.relay_asked_author and re.search(_ASKS_FOR_A_TITLE, request.thread[-1].text)):
        return None
    match [each for one in requests for each in one.operations or filter(None, [one.action])]:
        case [ChangeTicket(change=FieldChange(field="title", value=str(title))) as named]:
            if not named.tickets.is_empty:
                return None
        case work if work or "?" in title or len(title.split()) < MIN_TITLE_WORDS:
            return None
    for earlier in thread.last_requests:
        match earlier.operations:
            case [CreateTicket(title="") as new]:
                operations = (new.model_copy(update={"title": title}),)
                return earlier.model_copy(update={"operations": operations, "stated": False})
    return None


def _asks_for_more(clause: ParsedClause, *, alone: bool) -> bool:
    given = clause.new_values or clause.criteria or clause.excepted or clause.actions
    more = clause.wait or clause.repeats or clause.says(("?", "also", "and", "only", "just"))
    as_well = clause.said.spelling.rstrip(" .!").endswith(" too")
    return clause.kind in _OTHER_WORK or bool(more or as_well or (given and not alone))


def _with_ticket(
    request: ParsedRequest, words: Sequence[Word], thread: ThreadMemory
) -> dict[str, object]:
    """After "which one?", about a ticket that was described."""
    vague = {one.tickets for one in request.operations if isinstance(one, TicketOperation)}
    if len(vague) != 1 or not thread.listed or not all(one.one for one in vague):
        return {}
    if not re.search(r"\b(?:which|mean|or)\b", thread.request.thread[-1].text, re.IGNORECASE):
        return {}
    if not all(has_value(change) for _, change in edits_in([request])):
        return {}
    chosen = next(_chosen(words, thread), None)
    operations = tuple(one.model_copy(update={"tickets": chosen}) for one in request.operations)
    return {"operations": operations} if chosen else {}


def _chosen(words: Sequence[Word], thread: ThreadMemory) -> Iterator[Selection]:
    listed, content = thread.listed, english.content(words)
    if any(word.spelling in english.WITHOUT | {"no", "neither", "none", "never"} for word in words):
        return
    if len(content) == 1:
        [word] = content
        place = english.PLACES.get(word.spelling)
        if word.text.isdecimal() and thread.list_is_numbered and len(word.text) < 3:
            place = int(word.text) - 1
        if NameType.TICKET in word.names:
            yield Selection(keys=(word.names[NameType.TICKET],))
        elif place is not None and place < len(listed):
            yield Selection(keys=(listed[place],))
    if len(listed) == 1 and english.AGREEING.intersection(word.spelling for word in words):
        yield Selection(keys=tuple(listed))
    elif content and words[0].spelling == "the" and not any(word.names for word in content):
        said = " ".join(word.text for word in content)
        yield Selection(keys=tuple(listed), description=said, one=True)


def _with_value(
    request: ParsedRequest, word: Word, thread: ThreadMemory, *, corrects: bool
) -> dict[str, object]:
    def value(one: Operation) -> str | Selection:
        if not isinstance(one, ChangeTicket) or one.change.mode not in ("set", "add", "remove"):
            return ""
        if FILTERS.get(one.change.field) is ValueType.TICKET and NameType.TICKET in word.names:
            return "" if one.change.value else Selection(keys=(word.names[NameType.TICKET],))
        name_type = NAME_TYPES.get(one.change.field)
        name = word.names.get(name_type, "") if name_type else ""
        return name if corrects or not one.change.value else ""

    fitting = [one for one in request.operations if isinstance(one, ChangeTicket) and value(one)]
    fitting = [one for one in fitting if not one.change.value] or fitting
    if len({one.change for one in fitting}) != 1:
        return {}
    change = fitting[0].change.model_copy(update={"value": value(fitting[0])})
    operations = (
        one.model_copy(update={"change": change}) if one in fitting else one
        for one in request.operations
    )
    return {"operations": tuple(operations)}


def _with_parameter(
    request: ParsedRequest, word: Word, thread: ThreadMemory, *, corrects: bool
) -> dict[str, object]:
    asked = thread.request.thread[-1].text.casefold()
    if NameType.REPO in word.names and (corrects or "repo" in asked):
        return {"repo": word.names[NameType.REPO]}
    for name, choices in thread.request.vocabulary.parameters_of(request.action).items():
        if choices:
            value = word.names.get(NameType.CHOICE, "")
            value = value if value in choices else ""
        elif name == BRANCH:
            value = "".join(branches_in([word]))
        else:
            value = word.names.get(NameType.VERSION, "")
        if value and (corrects or name in asked):
            # A value that fitted no parameter has a number for its name. This one replaces it.
            kept = {key: old for key, old in request.parameters.items() if not key.isdecimal()}
            return {"parameters": kept | {name: value}}
    return {}
