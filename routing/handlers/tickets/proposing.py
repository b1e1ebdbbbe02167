"""A list of steps, as its author or an approver sees it on a card."""

from collections.abc import Sequence

from integrations.chat import plain
from integrations.tracker import Stage, identities, items
from routing.approvals import Proposal
from routing.handlers.tickets import wording
from routing.handlers.tickets.gateways import TrackerGateway, locate
from routing.handlers.tickets.markup import SIGNED, as_quote
from routing.handlers.tickets.steps import (
    MERGED,
    Create,
    Delete,
    Edit,
    Post,
    Step,
    StepList,
    TicketStep,
    is_so_already,
    writes,
)

TICKETS = "\0"  # Where a phrase names its tickets. No stored text holds this character.


def proposal(
    plan: StepList, gateways: Sequence[TrackerGateway], offers: Sequence[str] = ()
) -> Proposal:
    places = [locate(gateways, step.connection_id) for step in plan.steps if writes(step)]
    own = next((access.connection for _, access in places if access.connection.owner_id), None)
    whose = [f"This would carry the name {plain(own.account)}."] if own else []
    trackers = " and ".join(dict.fromkeys(gateway.name for gateway, _ in places))
    return Proposal(
        title=_title(plan.steps) + (f" in {trackers}" if places and len(gateways) > 1 else ""),
        details="\n\n".join([*offers, *_details(plan.steps), *plan.notes, *whose]),
        payload=plan.model_dump(mode="json"),
        credential_owner_id=own.owner_id if own else None,
    )


def _details(steps: Sequence[Step]) -> list[str]:
    """All that is agreed to, including the whole of any long text."""
    texts: dict[str, list[str]] = {}
    for step in steps:
        if isinstance(step, Create) and not _is_only_signed(step.draft.description):
            texts.setdefault(step.draft.description, []).append(f"“{plain(step.draft.title)}”")
        elif isinstance(step, Post) and step.is_markdown:
            texts.setdefault(step.body, []).append("The comment")
        elif isinstance(step, Edit) and len(step.after.description) > wording.MAX_EXCERPT_LENGTH:
            texts.setdefault(plain(step.after.plain_description), []).append(plain(step.ticket.key))
    quoted = (
        f"{names[0] if len(names) == 1 else 'Each'} would say:\n\n{as_quote(text)}"
        for text, names in texts.items()
    )
    return [wording.bullets([wording.proposed(step) for step in steps]), *quoted]


def _is_only_signed(body: str) -> bool:
    return body.startswith(SIGNED) and "\n" not in body


def _title(steps: Sequence[Step]) -> str:
    """What the author would say to ask for it: "Close ENG-5"."""
    changes = [step for step in steps if writes(step)]
    if not changes:
        return "Read from the tracker"
    changes = [step for step in changes if not is_so_already(step)] or changes
    if created := sum(isinstance(step, Create) for step in changes):
        tickets = "this ticket" if created == 1 else f"{created} tickets"
        more = len(changes) - created
        return f"File {tickets}" + (f" and make {wording.counted(more, 'change')}" if more else "")
    keys = {step.ticket.key for step in changes if isinstance(step, TicketStep)}
    tickets = keys.pop() if len(keys) == 1 else wording.counted(len(keys), "ticket")
    phrases = set(map(_phrase, changes))
    if len(phrases) == 1:
        return phrases.pop().replace(TICKETS, tickets)
    if any(isinstance(step, Delete) for step in changes):
        return f"Change and delete {tickets}"
    return f"Make {len(changes)} changes to {tickets}"


def _phrase(step: Step) -> str:
    if not isinstance(step, Edit):
        return f"Delete {TICKETS}" if isinstance(step, Delete) else f"Comment on {TICKETS}"
    attribute, after = step.field, step.after
    new, held = wording.value(after, attribute), getattr(after, attribute)
    if attribute == "archived":
        return f"{'Archive' if held else 'Restore'} {TICKETS}"
    if attribute == "status" and after.status.stage is Stage.DONE:
        return f"Close {TICKETS}"
    if attribute in ("status", "cycle", "project", "team") and held:
        return f"Move {TICKETS} to {new}"
    if attribute == "assignees":
        return f"Assign {TICKETS} to {new}" if held else f"Unassign {TICKETS}"
    if attribute == "title":
        return f"Rename {TICKETS}"
    noun = wording.called(attribute)
    if attribute in ("blocked_by", "related", "duplicate_of", "blocks"):
        added = identities(held) - identities(getattr(step.ticket, attribute))
        if not added:
            return f"Change the relations of {TICKETS}"
        others = ", ".join(wording.entry(one) for one in items(held) if one.id in added)
        noun = {"blocks": "blocking", "duplicate_of": "a duplicate of"}.get(attribute, noun)
        return f"Mark {TICKETS} as {noun} {others}"
    if attribute in (*MERGED, "description"):
        return f"Change the {noun} of {TICKETS}"
    return (
        f"Set the {noun} of {TICKETS} to {new}"
        if identities(held)
        else f"Clear the {noun} of {TICKETS}"
    )
