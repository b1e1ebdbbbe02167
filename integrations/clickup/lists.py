"""ClickUp's lists, which serve as Relay's teams, projects and cycles."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from integrations.clickup.client import ClickUpClient
from integrations.tracker import Cycle, Named, Team

# The API does not say which lists are sprints. ClickUp names them "Sprint 12 (1/4 - 1/17)".
_SPRINT = re.compile(r"\b(?:sprint|cycle|iteration)[ #-]{0,3}(\d{1,6})\b", re.IGNORECASE)


@dataclass(frozen=True)
class TaskList:
    team: Team
    starts: int | None  # In milliseconds, as ClickUp gives them.
    ends: int | None


def sprint_number(name: str) -> int | None:
    found = _SPRINT.search(name)
    return int(found[1]) if found else None


def as_project(team: Team) -> Named | None:
    return Named(id=team.id, name=team.name) if sprint_number(team.name) is None else None


def sprint_among(lists: Iterable[Any]) -> Named | None:
    """A task that was carried over is in several sprints. It belongs to the latest."""
    named = (Named(id=str(one["id"]), name=one.get("name", "")) for one in lists)
    sprints = {number: one for one in named if (number := sprint_number(one.name)) is not None}
    return sprints[max(sprints)] if sprints else None


def fetch(client: ClickUpClient, area: str) -> list[TaskList]:
    kind, _, number = area.partition(":")
    if kind == "list":
        nodes = [client.get("list", number)]
    else:
        nodes = client.get(kind, number, "list")["lists"]
    if kind != "space":
        return [_task_list(node, node["space"]["id"]) for node in nodes]
    found = [_task_list(node, number) for node in nodes]
    for folder in client.get("space", number, "folder")["folders"]:
        found += [_task_list(node, number, folder["name"]) for node in folder["lists"]]
    return found


def cycles(lists: Collection[TaskList], now: datetime) -> list[Cycle]:
    """A sprint serves every list of its space. Each folder of sprints has its own current one."""
    stamp = now.timestamp() * 1000
    sprints = sorted(
        ((number, one) for one in lists if (number := sprint_number(one.team.name)) is not None),
        key=lambda pair: pair[0],
    )

    def when(sprint: TaskList) -> Literal["last", "current", "next", ""]:
        place = (sprint.team.area_id, sprint.team.folder)
        series = [one for _, one in sprints if (one.team.area_id, one.team.folder) == place]
        started = [one for one in series if one.starts and one.starts <= stamp]
        # A date without a time is stored as 04:00, but the sprint lasts through that day.
        ended = [one for one in started if one.ends and one.ends + 20 * 3600 * 1000 < stamp]
        coming = [one for one in series if one.starts and one.starts > stamp]
        if started[-1:] == [sprint] and sprint not in ended:
            return "current"
        past = started if started == ended else started[:-1]
        return "last" if past[-1:] == [sprint] else "next" if coming[:1] == [sprint] else ""

    return [
        Cycle(
            id=sprint.team.id,
            name=sprint.team.name,
            number=number,
            when=when(sprint),
            team_ids=tuple(one.team.id for one in lists if one.team.area_id == sprint.team.area_id),
        )
        for number, sprint in sprints
    ]


def _task_list(node: Any, space_id: str, folder: str = "") -> TaskList:
    team = Team(id=str(node["id"]), name=node.get("name", ""), area_id=str(space_id), folder=folder)
    starts, ends = (int(node.get(name) or 0) or None for name in ("start_date", "due_date"))
    return TaskList(team, starts, ends)
