"""A strict, stateful Linear. It runs each query, and checks it against Linear's own schema too."""

import time
import uuid
from datetime import date
from functools import cache, partial
from pathlib import Path
from urllib.parse import parse_qs

import graphql
from graphql.execution.values import get_variable_values

from tests.fakes.server import Answer, Fault
from tests.fakes.trackers import SPECS, FakeTracker, by_id

ORGANIZATION = {"id": "0a000000-0000-4000-8000-000000000001", "name": "Acme"}
MUTATIONS = (
    *("issueCreate", "issueUpdate", "issueArchive", "issueUnarchive", "issueDelete"),
    *("commentCreate", "commentUpdate"),
)


def failure(message, code, *, status=200, headers=None, **extensions):
    error = {"message": message, "extensions": {"code": code, **extensions}}
    return Answer({"data": None, "errors": [error]}, status, headers or {})


class Refused(graphql.GraphQLError):
    def __init__(self, message):
        details = {"type": "invalid input", "code": "INPUT_ERROR", "userError": True}
        super().__init__(message, extensions=details)


class FakeLinear(FakeTracker):
    service = "linear"
    key_prefix = "lin_api_"
    signature_header = "Linear-Signature"
    client_id, client_secret = "relay-app", "the-app-secret"

    def __init__(self):
        super().__init__()
        self.api_url = f"{self.url}/graphql"
        self.app = self.add_user("Relay App", app=True, email="app@oauthapp.linear.app")
        self.app_tokens = set()

    def new_id(self):
        return str(uuid.UUID(int=int(super().new_id()), version=4))

    def area_of(self, team):
        return team.id

    def link(self, ticket):
        return f"https://linear.app/acme/issue/{ticket.key}/a-slug"

    def rate_limit(self):
        headers = {
            "X-RateLimit-Requests-Remaining": "0",
            "X-RateLimit-Requests-Reset": str(int(time.time() + 30) * 1000),
        }
        return Fault(failure("Rate limit exceeded", "RATELIMITED", status=400, headers=headers))

    def comment_payload(self, ticket, comment, *, edited=False):
        data = {"id": comment.id, "body": comment.body, "userId": comment.author.id}
        data["createdAt"] = comment.created.isoformat()
        return {
            "action": "update" if edited else "create",
            "type": "Comment",
            "organizationId": ORGANIZATION["id"],
            "webhookTimestamp": int(time.time() * 1000),
            "actor": {"id": comment.author.id, "type": "user", "name": comment.author.name},
            "data": data | {"issueId": ticket.id, "parentId": comment.parent and comment.parent.id},
        }

    def handle(self, call):
        assert call.method == "POST"
        if call.path == "/oauth/token":
            return self._token(call)
        assert call.path == "/graphql"
        credential = call.headers.get("Authorization", "")
        self._viewer = self.app if credential in self.app_tokens else self.owner_of(credential)
        if self._viewer is None:
            return failure("Authentication required", "AUTHENTICATION_ERROR", status=401)
        document, variables = _checked(call.json["query"]), call.json["variables"]
        if vendor := _vendor_schema():
            definitions = document.definitions[0].variable_definitions or ()
            problems = get_variable_values(vendor, definitions, variables)
            assert not isinstance(problems, list), problems
        result = graphql.execute_sync(_schema(), document, self._root(), variable_values=variables)
        for error in result.errors or ():
            if not isinstance(error.original_error, Refused):
                raise error
        return Answer(result.formatted)

    def _token(self, call):
        form = {name: values[0] for name, values in parse_qs(call.body.decode()).items()}
        assert form["grant_type"] == "client_credentials" and " " not in form["scope"]
        if (form.get("client_id"), form.get("client_secret")) != (
            self.client_id,
            self.client_secret,
        ):
            return Answer({"error": "invalid_client"}, 400)
        token = f"lin_oauth_{self.new_id()}"
        self.app_tokens.add(f"Bearer {token}")
        return Answer({"access_token": token, "token_type": "Bearer", "expires_in": 2591999})

    def _root(self):
        return {
            "viewer": _user(self._viewer),
            "organization": ORGANIZATION,
            "issue": lambda _, id: self._issue(self._ticket(id)),
            "comment": lambda _, id: _comment(self._comment(id)),
            "issues": self._issues,
            "searchIssues": self._issues,
            "teams": _paged(map(_team, self.teams)),
            "users": _paged(map(_user, self.users)),
            "workflowStates": _paged(
                _state(team, name) for team in self.teams for name in reversed(team.statuses)
            ),
            "issueLabels": _paged(
                _label(team, name) for team in self.teams for name in team.labels
            ),
        } | {name: partial(self._mutate, name) for name in MUTATIONS}

    def _issues(self, info, term="", orderBy=None, **paging):
        hits = (
            self._issue(ticket)
            for ticket in reversed(self.tickets)
            if not (ticket.archived or ticket.deleted)
            and all(
                word in f"{ticket.title} {ticket.description}".lower()
                for word in term.lower().split()
            )
        )
        return _paged(hits)(info, **paging)

    def _issue(self, ticket):
        return {
            "id": ticket.id,
            "identifier": ticket.key,
            "title": ticket.title,
            "url": self.link(ticket),
            "description": ticket.description or None,
            "priority": ticket.priority,
            "dueDate": ticket.due and str(ticket.due),
            "archivedAt": ticket.created.isoformat() if ticket.archived or ticket.deleted else None,
            "updatedAt": ticket.updated.isoformat(),
            "trashed": ticket.deleted or None,
            "state": _state(ticket.team, ticket.status),
            "assignee": _user(ticket.assignees[0]) if ticket.assignees else None,
            "team": _team(ticket.team),
            "labels": {"nodes": [_label(ticket.team, name) for name in ticket.labels]},
            "children": lambda _, first: {"nodes": list(map(self._issue, self.children(ticket)))},
            "comments": _paged(map(_comment, reversed(ticket.comments))),
        }

    def _ticket(self, wanted):
        return _found("Issue", (one for one in self.tickets if wanted in (one.id, one.key)))

    def _comment(self, wanted):
        comments = (one for ticket in self.tickets for one in ticket.comments)
        return _found("Comment", (one for one in comments if one.id == wanted))

    def _mutate(self, name, info, id=None, input=None):
        result = {"success": True}
        if name.endswith("Create"):
            assert uuid.UUID(input["id"]).version == 4
        match name:
            case "issueCreate":
                if by_id(self.tickets, input["id"]):
                    raise Refused("conflict on insert of Issue")
                team = by_id(self.teams, input.pop("teamId"))
                ticket = self.add_ticket(input.pop("title"), team=team, id=input.pop("id"))
                ticket.description = input.pop("description", "")
                self._update(ticket, addedLabelIds=input.pop("labelIds", ()), **input)
                result["issue"] = self._issue(ticket)
            case "issueUpdate":
                self._update(self._ticket(id), **input)
            case "issueArchive" | "issueUnarchive":
                by_id(self.tickets, id).archived = name == "issueArchive"
            case "issueDelete":
                self.trash(by_id(self.tickets, id))
            case "commentCreate":
                self._create_comment(**input)
            case "commentUpdate":
                self._comment(id).body = input["body"]
        self.writes.append((self._viewer, name))
        return result

    def _update(self, ticket, *, addedLabelIds=(), removedLabelIds=(), **fields):
        team, ticket.updated = ticket.team, self.now()
        for name, value in fields.items():
            match name:
                case "title" | "priority":
                    setattr(ticket, name, value)
                case "stateId":
                    states = (one for one in team.statuses if _state(team, one)["id"] == value)
                    ticket.status = _found("WorkflowState", states)
                case "assigneeId":
                    users = (user for user in self.users if user.id == value)
                    ticket.assignees = [_found("User", users)] if value else []
                case "dueDate":
                    ticket.due = value and date.fromisoformat(value)
                case _:
                    raise AssertionError(f"Relay must never send {name}.")
        labels = {_label(team, name)["id"]: name for name in team.labels}
        if not {*addedLabelIds, *removedLabelIds} <= labels.keys():
            raise Refused("Entity not found: IssueLabel")
        added = dict.fromkeys([*ticket.labels, *map(labels.get, addedLabelIds)])
        ticket.labels = [name for name in added if name not in map(labels.get, removedLabelIds)]

    def _create_comment(self, id, issueId, body, parentId=None):
        ticket = self._ticket(issueId)
        parent = parentId and self._comment(parentId)
        if by_id(ticket.comments, id):
            raise Refused("conflict on insert of Comment")
        if parent and parent.parent:
            raise Refused("Parent comment must be a top level comment.")
        self.add_comment(ticket, self._viewer, body, id=id, parent=parent)


