"""The Tracker protocol on Linear. Areas are its teams."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any

from integrations.errors import NotFound, Permanent
from integrations.linear import filters, values, webhooks
from integrations.linear.client import AlreadyExists, LinearClient
from integrations.tracker import (
    COMMENTS_READ,
    RELATIONS,
    TICKET_KEY,
    Account,
    Area,
    Comments,
    Cycle,
    Draft,
    Label,
    Listing,
    Member,
    Named,
    Project,
    Query,
    RemoteTracker,
    Status,
    Team,
    Ticket,
    changed_fields,
    items,
    missing,
)
from integrations.tracker.base import Content

LINK = re.compile(
    rf"https?://linear\.app/(?P<workspace>[^/]+)/issue/(?P<key>{TICKET_KEY.pattern})(?:[/?#].*)?",
    re.IGNORECASE,
)
MAX_COMMENTS_FETCHED = 500
MAX_PAGES = 12
# Linear refuses a query of over 10,000 points, and an issue's relations double its cost.
ISSUES_A_PAGE = 100
ISSUES_WITH_RELATIONS_A_PAGE = 50
CANDIDATES_A_WORD = 50


class LinearTracker(RemoteTracker):
    name = "Linear"
    deduplicates = True

    def __init__(self, client: LinearClient, *, areas: Collection[str] = ()) -> None:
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
            for one in self._teams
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
        return values.ticket(node, self._areas).replace(
            subtasks=tuple(shown), has_hidden_subtasks=len(shown) < len(children)
        )

    def comments(self, ticket: Ticket) -> Comments:
        found = self._client.nodes("Comments", "issue", "comments", id=ticket.id)
        nodes = sorted(islice(found, MAX_COMMENTS_FETCHED), key=lambda node: node["createdAt"])
        newest = tuple(map(values.comment, nodes[-COMMENTS_READ:]))
        return Comments(newest=newest, cut=len(nodes) > COMMENTS_READ)

    def search(self, text: str, *, limit: int) -> Listing:
        """Linear's own search, which also looks in comments and at what the words mean."""
        narrowed = filters.issue_filter(Query(), self._areas)
        first = min(limit + 1, ISSUES_A_PAGE)
        hits = self._client.run("Search", term=text, filter=narrowed, first=first)
        ids = [node["id"] for node in hits["searchIssues"]["nodes"]]
        found = self.select(Query().where("id", *ids), limit=first).tickets
        return Listing.first(limit, sorted(found, key=lambda ticket: ids.index(ticket.id)))

    def teams(self) -> tuple[Team, ...]:
        return tuple(values.team(node) for node in self._teams if node["id"] in self._areas)

    def statuses(self, team: Team) -> tuple[Status, ...]:
        # "Triage" is an inbox, so it must not be the first choice for the backlog.
        order = {name: rank for rank, name in enumerate(values.STAGES)} | {"triage": 1.5}
        nodes = sorted(
            self._client.nodes("States", "workflowStates", team=team.id),
            key=lambda node: (order.get(node["type"], order["started"]), node["position"]),
        )
        return tuple(map(values.status, nodes))

    def labels(self, team: Team) -> tuple[Label, ...]:
        return tuple(values.label(node) for node in self._labels(team) if not node["isGroup"])

    def members(self) -> tuple[Member, ...]:
        nodes = self._client.nodes("Users", "users")
        return tuple(values.member(node) for node in nodes if node["active"])

    def cycles(self) -> tuple[Cycle, ...]:
        nodes = self._client.nodes("Cycles", "cycles", teams=list(self._areas))
        return tuple(sorted(map(values.cycle, nodes), key=lambda cycle: cycle.number))

    def projects(self) -> tuple[Project, ...]:
        nodes = self._client.nodes("Projects", "projects", teams=list(self._areas))
        # A team can see the projects of public teams that are not open to Relay.
        projects = map(values.project, nodes)
        return tuple(one for one in projects if set(one.team_ids).intersection(self._areas))

    def lacks(self, team: Team) -> dict[str, str]:
        lacking = {"several_assignees": "An issue in Linear has only one assignee."}
        for node in self._teams:
            if node["id"] == team.id and not node["cyclesEnabled"]:
                lacking["cycle"] = f"{team.name} does not use cycles."
            if node["id"] == team.id and node["issueEstimationType"] == "notUsed":
                lacking["estimate"] = f"{team.name} does not use estimates."
        return lacking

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

    def comment_text(self, ticket_id: str, comment_id: str, *, relay: Account) -> str | None:
        with suppress(NotFound):
            body = self._client.run("FindComment", id=comment_id)["comment"]["body"]
            return webhooks.text_of(body, relay)[0]
        return ""

    def edit_comment(self, comment_id: str, body: str, *, key: str) -> None:
        self._client.run("UpdateComment", id=comment_id, body=body)

    def delete(self, ticket: Ticket) -> None:
        self._client.run("DeleteIssue", id=ticket.id)

    @cached_property
    def _teams(self) -> list[Any]:
        return list(self._client.nodes("Teams", "teams"))

    def _labels(self, team: Team) -> list[Any]:
        """The workspace's, the team's own and those that it inherits."""
        parents = {node["id"]: node["parent"]["id"] for node in self._teams if node["parent"]}
        lineage = [team.id]
        while parent := parents.pop(lineage[-1], None):
            lineage.append(parent)
        return list(self._client.nodes("Labels", "issueLabels", teams=lineage))

    def _select(self, query: Query, limit: int) -> Listing:
        teams = [team for team in self._areas if query.admits("team", team)]
        if not teams:
            return Listing(tickets=())
        with_relations = bool(query.on(*filters.RELATION_FLAGS, "links"))
        size = ISSUES_WITH_RELATIONS_A_PAGE if with_relations else ISSUES_A_PAGE
        variables = {"filter": filters.issue_filter(query, teams), "withRelations": with_relations}
        found: dict[str, Ticket] = {}
        partial, after = False, None
        for _ in range(MAX_PAGES):
            first = size if after else min(size, limit + 1)
            page = self._client.run("Issues", **variables, first=first, after=after)["issues"]
            for node in page["nodes"]:
                ticket = values.ticket(node, self._areas)
                partial |= values.has_more_relations(node)
                if not node["trashed"] and query.fits(ticket):
                    found[ticket.id] = ticket
            if len(found) > limit or not page["pageInfo"]["hasNextPage"]:
                return Listing.first(limit, found.values(), partial=partial)
            after = page["pageInfo"]["endCursor"]
        return Listing.first(limit, found.values(), partial=True)

    def _holding_any(self, stems: Sequence[str], query: Query) -> Listing:
        """With too many hits, each word gets a page, so that a common one hides no rare one."""
        everything = self.select(query.where("text", *stems), limit=ISSUES_A_PAGE - 1)
        if not everything.cut:
            return everything
        parts = [
            self.select(query.where("text", phrase), limit=CANDIDATES_A_WORD)
            for phrase in dict.fromkeys([" ".join(stems), *stems])
        ]
        found = {ticket.id: ticket for part in parts for ticket in part.tickets}
        partial = any(part.cut or part.partial for part in parts)
        return Listing(tickets=tuple(found.values()), partial=partial)

    def _with_consequences(self, before: Content, after: Content) -> Content:
        if "estimate" in changed_fields(before, after) and (after.estimate or 0) % 1:
            raise Permanent("Linear takes only whole numbers as estimates.")
        after = super()._with_consequences(before, after)
        added = missing(after.labels, before.labels)
        if not added or len(after.labels) < 2:
            return after
        # An issue can have only one label of a group, so a new one takes the old one's place.
        groups = {
            one["id"]: one["parent"]["id"]
            for one in self._once(self._labels, after.team)
            if one["parent"]
        }
        taken = [groups[one] for one in added if one in groups]
        clashing = [
            one.name
            for one in after.labels
            if one.id in added and taken.count(groups.get(one.id)) > 1
        ]
        if clashing:
            raise Permanent(
                f"{' and '.join(clashing)} are in one group, so an issue can have only one."
            )
        kept = (one for one in after.labels if one.id in added or groups.get(one.id) not in taken)
        return after.replace(labels=tuple(kept))

    def _insert(self, draft: Draft, key: str) -> Ticket:
        try:
            data = self._client.run("CreateIssue", input=values.create_input(draft, key))
        except AlreadyExists:
            return self.get(key)
        return values.ticket(data["issueCreate"]["issue"], self._areas)

    def _write(self, before: Ticket, after: Ticket) -> Ticket:
        changed = changed_fields(before, after)
        if before.archived and not after.archived:
            self._client.run("RestoreIssue", id=before.id)
        if {*RELATIONS, "links"}.intersection(changed):
            self._write_relations(before, after)
        if "duplicate_of" in changed and "status" in changed:
            # Linear may have changed the status along with the relation.
            before = before.replace(status=self.get(before.id).status)
        if fields := values.update_input(before, after):
            issue = self._client.run("UpdateIssue", id=before.id, input=fields)["issueUpdate"][
                "issue"
            ]
            after = after.replace(key=issue["identifier"], url=issue["url"])
        if after.archived and not before.archived:
            self._client.run("ArchiveIssue", id=before.id)
        return after

    def _write_relations(self, before: Ticket, after: Ticket) -> None:
        """Reading first gives the ids to delete by, and keeps a repeat from adding twice."""
        node = self._client.run("Issue", id=before.id)["issue"]
        for field in RELATIONS:
            old, new = getattr(before, field), getattr(after, field)
            existing = {one["other"]["id"]: one["id"] for one in values.relations(node, field)}
            for other in existing.keys() & missing(old, new):
                self._client.run("DeleteRelation", id=existing[other])
            for other in missing(new, (*items(old), *existing)):
                self._client.run(
                    "CreateRelation", input=values.relation_input(field, before.id, other)
                )
        attached = {one["url"]: one["id"] for one in node["attachments"]["nodes"]}
        for url in attached.keys() & missing(before.links, after.links):
            self._client.run("DeleteLink", id=attached[url])
        for url in missing(after.links, (*before.links, *attached)):
            self._client.run("CreateLink", id=before.id, url=url)
