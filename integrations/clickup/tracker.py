"""Writing to ClickUp."""

from datetime import datetime, timedelta
from typing import Any

from integrations.clickup import lists, values, webhooks
from integrations.clickup.client import ClickUpClient
from integrations.clickup.descriptions import mark
from integrations.clickup.reader import COMMENTS_A_PAGE, MAX_PAGES, ClickUpReader
from integrations.errors import NotFound, Permanent
from integrations.plain_text import as_text
from integrations.tracker import (
    OTHER_END,
    Account,
    Draft,
    Named,
    Query,
    RemoteTracker,
    Team,
    Ticket,
    changed_fields,
    missing,
)
from integrations.tracker.base import Content

CLOCK_SLACK = timedelta(minutes=5)
MAX_THREADS_OPENED = 10


def accounts(client: ClickUpClient) -> tuple[Account, ...]:
    """The token's owner, once for each Workspace that they belong to."""
    user = client.get("user")["user"]

    def role_in(workspace: Any) -> dict[str, Any]:
        listed = (one["user"] for one in workspace["members"] if one["user"]["id"] == user["id"])
        return {"role": next((one.get("role") for one in listed), None)}

    return tuple(
        Account(
            member=values.member(user | role_in(workspace)),
            organization=Named(id=str(workspace["id"]), name=workspace["name"]),
            time_zone=user.get("timezone") or "UTC",
        )
        for workspace in client.get("team")["teams"]
    )


