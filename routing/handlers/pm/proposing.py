"""A list of steps, as the router counts it and as an approver sees it."""

from collections.abc import Sequence

from integrations.chat import plain
from routing.approvals import Proposal
from routing.handlers.case import Match
from routing.handlers.pm import wording
from routing.handlers.pm.desks import Desk, locate
from routing.handlers.pm.steps import NEW, Plan, Step, TicketStep, writes


def proposal(steps: Sequence[Step], desks: Sequence[Desk]) -> Proposal:
    trackers = " and ".join(
        dict.fromkeys(locate(desks, step.connection_id)[0].name for step in steps)
    )
    writing = [locate(desks, step.connection_id)[1].connection for step in steps if writes(step)]
    own = next((connection for connection in writing if connection.owner_id), None)
    whose = f"\n\nThis would carry the name {plain(own.account)}." if own else ""
    return Proposal(
        title=wording.title(steps, trackers),
        details=wording.details(steps) + whose,
        payload=Plan(steps=tuple(steps)).model_dump(mode="json"),
        credential_owner_id=own.owner_id if own else None,
    )


def matched(steps: Sequence[Step], desks: Sequence[Desk], *, stated: bool | None = None) -> Match:
    tickets = [step.ticket for step in steps if isinstance(step, TicketStep)]
    keys = {ticket.key for ticket in tickets if not ticket.id.startswith(NEW)}
    return Match(
        proposal=proposal(steps, desks),
        ticket=keys.pop() if len(keys) == 1 else "",
        changes=sum(step.effect == "change" for step in steps),
        deletes=sum(step.effect == "delete" for step in steps),
        stated=stated,
    )
