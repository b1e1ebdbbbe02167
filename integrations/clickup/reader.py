"""Reading from ClickUp. Teams and projects are its lists, and cycles are its sprint lists.

Areas are its spaces, and the folders and lists that were shared without their space. An area's id
says which: "space:1", "folder:2", "list:3".
"""

import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from integrations.clickup import lists, values
from integrations.clickup.client import ClickUpClient
from integrations.errors import NotFound
from integrations.tracker import (
    COMMENTS_READ,
    TICKET_KEY,
    Account,
    Area,
    Comments,
    Cycle,
    Label,
    Listing,
    Member,
    Project,
    Query,
    Status,
    Team,
    Ticket,
    TicketReader,
    TicketRef,
)

LINK = re.compile(
    r"https?://app\.clickup\.com/t/(?:(?P<workspace>\d+)/)?(?P<id>[\w-]+)/?(?:[?#].*)?", re.I | re.A
)
TASK_ID = re.compile(r"(?:#|CU-)?((?=[a-z]*[0-9])[a-z0-9]{5,12})", re.I | re.A)
FILTERS = {"space": "space_ids[]", "folder": "project_ids[]", "list": "list_ids[]"}
TASKS_A_PAGE = 100
COMMENTS_A_PAGE = 25
MAX_PAGES = 10  # A tenth of the usual allowance for a minute.
MAX_LOOKUPS = 20  # Tasks fetched one by one for one read, such as those that block others.

Place = tuple[tuple[str, ...], dict[str, Any]]  # The path of a listing, and its own filters.


