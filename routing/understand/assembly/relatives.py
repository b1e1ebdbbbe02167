"""Tickets that are named by their relation to another, as in "the parent of ENG-16".

The tagger takes the key for the ticket that is meant, so the relation is read here.
"""

from routing.understand.assembly.clauses import CHILD, Criterion, phrase_of
from routing.understand.assembly.relabelling import Labels, whole_words
from routing.understand.tagging.labels import RELATIONS, TARGETS, VALUES, Kind, Role
from routing.understand.tagging.types import Part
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
_RELATIVE = whole_words("|".join(f"(?P<{field}>{ways})" for field, ways in _WAYS.items()))


def taken_out(part: Part) -> tuple[Part, Criterion | None]:
    """The condition that such words stand for, and the part in which they have no other role."""
    keys = [word for word in part.words if NameType.TICKET in word.names]
    if part.kind not in (Kind.CHANGE, Kind.READ) or len(keys) != 1:
        return part, None
    labels = Labels(part)
    for found, places in labels.find(_RELATIVE):
        before, after = set(labels.roles[: places.start]), set(labels.roles[places.stop :])
        # "Make it the parent of ENG-2" and "clear the parent of ENG-2" change the relation itself.
        lacks_a_value = part.kind is Kind.CHANGE and not (before | after) & VALUES
        if not (before & TARGETS or (before | after) & RELATIONS or lacks_a_value):
            pronouns = [at for at, role in enumerate(labels.roles) if role is Role.REFERENCE]
            labels.give([*places, *pronouns], Role.NONE)
            return labels.part, Criterion(str(found.lastgroup), words=phrase_of(keys[0]))
    return part, None
