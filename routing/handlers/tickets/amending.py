"""While a new ticket's card waits, "make it urgent" or "call it X" changes that ticket."""

from collections.abc import Sequence

from integrations.operations import ChangeTicket, Operation
from routing.conversations import scope
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import filing
from routing.handlers.tickets.gateways import Found, locate
from routing.handlers.tickets.selecting import Selector
from routing.handlers.tickets.steps import Create, StepList
from routing.models import Approval, Decision
from routing.router import Route

ABOUT_TICKETS = (Route.PM_READ, Route.PM_DO, Route.PM_WRITE)


def waiting_card(context: HandlerContext, operations: Sequence[Operation]) -> Approval | None:
    """The author's card for one new ticket, if it is what these changes must be about."""
    if not (context.message.pk and context.turns):
        return None
    if not all(isinstance(one, ChangeTicket) and _names_none(one, context) for one in operations):
        return None
    earlier = Decision.objects.filter(message__in=scope.conversation(context.message))
    last = earlier.filter(route__in=ABOUT_TICKETS).order_by("pk").last()
    if last is None or last.author_id != context.author.pk or last.waits:
        return None
    card = last.approvals.filter(state=Approval.State.PENDING).first()
    return card if card and [one["kind"] for one in card.payload["steps"]] == ["create"] else None


def amended(
    selector: Selector, card: Approval, operations: Sequence[Operation]
) -> tuple[Create, filing.NewTicket]:
    [step] = StepList.model_validate(card.payload).steps
    assert isinstance(step, Create)
    changes = [one.change for one in operations if isinstance(one, ChangeTicket)]
    new = filing.NewTicket(selector, changes)
    access = locate(selector.gateways, step.connection_id)[1]
    ticket = new.with_changes(Found(access, filing.stand_in_for(step.draft)), changes).ticket
    return step.model_copy(update={"draft": filing.draft_of(ticket, ticket.description)}), new


def _names_none(operation: ChangeTicket, context: HandlerContext) -> bool:
    """A key that the author did not type was taken from the thread, to stand for "it"."""
    wanted, text = operation.tickets, context.original.text
    typed = [key for key in wanted.keys if key.rpartition("-")[2] in text or "/" in key]
    return not (typed or wanted.description or wanted.conditions or len(wanted.keys) > 1)
