"""Phrases that the tagger cut short or took apart, where grammar says how far they go."""

import re
from dataclasses import replace
from itertools import groupby

from routing.understand.assembly import english
from routing.understand.assembly.free_text import IN_DOUBT
from routing.understand.assembly.relabelling import Labels, whole_words
from routing.understand.tagging.labels import (
    CONDITIONS,
    ROLES_OF,
    TARGETS,
    VALUES,
    WAITS,
    Kind,
    Role,
)
from routing.understand.tagging.types import Part, Span
from routing.understand.tagging.words import NameType

MAX_WORDS_LEFT_OVER = 2

_FROM_THE_END = whole_words(
    r"(?:second|third|2nd|3rd) (?:to|from) (?:the )?(?:last|bottom)(?: one)?"
)
_APART = english.AND | english.words("but then not")
_OUTCOMES = english.words("up out through green done merged passing")
_WITHIN = english.words("on in of about for at")
_COMPARISON = whole_words(
    r"(?:the (?:same )?way|(?<!'d )(?<!would )like|just as) KEY(?: [\w'-]+)*(?: \.$)?"
)
_ON_BEHALF = whole_words("(?:done|closed) for WHO")
_THANKS = whole_words(r"(?:thanks|thank you|thx|ty|cheers|kudos)(?: to)? WHO(?= \W| for|$)")
_OFF = re.compile(r"\b(?:off|from|out)\b", re.IGNORECASE)
_MAKES_IT = english.words("as be")
_NAMED = {NameType.LABEL: Role.LABEL, NameType.PRIORITY: Role.PRIORITY}
_OF_MINE = whole_words("of (?:mine|his|hers)")
_NOT_BEFORE = whole_words("not (?:before|until|till)")
_EXCEPTION = whole_words(r"(?:bar|barring|save for) (?:KEY|the(?: [\w-]+){1,3}?(?: ones?|$))")


def with_whole_phrases(part: Part) -> Part:
    if not ROLES_OF[part.kind]:
        return part
    labels = Labels(part)
    for _, places in labels.find(_FROM_THE_END):  # One ticket, and not the second and the last.
        if labels.roles[places[0]] is Role.REFERENCE:
            labels.give(places, Role.REFERENCE)
    for _, places in labels.find(_NOT_BEFORE):
        if labels.roles[places[1]] in WAITS:
            labels.give(places, labels.roles[places[1]])
    for found, places in labels.find(_EXCEPTION) if part.kind is Kind.CHANGE else ():
        if TARGETS.intersection(labels.roles[: places.start]) or part.having(*CONDITIONS):
            labels.give(places[1 + found[0].startswith("save") :], Role.EXCEPT)
    for _, places in labels.find(_COMPARISON) if part.kind is Kind.CHANGE else ():
        before = set(labels.roles[: places.start])
        if not english.content(part.words[: places.start]) and places.stop == len(part.words):
            return replace(part, kind=Kind.BACKGROUND, confidence=min(part.confidence, IN_DOUBT))
        if before & TARGETS and before & VALUES:
            labels.give(places, Role.NONE)
    for _, places in labels.find(_ON_BEHALF):
        if labels.roles[places[0]] in (Role.STATUS, Role.CLOSE) and part.kind is Kind.CHANGE:
            labels.give(places[1:], Role.NONE)
    for at, word in enumerate(part.words):  # "And mypy too", where that is an action's alias.
        if labels.roles[at] is Role.REPO and word.names.keys() == {NameType.ACTION}:
            labels.give([at], Role.ACTION)
    for _, places in labels.find(_THANKS):
        labels.give(places, Role.NONE)
    if part.kind is Kind.CHANGE:
        _give_names_their_roles(labels, part.text)
    for _, places in labels.find(_OF_MINE):
        if labels.roles[places[0] - 1] in TARGETS and labels.roles[places[1]] is Role.ASSIGNEE:
            labels.give(places, Role.NONE)
    for one, gap, other in zip(part.spans, part.spans[1:], (*part.spans[2:], None), strict=False):
        if places := _one_description(part, one, gap, other):
            labels.give(places, Role.DESCRIBED)
    for at, role in enumerate(labels.roles[:-1]):
        if role not in (*WAITS, Role.TITLE) or labels.roles[at + 1] is not Role.NONE:
            continue
        rest = _left_over(labels, at + 1)
        ends_a_wait = role in WAITS and len(rest) == 1 and part.words[at + 1].spelling in _OUTCOMES
        if ends_a_wait or (role is Role.TITLE and _may_end_a_title(labels, rest)):
            labels.give(rest, role)
    return labels.part


def _give_names_their_roles(labels: Labels, text: str) -> None:
    """The model knows a team's own labels least, and misses one in "mark it as a quick win".

    Nor does "it needs design" take that label off, as no word says so.
    """
    words, roles = labels.words, labels.roles
    loose = [word for word, role in zip(words, roles, strict=True) if role is Role.NONE]
    takes_off = english.content(loose) or _OFF.search(text)
    for name_type, role in _NAMED.items():
        names = [word.names.get(name_type) for word in words]
        for name, run in groupby(range(len(words)), names.__getitem__):
            places = list(run)
            own = {roles[at] for at in places}
            before = [word.spelling for word in words[: places[0]] if word.spelling != "a"][-1:]
            after = [word.spelling for word in words[places[-1] + 1 :][:1]]
            is_missed = own == {Role.NONE} and _MAKES_IT.intersection(before) and after != ["by"]
            if name and (is_missed or (own == {Role.REMOVE_LABEL} and not takes_off)):
                labels.give(places, role)


def _one_description(part: Part, one: Span, gap: Span, other: Span | None) -> range:
    """As "[the typo] I fixed on [the button]" and "[Chen's] [bug]" are."""
    if one.role is not Role.DESCRIBED:
        return range(0)
    last = gap if gap.role is Role.REFERENCE and one.spelling.endswith("'s") else None
    apart = any(english.is_mark(word) or word.spelling in _APART for word in gap.words)
    if other and (gap.role, other.role) == (Role.NONE, Role.DESCRIBED) and not apart:
        last = other if gap.words[-1].spelling in _WITHIN else None
    return (
        range(part.words.index(one.words[0]), part.words.index(last.words[-1]) + 1)
        if last
        else range(0)
    )


def _left_over(labels: Labels, start: int) -> range:
    """The few words with no role from there to the next mark."""
    ends = (at for at in range(start, len(labels.words)) if english.is_mark(labels.words[at]))
    places = range(start, next(ends, len(labels.words)))
    idle = len(places) <= MAX_WORDS_LEFT_OVER and set(labels.roles[start : places.stop]) == {
        Role.NONE
    }
    return places if idle else range(start, start)


def _may_end_a_title(labels: Labels, places: range) -> bool:
    words = [labels.words[at] for at in places]
    quoted = labels.words[places.start - 1].forms & english.ENCLOSED
    is_last = places.stop == len(labels.words)
    return is_last and len(english.content(words)) == len(words) and not quoted
