"""The routes pm_read, pm_do and pm_write."""

from collections.abc import Sequence

from integrations.operations import UndoChanges
from routing.handlers.clarify import REQUEST
from routing.handlers.context import HandlerContext, Match, Question
from routing.handlers.tickets import proposing, undo
from routing.handlers.tickets.asking import Unclear
from routing.handlers.tickets.gateways import TrackerGateway, require_gateways
from routing.handlers.tickets.resolving import Resolver
from routing.handlers.tickets.running import execute

__all__ = ["execute", "match"]

FRESH_SECONDS = 15
WHAT = Question(
    text="What should I do, and to which ticket? Say it like “close ENG-1” or “list my open bugs”.",
    about=REQUEST,
)


def match(context: HandlerContext) -> Match:
    gateways = require_gateways(context)
    found = _match(context, gateways)
    accesses = [access for gateway in gateways for access in gateway.accesses]
    if found.question and any(access.oldest_used > FRESH_SECONDS for access in accesses):
        for access in accesses:  # The name that did not fit may be newer than the cache.
            access.max_age = FRESH_SECONDS
        return _match(context, gateways)
    return found


def _match(context: HandlerContext, gateways: Sequence[TrackerGateway]) -> Match:
    resolver = Resolver(context, gateways)
    try:
        if undo.undone_decision(context):
            steps = undo.steps(context, gateways)
        else:
            steps = resolver.resolve(
                [one for one in context.request.operations if not isinstance(one, UndoChanges)]
            )
    except Unclear as unclear:
        return Match(question=unclear.question)
    if not steps:
        return Match(question=WHAT)
    return proposing.matched(steps, gateways, stated=False if resolver.subjects.guesses else None)
