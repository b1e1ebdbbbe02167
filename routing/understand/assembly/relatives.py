"""Tickets that are named by their relation to another, as in "the parent of ENG-16".

The tagger takes the key for the ticket that is meant, so the relation is read here.
"""

import re
from dataclasses import replace

from routing.understand.assembly.clauses import CHILD, Criterion, phrase_of
from routing.understand.tagging.labels import FREE_TEXT, RELATIONS, TARGETS, VALUES, Kind, Role
from routing.understand.tagging.types import Part, spans_of
from routing.understand.tagging.words import NameType

_WHICH = r"(?:ticket|issue|one|what|whatever|whichever|\w*thing)s?(?: that| which)?"
_IS = r"(?:is |'s |are |does )?"
_BLOCKS = rf"{_IS}(?:block(?:s|ing)?|hold(?:s|ing)? up)"
# What the tickets that are meant have, and the ways to say so.
_WAYS = {
    CHILD: r"(?:parent|epic)(?: \w+)? (?:of|for|above) KEY|KEY 's (?:parent|epic)",
    "blocks": rf"blockers? (?:of|for|on) KEY|KEY 's blockers?|{_WHICH} {_BLOCKS} KEY",
    "blocked_by": rf"{_WHICH} {_IS}KEY {_BLOCKS}",
    "duplicate_of": r"the dup(?:e|licate)s? of KEY|KEY 's dup(?:e|licate)s?",
    "related": rf"{_WHICH} {_IS}(?:related|linked) to KEY",
}
_RELATIVE = re.compile("|".join(rf"\b(?P<{field}>{ways})\b" for field, ways in _WAYS.items()))


def taken_out(part: Part) -> tuple[Part, Criterion | None]:
    """The condition that such words stand for, and the part in which they have no other role."""
    words = part.words
    roles = [span.role for span in part.spans for _ in span.words]
    keys = [at for at, word in enumerate(words) if NameType.TICKET in word.names]
    if part.kind not in (Kind.CHANGE, Kind.READ) or len(keys) != 1 or roles[keys[0]] in FREE_TEXT:
        return part, None
    said = ["KEY" if at in keys else "_".join(w.spelling.split()) for at, w in enumerate(words)]
    if not (found := _RELATIVE.search(" ".join(said))):
        return part, None
    start, end = (found.string.count(" ", 0, at) for at in found.span())
    others = {*roles[:start], *roles[end + 1 :]}
    # "Make it the parent of ENG-2" and "clear the parent of ENG-2" change the relation itself.
    before = [one for one in part.having(*TARGETS) if one.words[-1].end <= words[start].start]
    if before or others & RELATIONS or (part.kind is Kind.CHANGE and not others & VALUES):
        return part, None
    roles = [
        Role.NONE if start <= at <= end or role is Role.REFERENCE else role
        for at, role in enumerate(roles)
    ]
    message = " " * words[0].start + part.text
    spans = spans_of(message, words, roles, [1] * len(words))
    return replace(part, spans=spans), Criterion(
        str(found.lastgroup), words=phrase_of(words[keys[0]])
    )
