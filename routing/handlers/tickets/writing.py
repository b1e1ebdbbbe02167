"""Takes each step that writes, once, and overwrites nothing that changed after it was matched."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

from integrations.errors import NotFound, Permanent
from integrations.tracker import RELATIONS, Draft, Subtask, Ticket, TicketRef, Tracker, items, same
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import markup, wording
from routing.handlers.tickets.gateways import TrackerGateway, locate
from routing.handlers.tickets.precedence import Precedence
from routing.handlers.tickets.steps import (
    NEW,
    Create,
    Delete,
    Edit,
    Post,
    TicketStep,
    rebased,
    stored,
)
from routing.handlers.tickets.subtasks import descendants
from routing.jobs import effects
from routing.models import Effect

Result = dict[str, Any]
Write = Create | Post | Edit | Delete
Content = TypeVar("Content", Ticket, Draft)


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
            draft = self._with_created(step.draft)
            return _created(step, draft, tracker.create(draft, key=key))
        try:
            current = self.current(step)
            effects.check_not_withdrawn(self._context.message)  # That read may have taken long.
            if isinstance(step, Edit):
                return self._edit(tracker, self._resolved(step), current)
            _refuse_if_changed(step, current, step.outdated_by(current))
            if isinstance(step, Post):
                body = step.body if step.is_markdown else markup.as_typed(step.body)
                body = markup.signed(self._context, body)
                tracker.comment(current.id, body, key=key)
            else:
                tracker.delete(current)
                del self._current[current.id]
        except NotFound:
            if isinstance(step, Delete) and step.ticket.key in self._deleted_with_parent:
                return {"line": wording.done(step)}
            raise
        return {"line": wording.done(rebased(step, current))}

    def _edit(self, tracker: Tracker, step: Edit, current: Ticket) -> Result:
        precedence = Precedence(self._context, current)
        outdated = step.outdated_by(current)
        _refuse_if_changed(step, current, precedence.not_by_older_requests(outdated))
        if not step.is_done_on(current):
            precedence.refuse_if_overtaken(step)
        after = tracker.prepare(current, step.applied_to(current))
        moved = tracker.update(current, after)
        self._current[current.id] = after = after.replace(key=moved.key, url=moved.url)
        before = current
        if not step.is_done_on(current):  # Undo must cover what a cut-off attempt wrote too.
            written = [name for name in step.fields if same(name, current, step.after)]
            before = current.replace(**{name: getattr(step.ticket, name) for name in written})
        return self._edited(tracker, step, before, after)

    def _edited(self, tracker: Tracker, step: Edit, before: Ticket, after: Ticket) -> Result:
        before, after = stored(before, step.field), stored(after, step.field)
        made = step.model_copy(update={"ticket": before, "after": after})
        result = {"line": wording.done(made), **Precedence(self._context, after).record(step)}
        if made.is_done_on(before):
            return result | {"unchanged": True}
        with suppress(Permanent):  # Then the tracker has no way back.
            tracker.prepare(after, before)
            result["undo"] = made.reversed().model_dump(mode="json")
        return result

    def _look(self, tracker: Tracker, step: Write, key: str, since: datetime) -> Result | None:
        if isinstance(step, Create):
            draft = self._with_created(step.draft)
            ticket = tracker.find_created(draft, key=key, since=since)
            return _created(step, draft, ticket) if ticket else None
        try:
            current = self.current(step)
        except NotFound:
            return {"line": wording.done(step)} if isinstance(step, Delete) else None
        if isinstance(step, Post) and tracker.find_comment(current.id, key=key, since=since):
            return {"line": wording.done(rebased(step, current))}
        if isinstance(step, Edit) and (step := self._resolved(step)).is_done_on(current):
            after = step.after.replace(key=current.key, url=current.url)
            return self._edited(tracker, step, step.ticket, after)
        return None

    def _resolved(self, step: Edit) -> Edit:
        """With the tickets that have been created in place of their stand-ins."""
        before, after = self._with_created(step.ticket), self._with_created(step.after)
        step = step.model_copy(update={"ticket": before, "after": after})
        if step.ticket.id in self._created:
            start = stored(self.current(step), step.field)
            return step.model_copy(update={"ticket": start, "after": step.applied_to(start)})
        return step

    def _with_created(self, content: Content) -> Content:
        def real(ref: TicketRef) -> TicketRef:
            if ref.id.startswith(NEW) and ref.id not in self._created:
                raise Permanent("The ticket that it refers to was not created.")
            return self._created[ref.id].ref if ref.id in self._created else ref

        fields = {}
        for name in ("parent", *RELATIONS):
            if refs := tuple(map(real, items(value := getattr(content, name)))):
                fields[name] = refs if isinstance(value, tuple) else refs[0]
        return content.replace(**fields)


def changes_since(step: TicketStep, current: Ticket, fields: Sequence[str]) -> str:
    """In plain text."""
    return "; ".join(wording.difference(field, step.ticket, current) for field in fields)


def _refuse_if_changed(step: TicketStep, current: Ticket, fields: Sequence[str]) -> None:
    if fields and not step.ticket.id.startswith(NEW):
        raise effects.Obsolete(f"It has changed since: {changes_since(step, current, fields)}.")


def _created(step: Create, draft: Draft, ticket: Ticket) -> Result:
    unmet, ticket = draft.unmet(ticket), stored(ticket)
    return {
        "line": wording.created(ticket, unmet),
        "created": ticket.model_dump(mode="json"),
        "undo": Delete(connection_id=step.connection_id, ticket=ticket).model_dump(mode="json"),
    }
