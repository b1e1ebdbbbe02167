"""The Tracker protocol on ClickUp. Teams are its lists.

Areas are its spaces, and the folders and lists that were shared without their space. An area's id
says which: "space:1", "folder:2", "list:3".
"""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from integrations.clickup import values
from integrations.clickup.client import Client
from integrations.errors import NotFound
from integrations.plain_text import as_text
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
    has_words,
    missing,
)

LINK = re.compile(
    r"https?://app\.clickup\.com/t/(?:(?P<workspace>\d+)/)?(?P<id>[\w-]+)/?(?:[?#].*)?", re.I | re.A
)
TASK_ID = re.compile(r"(?:#|CU-)?((?=[a-z]*[0-9])[a-z0-9]{5,12})", re.I | re.A)
FILTERS = {"space": "space_ids[]", "folder": "project_ids[]", "list": "list_ids[]"}
TASKS_A_PAGE = 100
COMMENTS_A_PAGE = 25
MAX_PAGES = 10  # A tenth of the usual allowance for a minute.
CLOCK_SLACK = timedelta(minutes=5)


def accounts(client: Client) -> tuple[Account, ...]:
    """The token's owner, once for each Workspace that they belong to."""
    user = client.get("user")["user"]

    def role_in(workspace: Any) -> dict[str, Any]:
        listed = (one["user"] for one in workspace["members"] if one["user"]["id"] == user["id"])
        return {"role": next((one.get("role") for one in listed), values.GUEST_ROLE)}

    return tuple(
        Account(
            member=values.member(user | role_in(workspace)),
            organization=Named(id=str(workspace["id"]), name=workspace["name"]),
            time_zone=user.get("timezone") or "UTC",
        )
        for workspace in client.get("team")["teams"]
    )


