"""What code tasks write to tickets. It is Relay's own work, and uses no person's credential."""

from dataclasses import replace

from integrations.errors import Permanent
from integrations.tracker import Draft, Team, Ticket
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import drafting, markup
from routing.handlers.tickets.asking import Unclear
from routing.handlers.tickets.filing import NewTicket
from routing.handlers.tickets.gateways import TrackerGateway, open_gateways
from routing.handlers.tickets.selecting import Selector
from routing.handlers.tickets.steps import Create, Edit, Post, stored
from routing.handlers.tickets.writing import Writer
from routing.models import Effect


def where(context: HandlerContext, key: str = "") -> str:
    """The team and tracker of that ticket, or for a new one. Raises Permanent if there is none."""
    if key:
        gateway, ticket = _ticket(context, key)
        return f"{ticket.team.name} in {gateway.name}"
    gateway, team = _place(context)
    return f"{team.name} in {gateway.name}"


def file(context: HandlerContext, *, title: str, body: str) -> Effect:
    """Create the ticket once. `body` is Markdown. Once done, the summary links the ticket."""
    gateway, team = _place(context)
    draft = Draft(
        team=team,
        title=title[: drafting.MAX_TITLE_LENGTH],
        description=markup.signed(context, body),
    )
    step = Create(connection_id=gateway.accesses[0].connection.pk, draft=draft)
    return Writer(context, [gateway]).write(step, name="brief")


def comment(context: HandlerContext, key: str, body: str) -> Effect:
    gateway, ticket = _ticket(context, key)
    step = Post(connection_id=gateway.connection_id, ticket=ticket, body=body, is_markdown=True)
    return Writer(context, [gateway]).write(step, name="brief")


def link(context: HandlerContext, key: str, url: str) -> Effect:
    gateway, ticket = _ticket(context, key)
    after = ticket.replace(links=tuple(dict.fromkeys([*ticket.links, url])))
    connection_id = gateway.accesses[0].connection.pk
    step = Edit(connection_id=connection_id, ticket=ticket, field="links", after=after)
    return Writer(context, [gateway]).write(step, name="link")


def _ticket(context: HandlerContext, key: str) -> tuple[TrackerGateway, Ticket]:
    for gateway in _gateways(context):
        if found := gateway.get(key):
            return gateway, stored(found.ticket)
    raise Permanent(f"The workspace's own connection cannot see {key}.")


def _gateways(context: HandlerContext) -> list[TrackerGateway]:
    gateways = [
        replace(gateway, accesses=gateway.accesses[-1:])
        for gateway in open_gateways(context)
        if not gateway.accesses[-1].connection.owner_id
    ]
    if not gateways:
        raise Permanent("This workspace has no tracker connection of its own.")
    return gateways


def _place(context: HandlerContext) -> tuple[TrackerGateway, Team]:
    try:
        return NewTicket(Selector(context, _gateways(context)), changes=()).place()
    except Unclear:
        raise Permanent(
            "I can't tell which team it belongs to. An admin can give this channel a default team."
        ) from None
