"""ClickUp's JSON to Relay's values, and back. Bodies hold only the fields that are named here."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any

from integrations.chat import plain
from integrations.clickup import lists
from integrations.clickup.descriptions import MARK, Description, mark
from integrations.tracker import (
    CLOSED,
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
    TicketRef,
    changed_fields,
    missing,
)

STAGES = {"open": Stage.TODO, "unstarted": Stage.TODO, "done": Stage.DONE, "closed": Stage.DONE}
# ClickUp has no type for work that was given up, so only the name tells it from finished work.
GIVEN_UP = re.compile(r"cancel|won.?t|duplicate|reject|abandon|declin|obsolete|invalid", re.I)
FULL_ROLES = (1, 2, 3)  # Owner, admin and member. 4 is a guest.
# The prefix of a time's two filters.
TIME_FILTERS = {
    "due": "due_date",
    "created": "date_created",
    "updated": "date_updated",
    "closed": "date_done",
}
# The fields that one entry of a body sets. `zone` is the account's.
BODY: dict[str, tuple[str, Callable[[Any, tzinfo], Any]]] = {
    "title": ("name", lambda title, zone: title),
    "status": ("status", lambda status, zone: status.name),
    "priority": ("priority", lambda priority, zone: priority.number or None),
    "due": ("due_date", lambda day, zone: _noon(day, zone)),
    "estimate": ("points", lambda points, zone: points),
    "parent": ("parent", lambda parent, zone: parent.id),
    "archived": ("archived", lambda archived, zone: archived),
}


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def moment(stamp: str | int, zone: tzinfo = UTC) -> datetime:
    return datetime.fromtimestamp(int(stamp) / 1000, zone)


def status(node: Any) -> Status:
    name, stage = node["status"], STAGES.get(node["type"], Stage.STARTED)
    given_up = stage is Stage.DONE and GIVEN_UP.search(name)
    return Status(id=name, name=name, stage=Stage.CANCELED if given_up else stage)


def label(node: Any) -> Label:
    return Label(id=node["name"], name=node["name"])


def member(node: Any) -> Member:
    email = node.get("email") or ""
    name = node.get("username") or email  # Someone who was only invited has no name yet.
    guest = node.get("role") not in FULL_ROLES
    return Member(id=str(node["id"]), name=name, email=email, guest=guest)


def ticket(node: Any, zone: tzinfo, ref: Callable[[str], TicketRef]) -> Ticket:
    """A task names other tasks only by id. `ref` says what is known of one."""

    def related(field: str) -> tuple[TicketRef, ...]:
        return tuple(map(ref, relations(node, field)))

    home, text = node["list"], description(node)
    team = Team(id=str(home["id"]), name=home.get("name", ""), area_id=str(node["space"]["id"]))
    closed = node.get("date_done") or node.get("date_closed")
    return Ticket(
        id=node["id"],
        key=_key(node),
        title=node["name"],
        description=text.body,
        url=node["url"],
        team=team,
        status=status(node["status"]),
        assignees=tuple(Named(id=one.id, name=one.name) for one in map(member, node["assignees"])),
        priority=Priority.from_number(int(node["priority"]["id"]) if node["priority"] else 0),
        due=moment(node["due_date"], zone).date() if node["due_date"] else None,
        labels=tuple(map(label, node["tags"])),
        estimate=node.get("points"),
        cycle=lists.sprint_among([home, *(node.get("locations") or ())]),
        project=lists.as_project(team),
        parent=ref(node["parent"]) if node.get("parent") else None,
        blocked_by=related("blocked_by"),
        blocks=related("blocks"),
        related=related("related"),
        links=text.links,
        archived=node.get("archived", False),
        created=moment(node["date_created"]) if node.get("date_created") else None,
        updated=moment(node["date_updated"]) if node.get("date_updated") else None,
        closed=moment(closed) if closed else None,
    )


def description(node: Any) -> Description:
    text = node.get("text_content") or node.get("description") or ""
    return Description.parse(node.get("markdown_description") or plain(text))


def relations(node: Any, field: str) -> list[str]:
    """Each dependency and link is listed, in the same words, on both of its tasks."""
    if field == "related":
        ends = [
            one[end] for one in node.get("linked_tasks") or () for end in ("task_id", "link_id")
        ]
    else:
        end = "depends_on" if field == "blocked_by" else "task_id"
        ends = [one[end] for one in node.get("dependencies") or ()]
    return [one for one in dict.fromkeys(ends) if one != node["id"]]


def ticket_ref(node: Any) -> TicketRef:
    is_open = status(node["status"]).stage not in CLOSED
    return TicketRef(id=node["id"], key=_key(node), title=node["name"], is_open=is_open)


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
    tags = query.one_of("labels") or ()
    fields: dict[str, Any] = {
        "statuses[]": query.one_of("status"),
        "assignees[]": query.one_of("assignees"),
        "tags[]": len(tags) == 1 and tags,  # ClickUp does not say whether several mean any or all.
        "include_closed": any(query.admits("stage", stage) for stage in CLOSED),
    }
    for condition in query.on(*TIME_FILTERS):
        limits = condition.bounds
        if condition.test == "is" and condition.values:
            limits = {"gte": min(condition.values), "lte": max(condition.values)}
        for side, limit in () if condition.negated else limits.items():
            # ClickUp's limits are exclusive, and a due date may have any time of day.
            outward = -1 if side.startswith("g") else 1
            if isinstance(limit, datetime):
                stamp = milliseconds(limit) + outward
            else:
                stamp = _noon(limit, zone) + outward * 24 * 3600 * 1000
            fields[f"{TIME_FILTERS[condition.field]}_{side[:2]}"] = max(stamp, 0)
    return {name: value for name, value in fields.items() if value}


def create_body(draft: Draft, key: str, zone: tzinfo) -> dict[str, Any]:
    fields = _body(draft, BODY.keys() - {"archived"}, zone) | {
        "markdown_content": str(Description(draft.description, draft.links, mark(key))),
        "assignees": [int(one.id) for one in draft.assignees],
        "tags": [label.name for label in draft.labels],
    }
    return {name: value for name, value in fields.items() if value not in (None, [])}


def update_body(before: Ticket, after: Ticket, zone: tzinfo) -> dict[str, Any]:
    body = _body(after, changed_fields(before, after), zone)
    added = missing(after.assignees, before.assignees)
    removed = missing(before.assignees, after.assignees)
    if added or removed:
        body["assignees"] = {"add": list(map(int, added)), "rem": list(map(int, removed))}
    return body


def description_body(before: Ticket, after: Ticket, stored: Description) -> dict[str, Any]:
    """The text and the links share one field, so whichever did not change is kept as stored."""
    removed = missing(before.links, after.links)
    links = (*stored.links, *missing(after.links, (*before.links, *stored.links)))
    body = stored.body if after.description == before.description else after.description
    text = str(Description(body, tuple(url for url in links if url not in removed), stored.mark))
    return {"markdown_content": text} if text.strip() else {"description": " "}


def _body(content: Ticket | Draft, fields: Collection[str], zone: tzinfo) -> dict[str, Any]:
    return {
        name: None if (value := getattr(content, field)) is None else write(value, zone)
        for field, (name, write) in BODY.items()
        if field in fields
    }


def _key(node: Any) -> str:
    return node.get("custom_id") or node["id"]


def _noon(day: date, zone: tzinfo) -> int:
    """ClickUp reads a date in the account's time zone. Noon is on that day whatever it assumes."""
    return milliseconds(datetime.combine(day, time(12), zone))