class ClickUpTracker:
    name = "ClickUp"
    deduplicates = False

    def __init__(self, client: Client, account: Account, *, areas: Collection[str] = ()) -> None:
        self._client = client
        self._workspace = account.organization.id
        self._zone = ZoneInfo(account.time_zone)
        self._areas = areas

    def areas(self) -> tuple[Area, ...]:
        shared = self._client.get("team", self._workspace, "shared")["shared"]
        found = {
            "space": self._client.get("team", self._workspace, "space")["spaces"],
            "folder": shared["folders"],
            "list": shared["lists"],
        }
        return tuple(
            Area(id=f"{kind}:{node['id']}", name=node["name"], private=node.get("private", True))
            for kind, nodes in found.items()
            for node in nodes
        )

    def reference(self, text: str) -> str | None:
        if link := LINK.fullmatch(text):
            return link["id"] if link["workspace"] in (None, self._workspace) else None
        if task := TASK_ID.fullmatch(text):
            return task[1].lower()
        return text.upper() if TICKET_KEY.fullmatch(text) else None

    def get(self, reference: str) -> Ticket:
        custom = {"custom_task_ids": True, "team_id": self._workspace}
        how = custom if TICKET_KEY.fullmatch(reference) else {}
        node = self._client.get("task", reference, include_subtasks=True, **how)
        if not self._is_open(node):
            raise NotFound("ClickUp has no such task in the spaces that Relay may use.")
        children = node.get("subtasks", ())
        # A subtask that does not say where it is, is where its parent is.
        shown = [values.subtask(one) for one in children if self._is_open(node | one)]
        return values.ticket(node, self._zone).replace(
            subtasks=tuple(shown), has_hidden_subtasks=len(shown) < len(children)
        )

    def comments(self, ticket: Ticket) -> Comments:
        threads = list(islice(self._comments(ticket.id), COMMENTS_READ + 1))
        nodes = list(threads)
        for thread in threads:
            if int(thread.get("reply_count") or 0) and len(nodes) <= 2 * COMMENTS_READ:
                nodes += self._client.get("comment", str(thread["id"]), "reply")["comments"]
        comments = sorted(map(values.comment, reversed(nodes)), key=lambda one: one.created)
        return Comments(newest=tuple(comments[-COMMENTS_READ:]), cut=len(comments) > COMMENTS_READ)

    def search(self, text: str, *, limit: int) -> Listing:
        """ClickUp has no text search, so this looks through the tasks that changed last."""
        return self._scan(Query(), limit, lambda ticket: has_words(ticket, text))

    def select(self, query: Query, *, limit: int) -> Listing:
        return self._scan(query, limit)

    def teams(self) -> tuple[Team, ...]:
        return tuple(dict.fromkeys(team for area in self._areas for team in self._lists(area)))

    def statuses(self, team: Team) -> tuple[Status, ...]:
        nodes = self._client.get("list", team.id)["statuses"]
        return tuple(map(values.status, sorted(nodes, key=lambda node: int(node["orderindex"]))))

    def labels(self, team: Team) -> tuple[Label, ...]:
        try:
            return tuple(map(values.label, self._client.get("space", team.area_id, "tag")["tags"]))
        except NotFound:  # The list was shared without its space.
            return ()

    def members(self) -> tuple[Member, ...]:
        return tuple(
            values.member(member["user"])
            for workspace in self._client.get("team")["teams"]
            if str(workspace["id"]) == self._workspace
            for member in workspace["members"]
        )

    def create(self, draft: Draft, *, key: str) -> Ticket:
        body = values.create_body(draft, key, self._zone)
        node = self._client.write("POST", "list", draft.team.id, "task", body=body)
        return values.ticket(node, self._zone)

    def find_created(self, draft: Draft, *, key: str, since: datetime) -> Ticket | None:
        found = self._scan(
            Query(team_ids=(draft.team.id,)),
            1,
            lambda ticket: values.mark(key) in ticket.description,
            date_created_gt=values.milliseconds(since - CLOCK_SLACK),
        )
        return next(iter(found.tickets), None)

    def update(self, before: Ticket, after: Ticket) -> None:
        if body := values.update_body(before, after, self._zone):
            self._client.write("PUT", "task", before.id, body=body)
        for tag in missing(after.labels, before.labels):
            self._client.write("POST", "task", before.id, "tag", tag)
        for tag in missing(before.labels, after.labels):
            self._client.write("DELETE", "task", before.id, "tag", tag)

    def comment(self, ticket_id: str, body: str, *, key: str, parent_id: str = "") -> str:
        """Never as a reply to `parent_id`: ClickUp returns no id for those."""
        fields = {"comment_text": _marked(body, key), "notify_all": False}
        return str(self._client.write("POST", "task", ticket_id, "comment", body=fields)["id"])

    def find_comment(self, ticket_id: str, *, key: str, since: datetime) -> str | None:
        for node in self._comments(ticket_id):
            if node["comment_text"].rstrip().endswith(values.mark(key)):
                return str(node["id"])
            if values.moment(node["date"]) < since - CLOCK_SLACK:
                break
        return None

    def edit_comment(self, comment_id: str, body: str, *, key: str) -> None:
        fields = {"comment_text": _marked(body, key), "resolved": False}
        self._client.write("PUT", "comment", comment_id, body=fields)

    def delete(self, ticket: Ticket) -> None:
        self._client.write("DELETE", "task", ticket.id)

    def _is_open(self, task: Any) -> bool:
        return any(f"{kind}:{task.get(kind, {}).get('id')}" in self._areas for kind in FILTERS)

    def _lists(self, area: str) -> list[Team]:
        kind, _, number = area.partition(":")
        if kind == "list":
            nodes = [self._client.get("list", number)]
        else:
            nodes = self._client.get(kind, number, "list")["lists"]
        if kind != "space":
            return [values.team(node, node["space"]["id"]) for node in nodes]
        lists = [values.team(node, number) for node in nodes]
        for folder in self._client.get("space", number, "folder")["folders"]:
            lists += [values.team(node, number, folder["name"]) for node in folder["lists"]]
        return lists

    def _comments(self, task_id: str) -> Iterator[Any]:
        """Newest first, without their replies."""
        older: dict[str, Any] = {}
        for _ in range(MAX_PAGES):
            nodes = self._client.get("task", task_id, "comment", **older)["comments"]
            yield from nodes
            if len(nodes) < COMMENTS_A_PAGE:
                return
            older = {"start": nodes[-1]["date"], "start_id": nodes[-1]["id"]}

    def _scan(
        self, query: Query, limit: int, keep: Callable[[Ticket], bool] = bool, **more: int
    ) -> Listing:
        found: dict[str, Ticket] = {}
        partial = False
        narrowed = values.task_filter(query, self._zone) | more
        for place in self._places(query):
            for page in range(MAX_PAGES):
                answer = self._client.get(
                    *("team", self._workspace, "task"),
                    **narrowed | place | {"page": page, "subtasks": True, "order_by": "updated"},
                )
                for node in filter(self._is_open, answer["tasks"]):
                    if query.fits(ticket := values.ticket(node, self._zone)) and keep(ticket):
                        found[ticket.id] = ticket
                last = answer.get("last_page") or len(answer["tasks"]) < TASKS_A_PAGE
                if last or len(found) > limit:
                    break
            else:
                partial = True
        return Listing.first(limit, found.values()).model_copy(update={"partial": partial})

    def _places(self, query: Query) -> list[dict[str, Any]]:
        """One filter for each kind of area, since ClickUp would look only where they overlap."""
        if query.team_ids:
            return [{FILTERS["list"]: query.team_ids}]
        places: dict[str, list[str]] = {}
        for area in self._areas:
            kind, _, number = area.partition(":")
            places.setdefault(FILTERS[kind], []).append(number)
        return [{name: numbers} for name, numbers in places.items()]


def _marked(body: str, key: str) -> str:
    return f"{as_text(body)}\n\n{values.mark(key)}"
