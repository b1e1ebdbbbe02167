"""From the tagger's roles to clauses."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from integrations.operations import Summary, Test
from integrations.ticket_fields import FIELDS, GROUPS
from routing.understand.assembly import english, relatives
from routing.understand.assembly.clauses import (
    CHILD,
    COMMENT,
    DELETED,
    Criterion,
    NewValue,
    ParsedClause,
    spellings_of,
)
from routing.understand.tagging.labels import TARGETS, WAITS, Kind, Role
from routing.understand.tagging.types import Part, Phrase, Span
from routing.understand.tagging.words import Form, NameType, Word

STRAY = 0.4

NEW_VALUES = {
    Role.STATUS: NewValue("status"),
    Role.CLOSE: NewValue("status", implied="closed"),
    Role.REOPEN: NewValue("status", implied="open"),
    Role.START: NewValue("status", implied="in progress"),
    Role.REVIEW: NewValue("status", implied="in review"),
    Role.SHELVE: NewValue("status", implied="backlog"),
    Role.CANCEL: NewValue("status", implied="canceled"),
    Role.ASSIGNEE: NewValue("assignee"),
    Role.ADD_ASSIGNEE: NewValue("assignee", "add"),
    Role.UNASSIGN: NewValue("assignee", "remove"),
    Role.PRIORITY: NewValue("priority"),
    Role.RAISE_PRIORITY: NewValue("priority", "raise"),
    Role.LOWER_PRIORITY: NewValue("priority", "lower"),
    Role.CLEAR_PRIORITY: NewValue("priority", "clear"),
    Role.DUE: NewValue("due"),
    Role.POSTPONE: NewValue("due", "raise"),
    Role.CLEAR_DUE: NewValue("due", "clear"),
    Role.ESTIMATE: NewValue("estimate"),
    Role.CLEAR_ESTIMATE: NewValue("estimate", "clear"),
    Role.CYCLE: NewValue("cycle"),
    Role.CLEAR_CYCLE: NewValue("cycle", "clear"),
    Role.PROJECT: NewValue("project"),
    Role.CLEAR_PROJECT: NewValue("project", "clear"),
    Role.TEAM: NewValue("team"),
    Role.LABEL: NewValue("label", "add"),
    Role.REMOVE_LABEL: NewValue("label", "remove"),
    Role.PARENT: NewValue("parent"),
    Role.CHILD: NewValue(CHILD),
    Role.CLEAR_PARENT: NewValue("parent", "clear"),
    Role.BLOCKED_BY: NewValue("blocked_by", "add"),
    Role.BLOCKS: NewValue("blocks", "add"),
    Role.RELATED: NewValue("related", "add"),
    Role.DUPLICATE_OF: NewValue("duplicate_of"),
    Role.LINK: NewValue("link", "add"),
    Role.TITLE: NewValue("title"),
    Role.DESCRIPTION: NewValue("description"),
    Role.ADD_DESCRIPTION: NewValue("description", "add"),
    Role.COMMENT: NewValue(COMMENT),
    Role.ARCHIVE: NewValue("archived"),
    Role.RESTORE: NewValue("archived", "clear"),
    Role.DELETE: NewValue(DELETED),
}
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
_SUMMARIES: dict[Role, Summary] = {
    Role.COUNT: "count",
    Role.POINTS: "points",
    Role.PROGRESS: "progress",
}
_FIELD_WORDS = {word: field.name for field in FIELDS.values() for word in field.words} | {
    **dict.fromkeys(("assign", "reassign", "who", "whom", "person", "people"), "assignee"),
    **dict.fromkeys(("rename", "retitle"), "title"),
    **dict.fromkeys(("comment", "note"), COMMENT),
    **dict.fromkeys(("due", "date", "reschedule"), "due"),
    **dict.fromkeys(("prioritize", "prioritise", "priorities"), "priority"),
    **dict.fromkeys(("move", "statuses"), "status"),
}
_UNLINKED = ("blocked_by", "blocks", "related", "link", "parent", "duplicate_of")
_EARLIER = english.words("earlier sooner pull bring advance")


def clause_of(part: Part) -> ParsedClause:
    part, relative = relatives.taken_out(part)
    summaries = [_SUMMARIES[role] for role in _SUMMARIES if part.having(role)]
    old = part.having(Role.OLD)
    clause = ParsedClause(
        kind=part.kind,
        said=part,
        confidence=part.confidence,
        loose=[word for span in part.having(Role.NONE) for word in span.words],
        repeats=bool(part.having(Role.SAME)),
        corrects=bool(part.having(Role.CORRECTION) or (old and not part.having(*NEW_VALUES))),
        replaces=bool(old),
        wait=" ".join(span.text for span in part.having(*WAITS)),
        tell=[name for span in part.having(Role.TELL) for name in _people(span)],
        excepted=[
            span
            for at, span in enumerate(part.spans)
            if span.role is Role.EXCEPT
            and not _leads_to_a_condition(part, at)
            and span.spelling != "it"
        ],
        with_children=_takes_children(part),
        criteria=_criteria(part),
        new_values=list(_new_values(part)),
        summary=summaries[-1] if summaries else "list",
        actions=list(part.having(Role.ACTION)),
        repos=list(part.having(Role.REPO)),
        parameters=[
            ("branch" if span.role is Role.BRANCH else "", span)
            for span in part.having(Role.BRANCH, Role.PARAMETER)
        ],
        question_kind=part.question_kind,
        unsupported=part.unsupported,
    )
    clause.targets = _targets(part, clause)
    _drop_false_wait(part, clause)
    if relative:
        clause.guessed, clause.criteria = True, [*clause.criteria, relative]
    if part.kind is Kind.CHANGE and not clause.new_values:  # "Assign ENG-4" lacks only its value.
        fields = fields_named(clause.loose)
        lacking = len(fields) == 1 and len(english.content(clause.loose)) <= 2
        clause.new_values = [NewValue(field) for field in fields if lacking]
        clause.guessed |= any(word.names.keys() - {NameType.RELAY} for word in clause.loose)
    for span in part.having(Role.GROUP_BY):
        clause.group_by = named if (named := _field_named(span)) in GROUPS else "assignee"
    return clause


def fields_named(words: list[Word]) -> set[str]:
    return {_FIELD_WORDS[word.spelling] for word in words if word.spelling in _FIELD_WORDS}


def _drop_false_wait(part: Part, clause: ParsedClause) -> None:
    """ "Unless they are urgent" is an exception, and "now that it is out" a reason."""
    waits = part.having(*WAITS)
    said = [word for span in waits for word in english.content(span.words)]
    if clause.criteria and clause.wait.startswith("unless ") and said[-1].names:
        names = tuple(word for word in said if word.names)
        if len(said) - len(names) <= 2:
            clause.excepted.append(Phrase(words=names, text=" ".join(w.text for w in names)))
            clause.wait, clause.guessed = "", True
    elif waits and f"now {waits[0].spelling}" in part.spelling and clause.wait.startswith("that "):
        clause.wait, clause.guessed = "", True


def _targets(part: Part, clause: ParsedClause) -> list[Phrase]:
    """Without words that name the same tickets again, as "it" does in "ENG-4 is done, close it"."""
    first = {span.spelling: span for span in part.having(Role.TICKET)[::-1]}
    places = [
        at
        for at, span in enumerate(part.spans)
        if span.role in TARGETS and first.get(span.spelling, span) is span
    ]
    spans = [part.spans[at] for at in places]
    listed, apart = set(), False
    for start, end in pairwise(places):
        one, other = part.spans[start], part.spans[end]
        gap = [word.spelling for span in part.spans[start + 1 : end] for word in span.words]
        joiners = english.AND | {","} if len(spans) > 2 else english.AND
        if not joiners.isdisjoint(gap) and set(gap) <= english.AND | {",", "the"}:
            listed |= {id(one), id(other)}
        # Any other word between two tickets may say how they differ.
        plain = english.AND | english.TICKET | {",", "the", "#", "\n", "-", "•"}
        apart |= (
            one.role is other.role and bool(english.content(other.words)) and not set(gap) <= plain
        )

    def rank(span: Span) -> int:
        if span.role is Role.TICKET or span.names(NameType.TICKET):
            return 3
        return 2 if span.role is Role.DESCRIBED else int(bool(english.content(span.words)))

    best = max(map(rank, spans), default=0)
    kept = [span for span in spans if rank(span) == best or id(span) in listed]
    if best == 2 and not listed:
        kept = kept[:1]
    clause.guessed |= apart or len(kept) < sum(bool(rank(span)) for span in spans)
    if clause.criteria and best == 0:  # "Anything overdue, close it."
        start = min(span.words[0].start for span in part.having(*CRITERIA))
        kept = [
            span
            for span in kept
            if span.words[0].start < start or part.kind is Kind.READ or span.spelling == "one"
        ]
    return list(kept)


def _takes_children(part: Part) -> bool:
    """Not in "...without its sub-issues"."""
    return any(
        span.role is Role.WITH_CHILDREN
        and before.role is not Role.NOT
        and english.WITHOUT.isdisjoint(word.spelling for word in (*before.words[-2:], *span.words))
        for before, span in zip((part.spans[0], *part.spans), part.spans, strict=False)
    )


def _new_values(part: Part) -> Iterator[NewValue]:
    unlinks = bool(part.having(Role.UNLINK))
    for span in part.spans:
        if span.role is Role.FIELD and (named := _field_named(span)):
            yield NewValue(named)
        elif span.role is Role.OLD and span.names(NameType.LABEL) and part.having(Role.LABEL):
            yield NewValue("label", "remove", span)
        elif span.role is Role.OLD and _is_handover(part, span):
            yield NewValue("assignee", "remove", span)
        elif span.role in NEW_VALUES and _is_kept(part, span):
            continue
        elif span is part.spans[0] and all(map(english.is_mark, span.words)):
            continue  # The mention of Relay.
        elif span.role is Role.PROJECT and _is_also_a_team(span) and "project" not in part.spelling:
            yield NewValue("team", words=span)
        elif span.spelling == "unblock":
            yield NewValue("blocked_by", "clear")
            yield NewValue("label", "remove", implied="blocked")
        elif new_value := NEW_VALUES.get(span.role):
            if span.role is Role.POSTPONE and not _EARLIER.isdisjoint(spellings_of(part)):
                new_value = replace(new_value, mode="lower")
            if unlinks and new_value.field in _UNLINKED:
                new_value = replace(
                    new_value, mode="remove" if new_value.mode == "add" else "clear"
                )
            yield replace(new_value, words=span)
    if unlinks and not any(
        NEW_VALUES[one.role].field in _UNLINKED or NEW_VALUES[one.role].mode in ("remove", "clear")
        for one in part.having(*NEW_VALUES)
    ):
        yield NewValue("blocked_by", "clear")


def _is_kept(part: Part, span: Span) -> bool:
    """ "Keep the priority" names a field, and does not clear it."""
    before = [word.spelling for word in part.words if word.end <= span.words[0].start]
    return NEW_VALUES[span.role].mode == "clear" and before[-2:] in (
        ["keep", "the"],
        ["keep", "its"],
    )


def _is_also_a_team(span: Span) -> bool:
    return all(NameType.TEAM in word.names for word in span.words)


def _is_handover(part: Part, old: Span) -> bool:
    """ "From Bo to Ana" leaves a ticket's other assignees alone."""
    before = [word.spelling for word in part.words if word.end <= old.words[0].start]
    person = old.names(NameType.PERSON) or spellings_of(old) <= english.ME
    return bool(person and part.having(Role.ASSIGNEE)) and before[-1:] == ["from"]


