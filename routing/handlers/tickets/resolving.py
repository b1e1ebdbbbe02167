"""Turns a request's operations into a fixed list of steps. It only reads."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from integrations import operations as op
from integrations.chat import plain
from integrations.errors import Permanent
from integrations.ticket_fields import FIELDS, ValueType
from integrations.tracker import TICKET_KEY, Ticket
from routing.approvals import CardOption
from routing.handlers.context import HandlerContext, ShownChange
from routing.handlers.tickets import amending, drafting, filing, listing, markup, undo, wording
from routing.handlers.tickets.asking import Unclear, ask, squashed
from routing.handlers.tickets.changes import Changer
from routing.handlers.tickets.gateways import Found, TrackerGateway
from routing.handlers.tickets.selecting import Selector
from routing.handlers.tickets.steps import (
    MATTERS_TO_A_DELETE,
    MAX_STEPS,
    NEW,
    TOO_MANY,
    Create,
    Delete,
    Edit,
    Post,
    PostInReply,
    Show,
    Step,
    StepList,
    is_so_already,
    stored,
)
from routing.handlers.tickets.subtasks import descendants
from routing.handlers.tickets.thread import home_ticket_id
from routing.handlers.tickets.tidying import tidied, with_implied_parent
from routing.handlers.tickets.values import REOPEN
from routing.models import Approval

MAX_DUPLICATE_CHECKS = 10
DUPLICATE = "duplicate"  # In a request's answers: the ticket to add the thread to.
NOT_IN_LISTS = (ValueType.TICKET, ValueType.LINK, ValueType.TEXT, ValueType.TEAM)


class Resolver:
    """A part that cannot be done goes to `refused`, and a part in doubt to `doubts`."""

    def __init__(self, context: HandlerContext, gateways: Sequence[TrackerGateway]) -> None:
        self.context = context
        self.selector = Selector(context, gateways)
        self.steps: list[Step] = []
        self.shown: list[ShownChange] = []
        self.refused: list[tuple[str, str]] = []  # Each part in words, and why not.
        self.doubts: list[tuple[op.Operation, Unclear]] = []
        self.offers: list[str] = []  # Markdown for the card alone.
        self._notes: list[str] = []
        self._options: list[CardOption] = []
        self._undoes: int | None = None
        self._planned: dict[str, Ticket] = {}  # By id, as the steps so far would leave them.
        self._selected: dict[op.Selection, list[Found]] = {}
        self._wordings: Iterator[tuple[int, drafting.Wording]] = iter(())
        self._needs_whole_tickets = False

    def resolve(self, operations: Sequence[op.Operation]) -> StepList:
        if len(operations) > MAX_STEPS:
            raise Permanent(TOO_MANY)
        if card := amending.waiting_card(self.context, operations):
            return self._amend(card, operations)
        operations = with_implied_parent(operations, self.context.text)
        creates = [one for one in operations if isinstance(one, op.CreateTicket)]
        wordings = drafting.write(self.context, creates) if creates else []
        self._wordings = enumerate(wordings)
        self._needs_whole_tickets = any(map(_needs_whole_ticket, operations))
        # A card that is amended had changed nothing yet.
        if (mistaken := self.context.request.mistaken) and not self.context.request.amends:
            with suppress(Permanent):  # It may never have been done, or have been undone since.
                self._undo(op.UndoChanges(only=mistaken))
        for operation in tidied(operations, new_tickets=len(wordings)):
            try:
                self._add(operation)
            except Unclear as unclear:
                self.doubts.append((operation, unclear))
            except Permanent as error:
                self.refused.append((wording.asked_for(operation), str(error)))
            if len(self.steps) > MAX_STEPS or any(why == TOO_MANY for _, why in self.refused):
                raise Permanent(TOO_MANY)
        return StepList(
            steps=tuple(self.steps),
            notes=tuple(dict.fromkeys(self._refusals() + self._notes)),
            undoes=self._undoes,
            in_part=any(isinstance(one, op.UndoChanges) and one.in_part for one in operations),
            confirm_label="File anyway" if self.offers else "",
            options=tuple(self._options) if len(wordings) == 1 else (),
        )

    def _amend(self, card: Approval, operations: Sequence[op.Operation]) -> StepList:
        try:
            step, new = amending.amended(self.selector, card, operations)
        except Unclear as unclear:
            self.doubts.append((operations[0], unclear))
            return StepList(steps=())
        self.selector.guesses.append(step.draft.title)
        self.refused += [(wording.change_asked_for(one), why) for one, why in new.refused]
        return StepList(steps=(step,), notes=tuple(self._refusals()), replaces=card.pk)

    def _refusals(self) -> list[str]:
        return [f"**Not done:** {plain(part)}. {plain(why)}" for part, why in self.refused]

    def _add(self, operation: op.Operation) -> None:
        match operation:
            case op.ListTickets():
                self.steps.append(listing.step_for(self.selector, operation))
            case op.GetTicket(tickets=wanted):
                self._show(wanted)
            case op.CreateTicket():
                self._create(operation, *next(self._wordings))
            case op.UndoChanges():
                self._undoes = self._undo(operation)
            case _:
                for target in self._targets(operation):
                    try:
                        self._write(operation, target)
                    except Permanent as error:
                        part = wording.asked_for(operation, key=target.ticket.key)
                        self.refused.append((part, str(error)))

    def _show(self, wanted: op.Selection) -> None:
        if wanted.conditions and not (wanted.keys or wanted.description or wanted.one):
            self._add(op.ListTickets(tickets=wanted))
            return
        if wanted == op.Selection(keys=wanted.keys[:1]) and TICKET_KEY.fullmatch(
            "".join(wanted.keys)
        ):
            tickets = self.selector.tickets_called(wanted.keys[0])  # From both trackers.
        else:
            tickets = self.selector.select(wanted, is_open=None if wanted.description else True)
        for found in tickets:
            connection_id = found.access.connection.pk
            self.steps.append(Show(connection_id=connection_id, ticket=stored(found.ticket)))

    def _undo(self, wanted: op.UndoChanges) -> int:
        """Returns the decision that it takes back."""
        decision_id = undo.decision_meant(self.context, wanted)
        steps = undo.steps(self.context, self.selector.gateways, decision_id, wanted)
        if not wanted.in_part:
            self._notes += undo.left_alone(decision_id)
        elif not steps:
            raise Permanent(undo.NOTHING_FITS)
        self._notes += [undo.WHICH_WAS_MEANT] if wanted.implied else []
        for step in steps:
            self.steps.append(step)
            if isinstance(step, Edit):
                self._planned[step.ticket.id] = step.after
        return decision_id

    def _targets(self, operation: op.ChangeTicket | op.Comment | op.DeleteTicket) -> list[Found]:
        """The tickets to act on. A filter such as "my bugs" usually means only open ones."""
        wanted = operation.tickets
        is_open: bool | None = None if isinstance(operation, op.DeleteTicket) else True
        if isinstance(operation, op.ChangeTicket):
            change = operation.change
            if change.field == "archived":
                is_open = None
                if change.mode != "set" and not (wanted.keys or wanted.is_empty):
                    raise Permanent(
                        "I can't list archived tickets. Please name each one by its id."
                    )
            elif change.field == "status" and squashed(str(change.value)) in REOPEN:
                is_open = False
        if wanted not in self._selected:
            found = self.selector.select(wanted, is_open=is_open)
            if self._needs_whole_tickets and not (wanted.keys or wanted.new or wanted.is_empty):
                found = [self.selector.gateway_of(one).in_full(one) for one in found]
            self._selected[wanted] = found
        return self._selected[wanted]

    def _write(
        self, operation: op.ChangeTicket | op.Comment | op.DeleteTicket, target: Found
    ) -> None:
        wanted, connection_id = operation.tickets, target.access.connection.pk
        filtered = (FIELDS[one.field] for one in wanted.conditions if one.field in FIELDS)
        relies_on = tuple(row.attribute for row in filtered if row.type not in NOT_IN_LISTS)
        is_named = bool(wanted.keys or wanted.new or wanted.is_empty)
        if not is_named and not wanted.description:
            relies_on = tuple(dict.fromkeys([*relies_on, "status"]))
        ticket = self._planned.get(target.ticket.id, target.ticket)
        step: Step
        match operation:
            case op.DeleteTicket():
                if not ticket.id.startswith(NEW):
                    ticket = ticket.replace(
                        subtasks=descendants(target.access.tracker, target.ticket)
                    )
                relies_on = tuple(dict.fromkeys(relies_on + MATTERS_TO_A_DELETE))
                step = Delete(
                    connection_id=connection_id, ticket=stored(ticket), relies_on=relies_on
                )
                shown: Iterable[tuple[str, str]] = [("deleted", "yes")]
            case op.Comment():
                body = self._comment(operation)
                kind = PostInReply if ticket.id == home_ticket_id(self.context) else Post
                step = kind(
                    connection_id=connection_id,
                    ticket=stored(ticket),
                    body=body,
                    relies_on=relies_on,
                )
                shown = [("comment", body)]
            case op.ChangeTicket():
                changed = Changer(self.selector, Found(target.access, ticket)).apply(
                    operation.change
                )
                after = target.access.tracker.prepare(ticket, changed.after)
                name, shown = changed.field.attribute, changed.shown
                step = Edit(
                    connection_id=connection_id,
                    ticket=stored(ticket, name),
                    field=name,
                    after=stored(after, name),
                    relies_on=relies_on,
                )
                # One that changes nothing is mentioned only if the author named the ticket.
                if is_so_already(step) and not (is_named or wanted.description):
                    return
                self._planned[ticket.id] = after
                step = self._joined(step)
        if step not in self.steps:
            self.steps.append(step)
            self._record(ticket, shown)

    def _joined(self, step: Edit) -> Edit:
        """Taking one person off a ticket and putting another on is one change."""
        earlier = [
            one for one in self.steps if isinstance(one, Edit) and one.ticket.id == step.ticket.id
        ]
        if not (earlier and earlier[-1].field == step.field == "assignees"):
            return step
        self.steps.remove(earlier[-1])
        return step.model_copy(update={"ticket": earlier[-1].ticket})

    def _comment(self, operation: op.Comment) -> str:
        quotes = (one.text for one in self.context.attachments if one.kind == "quote")
        body = self.context.answers.get("comment", operation.body).strip() or "\n".join(quotes)
        if not body:
            raise ask("What should the comment say?", about="comment")
        return body

    def _create(self, operation: op.CreateTicket, index: int, words: drafting.Wording) -> None:
        if key := self.context.answers.get(DUPLICATE):
            self._add_to(self.selector.ticket(key), words, has_fields=bool(operation.changes))
            self.selector.created[index] = self.selector.ticket(key)
            return
        key, about = f"new{index + 1}", f"title:{operation.title}{index or ''}"
        title = drafting.checked_title(self.context, words.title, about=about)
        new = filing.NewTicket(self.selector, operation.changes)
        found = new.stand_in(title=title, key=key, step_index=len(self.steps))
        body = "\n\n".join(filter(None, [found.ticket.description, words.body]))
        draft = filing.draft_of(found.ticket, markup.signed(self.context, body))
        self.steps.append(Create(connection_id=found.access.connection.pk, draft=draft))
        self.selector.created[index] = found
        own = [("description", operation.description)] if operation.description else []
        self._record(found.ticket, new.shown + own)
        self.refused += [(wording.change_asked_for(one), why) for one, why in new.refused]
        if words.is_guess and (about not in self.context.answers or self.context.message.private):
            self.selector.guesses.append(title)
        if index < MAX_DUPLICATE_CHECKS and (
            other := filing.likely_duplicate(self.selector, found)
        ):
            self.selector.guesses.append(title)
            self.offers.append(
                f"“{plain(title)}” may be filed already, as {wording.line(other.ticket)}"
            )
            label, answer = f"Add this to {other.ticket.key}", other.ticket.url or other.ticket.key
            self._options.append(CardOption(label=label, about=DUPLICATE, answer=answer))
        self._options.append(CardOption(label="Change title", about=about))
        if new.team_question:
            noun = self.selector.gateway_of(found).team_noun
            self._options.append(CardOption(label=f"Change {noun}", about=new.team_question))

    def _add_to(self, existing: Found, words: drafting.Wording, *, has_fields: bool) -> None:
        """Comment on the likely duplicate, which the author chose over a new ticket."""
        body = f"Reported again: {plain(words.title)}\n\n{words.body}".strip()
        ticket, connection_id = stored(existing.ticket), existing.access.connection.pk
        self.steps.append(
            Post(connection_id=connection_id, ticket=ticket, body=body, is_markdown=True)
        )
        self._record(ticket, [("comment", body)])
        if has_fields:
            self._notes.append(f"I left the fields of {plain(ticket.key)} as they are.")

    def _record(self, ticket: Ticket, shown: Iterable[tuple[str, str]]) -> None:
        for name, to in shown:
            if name == "blocks" and to:
                self.shown.append(ShownChange(ticket=to, field="blocked_by", to=ticket.key))
                continue
            if name in FIELDS and (name == "assignee" or not FIELDS[name].several):
                self.shown = [
                    one for one in self.shown if (one.ticket, one.field) != (ticket.key, name)
                ]
            self.shown.append(ShownChange(ticket=ticket.key, field=name, to=to))


def _needs_whole_ticket(operation: op.Operation) -> bool:
    if isinstance(operation, op.ChangeTicket):
        row = FIELDS.get(operation.change.field)
        return row is not None and row.type in NOT_IN_LISTS
    return isinstance(operation, op.DeleteTicket)
