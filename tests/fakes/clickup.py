"""A strict, stateful ClickUp. Each of the fake's teams is a space that holds one list.

Cycles and projects are further lists in ENG's space.
"""

import time
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import islice
from urllib.parse import unquote

from tests.fakes import clickup_nodes as nodes
from tests.fakes import clickup_spec
from tests.fakes.clickup_nodes import ZONE, stamp
from tests.fakes.server import Answer, Fault
from tests.fakes.trackers import FakeTracker, by_id, rewritten

WORKSPACE = "9000001"


class Refused(Exception):
    def __init__(self, status, code, message):
        self.answer = Answer({"err": message, "ECODE": code}, status)


class FakeClickUp(FakeTracker):
    service = "clickup"
    key_prefix = "pk_"
    signature_header = "X-Signature"

    def __init__(self):
        super().__init__()
        self.api_url = f"{self.url}/api/v2"
        self.webhooks = []
        self.shared = []  # Teams whose list was shared without its space.
        self.other_workspaces = {}  # Id to name. Everyone is in them, and they hold no space.
        self.added_to = defaultdict(list)  # A task's lists besides its home.
        self.multiple_assignees = self.multiple_lists = True
        self.hides_roles = False

    def new_ticket_id(self):
        return f"86a{self.new_id()}z"

    @property
    def lists(self):
        return [*self.teams, *self.cycles, *self.projects]

    def add_cycle(self, number, offset):
        self.cycles.append(self._list_in_eng(f"Sprint {number} (1/4 - 1/17)"))
        self.cycles[-1].offset = offset
        return self.cycles[-1]

    def add_project(self, name):
        self.projects.append(self._list_in_eng(name))
        return self.projects[-1]

    def _list_in_eng(self, name):
        made = replace(self.eng, id=self.new_id(), name=name)
        made.space = self.eng
        return made

    def add_ticket(self, title, *, team=None, cycle=None, project=None, **fields):
        ticket = super().add_ticket(title, team=project or team, **fields)
        self.added_to[ticket] += [cycle] if cycle else []
        return ticket

    def area_of(self, team):
        return f"list:{team.id}" if team in self.shared else f"space:{nodes.space(team)}"

    def link(self, ticket):
        return nodes.link(ticket)

    def rate_limit(self):
        headers = {"X-RateLimit-Reset": str(int(time.time() + 30))}
        return Fault(Answer({"err": "Rate limit reached", "ECODE": "APP_002"}, 429, headers))

    def comment_payload(self, ticket, comment, *, edited=False):
        before, mention, after = comment.body.partition("@Relay")
        tag = [{"type": "tag", "user": {"id": int(self.relay.id)}, "text": mention}]
        parts = [{"text": before}, *(tag if mention else ()), {"text": f"{after}\n"}]
        content = {"id": comment.id, "comment": parts, "text_content": f"{comment.body}\n"}
        content["date"] = str(stamp(comment.created))
        item = {"id": f"44{comment.id}", "user": nodes.user(comment.author), "comment": content}
        return {
            "event": "taskCommentUpdated" if edited else "taskCommentPosted",
            "task_id": ticket.id,
            "webhook_id": "hook-1",
            "history_items": [item],
        }

    def handle(self, call):
        clickup_spec.check(call)
        assert call.headers["Content-Type"] == "application/json"
        path = [unquote(part) for part in call.path.split("/")[2:]]
        assert path.pop(0) == ("v3" if path[0] == "workspaces" else "v2")
        try:
            if not (user := self.owner_of(call.headers.get("Authorization"))):
                raise Refused(401, "OAUTH_025", "Token invalid")
            if call.method == "GET":
                return Answer(self._read(user, path, call.query))
            body = self._write(user, call.method, path, call.json if call.body else call.query)
        except Refused as refusal:
            return refusal.answer
        self.writes.append((user, f"{call.method} {path[0]}"))
        return Answer(status=204) if body is None else Answer(body)

    def _read(self, user, path, query):
        assert path[0] != "team" or len(path) == 1 or path[1] in {WORKSPACE, *self.other_workspaces}
        match path:
            case ["team", workspace, "space"] if workspace != WORKSPACE:
                return {"spaces": []}
            case ["user"]:
                return {"user": nodes.user(user) | {"timezone": ZONE.key}}
            case ["team"]:
                members = [{"user": nodes.user(one) | self._role(one)} for one in self.users]
                names = (self.other_workspaces | {WORKSPACE: "Acme"}).items()
                return {
                    "teams": [{"id": id, "name": name, "members": members} for id, name in names]
                }
            case ["team", _, "space"]:
                teams = (team for team in self.teams if team not in self.shared)
                return {"spaces": [vars(team) | {"id": nodes.space(team)} for team in teams]}
            case ["team", _, "shared"]:
                lists = [{"id": team.id, "name": team.name} for team in self.shared]
                return {"shared": {"tasks": [], "folders": [], "lists": lists}}
            case ["team", _, "task"]:
                return self._tasks(query)
            case ["team", _, "webhook"]:
                return {"webhooks": self.webhooks}
            case ["space", space, *part]:
                return self._in_space(by_id(self.teams, space[1:]), *part)
            case ["list", team]:
                return nodes.task_list(by_id(self.lists, team))
            case ["list", team, "task"]:
                return self._tasks(query, by_id(self.lists, team))
            case ["task", task]:
                ticket = self._ticket(task, query)
                children = self.children(ticket) if _flag(query, "include_subtasks") else ()
                found = self._task(ticket, markdown=_flag(query, "include_markdown_description"))
                return found | {"subtasks": list(map(self._task, children))}
            case ["task", task, "comment"]:
                ticket = self._ticket(task)
                threads = [one for one in reversed(ticket.comments) if not one.parent]
                if "start" in query:
                    threads = threads[threads.index(by_id(threads, query["start_id"][0])) + 1 :]
                return {"comments": [self._comment(one) for one in threads[:25]]}
            case ["comment", parent, "reply"]:
                return {"comments": [self._comment(one) for one in self._replies(parent)]}
        raise AssertionError(f"Unexpected GET {path}")

    def _role(self, user):
        return {} if self.hides_roles else {"role": 4 if user.guest else 3}

    def _in_space(self, team, part=""):
        if team in self.shared:
            raise Refused(401, "OAUTH_023", "Team not authorized")
        folder, foldered, loose = {
            self.eng: ("Sprints", self.cycles, [team, *self.projects]),
            self.ops: ("Rota", [team], []),
        }.get(team, ("", [], [team]))
        folders = [{"id": "5", "name": folder, "lists": list(map(nodes.task_list, foldered))}]
        features = {"points": {"enabled": team.estimates}}
        return {
            "": {"multiple_assignees": self.multiple_assignees, "features": features},
            "tag": {"tags": [{"name": name} for name in team.labels]},
            "folder": {"folders": folders if foldered else []},
            "list": {"lists": list(map(nodes.task_list, loose))},
        }[part]

    def _write(self, user, method, path, body):
        """`body` is the query of a request that has no body."""
        match method, *path:
            case "POST", "list", team, "task":
                home = by_id(self.lists, team)
                if "parent" in body and self._ticket(body["parent"]).team is not home:
                    raise Refused(400, "ITEM_137", "Parent not child of list")
                ticket = self.add_ticket(body.pop("name"), team=home, labels=body.pop("tags", []))
                assignees = {"add": body.get("assignees", []), "rem": []}
                self._update(ticket, body | {"assignees": assignees})
                return self._task(ticket)
            case _, "list", team, "task", task:
                if not self.multiple_lists:
                    raise Refused(403, "TIML_001", "Your plan is limited")
                others = self.added_to[self._ticket(task)]
                (others.append if method == "POST" else others.remove)(by_id(self.lists, team))
            case "PUT", "workspaces", workspace, "tasks", task, "home_list", team:
                assert workspace == WORKSPACE
                self._move(self._ticket(task), by_id(self.lists, team), **body)
            case "POST", "task", task, "dependency":
                ((direction, other),) = body.items()
                ends = [self._ticket(other), self._ticket(task)]
                source, target = ends if direction == "depends_on" else reversed(ends)
                self.relate(source, "blocks", target)
            case "DELETE", "task", task, "dependency":
                self._unrelate(task, "blocks", body["depends_on"][0])
            case "POST", "task", task, "link", other:
                self.relate(self._ticket(task), "related", self._ticket(other))
            case "DELETE", "task", task, "link", other:
                self._unrelate(task, "related", other)
            case "PUT", "task", task:
                self._update(self._ticket(task), body)
                return self._task(self._ticket(task))
            case "DELETE", "task", task:
                return self.trash(self._ticket(task))
            case _, "task", task, "tag", name:
                ticket = self._ticket(task)
                ticket.labels = [one for one in ticket.labels if one != name]
                ticket.labels += [name] if method == "POST" else []
            case "POST", "task", task, "comment":
                assert body["notify_all"] is False
                comment = self.add_comment(self._ticket(task), user, body["comment_text"])
                return {"id": int(comment.id), "hist_id": "1", "date": stamp(comment.created)}
            case "PUT", "comment", comment:
                assert by_id(self.users, body["assignee"]) and "resolved" in body
                by_id(self._all_comments(), comment).body = body["comment_text"]
            case "POST", "team", _, "webhook":
                made = {
                    "id": "hook-1",
                    "secret": self.webhook_secret,
                    "health": {"status": "active"},
                }
                self.webhooks.append(body | made)
                return {"id": "hook-1", "webhook": self.webhooks[-1]}
            case "PUT", "webhook", _:
                self.webhooks[0]["health"]["status"] = body["status"]
            case "DELETE", "webhook", _:
                self.webhooks.clear()
            case _:
                raise AssertionError(f"Unexpected {method} {path}")
        return {}

    def _move(self, ticket, home, move_custom_fields=False, status_mappings=()):
        if ticket.parent:
            raise Refused(400, "ITEM_000", "Only root tasks can be moved")
        status = ticket.status
        if status not in home.statuses:
            targets = {
                one["source_status_id"]: one["destination_status_id"] for one in status_mappings
            }
            wanted = targets[nodes.status(ticket.team, status)["id"]]
            (status,) = (one for one in home.statuses if nodes.status(home, one)["id"] == wanted)
        ticket.team, ticket.status = home, status

    def _unrelate(self, task, type, other):
        (relation,) = (
            one
            for one in self._ticket(task).relations
            if one.type == type and other in (one.source.id, one.target.id)
        )
        self.unrelate(relation)

    def _update(self, ticket, body):
        ticket.updated = self.now()
        for name, value in body.items():
            match name:
                case "name":
                    ticket.title = value
                case "markdown_content":
                    ticket.description = rewritten(value) or ticket.description
                case "description":
                    assert value == " ", "Plain text would lose the formatting."
                    ticket.description = ""
                case "points":
                    ticket.estimate = value
                case "parent":
                    ticket.parent = self._ticket(value)
                case "archived":
                    ticket.archived = value
                case "priority":
                    assert value in (None, 1, 2, 3, 4)
                    ticket.priority = value or 0
                case "due_date":
                    ticket.due = value and datetime.fromtimestamp(value / 1000, ZONE).date()
                case "status":
                    if value not in ticket.team.statuses:
                        raise Refused(400, "ITEM_114", "Status does not exist")
                    self.set_status(ticket, value)
                case "assignees":
                    kept = [one for one in ticket.assignees if int(one.id) not in value["rem"]]
                    ticket.assignees = list(
                        dict.fromkeys(kept + [by_id(self.users, one) for one in value["add"]])
                    )
                case _:
                    raise AssertionError(f"Relay must never send {name}.")

    def _ticket(self, wanted, query=None):
        custom = query and query.get("custom_task_ids") == ["true"]
        assert not custom or query["team_id"] == [WORKSPACE]
        for ticket in self.tickets:
            if wanted == (ticket.key if custom else ticket.id):
                if ticket.deleted:
                    raise Refused(404, "ITEM_013", "Task not found, deleted")
                return ticket
        raise Refused(401, "OAUTH_027", "Team not authorized")

    def _tasks(self, query, home=None):
        page = int(query.pop("page")[0])
        assert query.pop("order_by") == ["updated"]
        flags = ("include_closed", "subtasks", "include_timl", "include_markdown_description")
        closed, subtasks, added, markdown = (_flag(query, name) for name in flags)
        fitting = (
            ticket
            for ticket in reversed(self.tickets)
            if not (ticket.archived or ticket.deleted)
            and (home in (None, ticket.team) or (added and home in self.added_to[ticket]))
            and (closed or ticket.team.statuses[ticket.status] != "completed")
            and (subtasks or not ticket.parent)
            and all(nodes.fits(ticket, name, values) for name, values in query.items())
        )
        tickets = list(islice(fitting, page * 100, page * 100 + 101))
        tasks = [self._task(ticket, markdown=markdown) for ticket in tickets[:100]]
        return {"tasks": tasks, "last_page": len(tickets) <= 100}

    def _task(self, ticket, *, markdown=False):
        folder = {"id": "5" if ticket.team is self.ops else "6"}
        found = nodes.task(ticket, self.added_to[ticket]) | {"folder": folder}
        return found | ({"markdown_description": ticket.description} if markdown else {})

    def _all_comments(self):
        return (comment for ticket in self.tickets for comment in ticket.comments)

    def _replies(self, parent_id):
        return [one for one in self._all_comments() if one.parent and one.parent.id == parent_id]

    def _comment(self, comment):
        return {
            "id": comment.id,
            "comment_text": comment.body,
            "user": nodes.user(comment.author),
            "date": str(stamp(comment.created)),
            "reply_count": str(len(self._replies(comment.id))),
        }


def _flag(query, name):
    return query.pop(name, None) == ["true"]
