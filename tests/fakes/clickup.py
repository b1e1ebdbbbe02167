"""A strict, stateful ClickUp. Each of the fake's teams is a space that holds one list."""

import time
from datetime import datetime
from datetime import time as time_of_day
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from tests.fakes import clickup_spec
from tests.fakes.server import Answer, Fault
from tests.fakes.trackers import FakeTracker, by_id

WORKSPACE = "9000001"
ZONE = ZoneInfo("Pacific/Auckland")  # Far from UTC, so that a date read in the wrong zone shows.
TYPES = {"unstarted": "open", "started": "custom", "completed": "closed", "canceled": "done"}
PRIORITIES = (None, "urgent", "high", "normal", "low")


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

    def new_ticket_id(self):
        return f"86a{self.new_id()}z"

    def area_of(self, team):
        return f"list:{team.id}" if team in self.shared else f"space:{_space(team)}"

    def link(self, ticket):
        return f"https://app.clickup.com/t/{ticket.id}"

    def rate_limit(self):
        headers = {"X-RateLimit-Reset": str(int(time.time() + 30))}
        return Fault(Answer({"err": "Rate limit reached", "ECODE": "APP_002"}, 429, headers))

    def comment_payload(self, ticket, comment, *, edited=False):
        before, mention, after = comment.body.partition("@Relay")
        tag = [{"type": "tag", "user": {"id": int(self.relay.id)}, "text": mention}]
        parts = [{"text": before}, *(tag if mention else ()), {"text": f"{after}\n"}]
        content = {"id": comment.id, "comment": parts, "text_content": f"{comment.body}\n"}
        content["date"] = str(_stamp(comment.created))
        item = {"id": f"44{comment.id}", "user": _user(comment.author), "comment": content}
        return {
            "event": "taskCommentUpdated" if edited else "taskCommentPosted",
            "task_id": ticket.id,
            "webhook_id": "hook-1",
            "history_items": [item],
        }

    def handle(self, call):
        clickup_spec.check(call)
        assert call.headers["Content-Type"] == "application/json"
        path = [unquote(part) for part in call.path.removeprefix("/api/v2/").split("/")]
        try:
            if not (user := self.owner_of(call.headers.get("Authorization"))):
                raise Refused(401, "OAUTH_025", "Token invalid")
            if call.method == "GET":
                return Answer(self._read(user, path, call.query))
            body = self._write(user, call.method, path, call.body and call.json)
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
                return {"user": _user(user) | {"timezone": ZONE.key}}
            case ["team"]:
                members = [
                    {"user": _user(one) | {"role": 4 if one.guest else 3}} for one in self.users
                ]
                names = (self.other_workspaces | {WORKSPACE: "Acme"}).items()
                return {
                    "teams": [{"id": id, "name": name, "members": members} for id, name in names]
                }
            case ["team", _, "space"]:
                teams = (team for team in self.teams if team not in self.shared)
                return {"spaces": [vars(team) | {"id": _space(team)} for team in teams]}
            case ["team", _, "shared"]:
                lists = [{"id": team.id, "name": team.name} for team in self.shared]
                return {"shared": {"tasks": [], "folders": [], "lists": lists}}
            case ["team", _, "task"]:
                return self._tasks(query)
            case ["team", _, "webhook"]:
                return {"webhooks": self.webhooks}
            case ["space", space, part]:
                return self._in_space(by_id(self.teams, space[1:]), part)
            case ["list", team]:
                return _list(by_id(self.teams, team))
            case ["task", task]:
                ticket = self._ticket(task, query)
                children = (
                    self.children(ticket) if query.get("include_subtasks") == ["true"] else ()
                )
                return self._task(ticket) | {"subtasks": list(map(self._task, children))}
            case ["task", task, "comment"]:
                ticket = self._ticket(task)
                threads = [one for one in reversed(ticket.comments) if not one.parent]
                if "start" in query:
                    threads = threads[threads.index(by_id(threads, query["start_id"][0])) + 1 :]
                return {"comments": [self._comment(one) for one in threads[:25]]}
            case ["comment", parent, "reply"]:
                return {"comments": [self._comment(one) for one in self._replies(parent)]}
        raise AssertionError(f"Unexpected GET {path}")

    def _in_space(self, team, part):
        if team in self.shared:
            raise Refused(401, "OAUTH_023", "Team not authorized")
        folders = [{"id": "5", "name": "Rota", "lists": [_list(team)]}] if team is self.ops else []
        return {
            "tag": {"tags": [{"name": name} for name in team.labels]},
            "folder": {"folders": folders},
            "list": {"lists": [] if folders else [_list(team)]},
        }[part]

    def _write(self, user, method, path, body):
        match method, *path:
            case "POST", "list", team, "task":
                ticket = self.add_ticket(body.pop("name"), team=by_id(self.teams, team))
                ticket.description = body.pop("markdown_content")
                ticket.labels = body.pop("tags", [])
                self._update(
                    ticket, body | {"assignees": {"add": body.get("assignees", []), "rem": []}}
                )
                return self._task(ticket)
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
                return {"id": int(comment.id), "hist_id": "1", "date": _stamp(comment.created)}
            case "PUT", "comment", comment:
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

    def _update(self, ticket, body):
        ticket.updated = self.now()
        for name, value in body.items():
            match name:
                case "name":
                    ticket.title = value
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
                    ticket.status = value
                case "assignees":
                    kept = [one for one in ticket.assignees if int(one.id) not in value["rem"]]
                    ticket.assignees = kept + [by_id(self.users, one) for one in value["add"]]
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

    def _tasks(self, query):
        page = int(query.pop("page")[0])
        assert query.pop("order_by") == ["updated"]
        closed, subtasks = (
            query.pop(name, None) == ["true"] for name in ("include_closed", "subtasks")
        )
        tickets = [
            ticket
            for ticket in reversed(self.tickets)
            if not (ticket.archived or ticket.deleted)
            and (closed or ticket.team.statuses[ticket.status] != "completed")
            and (subtasks or not ticket.parent)
            and all(_fits(ticket, name, values) for name, values in query.items())
        ][page * 100 :]
        return {"tasks": list(map(self._task, tickets[:100])), "last_page": len(tickets) <= 100}

    def _task(self, ticket):
        priority = {"id": str(ticket.priority), "priority": PRIORITIES[ticket.priority]}
        return {
            "id": ticket.id,
            "custom_id": ticket.key,
            "name": ticket.title,
            "text_content": ticket.description,
            "url": self.link(ticket),
            "archived": ticket.archived,
            "status": _status(ticket.team, ticket.status),
            "priority": priority if ticket.priority else None,
            "due_date": ticket.due and str(_due(ticket)),
            "assignees": list(map(_user, ticket.assignees)),
            "tags": [{"name": name} for name in ticket.labels],
            "list": {"id": ticket.team.id, "name": ticket.team.name},
            "folder": {"id": "5" if ticket.team is self.ops else "6"},
            "space": {"id": _space(ticket.team)},
        }

    def _all_comments(self):
        return (comment for ticket in self.tickets for comment in ticket.comments)

    def _replies(self, parent_id):
        return [one for one in self._all_comments() if one.parent and one.parent.id == parent_id]

    def _comment(self, comment):
        return {
            "id": comment.id,
            "comment_text": comment.body,
            "user": _user(comment.author),
            "date": str(_stamp(comment.created)),
            "reply_count": str(len(self._replies(comment.id))),
        }


