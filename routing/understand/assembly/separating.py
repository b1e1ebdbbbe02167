"""Changes that the tagger ran together, although each has its own ticket and its own value."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from routing.understand.assembly import english
from routing.understand.assembly.clauses import spellings_of
from routing.understand.assembly.free_text import IN_DOUBT
from routing.understand.assembly.relabelling import Labels
from routing.understand.tagging.labels import VALUES, Kind, Role
from routing.understand.tagging.types import Part, Span, text_of
from routing.understand.tagging.words import NameType

_SEPARATORS = english.AND | english.words(", ; . ) but while") | {"\n"}


def separated(part: Part, message: str) -> Iterator[Part]:
    """ "Delete ENG-1 but only archive ENG-2" must not do both to both."""
    if part.kind is Kind.CHANGE:
        part = _with_first_ticket(part)
        if both := _with_its_exception(part, message):
            yield from both
            return
    spans = part.spans
    tickets = [at for at, span in enumerate(spans) if _names_a_ticket(span)]
    if len(tickets) > 1:  # What follows for "both" is not the last one's alone.
        tickets += [at for at in range(tickets[-1], len(spans)) if spans[at].spelling == "both"][:1]
    cuts = [0]
    for one, other in pairwise(tickets if part.kind is Kind.CHANGE else []):
        gaps = [at for at in range(one + 1, other) if _separates(spans[at])]
        # In "close ENG-1; ENG-2 is urgent" the first has its value ahead of it.
        strong = any(spellings_of(spans[at]) & {";", ")"} for at in gaps)
        if (
            gaps
            and (spans[other].spelling != "both" or len(cuts) > 1)
            and spans[other].role in (spans[one].role, Role.REFERENCE)
            and spans[one].spelling != spans[other].spelling
            and all(
                map(_has_a_value, (spans[max(0, one - strong) : other], spans[cuts[-1] : gaps[-1]]))
            )
            and _has_a_value(spans[gaps[-1] :])
        ):
            cuts.append(gaps[-1])
    if len(cuts) == 1:
        yield part
        return
    for start, end in pairwise([*cuts, len(spans)]):
        yield _piece(part, spans[start:end], message)


def _with_its_exception(part: Part, message: str) -> list[Part]:
    """In "all to Ana except the cert, which goes to Bo", Bo gets only the exception."""
    for at, (one, gap) in enumerate(pairwise(part.spans), 1):
        before, after = part.spans[:at], part.spans[at:]
        is_relative = one.role is Role.EXCEPT and "which" in spellings_of(gap)
        if is_relative and _has_a_value(before) and _has_a_value(after):
            own = replace(one, role=Role.TICKET if one.names(NameType.TICKET) else Role.DESCRIBED)
            return [_piece(part, spans, message) for spans in (before, (own, *after))]
    return []


def _piece(part: Part, spans: tuple[Span, ...], message: str) -> Part:
    words = tuple(word for span in spans for word in span.words)
    confidence = min(part.confidence, IN_DOUBT)
    return replace(
        part, spans=spans, words=words, text=text_of(message, words), confidence=confidence
    )


def _with_first_ticket(part: Part) -> Part:
    """In "dark theme to Ana, the cert to Bo" the first value has a ticket of its own too."""
    placed = [span for span in part.spans if span.role is not Role.NONE]
    match placed:
        case [one, ticket, other] if (
            one.role is other.role and one.role in VALUES and _names_a_ticket(ticket)
        ):
            labels = Labels(part)
            own = english.content(word for word in part.words if word.start < one.words[0].start)
            if len(own) > 1 and _separates(part.spans[part.spans.index(one) + 1]):
                labels.give(map(part.words.index, own), Role.DESCRIBED)
            return labels.part
    return part


def _names_a_ticket(span: Span) -> bool:
    """ "The latter" does, while "it" only names one again."""
    placed = span.role is Role.REFERENCE and spellings_of(span) & english.PLACES.keys()
    return bool(placed) or span.role in (Role.TICKET, Role.DESCRIBED)


def _separates(span: Span) -> bool:
    return span.role is Role.NONE and any(word.spelling in _SEPARATORS for word in span.words)


def _has_a_value(spans: Sequence[Span]) -> bool:
    return any(span.role in VALUES for span in spans)