class ClickUpReader(TicketReader):
    name = "ClickUp"

    def __init__(
        self, client: ClickUpClient, account: Account, *, areas: Collection[str] = ()
    ) -> None:
        self._client = client
        self._account = account
        self._workspace = account.organization.id
        self._zone = ZoneInfo(account.time_zone)
        self._areas = areas
        self._refs: dict[str, TicketRef] = {}  # The tasks seen so far.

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
        node = self._task(reference)
        self._look_up([node], "parent", "blocked_by", "blocks", "related")
        children = node.get("subtasks", ())
        # A subtask that names no list of its own is in its parent's.
        shown = [values.subtask(one) for one in children if self._is_open(node | one)]
        return self._ticket(node).replace(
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

    def teams(self) -> tuple[Team, ...]:
        return tuple(one.team for one in self._lists)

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

    def cycles(self) -> tuple[Cycle, ...]:
        return tuple(lists.cycles(self._lists, datetime.now(UTC)))

    def projects(self) -> tuple[Project, ...]:
        team_ids = tuple(team.id for team in self.teams())
        named = filter(None, map(lists.as_project, self.teams()))
        return tuple(Project(id=one.id, name=one.name, team_ids=team_ids) for one in named)

    def lacks(self, team: Team) -> dict[str, str]:
        lacking = {
            "duplicate_of": "ClickUp cannot mark a duplicate, but I can link the two as related."
        }
        space = self._once(self._space, team.area_id)
        off = f"switched off in the ClickUp space of {team.name}."
        if space.get("multiple_assignees") is False:
            lacking["several_assignees"] = f"Multiple Assignees is {off}"
        if space.get("features", {}).get("points", {}).get("enabled") is False:
            lacking["estimate"] = f"Sprint Points are {off}"
        if not any(team.id in cycle.team_ids for cycle in self.cycles()):
            lacking["cycle"] = (
                f"I see no sprint lists in the ClickUp space of {team.name}, and I use none from"
                " another space. I know one by a name like “Sprint 12”."
            )
        return lacking

    @cached_property
    def _lists(self) -> list[lists.TaskList]:
        found = (one for area in self._areas for one in lists.fetch(self._client, area))
        return list({one.team.id: one for one in found}.values())

    def _space(self, space_id: str) -> Any:
        with suppress(NotFound):
            return self._client.get("space", space_id)
        return {}  # A list was shared without its space, so ClickUp will have to decide.

    def _is_open(self, task: Any) -> bool:
        return any(f"{kind}:{task.get(kind, {}).get('id')}" in self._areas for kind in FILTERS)

    def _task(self, reference: str) -> Any:
        custom = {"custom_task_ids": True, "team_id": self._workspace}
        how = custom if TICKET_KEY.fullmatch(reference) else {}
        node = self._client.get(
            "task", reference, include_subtasks=True, include_markdown_description=True, **how
        )
        self._remember(node)
        if not self._is_open(node):
            raise NotFound("ClickUp has no such task in the spaces that Relay may use.")
        return node

    def _remember(self, node: Any) -> None:
        ref = values.ticket_ref(node)
        hidden = TicketRef.hidden(ref.id, is_open=ref.is_open)
        self._refs[ref.id] = ref if self._is_open(node) else hidden

    def _ticket(self, node: Any) -> Ticket:
        # Until a task has been looked up, its id stands for its key.
        return values.ticket(
            node, self._zone, lambda id: self._refs.get(id, TicketRef(id=id, key=id))
        )

    def _look_up(self, nodes: Collection[Any], *fields: str) -> bool:
        """Fetch the tasks that these fields refer to. Return whether that was all of them."""
        wanted = dict.fromkeys(
            other
            for node in nodes
            for field in fields
            for other in ([node.get(field)] if field == "parent" else values.relations(node, field))
            if other and other not in self._refs
        )
        for other in islice(wanted, MAX_LOOKUPS):
            with suppress(NotFound):
                self._task(other)
            self._refs.setdefault(other, TicketRef.hidden(other))
        return len(wanted) <= MAX_LOOKUPS

    def _comments(self, task_id: str) -> Iterator[Any]:
        """Newest first, without their replies."""
        older: dict[str, Any] = {}
        for _ in range(MAX_PAGES):
            nodes = self._client.get("task", task_id, "comment", **older)["comments"]
            yield from nodes
            if len(nodes) < COMMENTS_A_PAGE:
                return
            older = {"start": nodes[-1]["date"], "start_id": nodes[-1]["id"]}

    def _select(self, query: Query, limit: int) -> Listing:
        # Whether a blocker is open takes a call to learn, so that is tested last.
        costly = query.on("blocked", "blocking")
        cheap = Query(filters=tuple(one for one in query.filters if one not in costly))
        ids = query.one_of("id")
        if ids is not None and len(ids) <= MAX_LOOKUPS:
            nodes, whole = (
                [node for node in self._each(ids) if cheap.fits(self._ticket(node))],
                True,
            )
        else:
            nodes, whole = self._scan(cheap, None if costly else limit)
        fields = ["blocked_by" if one.field == "blocked" else "blocks" for one in costly]
        whole &= self._look_up(nodes, *fields)
        return Listing.first(limit, filter(query.fits, map(self._ticket, nodes)), partial=not whole)

    def _each(self, task_ids: Collection[str]) -> Iterator[Any]:
        for task_id in task_ids:
            with suppress(NotFound):
                yield self._task(task_id)

    def _scan(self, query: Query, limit: int | None) -> tuple[list[Any], bool]:
        """The tasks that fit, and whether all were looked at. ClickUp cannot search text."""
        found: dict[str, Any] = {}
        options = values.task_filter(query, self._zone) | {
            "subtasks": True,
            "include_markdown_description": True,
            "order_by": "updated",
        }
        waiting = deque((place, 0) for place in self._places(query))
        for _ in range(MAX_PAGES):
            if not waiting:
                break
            (path, narrowed), page = waiting.popleft()
            answer = self._client.get(*path, **options, **narrowed, page=page)
            for node in answer["tasks"]:
                self._remember(node)
                if self._is_open(node) and query.fits(self._ticket(node)):
                    found[node["id"]] = node
            if limit is not None and len(found) > limit:
                return list(found.values()), True
            if not answer.get("last_page") and len(answer["tasks"]) >= TASKS_A_PAGE:
                waiting.append(((path, narrowed), page + 1))
        return list(found.values()), not waiting

    def _places(self, query: Query) -> list[Place]:
        if sprints := query.one_of("cycle"):  # Only a list's own listing has tasks added to it.
            return [(("list", sprint, "task"), {"include_timl": True}) for sprint in sprints]
        path = ("team", self._workspace, "task")
        parents = query.one_of("parent") or ()
        parent = {"parent": parents[0]} if len(parents) == 1 else {}
        if homes := query.one_of("team") or query.one_of("project"):
            return [(path, {FILTERS["list"]: homes, **parent})]
        # One call for each kind of area, since ClickUp joins such filters with AND.
        places: dict[str, list[str]] = {}
        for area in self._areas:
            kind, _, number = area.partition(":")
            places.setdefault(FILTERS[kind], []).append(number)
        return [(path, {name: numbers, **parent}) for name, numbers in places.items()]