def _stamp(moment):
    return int(moment.timestamp() * 1000)


def _due(ticket):
    return _stamp(datetime.combine(ticket.due, time_of_day(4), ZONE))


def _space(team):
    return f"9{team.id}"


def _user(user):
    return {"id": int(user.id), "username": user.name, "email": user.email}


def _status(team, name):
    position = list(team.statuses).index(name)
    return {"status": name, "type": TYPES[team.statuses[name]], "orderindex": position}


def _list(team):
    statuses = [_status(team, name) for name in team.statuses]
    return {"id": team.id, "name": team.name, "space": {"id": _space(team)}, "statuses": statuses}


def _fits(ticket, name, values):
    return {
        "space_ids[]": lambda: _space(ticket.team) in values,
        "list_ids[]": lambda: ticket.team.id in values,
        "statuses[]": lambda: ticket.status in values,
        "assignees[]": lambda: any(user.id in values for user in ticket.assignees),
        "tags[]": lambda: any(label in values for label in ticket.labels),
        "due_date_gt": lambda: ticket.due and _due(ticket) > int(values[0]),
        "due_date_lt": lambda: ticket.due and _due(ticket) < int(values[0]),
        "date_updated_gt": lambda: _stamp(ticket.updated) > int(values[0]),
        "date_created_gt": lambda: _stamp(ticket.created) > int(values[0]),
    }[name]()
