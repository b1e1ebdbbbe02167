"""Titles and comments that the tagger cut short, made whole so that no word is lost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, groupby, takewhile

from routing.understand.assembly import english
from routing.understand.assembly.clauses import ACTING
from routing.understand.tagging.labels import FREE_TEXT, Kind, Role
from routing.understand.tagging.types import Part, Span, text_of
from routing.understand.tagging.words import Form, NameType, Word

SURE_OF_AN_EDGE = 0.8
IN_DOUBT = 0.7  # Enough to propose a request, and too little to act on it.

_TOLD_FIRST = [Role.NONE, Role.TITLE, Role.NONE]
_SEVERAL = english.TICKETS | english.CHILDREN | english.words("another two three four five")


def mended(parts: Sequence[Part], message: str) -> list[Part]:
    """Whatever is joined here has no confidence, so its author sees it first."""
    whole: list[Part] = []
    for part in parts:
        if whole and _goes_on(whole[-1], part):
            last = whole.pop()
            more, rest = part.words, part.spans[:0]
            if part.kind is last.kind:
                more, rest = part.spans[0].words, part.spans[1:]
            spans = (*last.spans[:-1], _extended(last.spans[-1], more, message), *rest)
            words = (*last.words, *part.words)
            whole.append(replace(last, spans=spans, words=words, text=text_of(message, words)))
        elif whole and _is_next_title(whole[-1], part):
            whole.append(_with_title(whole.pop(), part, message))
        else:
            cuts_off = whole and _may_be_more_text(whole[-1], part)
            whole.append(
                replace(part, confidence=min(part.confidence, IN_DOUBT)) if cuts_off else part
            )
    whole = [replace(part, spans=tuple(_joined(part, message))) for part in whole]
    whole = [_with_whole_comment(part, message) for part in whole]
    whole = [replace(part, spans=tuple(_listed(part, message))) for part in whole]
    return [_with_whole_title(part, message) for part in whole]


def _goes_on(part: Part, following: Part) -> bool:
    """After a colon, a comment or a description runs on until something else is asked."""
    text = part.spans[-1]
    if text.role not in FREE_TEXT - {Role.TITLE} or Form.QUOTED in text.words[0].forms:
        return False
    if following.kind is part.kind:
        return following.spans[0].role is text.role
    after_a_colon = len(part.spans) > 1 and part.spans[-2].text.endswith(":")
    opening = [word.spelling for word in following.words[:2]]
    # "Note that it is late and nobody should deploy" is one note.
    runs_on = opening[:1] == ["and"] and not english.KEEPING.union(("do", "no")) & set(opening)
    runs_on &= not english.is_mark(text.words[-1]) and following.kind is Kind.FORBIDDEN
    return runs_on or (after_a_colon and following.kind is Kind.BACKGROUND)


def _is_next_title(part: Part, following: Part) -> bool:
    """In a numbered list of new tickets, the next item is one too, whatever it reads like."""
    count = len(part.having(Role.TITLE))
    numbers = [word.text for span in part.having(Role.NONE) for word in span.words]
    numbered = count > 1 and {str(number + 1) for number in range(count)} <= set(numbers)
    goes_on = str(count + 1) in (word.text for word in (*part.words[-2:], following.words[0]))
    return part.kind is Kind.CREATE and following.kind is not Kind.CREATE and numbered and goes_on


def _with_title(part: Part, item: Part, message: str) -> Part:
    said = dropwhile(lambda word: english.is_mark(word) or word.text.isdecimal(), item.words)
    title = tuple(said) or item.words[-1:]
    runs = {Role.NONE: item.words[: -len(title)], Role.TITLE: title}
    spans = (
        Span(words=words, text=text_of(message, words), role=role, confidence=0)
        for role, words in runs.items()
        if words
    )
    words = (*part.words, *item.words)
    return replace(part, spans=(*part.spans, *spans), words=words, text=text_of(message, words))


def _may_be_more_text(part: Part, following: Part) -> bool:
    """After "description: make new keys," an order that names no ticket may be more of it."""
    texts = [span for span in part.spans[-2:] if span.role in FREE_TEXT - {Role.TITLE}]
    if not texts or Form.QUOTED in texts[-1].words[0].forms or ":" not in part.spelling:
        return False
    return following.kind in ACTING and not following.names(NameType.TICKET)


def _joined(part: Part, message: str) -> Iterator[Span]:
    loose = {word.spelling for span in part.having(Role.NONE) for word in span.words}
    several = part.kind is Kind.CREATE and bool(loose & (_SEVERAL | {"\n"}))
    spans = list(part.spans)
    while spans:
        span = spans.pop(0)
        while span.role in FREE_TEXT and [one.role for one in spans[:2]] == [Role.NONE, span.role]:
            gap = spans[0].words
            separates = any(english.is_mark(word) or word.spelling in english.AND for word in gap)
            numbered = any(word.text.isdecimal() or word.text == ";" for word in gap)
            closed = Form.QUOTED in span.words[0].forms and gap[0].spelling == '"'
            if closed or (span.role is Role.TITLE and separates and (several or numbered)):
                break
            span = _extended(span, (*spans.pop(0).words, *spans.pop(0).words), message)
        yield span


def _listed(part: Part, message: str) -> Iterator[Span]:
    """In a list of titles, the mark that parts two of them parts them all."""
    between = zip(part.spans, part.spans[1:], part.spans[2:], strict=False)
    marks = {
        gap.words[0].spelling
        for one, gap, other in between
        if one.role is other.role is Role.TITLE and gap.words[0].spelling in (",", ";", "\n")
    }
    for span in part.spans:
        inside = {word.spelling for word in span.words if Form.QUOTED not in word.forms}
        if span.role is not Role.TITLE or not inside & marks:
            yield span
            continue
        for _, run in groupby(span.words, lambda word: word.spelling in marks):
            said = tuple(run)
            title = tuple(dropwhile(english.is_mark, said))
            for role, words in ((Role.NONE, said[: len(said) - len(title)]), (Role.TITLE, title)):
                if words:
                    yield Span(words=words, text=text_of(message, words), role=role, confidence=0)


def _with_whole_comment(part: Part, message: str) -> Part:
    """After a colon, words with no other role are the rest of the comment."""
    match part.spans[-3:]:
        case [before, Span(role=Role.COMMENT) as text, Span(role=Role.NONE) as rest]:
            is_open = before.text.endswith(":") and Form.QUOTED not in text.words[0].forms
            if is_open and len(english.content(rest.words)) > 1:
                return replace(part, spans=(*part.spans[:-2], _extended(text, rest.words, message)))
    return part


def _with_whole_title(part: Part, message: str) -> Part:
    """A problem that is told first, and filed afterwards, fills its sentence."""
    if len(part.spans) < 3 or [span.role for span in part.spans[:3]] != _TOLD_FIRST:
        return part
    before, title, after, *rest = part.spans
    start = list(takewhile(_is_plain, before.words[::-1]))[::-1]
    end = list(takewhile(_is_plain, after.words))
    asks = (english.TICKET | english.TICKETS).intersection
    unsure = min(span.confidence for span in (before, title, after)) < SURE_OF_AN_EDGE
    if not unsure or asks(before.spelling.split()) or not asks(after.spelling.split()):
        return part
    end = [] if asks(word.spelling for word in end) or len(end) == len(after.words) else end
    words = (*start, *title.words, *end)
    spans = (
        replace(before, words=before.words[: len(before.words) - len(start)]),
        replace(title, words=words, text=text_of(message, words), confidence=0),
        replace(after, words=after.words[len(end) :]),
    )
    return replace(part, spans=(*(span for span in spans if span.words), *rest))


def _is_plain(word: Word) -> bool:
    return not english.is_mark(word)


def _extended(span: Span, more: Sequence[Word], message: str) -> Span:
    words = (*span.words, *more)
    return replace(span, words=words, text=text_of(message, words), confidence=0)
