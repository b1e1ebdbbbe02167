"""A list of steps, as the router counts it and as an approver sees it."""

from collections.abc import Sequence

from integrations.chat import plain
from routing.approvals import Proposal
from routing.handlers.context import Match
from routing.handlers.tickets import wording
from routing.handlers.tickets.gateways import TrackerGateway, locate
from routing.handlers.tickets.steps import NEW, Step, StepList, TicketStep, writes


def proposal(steps: Sequence[Step], gateways: Sequence[TrackerGateway]) -> Proposal:
    trackers = " and ".join(
        dict.fromkeys(locate(gateways, step.connection_id)[0].name for step in steps)
    )
    writing = [locate(gateways, step.connection_id)[1].connection for step in steps if writes(step)]
    own = next((connection for connection in writing if connection.owner_id), None)
    whose = f"\n\nThis would carry the name {plain(own.account)}." if own else ""
    return Proposal(
        title=wording.title(steps, trackers),
        details=wording.details(steps) + whose,
        payload=StepList(steps=tuple(steps)).model_dump(mode="json"),
        credential_owner_id=own.owner_id if own else None,
    )


def matched(
    steps: Sequence[Step], gateways: Sequence[TrackerGateway], *, stated: bool | None = None
) -> Match:
    tickets = [step.ticket for step in steps if isinstance(step, TicketStep)]
    keys = {ticket.key for ticket in tickets if not ticket.id.startswith(NEW)}
    return Match(
        proposal=proposal(steps, gateways),
        ticket=keys.pop() if len(keys) == 1 else "",
        changes=sum(step.effect == "change" for step in steps),
        deletes=sum(step.effect == "delete" for step in steps),
        stated=stated,
    )
