"""What an author takes back or corrects within one message."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from routing.understand.assembly import english
from routing.understand.assembly.clauses import ACTING, ParsedClause, names_in
from routing.understand.tagging.labels import FREE_TEXT, NOT_COMMANDS, ROLES_OF, TARGETS, Kind, Role
from routing.understand.tagging.types import Part, Span
from routing.understand.tagging.words import Form, NameType

CORRECTING = english.words(
    "no wait sorry oops actually mean meant rather wrong scratch scrap instead"
)
_APOLOGISING = english.words("sorry oops mean meant scratch rather")
_LEAVING = re.compile(r"\b(?:instead of|rather than|in place of)(?: \w+)?$")
_TAKES_BACK = re.compile(
    rf"\b(?:scratch|forget|ignore|skip) th(?:e|at) ({'|'.join(english.PLACES)}) (?:part|bit|half)"
)
_FORGET_ALL = re.compile(r"\b(?:forget|scratch|ignore) (?:it all|all (?:of )?that|everything)\W*$")
_TELLING = re.compile(r"\b(?:tell(?:ing)? (?:them|him|her)|say(?:ing)?|know)(?: that)?$")
_ONE_VALUE = {Role.STATUS, Role.PRIORITY, Role.DUE, Role.ESTIMATE, Role.CYCLE, Role.PROJECT}
_ROLE_OF = {
    NameType.TICKET: Role.TICKET,
    NameType.PERSON: Role.ASSIGNEE,
    NameType.STATUS: Role.STATUS,
    NameType.PRIORITY: Role.PRIORITY,
    NameType.CYCLE: Role.CYCLE,
    NameType.REPO: Role.REPO,
}
_TURNING_DOWN = english.words("not no from of than was is isn't never off out currently")
_TAKING_OFF = english.words("remove drop off strip unlabel untag delete")
_ENDINGS = {Role.DELETE, Role.ARCHIVE, Role.CLOSE, Role.CANCEL}
_RETRACTING = CORRECTING | english.words(
    "not nope nah don't never mind nevermind nvm hold forget cancel ignore kidding joking jk"
    " yet but second thought thoughts ugh argh hmm nothing"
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
        is_a_verb = spans[other].role in (*_ENDINGS, Role.ACTION)
        if _is_next_text(spans[one], spans[other]) and (gap & CORRECTING or "to" in gap):
            spans[one] = replace(spans[one], role=Role.OLD, confidence=0)
        elif rivals and _LEAVING.search(spans[other - 1].spelling):
            spans[other] = replace(spans[other], role=Role.OLD, confidence=0)
            verbs = {word.spelling for span in spans[:one] for word in span.words}
            if spans[one].role is Role.REMOVE_LABEL and not verbs & _TAKING_OFF:
                spans[one] = replace(spans[one], role=Role.LABEL, confidence=0)
        elif rivals and gap & (CORRECTING if one in rivals or is_a_verb else _APOLOGISING):
            spans[rivals[-1]] = replace(spans[rivals[-1]], role=Role.OLD, confidence=0)
    for at in placed:
        if _is_left_behind(part, spans[at]):
            spans[at] = replace(spans[at], role=Role.OLD, confidence=0)
        elif part.spans[at].role is Role.OLD and (role := _role_if_wanted(part, at)):
            spans[at] = replace(spans[at], role=role, confidence=0)
    return replace(part, spans=tuple(spans))


def _is_left_behind(part: Part, span: Span) -> bool:
    """The old value in "to Todo from Backlog" or "5 → 8"."""
    before = " ".join(word.spelling for word in part.words if word.end <= span.words[0].start)
    after = [word.spelling for word in part.words if word.start >= span.words[-1].end]
    if span.text.isdecimal() and part.names(NameType.TICKET) and part.having(Role.ESTIMATE):
        return after[:1] in (["→"], ["->"], ["=>"]) and before.endswith((":", "from"))
    rivalled = span.role in _ONE_VALUE and len(part.having(span.role)) == 2
    rivalled |= span.role is Role.TICKET and bool(part.having(Role.PARENT)) and after[:1] == ["to"]
    return rivalled and not part.having(Role.OLD) and before.endswith(" from")


def _role_if_wanted(part: Part, at: int) -> Role | None:
    """The tagger may take a value for an old one although nothing turns it down or rivals it."""
    span = part.spans[at]
    before = [word.spelling for word in part.words if word.end <= span.words[0].start]
    if _TURNING_DOWN.intersection(before[-3:]):
        return None
    loose = [word for one in part.having(Role.NONE) for word in one.words]
    for name_type, role in _ROLE_OF.items():
        is_me = name_type is NameType.PERSON and span.spelling == "me"
        if (
            (span.names(name_type) or is_me)
            and role in ROLES_OF[part.kind]
            and not part.having(role)
        ):
            rivalled = role is Role.STATUS and part.having(
                *_ENDINGS, Role.START, Role.REVIEW, Role.REOPEN, Role.SHELVE
            )
            return None if rivalled or names_in(loose, name_type) else role
    return None


def _is_next_text(one: Span, other: Span) -> bool:
    quoted = all(Form.QUOTED in span.words[0].forms for span in (one, other))
    return one.role is other.role and one.role in FREE_TEXT and quoted


def _are_alike(one: Role, other: Role) -> bool:
    same = one is other and one not in FREE_TEXT
    return same or {one, other} <= TARGETS - {Role.REFERENCE} or {one, other} <= _ENDINGS


def across(clauses: Sequence[ParsedClause]) -> list[ParsedClause]:
    """ "Actually, don't" takes back the command before it, and "no, ENG-5" amends it."""
    kept: list[ParsedClause] = []
    for clause in clauses:
        last = next((one for one in kept[::-1] if one.kind in ACTING), None)
        bare = _only_retracts(clause)
        if bare and clause.says(("never", "nevermind", "nvm", "ignore", "forget")):
            clause.kind = Kind.FORBIDDEN  # "Never mind, cancel that" cancels no ticket.
        if kept and kept[-1].kind is Kind.CANNOT and _TELLING.search(kept[-1].said.spelling):
            clause.kind = Kind.BACKGROUND  # It is what someone is to be told.
        if (
            last
            and (bare or _FORGET_ALL.search(clause.said.spelling))
            and clause.kind in NOT_COMMANDS
        ):
            everything = clause.says(("all", "everything", "both"))
            kept = [
                one for one in kept if one is not last and not (everything and one.kind in ACTING)
            ]
        elif found := _TAKES_BACK.search(" ".join(word.spelling for word in clause.loose)):
            kept = _taken_back([*kept, clause], english.PLACES[found[1]])
            continue
        elif (last := _corrected(clause, kept) or last) and _amends(clause, last):
            last.targets = clause.targets or last.targets
            last.repos = clause.repos or last.repos
            names = {name for name, _ in clause.parameters}
            last.parameters = [one for one in last.parameters if one[0] not in names]
            last.parameters += clause.parameters
            last.guessed = True
            continue
        kept.append(clause)
    return kept


def _corrected(clause: ParsedClause, earlier: list[ParsedClause]) -> ParsedClause | None:
    """The command that holds the value that "3.9, not 4.0" turns down."""
    unwanted = {word.spelling for words in clause.unwanted for word in english.content(words.words)}
    return next((one for one in earlier[::-1] if one.kind in ACTING and one.says(unwanted)), None)


def _taken_back(clauses: list[ParsedClause], place: int) -> list[ParsedClause]:
    """For "scratch the first bit". If the commands cannot be counted, the author has to look."""
    commands = [one for one in clauses if one.new_values or one.actions]
    for clause in commands:
        clause.guessed = True
    countable = len(commands) > max(place, 1) and not any(one.new_values[1:] for one in commands)
    return [one for one in clauses if not (countable and one is commands[place])]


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
