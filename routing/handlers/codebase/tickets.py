"""Tickets for an answer or a plan, read through the half of a tracker that cannot write."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.utils import timezone

from integrations.chat import plain
from integrations.claude import Tool
from integrations.errors import NotFound
from integrations.tracker import Listing, Query, TicketReader
from routing.handlers.codebase import pulls
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import reading, wording
from routing.understand.old_operations import TicketFilter

MAX_TICKETS = 15


def named(context: HandlerContext, text: str) -> str:
    """The tickets whose ids or links are in the text, in full."""
    found = reading.named(context, text)
    parts = [wording.in_full(ticket, reader.comments(ticket)) for reader, ticket in found]
    if any("sample" in reader.name.lower() for reader, _ in found):
        parts.append(wording.SAMPLE_NOTE)
    return "\n\n".join(parts)


def matching(context: HandlerContext, words: str, *, limit: int = MAX_TICKETS) -> str:
    return _listed(context, "Tickets that match", lambda reader: reader.search(words, limit=limit))


def updated(context: HandlerContext, *, since: datetime, words: str) -> str:
    query = Query().where("updated", since, test="at_least")
    return _listed(
        context, f"Tickets updated {words}", lambda reader: reader.select(query, limit=MAX_TICKETS)
    )


def _listed(context: HandlerContext, heading: str, find: Callable[[TicketReader], Listing]) -> str:
    sections = []
    for reader in reading.readers(context):
        found = find(reader)
        if lines := [wording.line(ticket) for ticket in found.tickets]:
            lines += ["and more"] if found.cut else []
            sections.append(f"**{heading} in {plain(reader.name)}**\n{wording.bullets(lines)}")
    return "\n\n".join(sections)


class TicketTools:
    def __init__(self, context: HandlerContext) -> None:
        self._context = context

    def tools(self) -> list[Tool]:
        return [self.read_ticket, self.search_tickets, self.list_tickets, self.recent_tickets]

    def read_ticket(self, reference: str) -> str:
        """A ticket and its latest comments, by its id (such as ENG-4) or its link."""
        for reader, ticket in reading.named(self._context, reference):
            comments = [f"{one.author}: {one.body}" for one in reader.comments(ticket).newest]
            parts = [wording.line(ticket), ticket.plain_description, *comments]
            return pulls.without_secrets("\n\n".join(parts))
        raise NotFound("There is no such ticket in the connected trackers.")

    def search_tickets(self, words: str) -> str:
        """Tickets that hold all of a few words."""
        return matching(self._context, words)

    def list_tickets(self, assignee: str, status: str, label: str, priority: str, due: str) -> str:
        """Tickets that fit a filter, where "" does not narrow. assignee may be "me"; status may be
        "open" or "closed"; due may be "overdue", "this week" or a date."""
        wanted = TicketFilter(
            assignee=assignee, status=status, label=label, priority=priority, due=due
        )
        return reading.listed(self._context, wanted)

    def recent_tickets(self, hours: int) -> str:
        """Tickets updated in the last so many hours."""
        since = timezone.now() - timedelta(hours=max(0, min(hours, 24 * 366)))
        return updated(self._context, since=since, words=f"since {since:%F %R} UTC")
