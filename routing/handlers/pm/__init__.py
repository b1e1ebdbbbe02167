"""The routes pm_read, pm_do and pm_write."""

from collections.abc import Sequence

from routing.handlers.case import Case, Match, Question
from routing.handlers.clarify import REQUEST
from routing.handlers.pm import proposing, undo
from routing.handlers.pm.asking import Unclear
from routing.handlers.pm.desks import Desk, require_desks
from routing.handlers.pm.resolving import Resolver
from routing.handlers.pm.running import carry_out

__all__ = ["carry_out", "match"]

FRESH_SECONDS = 15
WHAT = Question(
    text="What should I do, and to which ticket? Say it like “close ENG-1” or “list my open bugs”.",
    about=REQUEST,
)


def match(case: Case) -> Match:
    desks = require_desks(case)
    found = _match(case, desks)
    accesses = [access for desk in desks for access in desk.accesses]
    if found.question and any(access.oldest_used > FRESH_SECONDS for access in accesses):
        for access in accesses:  # The name that did not fit may be newer than the cache.
            access.max_age = FRESH_SECONDS
        return _match(case, desks)
    return found


def _match(case: Case, desks: Sequence[Desk]) -> Match:
    resolver = Resolver(case, desks)
    try:
        if undo.ABOUT in case.answers:
            steps = undo.steps(case, desks)
        else:
            steps = resolver.resolve(case.understanding.operations)
    except Unclear as unclear:
        return Match(question=unclear.question)
    if not steps:
        return Match(question=WHAT)
    return proposing.matched(steps, desks, stated=False if resolver.subjects.guesses else None)
