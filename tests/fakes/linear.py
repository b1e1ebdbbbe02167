"""A strict, stateful Linear. It runs each query, and checks it against Linear's own schema too."""

import time
import uuid
from datetime import date
from functools import partial
from urllib.parse import parse_qs

import graphql

from tests.fakes import linear_nodes as nodes
from tests.fakes import linear_spec
from tests.fakes.linear_nodes import paged
from tests.fakes.server import Answer, Fault
from tests.fakes.trackers import FakeTracker, by_id, rewritten

ORGANIZATION = {"id": "0a000000-0000-4000-8000-000000000001", "name": "Acme"}
MUTATIONS = (
    *("issueCreate", "issueUpdate", "issueArchive", "issueUnarchive", "issueDelete"),
    *("commentCreate", "commentUpdate", "issueRelationCreate", "issueRelationDelete"),
    *("attachmentLinkURL", "attachmentDelete"),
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
        return nodes.link(ticket)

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
        variables = call.json["variables"]
        document = linear_spec.check(call.json["query"], variables)
        result = graphql.execute_sync(
            linear_spec.schema(), document, self._root(), variable_values=variables
        )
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
            "viewer": nodes.user(self._viewer),
            "organization": ORGANIZATION,
            "issue": lambda _, id: nodes.issue(self, self._ticket(id)),
            "comment": lambda _, id: nodes.comment(self._comment(id)),
            "issues": self._issues,
            "searchIssues": self._issues,
            "teams": paged(nodes.team(self, team) for team in self.teams),
            "users": paged(map(nodes.user, self.users)),
            "cycles": paged(nodes.cycle(self, cycle) for cycle in self.cycles),
            "projects": paged(nodes.project(self, project) for project in self.projects),
            "workflowStates": paged(
                nodes.state(team, name) for team in self.teams for name in reversed(team.statuses)
            ),
            "issueLabels": paged(
                nodes.label(team, name)
                for team in self.teams
                for name in (*team.labels, *dict.fromkeys(team.label_groups.values()))
            ),
        } | {name: partial(self._mutate, name) for name in MUTATIONS}

    def _issues(self, info, term="", orderBy=None, **paging):
        words = term.lower().split()
        hits = (
            nodes.issue(self, ticket)
            for ticket in reversed(self.tickets)
            if not (ticket.archived or ticket.deleted)
            and all(word in f"{ticket.title} {ticket.description}".lower() for word in words)
        )
        return paged(hits)(info, **paging)

    def _ticket(self, wanted):
        named = (one for one in self.tickets if wanted in (one.id, one.key, *one.old_keys))
        return _found("Issue", named)

    def _comment(self, wanted):
        comments = (one for ticket in self.tickets for one in ticket.comments)
        return _found("Comment", (one for one in comments if one.id == wanted))

    def _mutate(self, name, info, id=None, input=None, issueId=None, url=None):
        ticket = None
        if name in ("issueCreate", "commentCreate"):
            assert uuid.UUID(input["id"]).version == 4
        match name:
            case "issueCreate":
                if by_id(self.tickets, input["id"]):
                    raise Refused("conflict on insert of Issue")
                team = by_id(self.teams, input.pop("teamId"))
                ticket = self.add_ticket(input.pop("title"), team=team, id=input.pop("id"))
                self._update(ticket, addedLabelIds=input.pop("labelIds", ()), **input)
            case "issueUpdate":
                self._update(ticket := self._ticket(id), **input)
            case "issueArchive" | "issueUnarchive":
                by_id(self.tickets, id).archived = name == "issueArchive"
            case "issueDelete":
                self.trash(by_id(self.tickets, id))
            case "issueRelationCreate":
                source = self._ticket(input["issueId"])
                self.relate(source, input["type"], self._ticket(input["relatedIssueId"]))
                if input["type"] == "duplicate" and "Duplicate" in source.team.statuses:
                    self.set_status(source, "Duplicate")
            case "issueRelationDelete":
                relations = (one for ticket in self.tickets for one in ticket.relations)
                self.unrelate(_found("IssueRelation", (one for one in relations if one.id == id)))
            case "attachmentLinkURL":
                self._ticket(issueId).links.append(url)
            case "attachmentDelete":
                ticket_id, _, url = id.partition(" ")
                self._ticket(ticket_id).links.remove(url)
            case "commentCreate":
                self._create_comment(**input)
            case "commentUpdate":
                self._comment(id).body = input["body"]
        self.writes.append((self._viewer, name))
        return {"success": True, "issue": ticket and nodes.issue(self, ticket)}

    def _update(self, ticket, *, teamId=None, addedLabelIds=(), removedLabelIds=(), **fields):
        team = by_id(self.teams, teamId) if teamId else ticket.team
        labels = self._labels_after(ticket, team, addedLabelIds, removedLabelIds)
        if team is not ticket.team:
            ticket.old_keys.append(ticket.key)
            ticket.team, ticket.key, ticket.cycle = team, self.next_key(team), None
            self.set_status(ticket, next(iter(team.statuses)))
        ticket.labels, ticket.updated = labels, self.now()
        for name, value in fields.items():
            match name:
                case "title" | "priority" | "estimate":
                    assert name == "title" or value is None or isinstance(value, int)
                    setattr(ticket, name, value)
                case "description":
                    ticket.description = rewritten(value)
                case "stateId":
                    states = (one for one in team.statuses if nodes.state(team, one)["id"] == value)
                    self.set_status(ticket, _found("WorkflowState", states))
                case "assigneeId":
                    users = (user for user in self.users if user.id == value)
                    ticket.assignees = [_found("User", users)] if value else []
                case "dueDate":
                    ticket.due = value and date.fromisoformat(value)
                case "cycleId":
                    cycles = (one for one in self.cycles if one.id == value and one.team is team)
                    ticket.cycle = value and _found("Cycle", cycles)
                case "projectId":
                    ours = (one for one in self.projects if one.id == value and team in one.teams)
                    ticket.project = value and _found("Project", ours)
                case "parentId":
                    ticket.parent = value and self._ticket(value)
                case _:
                    raise AssertionError(f"Relay must never send {name}.")

    def _labels_after(self, ticket, team, added, removed):
        held = {nodes.label(ticket.team, name)["id"]: name for name in ticket.labels}
        known = {nodes.label(team, name)["id"]: name for name in team.labels}
        ids = [one for one in dict.fromkeys([*held, *added]) if one not in removed]
        if not set(ids) <= known.keys() | (held.keys() if team is ticket.team else set()):
            raise Refused("Entity not found: IssueLabel")
        names = [(held | known)[one] for one in ids]
        groups = [team.label_groups[name] for name in names if name in team.label_groups]
        if len(set(groups)) < len(groups):
            raise Refused("labelIds not exclusive child labels")
        return names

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