class ClickUpTracker(ClickUpReader, RemoteTracker):
    deduplicates = False

    def prepare_draft(self, draft: Draft) -> Draft:
        if draft.parent:  # ClickUp files a subtask only in its parent's list.
            draft = draft.replace(team=self._ticket(self._task(draft.parent.id)).team)
        elif draft.project:
            draft = draft.replace(team=self._team(draft.project))
        if draft.status:
            draft = draft.replace(status=self._nearest_status(draft.status, draft.team))
        self._check(Draft(team=draft.team, title=draft.title), draft)
        return draft

    def comment(self, ticket_id: str, body: str, *, key: str, parent_id: str = "") -> str:
        """Never as a reply to `parent_id`: ClickUp returns no id for those."""
        fields = {"comment_text": _marked(body, key), "notify_all": False}
        return str(self._client.write("POST", "task", ticket_id, "comment", body=fields)["id"])

    def find_comment(self, ticket_id: str, *, key: str, since: datetime) -> str | None:
        for node in self._comments(ticket_id):
            if node["comment_text"].rstrip().endswith(mark(key)):
                return str(node["id"])
            if values.moment(node["date"]) < since - CLOCK_SLACK:
                break
        return None

    def comment_text(self, ticket_id: str, comment_id: str, *, relay: Account) -> str | None:
        """ClickUp cannot fetch one comment, and lists each thread's replies apart."""
        others = []
        for node in self._comments(ticket_id):
            if str(node["id"]) == comment_id:
                return webhooks.text_of(node, relay)
            others.append(node)
        threads = [str(node["id"]) for node in others if int(node.get("reply_count") or 0)]
        for thread in threads[:MAX_THREADS_OPENED]:
            for node in self._client.get("comment", thread, "reply")["comments"]:
                if str(node["id"]) == comment_id:
                    return webhooks.text_of(node, relay)
        saw_all = len(threads) <= MAX_THREADS_OPENED and len(others) < MAX_PAGES * COMMENTS_A_PAGE
        return "" if saw_all else None

    def edit_comment(self, comment_id: str, body: str, *, key: str) -> None:
        # ClickUp demands an assignee. A resolved comment for its own author bothers nobody.
        assigned = {"assignee": int(self._account.member.id), "resolved": True}
        fields = {"comment_text": _marked(body, key), **assigned}
        self._client.write("PUT", "comment", comment_id, body=fields)

    def delete(self, ticket: Ticket) -> None:
        self._client.write("DELETE", "task", ticket.id)

    def _team(self, task_list: Named) -> Team:
        for team in self.teams():
            if team.id == task_list.id:
                return team
        raise NotFound(f"The list {task_list.name} is not open to Relay.")

    def _with_consequences(self, before: Content, after: Content) -> Content:
        """A task's project is its home list. So is its sprint, unless it was only added to that."""
        changed = changed_fields(before, after)
        lives_in_sprint = before.cycle and before.cycle.id == before.team.id
        if "parent" in changed and not after.parent:
            raise Permanent("ClickUp lets only a person turn a subtask back into a task.")
        if "team" not in changed and (
            "project" in changed or ("cycle" in changed and lives_in_sprint)
        ):
            home = after.project or (after.cycle if lives_in_sprint else None)
            if not home:
                raise Permanent(
                    "A task in ClickUp is always in a list. Tell me which to move it to."
                )
            after = after.replace(team=self._team(home))
        if after.team.id == before.team.id:
            return after
        if before.parent:
            raise Permanent("ClickUp moves a subtask only together with its parent.")
        added_to = None if lives_in_sprint and "cycle" not in changed else after.cycle
        return after.replace(
            project=lists.as_project(after.team),
            cycle=lists.sprint_among([after.team.model_dump()]) or added_to,
            status=after.status and self._nearest_status(after.status, after.team),
        )

    def _insert(self, draft: Draft, key: str) -> Ticket:
        body = values.create_body(draft, key, self._zone)
        node = self._client.write("POST", "list", draft.team.id, "task", body=body)
        # The answer holds the description only as plain text.
        return self._ticket(node).replace(description=draft.description, links=draft.links)

    def _find_inserted(self, draft: Draft, key: str, since: datetime) -> Ticket | None:
        query = Query().where("team", self.prepare_draft(draft).team.id)
        nodes, _ = self._scan(query.where("created", since - CLOCK_SLACK, test="at_least"), None)
        found = (node for node in nodes if values.description(node).mark == mark(key))
        return next(map(self._ticket, found), None)

    def _write(self, before: Ticket, after: Ticket) -> Ticket:
        changed = set(changed_fields(before, after))
        body = values.update_body(before, after, self._zone)
        if changed & {"description", "links", "cycle", "team", *OTHER_END}:
            # Reading first keeps a repeat from adding, or failing to remove, anything twice.
            node = self._task(before.id)
            if changed & {"description", "links"}:
                body |= values.description_body(before, after, values.description(node))
            self._write_lists(before, after, node)
            self._write_relations(before, after, node)
        if body:
            answer = self._client.write("PUT", "task", before.id, body=body)
            # ClickUp does not document that null clears a field, so see that it did.
            if any(value is None and answer.get(name) is not None for name, value in body.items()):
                raise Permanent("ClickUp did not clear that field. Please clear it there.")
        for tag in missing(after.labels, before.labels):
            self._client.write("POST", "task", before.id, "tag", tag)
        for tag in missing(before.labels, after.labels):
            self._client.write("DELETE", "task", before.id, "tag", tag)
        self._refs[after.id] = after.ref
        return after

    def _write_lists(self, before: Ticket, after: Ticket, node: Any) -> None:
        home = str(node["list"]["id"])
        if after.team.id not in (before.team.id, home):
            self._move(node, after)
            home = after.team.id
        others = {str(one["id"]) for one in node.get("locations") or ()} - {home}
        # Adding comes first, since it is what a plan without Tasks in Multiple Lists refuses.
        for sprint in set(missing(after.cycle, before.cycle)) - others - {home}:
            self._client.write("POST", "list", sprint, "task", before.id)
        for sprint in others.intersection(missing(before.cycle, after.cycle)):
            self._client.write("DELETE", "list", sprint, "task", before.id)

    def _move(self, node: Any, after: Ticket) -> None:
        """See https://developer.clickup.com/reference/movetask.

        ClickUp's guide leaves `_id` off the keys of a status mapping, but its spec requires it.
        """
        statuses = self._client.get("list", after.team.id)["statuses"]
        ids = {one["status"]: one.get("id") for one in statuses}
        body: dict[str, Any] = {"move_custom_fields": True}
        if node["status"]["status"] not in ids:
            source, destination = node["status"]["id"], ids[after.status.name]
            body["status_mappings"] = [
                {"source_status_id": source, "destination_status_id": destination}
            ]
        path = ("workspaces", self._workspace, "tasks", after.id, "home_list", after.team.id)
        self._client.write("PUT", *path, body=body)

    def _write_relations(self, before: Ticket, after: Ticket, node: Any) -> None:
        task = ("task", before.id)
        for field in OTHER_END:
            old, new = getattr(before, field), getattr(after, field)
            existing = values.relations(node, field)
            for other in set(existing).intersection(missing(old, new)):
                if field == "related":
                    self._client.write("DELETE", *task, "link", other)
                else:  # ClickUp's spec requires both directions. Only one of them can exist.
                    self._client.write(
                        "DELETE", *task, "dependency", depends_on=other, dependency_of=other
                    )
            for other in missing(new, (*old, *existing)):
                if field == "related":
                    self._client.write("POST", *task, "link", other)
                else:
                    direction = "depends_on" if field == "blocked_by" else "dependency_of"
                    self._client.write("POST", *task, "dependency", body={direction: other})


def _marked(body: str, key: str) -> str:
    return f"{as_text(body)}\n\n{mark(key)}"
