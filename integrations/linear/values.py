"""Linear's JSON to Relay's values, and back. Inputs hold only the fields that are named here."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from integrations.plain_text import as_text
from integrations.tracker import (
    CLOSED,
    Cycle,
    Draft,
    Label,
    Member,
    Named,
    Priority,
    Project,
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

STAGES = {  # In workflow order.
    "triage": Stage.BACKLOG,
    "backlog": Stage.BACKLOG,
    "unstarted": Stage.TODO,
    "started": Stage.STARTED,
    "completed": Stage.DONE,
    "canceled": Stage.CANCELED,
    "duplicate": Stage.CANCELED,
}
# A relation's type, and which of an issue's two lists of relations holds it.
RELATION_TYPES = {
    "blocked_by": ("blocks", ("inverseRelations",)),
    "blocks": ("blocks", ("relations",)),
    "related": ("related", ("relations", "inverseRelations")),
    "duplicate_of": ("duplicate", ("relations",)),
}
# The fields that one entry of an input sets.
INPUTS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "title": ("title", str),
    "description": ("description", str),
    "status": ("stateId", lambda status: status.id),
    "assignees": ("assigneeId", lambda assignees: assignees[0].id if assignees else None),
    "priority": ("priority", lambda priority: priority.number),
    "due": ("dueDate", str),
    "estimate": ("estimate", int),
    "cycle": ("cycleId", lambda cycle: cycle.id),
    "project": ("projectId", lambda project: project.id),
    "team": ("teamId", lambda team: team.id),
    "parent": ("parentId", lambda parent: parent.id),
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


def cycle(node: Any) -> Cycle:
    flags: dict[str, Any] = {"isPrevious": "last", "isActive": "current", "isNext": "next"}
    return Cycle(
        id=node["id"],
        name=_cycle_name(node),
        number=node["number"],
        when=next((when for flag, when in flags.items() if node[flag]), ""),
        team_ids=(node["team"]["id"],),
    )


def project(node: Any) -> Project:
    team_ids = tuple(one["id"] for one in node["teams"]["nodes"])
    return Project(id=node["id"], name=node["name"], team_ids=team_ids)


def ticket(node: Any, areas: Collection[str]) -> Ticket:
    def related(field: str) -> tuple[TicketRef, ...]:
        return tuple(_ref(one["other"], areas) for one in relations(node, field))

    return Ticket(
        id=node["id"],
        key=node["identifier"],
        title=node["title"],
        description=node["description"] or "",
        url=node["url"],
        team=team(node["team"]),
        status=status(node["state"]),
        assignees=(Named(**node["assignee"]),) if node["assignee"] else (),
        priority=Priority.from_number(int(node["priority"])),
        due=node["dueDate"],
        labels=tuple(map(label, node["labels"]["nodes"])),
        estimate=node["estimate"],
        cycle=node["cycle"] and Named(id=node["cycle"]["id"], name=_cycle_name(node["cycle"])),
        project=node["project"],
        parent=node["parent"] and _ref(node["parent"], areas),
        blocked_by=related("blocked_by"),
        blocks=related("blocks"),
        related=related("related"),
        duplicate_of=next(iter(related("duplicate_of")), None),
        links=tuple(one["url"] for one in node.get("attachments", {}).get("nodes", ())),
        archived=bool(node["archivedAt"]),
        created=node["createdAt"],
        updated=node["updatedAt"],
        closed=node["completedAt"] or node["canceledAt"],
    )


def relations(node: Any, field: str) -> Iterator[Any]:
    kind, sides = RELATION_TYPES[field]
    for side in sides:
        for relation in node.get(side, {}).get("nodes", ()):
            if relation["type"] == kind and not relation["other"]["trashed"]:
                yield relation


def has_more_relations(node: Any) -> bool:
    lists = (node.get(name) for name in ("relations", "inverseRelations", "attachments"))
    return any(one["pageInfo"]["hasNextPage"] for one in lists if one)


def subtask(node: Any) -> Subtask:
    return Subtask(key=node["identifier"], title=node["title"])


def comment(node: Any) -> TicketComment:
    author = node["user"]["name"] if node["user"] else "An integration"
    return TicketComment(
        id=node["id"], author=author, body=as_text(node["body"]), created=node["createdAt"]
    )


def create_input(draft: Draft, key: str) -> dict[str, Any]:
    given = _inputs(draft, INPUTS) | {"id": key, "labelIds": missing(draft.labels, ())}
    return {name: value for name, value in given.items() if value not in (None, "", [])}


def update_input(before: Ticket, after: Ticket) -> dict[str, Any]:
    labels = {
        "addedLabelIds": missing(after.labels, before.labels),
        "removedLabelIds": missing(before.labels, after.labels),
    }
    changed = _inputs(after, changed_fields(before, after))
    return changed | {name: ids for name, ids in labels.items() if ids}


def relation_input(field: str, ticket_id: str, other_id: str) -> dict[str, str]:
    kind, sides = RELATION_TYPES[field]
    source, target = (ticket_id, other_id) if "relations" in sides else (other_id, ticket_id)
    return {"type": kind, "issueId": source, "relatedIssueId": target}


def _inputs(content: Ticket | Draft, fields: Collection[str]) -> dict[str, Any]:
    return {
        name: None if (value := getattr(content, field)) is None else write(value)
        for field, (name, write) in INPUTS.items()
        if field in fields
    }


def _ref(node: Any, areas: Collection[str]) -> TicketRef:
    is_open = STAGES.get(node["state"]["type"]) not in CLOSED
    if node["team"]["id"] not in areas:
        return TicketRef.hidden(node["id"], is_open=is_open)
    return TicketRef(id=node["id"], key=node["identifier"], title=node["title"], is_open=is_open)


def _cycle_name(node: Any) -> str:
    return node["name"] or f"Cycle {node['number']:.0f}"
