"""Words that only point at a value in the thread, as "the date we agreed on" does.

The tagger never sees the thread, so the value is looked up here and takes the words' place.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from routing.understand.assembly import english
from routing.understand.assembly.clauses import ACTING, ParsedClause, branches_in
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.assembly.relabelling import Labels, whole_words
from routing.understand.tagging.labels import (
    CONDITIONS,
    FREE_TEXT,
    RELATIONS,
    ROLES_OF,
    WAITS,
    Kind,
    Role,
)
from routing.understand.tagging.spotter import spot
from routing.understand.tagging.types import Part, Span, spans_of
from routing.understand.tagging.words import NameType, Word

# The nouns for each type of value, and its role in a change or a run, and in a read.
_TYPES = {
    NameType.TICKET: ("ones?|tickets?|issues?|bugs?|tasks?", Role.TICKET, Role.TICKET),
    NameType.PERSON: ("person|owner|assignee", Role.ASSIGNEE, Role.IF_ASSIGNEE),
    NameType.DATE: ("(?:due )?date|day|deadline", Role.DUE, Role.IF_DUE),
    NameType.NUMBER: ("number|estimate|size|points", Role.ESTIMATE, Role.IF_ESTIMATE),
    NameType.PRIORITY: ("priority|prio", Role.PRIORITY, Role.IF_PRIORITY),
    NameType.PROJECT: ("project", Role.PROJECT, Role.IF_PROJECT),
    NameType.TEAM: ("team", Role.TEAM, Role.IF_TEAM),
    NameType.CYCLE: ("sprint|cycle", Role.CYCLE, Role.IF_CYCLE),
    NameType.LABEL: ("labels?|tags?", Role.LABEL, Role.IF_LABEL),
    NameType.VERSION: ("version|number", Role.PARAMETER, Role.NONE),
    NameType.PATH: ("branch", Role.BRANCH, Role.NONE),
}
_NOUN = "|".join(nouns for nouns, _, _ in _TYPES.values())
_VALUE = "|".join(nouns for nouns, role, _ in _TYPES.values() if role is not Role.TICKET)
_SPOKE = (
    r"(?:WHO|i|we|i've|we've|he|she|they)(?: (?:'s|have|has|just|all|is|was|were))* "
    r"(?:mention|suggest|propos|sa[iy]|gave|nam|pick|chose|found|ask|agree|land|settl|decid|post"
    r"|shar|flagg|brought|rais|want|talk|list|meant|report|recommend|object)\w*"
    r"(?: (?:about|for|on|up|above|earlier)(?! KEY| the))*"
)
_POINTERS = [
    whole_words(pattern)
    for pattern in (
        rf"(?:the|that|those) (?P<noun>{_NOUN}) (?:that |which )?{_SPOKE}",
        rf"(?:that(?: same)?|the (?:same|whole|corrected|agreed)) (?P<noun>{_VALUE})(?! as| of)",
        r"WHO 's (?P<noun>number|estimate|version|date)",
        rf"(?:the )?same (?P<noun>{_VALUE}) as (?P<other>KEY)",
        rf"(?:that|this) as (?:the|its) (?:new )?(?P<noun>{_VALUE})",
        rf"(?:what|whatever|the way) {_SPOKE}|WHO 's (?:suggestion|proposal|pick)",
        r"(?P<volunteer>(?:the (?:\w+ )?(?:who )?|whoever (?:just )?)(?:volunteer(?:ed)?|offered))",
        r"(?P<finder>(?:whoever|the \w+ who) (?:spotted|found|reported|noticed|raised|caught))",
        r"in(?:to)? (?P<place>there|it)",
        r"(?P<taken_off>(?:remove|take|drop|strip) (?:it|that) (?:from|off))(?= every| all| KEY)",
    )
]
_AT_THAT_TIME = re.compile(r"\bat (?:which|that) (?:point|time)\b|\bthat ?'?s when\b| then\W*$")
_HOUR = re.compile(r"\d\d?(?::\d\d|(?::\d\d)?[ap]m)$|(?:noon|midnight|tonight)$")
_IMPLIED: dict[str | None, str] = {"place": "project sprint", "taken_off": "label"}
_ALL_IN = re.compile(r"\bthe whole (?:project|sprint)|\b(?:every \w+|everything|tickets) in that\b")
_REMOVING = english.words("off remove drop strip")
_REFUSING = re.compile(r"\b(?:not|no|nope|can['’]?t|sorry|full|busy)\b|\?", re.IGNORECASE)


def resolved(part: Part, thread: ThreadMemory, before: Sequence[Word]) -> Part:
    """`before` are the message's earlier words. What is put in has no confidence."""
    if part.kind not in (Kind.CHANGE, Kind.READ, Kind.RUN):
        return part
    labels = Labels(part)
    for found, places in (each for pointer in _POINTERS for each in labels.find(pointer)):
        stretch = slice(places.start, places.stop)
        if set(labels.roles[stretch]) & (FREE_TEXT | WAITS | {Role.OLD, Role.EXCEPT}):
            continue
        for name_type, words in _candidates(found, part.words[stretch], part, thread, before):
            role = _role(name_type, part, labels.roles[stretch])
            if words and role in ROLES_OF[part.kind]:
                return _with(part, labels.roles, stretch, words, role)
    return part


