"""A query as Linear's IssueFilter. What Linear cannot apply is left to `Query.fits`."""

from collections.abc import Collection
from typing import Any

from integrations.linear.values import STAGES
from integrations.tracker import Filter, Priority, Query
from integrations.tracker.text import words_in

Json = dict[str, Any]

# Where in an IssueFilter a field's comparator goes, and whether the first step can be null.
PATHS = {
    "id": (("id",), False),
    "team": (("team", "id"), False),
    "status": (("state", "name"), False),
    "assignees": (("assignee", "id"), True),
    "cycle": (("cycle", "id"), True),
    "project": (("project", "id"), True),
    "parent": (("parent", "id"), True),
    "estimate": (("estimate",), True),
    "due": (("dueDate",), True),
    "created": (("createdAt",), False),
    "updated": (("updatedAt",), False),
}
COLLECTIONS = {"labels": ("labels", "name"), "links": ("attachments", "url")}
RELATION_FLAGS = {
    "blocked": "hasBlockedByRelations",
    "blocked_by": "hasBlockedByRelations",
    "blocking": "hasBlockingRelations",
    "blocks": "hasBlockingRelations",
    "related": "hasRelatedRelations",
    "duplicate_of": "hasDuplicateRelations",
}
OPPOSITE = {"gt": "lte", "gte": "lt", "lt": "gte", "lte": "gt"}


def issue_filter(query: Query, team_ids: Collection[str]) -> Json:
    parts = [{"team": {"id": {"in": list(team_ids)}}}, *map(_part, query.filters)]
    return {"and": [part for part in parts if part]}


def _part(condition: Filter) -> Json:
    field = condition.field
    if field in PATHS:
        return _compared(condition, *PATHS[field])
    if field in COLLECTIONS:
        return _collection(condition, *COLLECTIONS[field])
    if field in RELATION_FLAGS:
        needs_one = not condition.admits()
        return {RELATION_FLAGS[field]: {"eq": True}} if needs_one else {}
    if field == "priority":
        return {"priority": {"in": [one.number for one in Priority if condition.admits(one)]}}
    if field == "stage":
        # Listing the types to leave out keeps those that Linear adds later.
        unwanted = [name for name, stage in STAGES.items() if not condition.admits(stage)]
        return {"state": {"type": {"nin": unwanted}}} if unwanted else {}
    if field == "closed":
        parts = [_compared(condition, (name,), True) for name in ("completedAt", "canceledAt")]
        return {"and" if condition.admits() else "or": parts}
    if field == "text" and not condition.negated:
        phrases = [words for phrase in condition.values if (words := words_in(phrase))]
        options = [{"and": list(map(_holding, words))} for words in phrases]
        return {"or": options} if options else {}
    return {}


def _compared(condition: Filter, path: tuple[str, ...], nullable: bool) -> Json:
    if condition.test == "empty":
        return {path[0]: {"null": not condition.negated}} if nullable else {}
    if condition.test == "is":
        comparators = [{"nin" if condition.negated else "in": list(map(_json, condition.values))}]
    elif condition.negated:
        comparators = [{OPPOSITE[side]: _json(limit)} for side, limit in condition.bounds.items()]
    else:
        comparators = [{side: _json(limit) for side, limit in condition.bounds.items()}]
    options = [_nested(path, comparator) for comparator in comparators]
    if nullable and condition.negated:  # As in SQL, a comparison with null is never true.
        options.append({path[0]: {"null": True}})
    return {"or": options} if len(options) > 1 else options[0]


def _collection(condition: Filter, name: str, by: str) -> Json:
    if condition.test == "empty":
        return {name: {"length": {"gt" if condition.negated else "eq": 0}}}
    if not condition.negated:
        return {name: {"some": {by: {"in": condition.values}}}}
    none = {name: {"length": {"eq": 0}}}
    return {"or": [none, {name: {"every": {by: {"nin": condition.values}}}}]}


def _holding(word: str) -> Json:
    comparator = {"containsIgnoreCaseAndAccent": word}
    return {"or": [{"title": comparator}, {"description": comparator}]}


def _nested(path: tuple[str, ...], comparator: Json) -> Json:
    return {path[0]: _nested(path[1:], comparator)} if path else comparator


def _json(value: Any) -> Any:
    return value.isoformat() if hasattr(value, "isoformat") else value
