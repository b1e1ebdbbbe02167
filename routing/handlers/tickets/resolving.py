"""Turns a request's operations into a fixed list of steps. It only reads."""

from collections.abc import Sequence

from integrations.errors import Permanent
from integrations.tracker import Draft, Priority, Query, Stage, Status, Ticket
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import drafting
from routing.handlers.tickets.asking import ask, by_name, squashed
from routing.handlers.tickets.gateways import Found, TrackerGateway, locate
from routing.handlers.tickets.steps import (
    MATTERS_TO_A_DELETE,
    MAX_STEPS,
    NEW,
    Create,
    Delete,
    Edit,
    Find,
    Post,
    Say,
    Show,
    Step,
)
from routing.handlers.tickets.subjects import Subjects, home_ticket_id, means_it, means_them
from routing.handlers.tickets.subtasks import descendants
from routing.handlers.tickets.values import names_tracker
from routing.understand import old_operations as op
from routing.understand.grammar.create import asks_for_a_bug

TOO_MANY = f"I do at most {MAX_STEPS} things for one request, and that is more. Please narrow it."
FILTERED_FIELDS = {
    "assignee": "assignees",
    "status": "status",
    "label": "labels",
    "priority": "priority",
    "due": "due",
}
REOPEN = ("open", "reopen")
NO_STATUS_YET = Status(id="", name="New", stage=Stage.BACKLOG)


