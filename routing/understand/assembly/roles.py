"""From the tagger's roles to clauses."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from integrations.operations import Summary
from integrations.ticket_fields import GROUPS
from routing.understand.assembly import criteria, english, ranking, relatives, sparing
from routing.understand.assembly.clauses import (
    CHILD,
    COMMENT,
    DELETED,
    FIELD_WORDS,
    RELATION_FIELDS,
    Criterion,
    NewValue,
    ParsedClause,
    fields_named,
    phrase_of,
    spellings_of,
)
from routing.understand.assembly.edges import with_whole_phrases
from routing.understand.assembly.second_thoughts import CORRECTING
from routing.understand.tagging.labels import CONDITIONS, TARGETS, WAITS, Kind, Role
from routing.understand.tagging.types import Part, Phrase, Span
from routing.understand.tagging.words import Form, NameType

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
_SUMMARIES: dict[Role, Summary] = {
    Role.COUNT: "count",
    Role.POINTS: "points",
    Role.PROGRESS: "progress",
}
_UNLINKED = RELATION_FIELDS | {"link"}
_EARLIER = english.words("earlier sooner pull bring advance")


def clause_of(part: Part) -> ParsedClause:
    part, relative = relatives.taken_out(part)
    part = with_whole_phrases(part)
    part, spared = sparing.taken_out(part)
    part, ranked = ranking.taken_out(part)
    part = criteria.with_missed_conditions(part)
    summaries = [_SUMMARIES[role] for role in _SUMMARIES if part.having(role)]
    old = part.having(Role.OLD)
    clause = ParsedClause(
        kind=part.kind,
        said=part,
        confidence=part.confidence,
        guessed=any(not span.confidence for span in part.spans),
        loose=[
            word for span in part.having(Role.NONE) for word in span.words if word not in spared
        ],
        spared=sparing.names(spared),
        repeats=bool(part.having(Role.SAME)),
        corrects=bool(part.having(Role.CORRECTION) or (old and not part.having(*NEW_VALUES))),
        unwanted=list(old),
        wait=" ".join(map(_mended, part.having(*WAITS))),
        tell=[name for span in part.having(Role.TELL) for name in _people(span)],
        excepted=[
            span
            for at, span in enumerate(part.spans)
            if span.role is Role.EXCEPT
            and not criteria.leads_to_a_condition(part, at)
            and span.spelling not in ("it", "one", "ones")
        ],
        with_children=_takes_children(part),
        criteria=criteria.of(part),
        ranking=ranked,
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
    if clause.criteria or clause.says(("everything",)):
        clause.criteria += _taken_out_of(clause)
    if part.kind is Kind.CHANGE and not clause.new_values:
        clause.unplaced += [part.text] * any(Form.QUOTED in word.forms for word in clause.loose)
    if relative:
        clause.guessed, clause.criteria = True, [*clause.criteria, relative]
    if part.kind is Kind.CHANGE and (step := _missed_step(clause) or _missed_label(clause)):
        clause.guessed, clause.new_values = True, [step, *clause.new_values]
    if part.kind is Kind.CHANGE and not clause.new_values:  # "Assign ENG-4" lacks only its value.
        fields = fields_named(clause.loose)
        lacking = len(fields) == 1 and len(english.content(clause.loose)) <= 2
        clause.new_values = [NewValue(field) for field in fields if lacking]
        clause.guessed |= any(word.names.keys() - {NameType.RELAY} for word in clause.loose)
    for span in part.having(Role.GROUP_BY):
        clause.group_by = named if (named := _field_named(span)) in GROUPS else "assignee"
    return clause


def _mended(span: Span) -> str:
    text, offset = span.text, span.words[0].start
    for word in reversed(span.words):
        if Form.MISSPELT in word.forms:
            text = text[: word.start - offset] + word.spelling + text[word.end - offset :]
    return text


def _missed_step(clause: ParsedClause) -> NewValue | None:
    """As in "up a notch in priority"."""
    loose = {word.spelling for word in clause.loose}
    placed = {one.field for one in clause.new_values} | {one.field for one in clause.criteria}
    if "priority" not in fields_named(clause.loose) - placed or len(loose & {"up", "down"}) != 1:
        return None
    return NewValue("priority", "raise" if "up" in loose else "lower")


def _missed_label(clause: ParsedClause) -> NewValue | None:
    """A swap has two sides."""
    modes = [one.mode for one in clause.new_values if one.field == "label"]
    loose = [word for word in clause.loose if NameType.LABEL in word.names]
    if len(modes) != 1 or len(loose) != 1 or not clause.says(("swap", "switch", "replace")):
        return None
    return NewValue("label", "add" if modes == ["remove"] else "remove", phrase_of(loose[0]))


def _taken_out_of(clause: ParsedClause) -> list[Criterion]:
    """To take tickets out of Cycle 12 is to leave those in other cycles alone."""
    own = {one.field for one in clause.criteria}
    return [
        Criterion(one.field, words=one.words)
        for one in clause.new_values
        if one.mode == "clear" and one.field in {"cycle", "project"} - own
        if one.words.names(NameType(one.field))
    ]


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
    # "Take the label off ENG-2 and put it on ENG-1."
    between = spans[spans.index(kept[0]) : spans.index(kept[-1])] if best > 1 else []
    apart |= any(span.role is Role.REFERENCE for span in between)
    clause.guessed |= apart or len(kept) < sum(bool(rank(span)) for span in spans)
    if clause.criteria and best == 0:  # "Anything overdue, close it."
        start = min(span.words[0].start for span in part.having(*CONDITIONS))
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
        elif span.role is Role.OLD and span.names(NameType.LABEL) and _swaps_labels(part, span):
            yield NewValue("label", "remove", span)
        elif span.role is Role.OLD and _is_handover(part, span):
            yield NewValue("assignee", "remove", span)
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
            if span.role is Role.ASSIGNEE and _joins_the_others(part, span):
                new_value = replace(new_value, mode="add")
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


def _swaps_labels(part: Part, old: Span) -> bool:
    """A label that is only a slip of the tongue is not taken off."""
    after = [word.spelling for word in part.words if word.start >= old.words[-1].end]
    return bool(part.having(Role.LABEL)) and CORRECTING.isdisjoint(after[:2])


def _joins_the_others(part: Part, person: Span) -> bool:
    """As in "me too". In "and ENG-5 to Ana too", it is the ticket that is one more."""
    return f"{person.spelling} too" in part.spelling and not part.having(
        *TARGETS - {Role.REFERENCE}
    )


def _is_also_a_team(span: Span) -> bool:
    return all(NameType.TEAM in word.names for word in span.words)


def _is_handover(part: Part, old: Span) -> bool:
    """ "From Bo to Ana" leaves a ticket's other assignees alone."""
    before = [word.spelling for word in part.words if word.end <= old.words[0].start]
    person = old.names(NameType.PERSON) or spellings_of(old) <= english.ME
    return bool(person and part.having(Role.ASSIGNEE)) and before[-1:] in (
        ["from"],
        ["replace"],
        ["swap"],
    )


def _field_named(span: Span) -> str:
    ways = [span.spelling, *(word.spelling for word in span.words)]
    ways += [way.removesuffix("s") for way in ways]
    return next((FIELD_WORDS[way] for way in ways if way in FIELD_WORDS), "")


def _people(span: Span) -> list[str]:
    named = (w for w in span.words if NameType.PERSON in w.names or Form.CAPITAL in w.forms)
    return [word.text.removeprefix("@") for word in named if word.spelling not in english.ME]
