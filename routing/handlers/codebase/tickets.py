"""Tickets for an answer or a plan, read through the half of a tracker that cannot write."""

import re
from collections.abc import Callable
from datetime import datetime

from pydantic import ValidationError

from integrations.chat import plain
from integrations.claude import Tool
from integrations.errors import NotFound, Permanent
from integrations.operations import Condition, ListTickets, Selection, Test
from integrations.ticket_fields import FILTERS, GROUPS
from integrations.tracker import Listing, Query, TicketReader
from routing.handlers.codebase import pulls
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import reading, wording
from routing.understand.references import references

MAX_TICKETS = 15
TESTS: dict[str, Test] = {">=": "at_least", "<=": "at_most", ">": "above", "<": "below"}


def named(context: HandlerContext, text: str) -> str:
    """The tickets whose ids or links are in the text, in full."""
    found = reading.named(context, text)
    parts = [wording.in_full(ticket, reader.comments(ticket)) for reader, ticket in found]
    if found and (rest := references(text)[reading.MAX_NAMED :]):
        parts.append(f"I did not look up {plain(', '.join(rest))}. Ask for fewer at once.")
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
        return [self.read_ticket, self.search_tickets, self.list_tickets]

    def read_ticket(self, reference: str) -> str:
        """A ticket and its latest comments, by its id (such as ENG-4) or its link."""
        for reader, ticket in reading.named(self._context, reference):
            comments = [f"{one.author}: {one.body}" for one in reader.comments(ticket).newest]
            parts = [wording.with_every_field(ticket), ticket.plain_description, *comments]
            return pulls.without_secrets("\n\n".join(parts))
        raise NotFound("There is no such ticket in the connected trackers.")

    def search_tickets(self, words: str) -> str:
        """Tickets about something, by their words or their meaning."""
        return self._list(ListTickets(tickets=Selection(description=words)))

    def list_tickets(self, conditions: str, summary: str, group_by: str) -> str:
        """Tickets that meet all the conditions, which are separated by ";", as in
        "assignee=me; label=bug,docs; estimate>=5; cycle!=this; due=none; closed=last week".
        Fields: FILTERS. Only open tickets are listed unless a condition says otherwise, such as
        "status=open,closed". summary is list, count, points or progress. group_by is "" or one
        of: GROUPS."""
        wanted = {"conditions": [_condition(one) for one in conditions.split(";") if one.strip()]}
        fields = {"tickets": wanted, "summary": summary or "list", "group_by": group_by}
        try:
            return self._list(ListTickets.model_validate(fields))
        except ValidationError:
            raise Permanent("The summary must be list, count, points or progress.") from None

    list_tickets.__doc__ = (
        (list_tickets.__doc__ or "")
        .replace("FILTERS", ", ".join(FILTERS))
        .replace("GROUPS", ", ".join(GROUPS))
    )

    def _list(self, operation: ListTickets) -> str:
        return pulls.without_secrets(reading.listed(self._context, operation))


def _condition(text: str) -> Condition:
    if not (parts := re.fullmatch(r"\s*(\w+)\s*(?:(!=|>=|<=|[=<>])(.*))?", text, re.DOTALL)):
        raise Permanent(f"“{text}” is not written like field=value.")
    values = tuple(one.strip() for one in (parts[3] or "").split(",") if one.strip())
    negated = parts[2] == "!="
    if values == ("none",):
        return Condition(field=parts[1], test="empty", negated=negated)
    return Condition(field=parts[1], test=TESTS.get(parts[2], "is"), values=values, negated=negated)
