"""Takes each step that writes, once, and overwrites nothing that changed after it was matched."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from integrations.errors import NotFound, Permanent
from integrations.tracker import Subtask, Ticket, Tracker
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import drafting, wording
from routing.handlers.tickets.gateways import TrackerGateway, locate
from routing.handlers.tickets.steps import (
    NEW,
    Create,
    Delete,
    Edit,
    Post,
    Step,
    TicketStep,
    rebased,
)
from routing.handlers.tickets.subtasks import descendants
from routing.jobs import effects
from routing.models import Effect

Result = dict[str, Any]
Write = Create | Post | Edit | Delete


class Writer:
    """An effect's result holds the `line` that reports it, and the step that would `undo` it."""

    def __init__(self, context: HandlerContext, gateways: Sequence[TrackerGateway]) -> None:
        self._context = context
        self._gateways = gateways
        self._current: dict[str, Ticket] = {}
        self._descendants: dict[str, tuple[Subtask, ...]] = {}
        self._created: dict[str, Ticket] = {}
        self._deleted_with_parent: set[str] = set()

    def current(self, step: TicketStep) -> Ticket:
        """The step's ticket as it is now. It is fetched once, then kept in step with each write."""
        if step.ticket.id.startswith(NEW):
            if step.ticket.id not in self._created:
                raise Permanent("The ticket was not created.")
            return self.current(step.model_copy(update={"ticket": self._created[step.ticket.id]}))
        ticket_id, (gateway, access) = step.ticket.id, locate(self._gateways, step.connection_id)
        with gateway.using(access):
            if ticket_id not in self._current:
                self._current[ticket_id] = access.tracker.get(ticket_id)
            ticket = self._current[ticket_id]
            if not isinstance(step, Delete):
                return ticket
            if ticket_id not in self._descendants:
                self._descendants[ticket_id] = descendants(access.tracker, ticket)
            return ticket.replace(subtasks=self._descendants[ticket_id])

    def write(self, step: Write, *, name: str) -> Effect:
        """`name` ends with the step's index, by which later steps know a ticket it creates."""

        def send(key: str) -> Result:
            gateway, access = locate(self._gateways, step.connection_id)
            with gateway.using(access):
                return self._send(access.tracker, step, key)

        def look(key: str, since: datetime) -> Result | None:
            return self._look(
                locate(self._gateways, step.connection_id)[1].tracker, step, key, since
            )

        effect = effects.perform(
            self._context.decision,
            name,
            summary=wording.proposed(step),
            send=send,
            look=look,
            repeatable=self._is_repeatable(step),
            ticket=""
            if isinstance(step, Create) or step.ticket.id.startswith(NEW)
            else step.ticket.key,
        )
        if "created" in effect.result:
            ticket = Ticket.model_validate(effect.result["created"])
            self._created[NEW + name.rpartition(":")[2]] = ticket
            effect.ticket, effect.summary = ticket.key, effect.result["line"]
            effect.save(update_fields=["ticket", "summary"])
        if isinstance(step, Delete) and effect.state == Effect.State.DONE:
            self._deleted_with_parent.update(one.key for one in step.ticket.subtasks)
        return effect

    def _is_repeatable(self, step: Write) -> bool:
        with suppress(Permanent):  # With the connection gone, sending fails and says so.
            if locate(self._gateways, step.connection_id)[1].tracker.deduplicates:
                return True
        return isinstance(step, Edit | Delete)

    def _send(self, tracker: Tracker, step: Write, key: str) -> Result:
        if isinstance(step, Create):
            return _created(step, tracker.create(step.draft, key=key))
        try:
            current = self.current(step)
            if not step.ticket.id.startswith(NEW) and (fields := step.outdated_by(current)):
                raise Permanent(f"It has changed since: {changes_since(step, current, fields)}.")
            match step:
                case Post():
                    body = drafting.signed(self._context, drafting.as_typed(step.body))
                    tracker.comment(current.id, body, key=key)
                case Edit():
                    tracker.update(current, step.applied_to(current))
                    self._current[current.id] = step.applied_to(current)
                case Delete():
                    tracker.delete(current)
                    del self._current[current.id]
        except NotFound:
            if isinstance(step, Delete) and step.ticket.key in self._deleted_with_parent:
                return _result(step)
            raise
        return _result(rebased(step, current))

    def _look(self, tracker: Tracker, step: Write, key: str, since: datetime) -> Result | None:
        if isinstance(step, Create):
            ticket = tracker.find_created(step.draft, key=key, since=since)
            return _created(step, ticket) if ticket else None
        try:
            current = self.current(step)
        except NotFound:
            return _result(step) if isinstance(step, Delete) else None
        if isinstance(step, Post) and tracker.find_comment(current.id, key=key, since=since):
            return _result(rebased(step, current))
        if isinstance(step, Edit) and step.is_done_on(current):
            return _result(rebased(step, self._created.get(step.ticket.id, step.ticket)))
        return None


def changes_since(step: TicketStep, current: Ticket, fields: Sequence[str]) -> str:
    """In plain text."""
    return "; ".join(wording.difference(field, step.ticket, current) for field in fields)


def _result(step: Step) -> Result:
    result: Result = {"line": wording.done(step)}
    if isinstance(step, Edit) and step.is_done_on(step.ticket):
        result["unchanged"] = True
    elif isinstance(step, Edit):
        result["undo"] = step.reversed().model_dump(mode="json")
    return result


def _created(step: Create, ticket: Ticket) -> Result:
    ticket = ticket.replace(description="")
    return {
        "line": f"Created {wording.line(ticket)}",
        "created": ticket.model_dump(mode="json"),
        "undo": Delete(connection_id=step.connection_id, ticket=ticket).model_dump(mode="json"),
    }