class Resolver:
    """Raises Unclear with a question, or Permanent with what cannot be done."""

    def __init__(self, context: HandlerContext, gateways: Sequence[TrackerGateway]) -> None:
        self.context = context
        self.gateways = gateways
        self.subjects = Subjects(context, gateways)
        self.steps: list[Step] = []
        self._previous: list[Found] = []
        self._planned: dict[str, Ticket] = {}  # By id, as the steps so far would leave them.
        self._narrowed: dict[op.TicketFilter, op.TicketFilter] = {}
        self._filtered: dict[op.TicketFilter, list[Found]] = {}

    def resolve(self, operations: Sequence[op.Operation]) -> list[Step]:
        if len(operations) > MAX_STEPS:
            raise Permanent(TOO_MANY)
        for operation in operations:
            self._add(operation)
            if len(self.steps) > MAX_STEPS:
                raise Permanent(TOO_MANY)
        if operations and not self.steps:
            raise Permanent("Every ticket that fits is like that already, so I did nothing.")
        return self.steps

    def _add(self, operation: op.Operation) -> None:
        match operation:
            case op.SearchTickets(query=words):
                text, gateways = self.subjects.placed(
                    self.context.answers.get("search", words).strip()
                )
                if not text:
                    raise ask("What should I search for?", about="search")
                self._find(self.subjects.gateway(among=gateways), Query(), text)
            case op.ListTickets(filter=wanted) | op.GetTicket(ticket=op.TicketFilter() as wanted):
                gateway = self.subjects.gateway(wanted.team)
                self._find(gateway, self.subjects.values(gateway).query(wanted))
            case op.CreateTicket():
                self._create(operation)
            case _:
                self._apply(operation)

    def _apply(self, operation: op.TicketOperation) -> None:
        if isinstance(wanted := operation.ticket, op.TicketFilter):
            if isinstance(operation, op.RestoreTicket):
                raise Permanent("I can't list archived tickets. Please name each one to restore.")
            wanted = self._narrowed.setdefault(wanted, _narrowed(wanted, operation))
            operation = operation.model_copy(update={"ticket": wanted})
        self._previous = self._targets(wanted)
        for target in self._previous:
            step = self._step(operation, target)
            if isinstance(step, Edit):  # One that changes nothing is shown only if it was named.
                is_needed = isinstance(wanted, str) or not step.is_done_on(step.ticket)
            else:
                is_needed = step not in self.steps
            if is_needed:
                self.steps.append(step)

    def _find(self, gateway: TrackerGateway, query: Query, text: str = "") -> None:
        connection_id = gateway.accesses[-1].connection.pk
        self.steps.append(Find(connection_id=connection_id, query=query, text=text))

    def _create(self, operation: op.CreateTicket) -> None:
        default = self.context.thread.channel.default_team
        gateway = self.subjects.gateway(operation.team or default)
        values = self.subjects.values(gateway)
        named = "" if names_tracker(operation.team) else operation.team
        applies = self.context.thread.channel.default_tracker in ("", gateway.service)
        team = values.team(named or (default if applies else ""))
        access = gateway.teams()[team]
        labels = [values.label(one, access.labels(team), team.name) for one in operation.labels]
        is_first = not any(isinstance(step, Create) for step in self.steps)
        if is_first and asks_for_a_bug(self.context.original.text):
            labels += by_name("bug", access.labels(team))[:1]
        draft = Draft(
            team=team,
            title=drafting.new_title(self.context, operation),
            description=drafting.description(self.context, operation),
            assignee=values.assignee(operation.assignee),
            priority=values.priority(operation.priority) if operation.priority else Priority.NONE,
            due=values.due(operation.due),
            labels=tuple(dict.fromkeys(labels)),
        )
        future = Ticket(
            id=f"{NEW}{len(self.steps)}",
            key="The new ticket",
            url="",
            status=NO_STATUS_YET,
            assignees=(draft.assignee,) if draft.assignee else (),
            **draft.model_dump(exclude={"description", "assignees", "status"}),
        )
        self.steps.append(Create(connection_id=access.connection.pk, draft=draft))
        self._previous = [Found(access, future)]

    def _targets(self, wanted: str | op.TicketFilter) -> list[Found]:
        if isinstance(wanted, op.TicketFilter):
            if wanted not in self._filtered:
                self._filtered[wanted] = self._all_that_fit(wanted)
            return self._filtered[wanted]
        if (means_it(wanted) or means_them(wanted)) and self._previous:
            return self._previous
        if means_them(wanted) and (listed := self.subjects.listed()):
            return listed
        if means_it(wanted) and home_ticket_id(self.context):
            return [self.subjects.home()]
        return [self.subjects.ticket(wanted)]

    def _all_that_fit(self, wanted: op.TicketFilter) -> list[Found]:
        gateway = self.subjects.gateway(wanted.team)
        hits, listing = gateway.find(
            self.subjects.values(gateway).query(wanted), "", limit=MAX_STEPS
        )
        if listing.cut:
            raise Permanent(TOO_MANY)
        if listing.partial:
            raise Permanent(
                f"{gateway.name} has too many tickets to find all that fit. Please name a list."
            )
        if not hits:
            kind = f"{wanted.status} ticket" if wanted.status in ("open", "closed") else "ticket"
            raise Permanent(f"No {kind} in {gateway.name} fits that, so I did nothing.")
        return hits

    def _step(self, operation: op.TicketOperation, target: Found) -> Step:
        connection_id, ticket = target.access.connection.pk, target.ticket
        relies_on: tuple[str, ...] = ()
        if isinstance(wanted := operation.ticket, op.TicketFilter):
            relies_on = tuple(
                field for name, field in FILTERED_FIELDS.items() if getattr(wanted, name)
            )
        ticket = self._planned.get(ticket.id, ticket).replace(description="")
        match operation:
            case op.GetTicket():
                return Show(connection_id=connection_id, ticket=ticket)
            case op.DeleteTicket():
                if not ticket.id.startswith(NEW):  # A list does not say what its subtasks are.
                    tracker = target.access.tracker
                    ticket = ticket.replace(subtasks=descendants(tracker, tracker.get(ticket.id)))
                relies_on = tuple(dict.fromkeys(relies_on + MATTERS_TO_A_DELETE))
                return Delete(connection_id=connection_id, ticket=ticket, relies_on=relies_on)
            case op.Comment():
                body = self.context.answers.get("comment", operation.body).strip()
                if not body:
                    raise ask("What should the comment say?", about="comment")
                kind = Say if ticket.id == home_ticket_id(self.context) else Post
                return kind(
                    connection_id=connection_id, ticket=ticket, body=body, relies_on=relies_on
                )
        field, value = self._change(operation, Found(target.access, ticket))
        self._planned[ticket.id] = after = ticket.replace(**{field: value})
        return Edit(
            connection_id=connection_id,
            ticket=ticket,
            field=field,
            after=after,
            relies_on=relies_on,
        )

    def _change(self, operation: op.TicketOperation, target: Found) -> tuple[str, object]:
        access, ticket, team = target.access, target.ticket, target.ticket.team
        values = self.subjects.values(locate(self.gateways, access.connection.pk)[0])
        match operation:
            case op.SetStatus(status=words):
                return "status", values.new_status(words, ticket, access.statuses(team))
            case op.SetAssignee(assignee=words, remove=whom) if whom:
                leaving, coming = values.person(whom), values.assignee(words)
                staying = tuple(one for one in ticket.assignees if one.id != leaving.id)
                if staying == ticket.assignees:
                    raise Permanent(
                        f"{ticket.key} is not assigned to {leaving.name}, so I did nothing."
                    )
                return "assignees", tuple(dict.fromkeys(filter(None, (*staying, coming))))
            case op.SetAssignee(assignee=words):
                assignee = values.assignee(words)
                if assignee and len(ticket.assignees) > 1:  # They may have meant "as well".
                    self.subjects.guesses.append(words)
                return "assignees", (assignee,) if assignee else ()
            case op.SetPriority(priority=words):
                return "priority", values.priority(words)
            case op.SetDueDate(due=words):
                return "due", values.due(words)
            case op.SetTitle(title=words):
                return "title", drafting.title(self.context, words)
            case op.AddLabel(label=words) | op.RemoveLabel(label=words):
                known = list(dict.fromkeys([*ticket.labels, *access.labels(team)]))
                label = values.label(words, known, team.name)
                if isinstance(operation, op.AddLabel):
                    return "labels", tuple(dict.fromkeys([*ticket.labels, label]))
                return "labels", tuple(one for one in ticket.labels if one != label)
            case op.ArchiveTicket() | op.RestoreTicket():
                return "archived", isinstance(operation, op.ArchiveTicket)
        raise TypeError(f"{type(operation).__name__} is not a change of one field.")


def _narrowed(wanted: op.TicketFilter, operation: op.TicketOperation) -> op.TicketFilter:
    """Whoever moves "my bugs" to In Review does not mean those that they fixed last year."""
    if wanted.status or isinstance(operation, op.ArchiveTicket | op.DeleteTicket):
        return wanted
    reopens = isinstance(operation, op.SetStatus) and squashed(operation.status) in REOPEN
    return wanted.model_copy(update={"status": "closed" if reopens else "open"})
