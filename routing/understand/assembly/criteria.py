"""A part's conditions, and which way round each of them is meant."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from integrations.operations import Test
from routing.understand.assembly import english
from routing.understand.assembly.clauses import FIELD_WORDS, Criterion
from routing.understand.assembly.relabelling import Labels, whole_words
from routing.understand.tagging.labels import CONDITIONS, VALUES, WAITS, Kind, Role
from routing.understand.tagging.types import Part, Span
from routing.understand.tagging.words import NameType, Word

STRAY = 0.4

CRITERIA = {
    Role.IF_STATUS: Criterion("status"),
    Role.IF_OPEN: Criterion("status", implied=("open",)),
    Role.IF_CLOSED: Criterion("status", implied=("done",)),
    Role.IF_STARTED: Criterion("status", implied=("started",)),
    Role.IF_UNSTARTED: Criterion("status", implied=("not started",)),
    Role.IF_ASSIGNEE: Criterion("assignee"),
    Role.IF_UNASSIGNED: Criterion("assignee", "empty"),
    Role.IF_CREATOR: Criterion("creator"),
    Role.IF_PRIORITY: Criterion("priority"),
    Role.IF_NO_PRIORITY: Criterion("priority", "empty"),
    Role.IF_LABEL: Criterion("label"),
    Role.IF_NO_LABEL: Criterion("label", "empty"),
    Role.IF_CYCLE: Criterion("cycle"),
    Role.IF_NO_CYCLE: Criterion("cycle", "empty"),
    Role.IF_PROJECT: Criterion("project"),
    Role.IF_NO_PROJECT: Criterion("project", "empty"),
    Role.IF_TEAM: Criterion("team"),
    Role.IF_DUE: Criterion("due"),
    Role.IF_NO_DUE: Criterion("due", "empty"),
    Role.IF_OVERDUE: Criterion("due", implied=("overdue",)),
    Role.IF_ESTIMATE: Criterion("estimate"),
    Role.IF_NO_ESTIMATE: Criterion("estimate", "empty"),
    Role.IF_TEXT: Criterion("text"),
    Role.IF_CHILD_OF: Criterion("parent"),
    Role.IF_BLOCKED: Criterion("blocked"),
    Role.IF_BLOCKED_BY: Criterion("blocked_by"),
    Role.IF_BLOCKS: Criterion("blocks"),
    Role.IF_CREATED_IN: Criterion("created"),
    Role.IF_UPDATED_IN: Criterion("updated"),
    Role.IF_CLOSED_IN: Criterion("closed"),
    Role.IF_UNTOUCHED_FOR: Criterion("updated", negated=True),
}
_TESTS: dict[Role, Test] = {
    Role.AT_LEAST: "at_least",
    Role.AT_MOST: "at_most",
    Role.ABOVE: "above",
    Role.BELOW: "below",
}
_ORDERED = ("estimate", "priority", "due", "created", "updated", "closed")
_IF_EMPTY = {one.field: role for role, one in CRITERIA.items() if one.test == "empty"}
_IF_NAMED = {
    NameType.LABEL: Role.IF_LABEL,
    NameType.PROJECT: Role.IF_PROJECT,
    NameType.CYCLE: Role.IF_CYCLE,
    NameType.STATUS: Role.IF_STATUS,
}
_NOUN = "|".join(word for word, field in FIELD_WORDS.items() if field in _IF_EMPTY)
_HAS_A_FIELD = whole_words(
    rf"(?:has|have|with|without|w/o|in) (?:(?:an?|any|no) |(?=(?:due )?\w+s\b))"
    rf"(?P<noun>{_NOUN})s?(?: dates?)?"
    r"(?= [^\w'] | (?:and|but|or|yet|already|set|though|into|to|pls|please)\b| \W$|$)"
)
# "Ops included" widens the others, and "so that nobody is on them" is an aim.
_NO_CONDITION = (
    whole_words(r"(?<=, )(?:\S+ ){1,2}included|including(?: \S+){1,2}"),
    whole_words(r"(?<!, )so (?:that )?(?:nobody|no one|they|they're|it|it's|none)(?: [\w']+)+"),
)
_WHERE_THEY_ARE = whole_words(r"(?:ticket|issue|bug|task|one)s? in(?: the)?(?! the\b) \S+")
_AS_CONDITION = {
    Role.STATUS: Role.IF_STATUS,
    Role.CYCLE: Role.IF_CYCLE,
    Role.PROJECT: Role.IF_PROJECT,
}
_OF_PEOPLE = whole_words(r"(?:between|for) WHO(?: (?:and|or) WHO)?")
_ABOUT_PEOPLE = (Role.IF_ASSIGNEE, Role.IF_CREATOR, Role.IF_UNASSIGNED, Role.GROUP_BY)
_NEGATIVE = re.compile(
    r"no|not|non|none|nor|neither|never|no-?one|nobody|without|w/o|sans|zero|missing|lack\w*|need\w*"
    r"|\w+n't|un\w+ed|\w+less|no-\w+|empty|blank|unset"
)
_BLOCKS = re.compile(r"(?: (?:is|was|are|were|still|even))* block(?:s|ing)?\b", re.IGNORECASE)
_LEADING = (Role.NONE, Role.NOT, Role.EXCEPT, Role.REFERENCE)
_EXCEPTING = english.words("except unless excluding besides minus")
_HAVING = english.words("has have having with got a an some someone somebody already")
_OF_A_STATE = (
    english.FUNCTION | _HAVING | english.words("if only unless they're it's still currently yet")
)


def with_missed_conditions(part: Part) -> Part:
    """Among conditions, a name or "has an owner" is one too, and "if they are bugs" is no wait."""
    conditions = part.having(*CONDITIONS)
    if not (part.kind is Kind.READ or (part.kind is Kind.CHANGE and conditions)):
        return part
    if part.names(NameType.TICKET):
        return part
    labels, words = Labels(part), part.words
    waits = [at for at, role in enumerate(labels.roles) if role in WAITS]
    if all(_tells_a_state(words[at]) for at in waits):
        labels.give(waits, Role.NONE)
    for found, places in labels.find(_HAS_A_FIELD):
        field = FIELD_WORDS[found["noun"]]
        tagged = {labels.roles[at] for at in places}
        free = part.kind is Kind.READ or tagged <= {*CONDITIONS, Role.NONE}
        if free and tagged - {Role.NONE, Role.NOT} != {_IF_EMPTY[field]}:
            labels.give(places, _IF_EMPTY[field])
    for _, places in (each for pattern in _NO_CONDITION for each in labels.find(pattern)):
        if any(role in CONDITIONS for role in labels.roles[: places.start]):
            labels.give((at for at in places if labels.roles[at] in CONDITIONS), Role.NONE)
    for _, places in labels.find(_WHERE_THEY_ARE) if part.kind is Kind.CHANGE else ():
        # "Give Dara every ticket in Backlog" has its value before, and then says which tickets.
        role = labels.roles[places[-1]]
        if role in _AS_CONDITION and VALUES.intersection(labels.roles[: places.start]):
            own = takewhile(role.__eq__, labels.roles[places[-1] :])
            labels.give(range(places[-1], places[-1] + len(list(own))), _AS_CONDITION[role])
    for _, places in labels.find(_OF_PEOPLE) if part.kind is Kind.READ else ():
        if {labels.roles[at] for at in places} == {Role.NONE} and not part.having(*_ABOUT_PEOPLE):
            labels.give(places[1:], Role.IF_ASSIGNEE)
    for at, word in enumerate(words):
        roles = [role for name_type, role in _IF_NAMED.items() if name_type in word.names]
        after = [following.spelling for following in words[at + 1 : at + 2]]
        placed = labels.roles[at - 1] in CONDITIONS or after in (["project"], ["label"])
        if roles == [Role.IF_STATUS]:  # A status may be called "New", and "done" is a verb too.
            leads = any(role in CONDITIONS for role in labels.roles[at + 1 : at + 2])
            is_noun = words[at - 1].spelling == "status" or english.TICKETS.intersection(after)
            placed = part.kind is Kind.READ and bool(leads or is_noun)
        if labels.roles[at] is Role.NONE and roles and placed and not part.having(roles[0]):
            labels.give([at], roles[0])
    return labels.part


def of(part: Part) -> list[Criterion]:
    found: dict[int, Criterion] = {}
    turned, before = False, list[Word]()
    for at, span in enumerate(part.spans):
        criterion = CRITERIA.get(span.role)
        if span.role is Role.NOT or (span.role is Role.EXCEPT and leads_to_a_condition(part, at)):
            turned = turned or span.spelling not in ("still", "only")
        if not criterion or (part.kind is Kind.READ and _is_stray(span)):
            before = [*before, *span.words] if span.role in _LEADING else []
            continue
        if span.role is Role.IF_CLOSED and span.spelling.startswith("clos"):
            criterion = replace(criterion, implied=("closed",))  # Cancelled ones too.
        if span.role is Role.IF_BLOCKS and _BLOCKS.match(
            part.text, span.words[-1].end - part.words[0].start
        ):
            criterion = CRITERIA[Role.IF_BLOCKED_BY]  # It is the subject: "what did ENG-4 block?"
        if span.spelling == "untriaged":
            criterion = replace(criterion, implied=("untriaged",))
        said = {word.spelling for word in before}
        last = next(reversed(found.values()), None)
        if last and last.test == criterion.test == "empty" and last.field == criterion.field:
            continue  # One condition, with a word in its midst.
        gap = (
            said | {span.words[0].spelling} if last and len(english.content(before)) == 0 else set()
        )
        alternative = bool(gap & {"or", "/"}) or ("and" in gap and span.text.endswith("s"))
        turned |= "but" in said and any(
            one.role is Role.EXCEPT for one in part.spans[at + 1 : at + 2]
        )
        turned |= bool(said & _EXCEPTING) or bool(alternative and last and last.negated)
        if criterion.test == "empty":
            turned = _is_filled([*before, *span.words], turned=turned)
        found[at] = replace(
            criterion, words=span, negated=turned != criterion.negated, alternative=alternative
        )
        turned, before = False, []
    ordered = [at for at, one in found.items() if one.field in _ORDERED and one.test == "is"]
    for at, span in enumerate(part.spans):
        if span.role in _TESTS and ordered:
            nearest = min(ordered, key=lambda other: (abs(other - at), other < at))
            if not found[nearest].negated or found[nearest].field != "updated":
                found[nearest] = replace(found[nearest], test=_TESTS[span.role])
    # "What is holding ENG-4 up" asks for its blockers, which need not be blocked themselves.
    related = any(one.field in ("blocks", "blocked_by") for one in found.values())
    return [one for one in found.values() if not (related and one.field == "blocked")]


def leads_to_a_condition(part: Part, at: int) -> bool:
    """As "the ones" does in "except the ones in review"."""
    following = [span.role for span in part.spans[at + 1 :] if span.role is not Role.NONE]
    return not english.content(part.spans[at].words) and any(
        one in CRITERIA for one in following[:1]
    )


def _is_filled(words: Iterable[Word], *, turned: bool) -> bool:
    """The tagger has one role for "has an owner" and "has no owner". The negatives decide."""
    said = " ".join(word.spelling for word in words).rpartition(",")[2].split()
    negatives = sum(bool(_NEGATIVE.fullmatch(word)) for word in said)
    if not (negatives or _HAVING.intersection(said)):
        return turned
    return negatives % 2 == bool(_EXCEPTING.intersection(said))


def _tells_a_state(word: Word) -> bool:
    known = word.spelling in _OF_A_STATE or word.spelling in FIELD_WORDS
    return word.spelling != "then" and (known or bool(_NEGATIVE.fullmatch(word.spelling)))


def _is_stray(span: Span) -> bool:
    """A list that is too long does less harm than an empty one."""
    named = span.role is Role.IF_TEXT or any(word.names for word in span.words)
    return 0 < span.confidence < STRAY and not named
