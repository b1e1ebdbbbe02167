"""Turns a request's operations into a fixed list of steps. It only reads."""

from collections.abc import Sequence

from integrations import operations as op
from integrations.errors import Permanent
from integrations.tracker import Draft, Priority, Query, Stage, Status, Ticket
from routing.handlers.case import Case
from routing.handlers.pm import drafting
from routing.handlers.pm.asking import ask, squashed
from routing.handlers.pm.desks import Desk, Found, locate
from routing.handlers.pm.steps import (
    MATTERS_TO_A_DELETE,
    MOST_STEPS,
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
from routing.handlers.pm.subjects import Subjects, home_ticket_id, means_it
from routing.handlers.pm.values import Values, names_tracker

TOO_MANY = f"I do at most {MOST_STEPS} things for one request, and that is more. Please narrow it."
FILTERED_FIELDS = {
    "assignee": "assignees",
    "status": "status",
    "label": "labels",
    "priority": "priority",
    "due": "due",
}
NO_STATUS_YET = Status(id="", name="New", stage=Stage.BACKLOG)


class Resolver:
    """Raises Unclear with a question, or Permanent with what cannot be done."""

    def __init__(self, case: Case, desks: Sequence[Desk]) -> None:
        self.case = case
        self.desks = desks
        self.subjects = Subjects(case, desks)
        self.steps: list[Step] = []
        self._previous: list[Found] = []
        self._planned: dict[str, Ticket] = {}  # By id, as the steps so far would leave them.
        self._filtered: dict[op.TicketFilter, list[Found]] = {}

    def resolve(self, operations: Sequence[op.Operation]) -> list[Step]:
        if len(operations) > MOST_STEPS:
            raise Permanent(TOO_MANY)
        for operation in operations:
            self._add(operation)
            if len(self.steps) > MOST_STEPS:
                raise Permanent(TOO_MANY)
        return self.steps

    def _add(self, operation: op.Operation) -> None:
        match operation:
            case op.SearchTickets(query=words):
                text = self.case.answers.get("search", words).strip()
                if not text:
                    raise ask("What should I search for?", about="search")
                self._find(self.subjects.desk(), Query(), text)
            case op.ListTickets(filter=wanted) | op.GetTicket(ticket=op.TicketFilter() as wanted):
                desk = self.subjects.desk(wanted.team)
                self._find(desk, Values(self.case, desk).query(wanted))
            case op.CreateTicket():
                self._create(operation)
            case _:
                self._previous = self._targets(operation.ticket)
                for target in self._previous:
                    step = self._step(operation, target)
                    if step not in self.steps or isinstance(step, Edit):
                        self.steps.append(step)

    def _find(self, desk: Desk, query: Query, text: str = "") -> None:
        connection_id = desk.accesses[-1].connection.pk
        self.steps.append(Find(connection_id=connection_id, query=query, text=text))

    def _create(self, operation: op.CreateTicket) -> None:
        default = self.case.thread.channel.default_team
        desk = self.subjects.desk(operation.team or default)
        values = Values(self.case, desk)
        named = "" if names_tracker(operation.team) else operation.team
        applies = self.case.thread.channel.default_tracker in ("", desk.service)
        team = values.team(named or (default if applies else ""))
        access = desk.teams()[team]
        labels = (values.label(one, access.labels(team), team.name) for one in operation.labels)
        draft = Draft(
            team=team,
            title=drafting.new_title(self.case, operation),
            description=drafting.description(self.case, operation),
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
            **draft.model_dump(exclude={"description", "assignee"}),
        )
        self.steps.append(Create(connection_id=access.connection.pk, draft=draft))
        self._previous = [Found(access, future)]

    def _targets(self, wanted: str | op.TicketFilter) -> list[Found]:
        if isinstance(wanted, op.TicketFilter):
            if wanted not in self._filtered:
                self._filtered[wanted] = self._all_that_fit(wanted)
            return self._filtered[wanted]
        if means_it(wanted) and self._previous:
            return self._previous
        if means_it(wanted) and home_ticket_id(self.case):
            return [self.subjects.home()]
        return [self.subjects.ticket(wanted)]

    def _all_that_fit(self, wanted: op.TicketFilter) -> list[Found]:
        desk = self.subjects.desk(wanted.team)
        hits, listing = desk.find(Values(self.case, desk).query(wanted), "", limit=MOST_STEPS)
        if listing.cut:
            raise Permanent(TOO_MANY)
        if listing.partial:
            raise Permanent(
                f"{desk.name} has too many tickets for me to find all that fit. Please name a list."
            )
        if not hits:
            raise Permanent(f"No ticket in {desk.name} fits that, so I did nothing.")
        return hits

    def _step(self, operation: op.TicketOperation, target: Found) -> Step:
        connection_id, ticket = target.access.connection.pk, target.ticket
        relies_on: tuple[str, ...] = ()
        if isinstance(wanted := operation.ticket, op.TicketFilter):
            relies_on = tuple(
                field for name, field in FILTERED_FIELDS.items() if getattr(wanted, name)
            )
            if isinstance(operation, op.DeleteTicket):  # A list does not say what its subtasks are.
                ticket = target.access.tracker.get(ticket.id)
        ticket = self._planned.get(ticket.id, ticket).replace(
            description="", subtasks=ticket.subtasks
        )
        match operation:
            case op.GetTicket():
                return Show(connection_id=connection_id, ticket=ticket)
            case op.DeleteTicket():
                relies_on = tuple(dict.fromkeys(relies_on + MATTERS_TO_A_DELETE))
                return Delete(connection_id=connection_id, ticket=ticket, relies_on=relies_on)
            case op.Comment():
                body = self.case.answers.get("comment", operation.body).strip()
                if not body:
                    raise ask("What should the comment say?", about="comment")
                kind = Say if ticket.id == home_ticket_id(self.case) else Post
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
        values = Values(self.case, locate(self.desks, access.connection.pk)[0])
        match operation:
            case op.SetStatus(status=words):
                if squashed(words) in ("open", "reopen") and ticket.status.stage is Stage.STARTED:
                    return "status", ticket.status  # It is open, and must not lose its place.
                return "status", values.status(words, access.statuses(team), team.name)
            case op.SetAssignee(assignee=words):
                assignee = values.assignee(words)
                return "assignees", (assignee,) if assignee else ()
            case op.SetPriority(priority=words):
                return "priority", values.priority(words)
            case op.SetDueDate(due=words):
                return "due", values.due(words)
            case op.SetTitle(title=words):
                return "title", drafting.title(self.case, words)
            case op.AddLabel(label=words) | op.RemoveLabel(label=words):
                known = list(dict.fromkeys([*ticket.labels, *access.labels(team)]))
                label = values.label(words, known, team.name)
                if isinstance(operation, op.AddLabel):
                    return "labels", tuple(dict.fromkeys([*ticket.labels, label]))
                return "labels", tuple(one for one in ticket.labels if one != label)
            case op.ArchiveTicket() | op.RestoreTicket():
                return "archived", isinstance(operation, op.ArchiveTicket)
        raise TypeError(f"{type(operation).__name__} is not a change of one field.")
