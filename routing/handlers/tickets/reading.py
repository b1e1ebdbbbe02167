"""Tickets for other handlers, through the connections that the request's author may use."""

from integrations.tracker import Ticket, TicketReader
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import wording
from routing.handlers.tickets.asking import Unclear
from routing.handlers.tickets.gateways import open_gateways, require_gateways
from routing.handlers.tickets.subjects import Subjects
from routing.handlers.tickets.values import Values
from routing.understand.grammar.slots import references
from routing.understand.old_operations import TicketFilter

MAX_NAMED = 5


def readers(context: HandlerContext) -> list[TicketReader]:
    """One for each tracker: the workspace's connection where there is one."""
    return [gateway.accesses[-1].tracker for gateway in open_gateways(context)]


def listed(context: HandlerContext, wanted: TicketFilter) -> str:
    """The tickets that fit, in Markdown. A name that fits two things, or none, gives a question."""
    try:
        gateway = Subjects(context, require_gateways(context)).gateway(wanted.team)
        _, listing = gateway.find(Values(context, gateway).query(wanted), "", limit=wording.LISTED)
    except Unclear as unclear:
        return unclear.question.text
    return wording.listing(listing, gateway.name)


def named(context: HandlerContext, text: str) -> list[tuple[TicketReader, Ticket]]:
    """The tickets whose ids or links are in the text, each with the reader that can see it."""
    wanted = references(text)[:MAX_NAMED]
    hits = (
        gateway.get(reference)
        for gateway in (open_gateways(context) if wanted else ())
        for reference in wanted
    )
    return list({hit.ticket.id: (hit.access.tracker, hit.ticket) for hit in hits if hit}.values())
