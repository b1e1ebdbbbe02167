"""Linear's JSON to Relay's values, and back. Inputs hold only the fields that are named here."""

from typing import Any

from integrations.plain_text import as_text
from integrations.tracker import (
    Draft,
    Label,
    Member,
    Named,
    Priority,
    Query,
    Stage,
    Status,
    Subtask,
    Team,
    Ticket,
    TicketComment,
    missing,
)

STAGES = {  # In workflow order.
    "triage": Stage.BACKLOG,
    "backlog": Stage.BACKLOG,
    "unstarted": Stage.TODO,
    "started": Stage.STARTED,
    "completed": Stage.DONE,
    "canceled": Stage.CANCELED,
    "duplicate": Stage.CANCELED,
}


def team(node: Any) -> Team:
    return Team(id=node["id"], name=node["name"], key=node["key"], area_id=node["id"])


def status(node: Any) -> Status:
    return Status(id=node["id"], name=node["name"], stage=STAGES.get(node["type"], Stage.STARTED))


def label(node: Any) -> Label:
    return Label(id=node["id"], name=node["name"])


def member(node: Any) -> Member:
    return Member(
        id=node["id"],
        name=node["name"],
        email=node["email"],
        handle=node["displayName"],
        guest=node["guest"],
        is_app=node["app"],
    )


def ticket(node: Any) -> Ticket:
    assignee = node["assignee"]
    return Ticket(
        id=node["id"],
        key=node["identifier"],
        title=node["title"],
        url=node["url"],
        team=team(node["team"]),
        status=status(node["state"]),
        assignees=(Named(id=assignee["id"], name=assignee["name"]),) if assignee else (),
        priority=Priority.from_number(int(node["priority"])),
        due=node["dueDate"],
        labels=tuple(map(label, node["labels"]["nodes"])),
        archived=bool(node["archivedAt"]),
        description=as_text(node.get("description") or ""),
    )


def subtask(node: Any) -> Subtask:
    return Subtask(key=node["identifier"], title=node["title"])


def comment(node: Any) -> TicketComment:
    author = node["user"]["name"] if node["user"] else "An integration"
    return TicketComment(
        id=node["id"], author=author, body=as_text(node["body"]), created=node["createdAt"]
    )


def issue_filter(query: Query, team_ids: list[str]) -> dict[str, Any]:
    types = [name for name, stage in STAGES.items() if stage in query.stages]
    return _filled(
        team={"id": {"in": team_ids}},
        assignee=_filled(id=_filled(eq=query.assignee_id), null=query.unassigned),
        state=_filled(name=query.statuses and {"in": query.statuses}, type=types and {"in": types}),
        labels=query.label and {"some": {"name": {"eq": query.label}}},
        priority=query.priority and {"eq": query.priority.number},
        updatedAt=query.updated_since and {"gte": query.updated_since.isoformat()},
        dueDate=_filled(
            gte=query.due_from and str(query.due_from), lte=query.due_until and str(query.due_until)
        ),
    )


def create_input(draft: Draft, key: str) -> dict[str, Any]:
    return _filled(
        id=key,
        teamId=draft.team.id,
        title=draft.title,
        description=draft.description,
        assigneeId=draft.assignee and draft.assignee.id,
        priority=draft.priority.number,
        dueDate=draft.due and str(draft.due),
        labelIds=[label.id for label in draft.labels],
    )


def update_input(before: Ticket, after: Ticket) -> dict[str, Any]:
    old, new = _fields(before), _fields(after)
    return {name: value for name, value in new.items() if value != old[name]} | _filled(
        addedLabelIds=missing(after.labels, before.labels),
        removedLabelIds=missing(before.labels, after.labels),
    )


def _fields(ticket: Ticket) -> dict[str, Any]:
    return {
        "title": ticket.title,
        "stateId": ticket.status.id,
        "assigneeId": ticket.assignees[0].id if ticket.assignees else None,
        "priority": ticket.priority.number,
        "dueDate": ticket.due and str(ticket.due),
    }


def _filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
