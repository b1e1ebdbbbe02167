"""Stored operations change one field of a selection, and a stored list may read several trackers.

Other stored steps, such as those that Undo keeps, are read as they are.
"""

import re
from typing import Any

from django.db import migrations

BATCH = 500
PRONOUN = re.compile(
    r"(?:it|this|that|(?:this|that|the) (?:one|ticket|issue|task|bug)|both"
    r"|(?:(?:all|both) (?:of )?)?(?:them|these|those)(?: all| tickets)?)?",
    re.IGNORECASE,
)
# Each old kind's field and mode, and where it kept its value.
CHANGES = {
    "set_status": ("status", "set", "status"),
    "set_priority": ("priority", "set", "priority"),
    "set_due_date": ("due", "set", "due"),
    "set_title": ("title", "set", "title"),
    "set_assignee": ("assignee", "set", "assignee"),
    "add_label": ("label", "add", "label"),
    "remove_label": ("label", "remove", "label"),
    "archive_ticket": ("archived", "set", None),
    "restore_ticket": ("archived", "clear", None),
}


def selection(ticket: str | dict[str, str]) -> dict[str, Any]:
    if isinstance(ticket, str):
        return {} if PRONOUN.fullmatch(ticket.strip()) else {"keys": [ticket]}
    conditions = [{"field": name, "values": [words]} for name, words in ticket.items() if words]
    return {"conditions": conditions or [{"field": "status", "values": ["open"]}]}


def converted(old: dict[str, Any]) -> list[dict[str, Any]]:
    """The operations that mean what one old operation did."""
    kind = old["kind"]
    if kind == "undo_changes":
        return [old]
    if kind == "search_tickets":
        text = {"field": "text", "values": [old["query"]]}
        return [{"kind": "list_tickets", "tickets": {"conditions": [text]}}]
    if kind == "list_tickets":
        return [{"kind": kind, "tickets": selection(old.get("filter", {}))}]
    if kind == "create_ticket":
        given = [(name, old.get(name)) for name in ("team", "assignee", "priority", "due")]
        given += [("label", label) for label in old.get("labels", ())]
        changes = [{"field": name, "value": words} for name, words in given if words]
        words = {name: old.get(name, "") for name in ("title", "description")}
        return [{"kind": kind, **words, "changes": changes}]
    tickets = selection(old.get("ticket", ""))
    if kind not in CHANGES:
        body = {"body": old["body"]} if kind == "comment" else {}
        return [{"kind": kind, "tickets": tickets, **body}]
    field, mode, place = CHANGES[kind]
    value = old[place] if place else ""
    modes = [("clear" if field in ("assignee", "due") and not value else mode, value)]
    if old.get("remove"):
        modes = [("remove", old["remove"])] + [("add", value)] * bool(value)
    return [
        {
            "kind": "change_ticket",
            "tickets": tickets,
            "change": {"field": field, "mode": mode, "value": value},
        }
        for mode, value in modes
    ]


def give_sources(payload: dict[str, Any]) -> bool:
    """Whether the payload had a list to change."""
    lists = [
        step
        for step in payload.get("steps", ())
        if isinstance(step, dict) and step.get("kind") == "find"
    ]
    for step in lists:
        step["sources"] = [{"connection_id": step["connection_id"], "query": step.pop("query", {})}]
    return bool(lists)


def forwards(apps: Any, schema_editor: Any) -> None:
    messages = apps.get_model("routing", "Message").objects
    read = messages.filter(understanding__isnull=False).only("understanding", "matches")
    last = 0
    while batch := list(read.filter(pk__gt=last).order_by("pk")[:BATCH]):
        last = batch[-1].pk
        changed = [
            message
            for message in batch
            if any(
                one.get("operations") for one in (message.understanding or {}).get("requests", ())
            )
        ]
        for message in changed:
            for request in message.understanding["requests"]:
                stored = request.get("operations", ())
                request["operations"] = [new for old in stored for new in converted(old)]
            for match in message.matches or ():
                give_sources((match.get("proposal") or {}).get("payload", {}))
        messages.bulk_update(changed, ["understanding", "matches"])
    approvals = apps.get_model("routing", "Approval").objects
    changed = [one for one in approvals.only("payload").iterator() if give_sources(one.payload)]
    approvals.bulk_update(changed, ["payload"], batch_size=BATCH)


class Migration(migrations.Migration):
    dependencies = [("routing", "0010_plans_name_their_repo")]
    operations = [migrations.RunPython(forwards)]
