"""Filing a brief as a ticket. It is Relay's own work, so it never uses a person's credential."""

from dataclasses import replace

from integrations.errors import Permanent
from integrations.tracker import Draft, Team
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import drafting
from routing.handlers.tickets.asking import Unclear
from routing.handlers.tickets.gateways import TrackerGateway, open_gateways
from routing.handlers.tickets.steps import Create
from routing.handlers.tickets.subjects import Subjects
from routing.handlers.tickets.values import Values
from routing.handlers.tickets.writing import Writer
from routing.models import Effect


def where(context: HandlerContext) -> str:
    """The team and tracker, in plain text. Raises Permanent if there is no one place."""
    gateway, team = _place(context)
    return f"{team.name} in {gateway.name}"


def file(context: HandlerContext, *, title: str, body: str) -> Effect:
    """Create the ticket once. `body` is Markdown. Once done, the summary links the ticket."""
    gateway, team = _place(context)
    draft = Draft(
        team=team,
        title=title[: drafting.MAX_TITLE_LENGTH],
        description=drafting.signed(context, body),
    )
    step = Create(connection_id=gateway.accesses[0].connection.pk, draft=draft)
    return Writer(context, [gateway]).write(step, name="brief")


def _place(context: HandlerContext) -> tuple[TrackerGateway, Team]:
    gateways = [
        replace(gateway, accesses=gateway.accesses[-1:])
        for gateway in open_gateways(context)
        if not gateway.accesses[-1].connection.owner_id
    ]
    if not gateways:
        raise Permanent("This workspace has no tracker connection of its own.")
    default = context.thread.channel.default_team
    try:
        gateway = Subjects(context, gateways).gateway(default)
        return gateway, Values(context, gateway).team(default)
    except Unclear:
        raise Permanent(
            "I can't tell which team it belongs to. An admin can give this channel a default team."
        ) from None
