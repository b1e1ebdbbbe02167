"""The fake's state as ClickUp's JSON, and ClickUp's filters on it."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Pacific/Auckland")  # Far from UTC, so that a date read in the wrong zone shows.
TYPES = {"unstarted": "open", "started": "custom", "completed": "closed"}
PRIORITIES = (None, "urgent", "high", "normal", "low")


def stamp(moment):
    return int(moment.timestamp() * 1000)


def link(ticket):
    return f"https://app.clickup.com/t/{ticket.id}"


def space(team):
    return f"9{getattr(team, 'space', team).id}"


def user(user):
    return {"id": int(user.id), "username": user.name, "email": user.email}


def status(team, name):
    position = list(team.statuses).index(name)
    kind = TYPES.get(team.statuses[name], "done")
    return {"id": f"p{team.id}_{position}", "status": name, "type": kind, "orderindex": position}


def task_list(team):
    starts = ends = None
    if hasattr(team, "offset"):
        first = datetime.now(UTC) + timedelta(days=14 * team.offset - 7)
        starts, ends = str(stamp(first)), str(stamp(first + timedelta(days=13)))
    return _named(team) | {
        "space": {"id": space(team)},
        "statuses": [status(team, name) for name in team.statuses],
        "start_date": starts,
        "due_date": ends,
    }


def task(ticket, added_to):
    priority = {"id": str(ticket.priority), "priority": PRIORITIES[ticket.priority]}
    relations = [one for one in ticket.relations if not (one.source.deleted or one.target.deleted)]
    return {name: moment and str(stamp(moment)) for name, moment in _times(ticket).items()} | {
        "id": ticket.id,
        "custom_id": ticket.key,
        "name": ticket.title,
        "text_content": re.sub(r"\\(.)|[*`]|\]\(.*?\)|\[", r"\1", ticket.description),
        "url": link(ticket),
        "archived": ticket.archived,
        "status": status(ticket.team, ticket.status),
        "priority": priority if ticket.priority else None,
        "points": ticket.estimate,
        "assignees": list(map(user, ticket.assignees)),
        "tags": [{"name": name} for name in ticket.labels],
        "parent": ticket.parent and ticket.parent.id,
        "dependencies": [
            {"task_id": one.target.id, "depends_on": one.source.id, "type": 1}
            for one in relations
            if one.type == "blocks"
        ],
        "linked_tasks": [
            {"task_id": one.source.id, "link_id": one.target.id}
            for one in relations
            if one.type == "related"
        ],
        "locations": list(map(_named, added_to)),
        "list": _named(ticket.team),
        "space": {"id": space(ticket.team)},
    }


def fits(ticket, name, values):
    if name.endswith(("_gt", "_lt")):
        moment, limit = _times(ticket)[name[:-3]], int(values[0])
        return moment and (stamp(moment) > limit if name.endswith("_gt") else stamp(moment) < limit)
    return {
        "space_ids[]": lambda: space(ticket.team) in values,
        "list_ids[]": lambda: ticket.team.id in values,
        "statuses[]": lambda: ticket.status in values,
        "assignees[]": lambda: any(user.id in values for user in ticket.assignees),
        "tags[]": lambda: all(label in ticket.labels for label in values),
        "parent": lambda: ticket.parent and [ticket.parent.id] == values,
    }[name]()


def _named(team):
    return {"id": team.id, "name": team.name}


def _times(ticket):
    return {
        "due_date": ticket.due and datetime.combine(ticket.due, time(4), ZONE),
        "date_created": ticket.created,
        "date_updated": ticket.updated,
        "date_done": ticket.closed,
    }