def _criteria(part: Part) -> list[Criterion]:
    found: dict[int, Criterion] = {}
    negated = False
    for at, span in enumerate(part.spans):
        if span.role is Role.NOT or (span.role is Role.EXCEPT and _leads_to_a_condition(part, at)):
            negated = True
        elif part.kind is Kind.READ and span.confidence < STRAY and not _has_a_name(span):
            continue  # A list that is too long does less harm than an empty one.
        elif criterion := CRITERIA.get(span.role):
            if span.role is Role.IF_CLOSED and span.spelling.startswith("clos"):
                criterion = replace(criterion, implied=("closed",))  # Cancelled ones too.
            if span.spelling == "untriaged":
                criterion = replace(criterion, implied=("untriaged",))
            gap = spellings_of(part.spans[at - 1]) if at - 2 in found else set()
            alternative = bool(gap & {"or", "/"}) or ("and" in gap and span.text.endswith("s"))
            negated |= alternative and found[at - 2].negated
            found[at] = replace(
                criterion, words=span, negated=negated != criterion.negated, alternative=alternative
            )
            negated = False
    ordered = [at for at, one in found.items() if one.field in _ORDERED and one.test == "is"]
    for at, span in enumerate(part.spans):
        if span.role in _TESTS and ordered:
            nearest = min(ordered, key=lambda other: (abs(other - at), other < at))
            if not found[nearest].negated or found[nearest].field != "updated":
                found[nearest] = replace(found[nearest], test=_TESTS[span.role])
    # "What is holding ENG-4 up" asks for its blockers, which need not be blocked themselves.
    related = any(one.field in ("blocks", "blocked_by") for one in found.values())
    return [one for one in found.values() if not (related and one.field == "blocked")]


def _leads_to_a_condition(part: Part, at: int) -> bool:
    """As "the ones" does in "except the ones in review"."""
    following = [span.role for span in part.spans[at + 1 :] if span.role is not Role.NONE]
    return not english.content(part.spans[at].words) and any(
        one in CRITERIA for one in following[:1]
    )


def _has_a_name(span: Span) -> bool:
    return span.role is Role.IF_TEXT or any(word.names for word in span.words)


def _field_named(span: Span) -> str:
    ways = [span.spelling, *(word.spelling for word in span.words)]
    ways += [way.removesuffix("s") for way in ways]
    return next((_FIELD_WORDS[way] for way in ways if way in _FIELD_WORDS), "")


def _people(span: Span) -> list[str]:
    named = (w for w in span.words if NameType.PERSON in w.names or Form.CAPITAL in w.forms)
    return [word.text.removeprefix("@") for word in named if word.spelling not in english.ME]
