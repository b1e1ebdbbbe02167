"""The Tracker protocol on Linear. Areas are its teams."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from integrations.errors import NotFound
from integrations.linear import values
from integrations.linear.client import AlreadyExists, Client
from integrations.tracker import (
    COMMENTS_READ,
    TICKET_KEY,
    Account,
    Area,
    Comments,
    Draft,
    Label,
    Listing,
    Member,
    Named,
    Query,
    Status,
    Team,
    Ticket,
)

LINK = re.compile(
    rf"https?://linear\.app/(?P<workspace>[^/]+)/issue/(?P<key>{TICKET_KEY.pattern})(?:[/?#].*)?",
    re.IGNORECASE,
)
MAX_COMMENTS_FETCHED = 500


class LinearTracker:
    name = "Linear"
    deduplicates = True

    def __init__(self, client: Client, *, areas: Collection[str] = ()) -> None:
        self._client = client
        self._areas = areas

    def account(self) -> Account:
        data = self._client.run("Account")
        return Account(
            member=values.member(data["viewer"]),
            organization=Named(**data["organization"]),
        )

    def areas(self) -> tuple[Area, ...]:
        return tuple(
            Area(
                id=one["id"],
                name=one["name"],
                key=one["key"],
                private=one["visibility"] != "public",
            )
            for one in self._teams()
        )

    def reference(self, text: str) -> str | None:
        if TICKET_KEY.fullmatch(text):
            return text.upper()
        return text if LINK.fullmatch(text) else None

    def get(self, reference: str) -> Ticket:
        link = LINK.fullmatch(reference)
        node = self._client.run("Issue", id=link["key"].upper() if link else reference)["issue"]
        # Another company's ENG-1 is not ours.
        foreign = link and f"/{link['workspace'].lower()}/issue/" not in node["url"].lower()
        if foreign or node["trashed"] or node["team"]["id"] not in self._areas:
            raise NotFound("Linear has no such issue in the teams that Relay may use.")
        children = node["children"]["nodes"]
        shown = [values.subtask(one) for one in children if one["team"]["id"] in self._areas]
        return values.ticket(node).replace(
            subtasks=tuple(shown), has_hidden_subtasks=len(shown) < len(children)
        )

    def comments(self, ticket: Ticket) -> Comments:
        nodes = self._client.nodes("Comments", "issue", "comments", id=ticket.id)
        comments = sorted(
            map(values.comment, islice(nodes, MAX_COMMENTS_FETCHED)), key=lambda one: one.created
        )
        return Comments(newest=tuple(comments[-COMMENTS_READ:]), cut=len(comments) > COMMENTS_READ)

    def search(self, text: str, *, limit: int) -> Listing:
        return Listing.first(limit, self._tickets("Search", "searchIssues", Query(), term=text))

    def select(self, query: Query, *, limit: int) -> Listing:
        return Listing.first(limit, self._tickets("Issues", "issues", query))

    def teams(self) -> tuple[Team, ...]:
        return tuple(values.team(node) for node in self._teams() if node["id"] in self._areas)

    def statuses(self, team: Team) -> tuple[Status, ...]:
        # "Triage" is an inbox, so it must not be the first choice for the backlog.
        order = {name: rank for rank, name in enumerate(values.STAGES)} | {"triage": 1.5}
        nodes = sorted(
            self._client.nodes("States", "workflowStates", team=team.id),
            key=lambda node: (order.get(node["type"], order["started"]), node["position"]),
        )
        return tuple(map(values.status, nodes))

    def labels(self, team: Team) -> tuple[Label, ...]:
        parents = {node["id"]: node["parent"]["id"] for node in self._teams() if node["parent"]}
        lineage = [team.id]
        while parent := parents.pop(lineage[-1], None):
            lineage.append(parent)
        nodes = self._client.nodes("Labels", "issueLabels", teams=lineage)
        return tuple(values.label(node) for node in nodes if not node["isGroup"])

    def members(self) -> tuple[Member, ...]:
        nodes = self._client.nodes("Users", "users")
        return tuple(values.member(node) for node in nodes if node["active"])

    def create(self, draft: Draft, *, key: str) -> Ticket:
        try:
            data = self._client.run("CreateIssue", input=values.create_input(draft, key))
        except AlreadyExists:
            return self.get(key)
        return values.ticket(data["issueCreate"]["issue"])

    def find_created(self, draft: Draft, *, key: str, since: datetime) -> Ticket | None:
        with suppress(NotFound):
            return self.get(key)
        return None

    def update(self, before: Ticket, after: Ticket) -> None:
        if before.archived and not after.archived:
            self._client.run("RestoreIssue", id=before.id)
        if fields := values.update_input(before, after):
            self._client.run("UpdateIssue", id=before.id, input=fields)
        if after.archived and not before.archived:
            self._client.run("ArchiveIssue", id=before.id)

    def comment(self, ticket_id: str, body: str, *, key: str, parent_id: str = "") -> str:
        parent = {"parentId": parent_id} if parent_id else {}
        with suppress(AlreadyExists):
            self._client.run(
                "CreateComment", input={"id": key, "issueId": ticket_id, "body": body, **parent}
            )
        return key

    def find_comment(self, ticket_id: str, *, key: str, since: datetime) -> str | None:
        with suppress(NotFound):
            return self._client.run("FindComment", id=key)["comment"]["id"]
        return None

    def edit_comment(self, comment_id: str, body: str, *, key: str) -> None:
        self._client.run("UpdateComment", id=comment_id, body=body)

    def delete(self, ticket: Ticket) -> None:
        self._client.run("DeleteIssue", id=ticket.id)

    def _teams(self) -> Iterator[Any]:
        return self._client.nodes("Teams", "teams")

    def _tickets(self, operation: str, field: str, query: Query, **more: str) -> Iterator[Ticket]:
        teams = [team for team in query.team_ids or self._areas if team in self._areas]
        if teams:
            narrowed = values.issue_filter(query, teams)
            for node in self._client.nodes(operation, field, filter=narrowed, **more):
                if not (node["trashed"] or node["archivedAt"]):
                    yield values.ticket(node)
