"""Tickets for other handlers, through the connections that the request's author may use."""

from integrations.operations import TicketFilter
from integrations.tracker import Ticket, TicketReader
from routing.handlers.case import Case
from routing.handlers.pm import wording
from routing.handlers.pm.asking import Unclear
from routing.handlers.pm.desks import open_desks, require_desks
from routing.handlers.pm.subjects import Subjects
from routing.handlers.pm.values import Values
from routing.understand.grammar.slots import references

MOST_NAMED = 5


def readers(case: Case) -> list[TicketReader]:
    """One for each tracker: the workspace's connection where there is one."""
    return [desk.accesses[-1].tracker for desk in open_desks(case)]


def listed(case: Case, wanted: TicketFilter) -> str:
    """The tickets that fit, in Markdown. A name that fits two things, or none, gives a question."""
    try:
        desk = Subjects(case, require_desks(case)).desk(wanted.team)
        _, listing = desk.find(Values(case, desk).query(wanted), "", limit=wording.LISTED)
    except Unclear as unclear:
        return unclear.question.text
    return wording.listing(listing, desk.name)


def named(case: Case, text: str) -> list[tuple[TicketReader, Ticket]]:
    """The tickets whose ids or links are in the text, each with the reader that can see it."""
    wanted = references(text)[:MOST_NAMED]
    hits = (
        desk.get(reference) for desk in (open_desks(case) if wanted else ()) for reference in wanted
    )
    return list({hit.ticket.id: (hit.access.tracker, hit.ticket) for hit in hits if hit}.values())
