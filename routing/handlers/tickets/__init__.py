"""The routes pm_read, pm_do and pm_write."""

from collections.abc import Sequence

from integrations.chat import plain
from integrations.operations import ChangeTicket, CreateTicket, Operation
from routing.handlers.clarify import REQUEST
from routing.handlers.context import HandlerContext, Match, Question
from routing.handlers.tickets import listing, proposing, wording
from routing.handlers.tickets.gateways import TrackerGateway, require_gateways
from routing.handlers.tickets.resolving import DUPLICATE, Resolver
from routing.handlers.tickets.running import execute
from routing.handlers.tickets.steps import NEW, TicketStep
from routing.router import Intent
from routing.understand.types import ParsedRequest, QuestionKind

__all__ = ["execute", "is_asked_about", "match"]

FRESH_SECONDS = 15
WHAT = Question(text="What should I do, and to which ticket?", about=REQUEST)
NOTHING_TO_CHANGE = "Every ticket that fits is like that already, so I did nothing."


def is_asked_about(request: ParsedRequest) -> bool:
    """Whether the request is a question that reading the tracker answers."""
    reads = request.operations and all(one.effect == "read" for one in request.operations)
    is_question = (
        request.intent is Intent.QUESTION and request.question_kind is QuestionKind.TICKETS
    )
    return is_question and bool(reads)


def match(context: HandlerContext) -> Match:
    gateways = require_gateways(context)
    if not context.request.operations:
        return Match(question=WHAT)
    found = _match(context, gateways)
    accesses = [access for gateway in gateways for access in gateway.accesses]
    if found.question and any(access.oldest_used > FRESH_SECONDS for access in accesses):
        for access in accesses:  # The name that did not fit may be newer than the cache.
            access.max_age = FRESH_SECONDS
        return _match(context, gateways)
    return found


def _match(context: HandlerContext, gateways: Sequence[TrackerGateway]) -> Match:
    resolver = Resolver(context, gateways)
    plan = resolver.resolve(context.request.operations)
    not_done = tuple(part for part, _ in resolver.refused)
    if resolver.doubts:
        return Match(question=_question(resolver))
    if not plan.steps:
        reasons = " ".join(dict.fromkeys(why for _, why in resolver.refused))
        return Match(question=Question(text=plain(reasons or NOTHING_TO_CHANGE)), not_done=not_done)
    named = [step.ticket for step in plan.steps if isinstance(step, TicketStep)]
    keys = {ticket.key for ticket in named if not ticket.id.startswith(NEW)}
    stated = True if context.answers.get(DUPLICATE) else None  # The author tapped for it.
    # Live, a list is read when its turn comes, after any changes before it.
    listed = listing.keys(plan.steps, gateways) if not context.message.pk else ()
    return Match(
        proposal=proposing.proposal(plan, gateways, resolver.offers),
        ticket=keys.pop() if len(keys) == 1 else "",
        changes=sum(step.effect == "change" for step in plan.steps),
        deletes=sum(step.effect == "delete" for step in plan.steps),
        stated=False if resolver.selector.guesses else stated,
        changes_shown=tuple(resolver.shown),
        tickets=listed,
        not_done=not_done,
    )


def _says_more(operation: Operation) -> bool:
    """Whether showing it would add anything to a question about it."""
    if isinstance(operation, ChangeTicket):
        return bool(operation.change.value) or operation.change.mode != "set"
    return operation.effect != "read" and operation != CreateTicket()


def _question(resolver: Resolver) -> Question:
    """The first doubt, under what is clear so far."""
    question = resolver.doubts[0][1].question
    unsure = [one for one, _ in resolver.doubts if _says_more(one)]
    clear = [
        *map(wording.proposed, resolver.steps),
        *(plain(wording.asked_for(one)) for one in unsure),
    ]
    if not clear:
        return question
    shown = wording.bullets(list(dict.fromkeys(clear)))
    return question.model_copy(update={"text": f"So far I have:\n\n{shown}\n\n{question.text}"})
