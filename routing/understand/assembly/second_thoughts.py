"""What an author takes back or corrects within one message."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from routing.understand.assembly import english
from routing.understand.assembly.clauses import ACTING, ParsedClause
from routing.understand.tagging.labels import FREE_TEXT, NOT_COMMANDS, TARGETS, Kind, Role
from routing.understand.tagging.types import Part, Span
from routing.understand.tagging.words import NameType

CORRECTING = english.words("no wait sorry oops actually mean meant rather wrong scratch instead")
_APOLOGISING = english.words("sorry oops mean meant scratch rather")
_LEAVING = re.compile(r"\b(?:instead of|rather than)(?: \w+)?$")
_ONE_VALUE = {Role.STATUS, Role.PRIORITY, Role.DUE, Role.ESTIMATE, Role.CYCLE, Role.PROJECT}
_ENDINGS = {Role.DELETE, Role.ARCHIVE, Role.CLOSE, Role.CANCEL}
_RETRACTING = CORRECTING | english.words(
    "not nope nah don't dont never mind nevermind nvm hold forget cancel ignore kidding joking jk"
    " yet but second thought thoughts"
)


def within(part: Part) -> Part:
    """In "build api, sorry, web" the first repo is no longer wanted."""
    spans = list(part.spans)
    placed = [at for at, span in enumerate(spans) if span.role not in (Role.NONE, Role.CORRECTION)]
    for one, other in pairwise(placed):
        gap = {word.spelling for span in spans[one + 1 : other] for word in span.words}
        # Past the span just before, only a bare value corrects: "Bo's bugs, no, Ana's".
        reaches = other == placed[-1] or "rather" in gap
        reached = placed[: placed.index(other)] if reaches else [one]
        rivals = [at for at in reached if _are_alike(spans[at].role, spans[other].role)]
        if rivals and _LEAVING.search(spans[other - 1].spelling):
            spans[other] = replace(spans[other], role=Role.OLD, confidence=0)
        elif rivals and gap & (CORRECTING if one in rivals else _APOLOGISING):
            spans[rivals[-1]] = replace(spans[rivals[-1]], role=Role.OLD, confidence=0)
    for at in placed:
        if _is_left_behind(part, spans[at]):
            spans[at] = replace(spans[at], role=Role.OLD, confidence=0)
    return replace(part, spans=tuple(spans))


def _is_left_behind(part: Part, span: Span) -> bool:
    """The old value in "to Todo from Backlog" or "5 → 8"."""
    before = " ".join(word.spelling for word in part.words if word.end <= span.words[0].start)
    after = [word.spelling for word in part.words if word.start >= span.words[-1].end]
    if span.text.isdecimal() and part.names(NameType.TICKET) and part.having(Role.ESTIMATE):
        return after[:1] in (["→"], ["->"], ["=>"]) and before.endswith((":", "from"))
    rivalled = span.role in _ONE_VALUE and len(part.having(span.role)) == 2
    return rivalled and not part.having(Role.OLD) and before.endswith(" from")


def _are_alike(one: Role, other: Role) -> bool:
    same = one is other and one not in FREE_TEXT
    return same or {one, other} <= TARGETS - {Role.REFERENCE} or {one, other} <= _ENDINGS


def across(clauses: Sequence[ParsedClause]) -> list[ParsedClause]:
    """ "Actually, don't" takes back the command before it, and "no, ENG-5" amends it."""
    kept: list[ParsedClause] = []
    for clause in clauses:
        last = next((one for one in kept[::-1] if one.kind in ACTING), None)
        bare = _only_retracts(clause)
        if bare and clause.kind in ACTING and clause.says(("never", "nevermind", "nvm")):
            clause.kind = Kind.FORBIDDEN  # "Never mind, cancel that" cancels no ticket.
        if last and bare and clause.kind in NOT_COMMANDS:
            kept = [one for one in kept if one is not last]
        elif last and _amends(clause, last):
            last.targets = clause.targets or last.targets
            last.repos = clause.repos or last.repos
            names = {name for name, _ in clause.parameters}
            last.parameters = [one for one in last.parameters if one[0] not in names]
            last.parameters += clause.parameters
            last.guessed = True
            continue
        kept.append(clause)
    return kept


def _only_retracts(clause: ParsedClause) -> bool:
    words = english.content(clause.said.words)
    return all(
        word.spelling in _RETRACTING and not word.names.keys() - {NameType.RELAY} for word in words
    )


def _amends(clause: ParsedClause, last: ParsedClause) -> bool:
    # The sign comes first. "ENG-9 no change" corrects nothing.
    opening = {word.spelling for word in english.content(clause.said.words)[:1]}
    signs = opening & CORRECTING or clause.says(CORRECTING - {"no"})
    corrects = clause.corrects or (signs and not clause.says(english.AND))
    names = clause.targets or clause.repos or clause.parameters
    asks = clause.new_values or clause.actions or clause.wait or clause.complete
    return clause.kind is last.kind and bool(corrects and names) and not asks
