"""The fake's state as Linear's objects, and Linear's filters on them.

A callable stands for a field that is worked out only when a query or a filter asks for it.
"""

import operator
import unicodedata
import uuid
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice

ORDERINGS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def link(ticket):
    return f"https://linear.app/acme/issue/{ticket.key}/a-slug"


def user(user):
    return vars(user) | {"displayName": user.name.split()[0].lower(), "active": True}


def team(fake, team):
    return vars(team) | {
        "visibility": "private" if team.private else "public",
        "cyclesEnabled": any(cycle.team is team for cycle in fake.cycles),
        "issueEstimationType": "fibonacci" if team.estimates else "notUsed",
    }


def state(team, name):
    position = list(team.statuses).index(name)
    return _part_of(team, name) | {"type": team.statuses[name], "position": position}


def label(team, name):
    group = team.label_groups.get(name)
    is_group = name in team.label_groups.values()
    return _part_of(team, name) | {"isGroup": is_group, "parent": group and label(team, group)}


def cycle(fake, cycle):
    flags = {"isPrevious": -1, "isActive": 0, "isNext": 1}
    return {name: cycle.offset == offset for name, offset in flags.items()} | {
        "id": cycle.id,
        "name": None,
        "number": float(cycle.number),
        "endsAt": _time(cycle.starts + timedelta(days=14)),
        "team": team(fake, cycle.team),
    }


def project(fake, project):
    teams = paged([team(fake, one) for one in project.teams])
    return {"id": project.id, "name": project.name, "teams": teams, "accessibleTeams": teams}


def comment(comment):
    return vars(comment) | {"createdAt": _time(comment.created), "user": user(comment.author)}


def issue(fake, ticket):
    def relations(end, type=None):
        return [
            {"id": one.id, "type": one.type}
            | {"issue": issue(fake, one.source), "relatedIssue": issue(fake, one.target)}
            for one in ticket.relations
            if getattr(one, end) is ticket and type in (None, one.type)
        ]

    def listed(build):
        return lambda info, **paging: paged(build())(info, **paging)

    completed = ticket.team.statuses[ticket.status] == "completed"
    return {
        "id": ticket.id,
        "identifier": ticket.key,
        "title": ticket.title,
        "url": link(ticket),
        "description": ticket.description or None,
        "priority": float(ticket.priority),
        "estimate": ticket.estimate,
        "dueDate": ticket.due and str(ticket.due),
        "createdAt": lambda _: _time(ticket.created),
        "updatedAt": lambda _: _time(ticket.updated),
        "completedAt": _time(ticket.closed) if completed else None,
        "canceledAt": None if completed else _time(ticket.closed),
        "archivedAt": _time(ticket.created) if ticket.archived or ticket.deleted else None,
        "trashed": ticket.deleted or None,
        "state": lambda _: state(ticket.team, ticket.status),
        "assignee": user(ticket.assignees[0]) if ticket.assignees else None,
        "team": lambda _: team(fake, ticket.team),
        "cycle": lambda _: ticket.cycle and cycle(fake, ticket.cycle),
        "project": lambda _: ticket.project and project(fake, ticket.project),
        "parent": lambda _: ticket.parent and issue(fake, ticket.parent),
        "labels": listed(lambda: [label(ticket.team, name) for name in ticket.labels]),
        "children": listed(lambda: [issue(fake, one) for one in fake.children(ticket)]),
        "comments": listed(lambda: map(comment, reversed(ticket.comments))),
        "attachments": listed(
            lambda: [{"id": f"{ticket.id} {url}", "url": url} for url in ticket.links]
        ),
        "relations": listed(lambda: relations("source")),
        "inverseRelations": listed(lambda: relations("target")),
        "hasBlockedByRelations": lambda _: bool(relations("target", "blocks")),
        "hasBlockingRelations": lambda _: bool(relations("source", "blocks")),
        "hasDuplicateRelations": lambda _: bool(relations("source", "duplicate")),
        "hasRelatedRelations": lambda _: any(one.type == "related" for one in ticket.relations),
    }


def paged(nodes):
    def page(info, first=250, after=None, filter=None):
        assert 0 < first <= 250
        start = int(after or 0)
        fitting = (node for node in nodes if _fits(node, filter or {}))
        found = list(islice(fitting, start, start + first + 1))
        more = {"hasNextPage": len(found) > first, "endCursor": str(start + first)}
        return {"nodes": found[:first], "pageInfo": more}

    return page


def _fits(value, conditions):
    return all(_passes(value, name, wanted) for name, wanted in conditions.items())


def _passes(value, name, wanted):
    """As in SQL, null passes no comparison."""
    match name:
        case "null":
            return (value is None) == wanted
        case "and" | "or":
            assert wanted, "Linear does not say what an empty list means."
            return (all if name == "and" else any)(_fits(value, one) for one in wanted)
        case _ if value is None:
            return False
        case "eq":
            return value == wanted
        case "in" | "nin":
            return (value in wanted) == (name == "in")
        case _ if name in ORDERINGS:
            return ORDERINGS[name](_ordered(value), _ordered(wanted))
        case "containsIgnoreCaseAndAccent":
            return _folded(wanted) in _folded(value)
        case "some" | "every":
            # Linear does not say whether "every" holds of nothing, so here it does not.
            passes = [_fits(node, wanted) for node in value["nodes"]]
            return any(passes) and (name == "some" or all(passes))
        case "length":
            return _fits(len(value["nodes"]), wanted)
    field = value[name]
    return _fits(field(None) if callable(field) else field, wanted)


def _ordered(value):
    if value == "-P1Y":
        return datetime.now(UTC) - timedelta(days=365)
    return datetime.fromisoformat(value) if isinstance(value, str) else value


def _folded(text):
    return unicodedata.normalize("NFD", text.lower()).encode("ascii", "ignore") or text.encode()


def _time(moment):
    return moment and moment.isoformat()


@cache
def _part_of(team, name):
    return {"id": str(uuid.uuid5(uuid.UUID(team.id), name)), "name": name, "team": {"id": team.id}}