def time_meant(clause: ParsedClause, before: ParsedClause) -> str:
    """The time that "then" or "at which point" takes from the remark before a command."""
    if clause.kind not in ACTING or before.kind is not Kind.BACKGROUND or clause.wait:
        return ""
    points = _AT_THAT_TIME.search(clause.said.spelling) and not clause.complete
    said = (
        w.text for w in before.said.words if NameType.DATE in w.names or _HOUR.match(w.spelling)
    )
    return " ".join(said) if points else ""


def _candidates(
    found: re.Match[str],
    own: Sequence[Word],
    part: Part,
    thread: ThreadMemory,
    before: Sequence[Word],
) -> Iterator[tuple[NameType, list[Word]]]:
    """The values that may be meant, the likeliest first."""
    named = found.groupdict()
    if named.get("volunteer"):
        yield NameType.PERSON, _volunteer(thread)
        return
    if named.get("finder"):
        first = [turn.author for turn, _ in thread.said_by(())][-1:]
        yield NameType.PERSON, spot("".join(first), thread.request.vocabulary)
        return
    if named.get("place") == "it" and (part.kind is not Kind.READ or thread.keys):
        return
    nouns = named.get("noun") or _IMPLIED.get(found.lastgroup) or part.spelling
    types = [one for one, (ways, _, _) in _TYPES.items() if re.search(rf"\b(?:{ways})\b", nouns)]
    if not named:
        types = [one for one in types if one is not NameType.TICKET]
    if named.get("other"):  # Its value is in the tracker.
        yield from ((one, [own[-1]]) for one in types if part.kind is Kind.CHANGE)
        return
    several = found["noun"].endswith("s") if "noun" in named else False
    spoken = [said for _, said in thread.said_by(own)]
    if not re.search(f"{_SPOKE}|WHO 's", found[0]) and named:
        spoken = [list(before), *(said for _, said in thread.turns())]
        types = [one for one in types if not part.names(one)]
    for said in spoken:
        for name_type in types:
            values = _values(said, name_type)
            if name_type is NameType.TICKET and len(values) > 1 and not several:
                return
            yield name_type, [word for one in values[0 if several else -1 :] for word in one]


def _values(said: Sequence[Word], name_type: NameType) -> list[list[Word]]:
    """The words of each name of that type, each name once."""
    if name_type is NameType.PATH:
        return [[word] for word in said if word.text in branches_in(said)]
    values: dict[str, list[Word]] = {}
    last = None
    for word in said:
        name = word.names.get(name_type)
        if name_type is NameType.NUMBER and word.names.keys() != {name_type}:
            name = None
        if name:
            earlier = values.pop(name, [])
            values[name] = [*earlier, word] if name == last else [word]
        last = name
    return list(values.values())


def _volunteer(thread: ThreadMemory) -> list[Word]:
    willing = (turn for turn, _ in thread.said_by(()) if not _REFUSING.search(turn.text))
    name = next((turn.author for turn in willing if turn.author != thread.request.author), "")
    return spot(name, thread.request.vocabulary)


def _role(name_type: NameType, part: Part, tagged: Sequence[Role]) -> Role:
    if name_type is NameType.TICKET:
        return next((role for role in tagged if role in RELATIONS), Role.TICKET)
    if name_type is NameType.LABEL and any(word.spelling in _REMOVING for word in part.words):
        return Role.REMOVE_LABEL
    _, changing, reading = _TYPES[name_type]
    of_all = not part.names(NameType.TICKET) and _ALL_IN.search(part.spelling)
    is_condition = part.kind is Kind.READ or of_all or reading in CONDITIONS.intersection(tagged)
    return reading if is_condition else changing


def _with(part: Part, roles: list[Role], pointer: slice, value: list[Word], role: Role) -> Part:
    own = part.words[pointer]
    words = tuple(replace(word, start=own[0].start, end=own[-1].end) for word in value)
    put_in = Span(words=words, text=" ".join(word.text for word in words), role=role, confidence=0)
    message = " " * part.words[0].start + part.text

    def beside(stretch: slice) -> Iterator[Span]:
        said = part.words[stretch]
        for span in spans_of(message, said, roles[stretch], [1] * len(said)):
            # The tagger takes the field's own name for the value that it misses.
            idle = span.role is role and not any(word.names for word in span.words)
            idle &= span.spelling not in english.THIRD_PERSON
            yield replace(span, role=Role.NONE) if idle else span

    spans = (*beside(slice(pointer.start)), put_in, *beside(slice(pointer.stop, None)))
    return replace(part, spans=spans, words=tuple(word for one in spans for word in one.words))
