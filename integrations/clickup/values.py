"""ClickUp's JSON to Relay's values, and back. Bodies hold only the fields that are named here."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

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

STAGES = {"open": Stage.TODO, "unstarted": Stage.TODO, "done": Stage.DONE, "closed": Stage.DONE}
GUEST_ROLE = 4
MARK = re.compile(r"Relay ref [0-9a-f]{12}\s*$")


def mark(key: str) -> str:
    """ClickUp takes no id from its clients, so whatever Relay writes ends with this."""
    return f"Relay ref {key[-12:]}"


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def moment(stamp: str | int, zone: tzinfo = UTC) -> datetime:
    return datetime.fromtimestamp(int(stamp) / 1000, zone)


def team(node: Any, space_id: str, folder: str = "") -> Team:
    return Team(id=str(node["id"]), name=node.get("name", ""), area_id=str(space_id), folder=folder)


def status(node: Any) -> Status:
    name = node["status"]
    return Status(id=name, name=name, stage=STAGES.get(node["type"], Stage.STARTED))


def label(node: Any) -> Label:
    return Label(id=node["name"], name=node["name"])


def member(node: Any) -> Member:
    email = node.get("email") or ""
    name = node.get("username") or email  # Someone who was only invited has no name yet.
    return Member(id=str(node["id"]), name=name, email=email, guest=node.get("role") == GUEST_ROLE)


def ticket(node: Any, zone: tzinfo) -> Ticket:
    return Ticket(
        id=node["id"],
        key=_key(node),
        title=node["name"],
        url=node["url"],
        team=team(node["list"], node["space"]["id"]),
        status=status(node["status"]),
        assignees=tuple(Named(id=one.id, name=one.name) for one in map(member, node["assignees"])),
        priority=Priority.from_number(int(node["priority"]["id"]) if node["priority"] else 0),
        due=moment(node["due_date"], zone).date() if node["due_date"] else None,
        labels=tuple(map(label, node["tags"])),
        archived=node.get("archived", False),
        description=node.get("text_content") or node.get("description") or "",
    )


def subtask(node: Any) -> Subtask:
    return Subtask(key=_key(node), title=node["name"])


def comment(node: Any) -> TicketComment:
    return TicketComment(
        id=str(node["id"]),
        author=member(node["user"]).name,
        body=MARK.sub("", node["comment_text"]).strip(),
        created=moment(node["date"]),
    )


def task_filter(query: Query, zone: tzinfo) -> dict[str, Any]:
    """As much of the query as ClickUp can apply. `Query.fits` does the rest."""
    day = timedelta(1)
    fields = {
        "statuses[]": query.statuses,
        "assignees[]": query.assignee_id,
        "tags[]": query.label,
        "due_date_gt": query.due_from and _noon(query.due_from - day, zone),
        "due_date_lt": query.due_until and _noon(query.due_until + day, zone),
        "date_updated_gt": query.updated_since and milliseconds(query.updated_since),
        "include_closed": not query.stages or Stage.DONE in query.stages,
    }
    return {name: value for name, value in fields.items() if value}


def create_body(draft: Draft, key: str, zone: tzinfo) -> dict[str, Any]:
    fields = {
        "name": draft.title,
        "markdown_content": f"{draft.description}\n\n{mark(key)}".lstrip(),
        "assignees": draft.assignee and [int(draft.assignee.id)],
        "priority": draft.priority.number,
        "due_date": draft.due and _noon(draft.due, zone),
        "tags": [label.name for label in draft.labels],
    }
    return {name: value for name, value in fields.items() if value}


def update_body(before: Ticket, after: Ticket, zone: tzinfo) -> dict[str, Any]:
    old, new = _fields(before, zone), _fields(after, zone)
    body = {name: value for name, value in new.items() if value != old[name]}
    added = missing(after.assignees, before.assignees)
    removed = missing(before.assignees, after.assignees)
    if added or removed:
        body["assignees"] = {"add": list(map(int, added)), "rem": list(map(int, removed))}
    return body


def _fields(ticket: Ticket, zone: tzinfo) -> dict[str, Any]:
    return {
        "name": ticket.title,
        "status": ticket.status.name,
        "priority": ticket.priority.number or None,
        "due_date": ticket.due and _noon(ticket.due, zone),
        "archived": ticket.archived,
    }


def _key(node: Any) -> str:
    return node.get("custom_id") or node["id"]


def _noon(day: date, zone: tzinfo) -> int:
    """ClickUp reads a date in the account's time zone. Noon is on that day whatever it assumes."""
    return milliseconds(datetime.combine(day, time(12), zone))
