"""Tickets for other handlers, through the connections that the request's author may use."""

from collections.abc import Iterable

from integrations.errors import Busy, ServiceError
from integrations.operations import Condition, ListTickets, Selection
from integrations.tracker import Query, Ticket, TicketReader
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import listing, similarity, wording
from routing.handlers.tickets.asking import Unclear
from routing.handlers.tickets.gateways import Hits, open_gateways, require_gateways
from routing.handlers.tickets.selecting import Selector
from routing.services.trackers import names
from routing.understand.references import references

MAX_NAMED = 5
MAX_LIKELY = 10


def readers(context: HandlerContext) -> list[TicketReader]:
    """One for each tracker: the workspace's connection where there is one."""
    return [gateway.accesses[-1].tracker for gateway in open_gateways(context)]


def listed(context: HandlerContext, operation: ListTickets) -> str:
    """The tickets that fit, with every field. A name that is unclear gives a question."""
    gateways = require_gateways(context)
    try:
        step = listing.step_for(Selector(context, gateways), operation)
    except Unclear as unclear:
        return unclear.question.text
    hits = listing.find(step, gateways)
    return listing.describe(step, hits, gateways, line=wording.with_every_field)


def fitting(context: HandlerContext, conditions: Iterable[Condition]) -> Hits:
    """Raises Unclear if a name in the conditions is."""
    gateways = require_gateways(context)
    operation = ListTickets(tickets=Selection(conditions=tuple(conditions)))
    return listing.find(listing.step_for(Selector(context, gateways), operation), gateways)


def named(context: HandlerContext, text: str) -> list[tuple[TicketReader, Ticket]]:
    """The tickets whose ids or links are in the text, each with the reader that can see it."""
    team_keys = names.known(context.workspace, context.author)["team_keys"]
    wanted = references(text, team_keys)[:MAX_NAMED]
    hits = (
        gateway.get(reference)
        for gateway in (open_gateways(context) if wanted else ())
        for reference in wanted
    )
    return list({hit.ticket.id: (hit.access.tracker, hit.ticket) for hit in hits if hit}.values())


def likely(context: HandlerContext, text: str) -> list[str]:
    """A line for each ticket that the text may describe."""
    text = text[: similarity.MAX_DESCRIPTION_LENGTH]
    ranked = similarity.ranked(text, _candidates(context, text).found, is_open=None)
    tickets = [one.found.ticket for one in ranked[:MAX_LIKELY]]
    return [f"{one.key} {one.title} ({one.status.name})" for one in tickets]


def spoken_of(context: HandlerContext, text: str) -> Ticket | None:
    """The one ticket that the text seems to be about."""
    text = text[: similarity.MAX_DESCRIPTION_LENGTH]
    found = similarity.spoken_of(text, _candidates(context, text).found) if text else None
    return found.ticket if found else None


def _candidates(context: HandlerContext, text: str) -> Hits:
    """They are only hints, so faults pass."""
    hits = Hits()
    for gateway in open_gateways(context):
        try:
            hits |= similarity.candidates(gateway, text, Query())
        except Busy:
            raise
        except ServiceError:
            continue
    return hits