def _found(kind, candidates):
    for candidate in candidates:
        return candidate
    raise Refused(f"Entity not found: {kind}")


def _user(user):
    return vars(user) | {"displayName": user.name.split()[0].lower(), "active": True}


def _team(team):
    return vars(team) | {"visibility": "private" if team.private else "public"}


def _part_of(team, name):
    return {"id": str(uuid.uuid5(uuid.UUID(team.id), name)), "name": name, "team": _team(team)}


def _state(team, name):
    position = list(team.statuses).index(name)
    return _part_of(team, name) | {"type": team.statuses[name], "position": position}


def _label(team, name):
    return _part_of(team, name) | {"isGroup": False}


def _comment(comment):
    return vars(comment) | {"createdAt": comment.created.isoformat(), "user": _user(comment.author)}


def _paged(nodes):
    def page(info, first, after=None, filter=None):
        assert first <= 250
        fitting = [node for node in nodes if _fits(node, filter or {})]
        start = int(after or 0)
        end = start + first
        more = {"hasNextPage": end < len(fitting), "endCursor": str(end)}
        return {"nodes": fitting[start:end], "pageInfo": more}

    return page


def _fits(value, conditions):
    tests = {
        "eq": lambda wanted: value == wanted,
        "in": lambda wanted: value in wanted,
        "gte": lambda wanted: value is not None and value >= wanted,
        "lte": lambda wanted: value is not None and value <= wanted,
        "null": lambda wanted: (value is None) == wanted,
        "or": lambda options: any(_fits(value, option) for option in options),
        "some": lambda inner: any(_fits(node, inner) for node in value["nodes"]),
    }
    return all(
        tests[name](wanted) if name in tests else value is not None and _fits(value[name], wanted)
        for name, wanted in conditions.items()
    )


@cache
def _schema():
    return graphql.build_schema(Path(__file__).with_suffix(".graphql").read_text())


@cache
def _vendor_schema():
    path = SPECS / "linear-schema.graphql"
    return path.exists() and graphql.build_schema(path.read_text("utf-8"), assume_valid=True)


@cache
def _checked(query):
    document = graphql.parse(query)
    for schema in filter(None, (_schema(), _vendor_schema())):
        assert graphql.validate(schema, document) == []
    return document
