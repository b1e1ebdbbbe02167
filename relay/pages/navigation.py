"""The sidebar: which pages there are, and who sees them."""

from dataclasses import dataclass

from relay.pages.access import ADMIN, APPROVER, SUPPORT, PageRequest
from routing.models import Service
from routing.workspaces import queue
from routing.workspaces.roles import Role


@dataclass(frozen=True)
class Entry:
    label: str
    path: str  # Under the workspace's URL.
    icon: str
    roles: tuple[Role, ...] = ()  # Empty: every member.
    also: tuple[str, ...] = ()  # Pages elsewhere that belong to it.


APPROVALS = Entry("Approvals", "approvals/", "check")
SAMPLE_TICKETS = Entry("Sample tickets", "tickets/", "ticket")
SECTIONS = {
    "": (
        Entry("Try", "try/", "chat"),
        APPROVALS,
        Entry("Log", "log/", "list", (SUPPORT, ADMIN)),
        Entry("Overview", "overview/", "chart", (SUPPORT, ADMIN)),
        Entry("Runs", "runs/", "play", (APPROVER, SUPPORT, ADMIN)),
        SAMPLE_TICKETS,
    ),
    "Settings": (
        Entry("General", "settings/", "sliders", (ADMIN,)),
        Entry("Workflow", "settings/workflow/", "route", (ADMIN,)),
        Entry(
            "Connections",
            "settings/connections/",
            "plug",
            (ADMIN,),
            also=("settings/slack/", "settings/trackers/"),
        ),
        Entry("Channels", "settings/channels/", "hash", (ADMIN,)),
        Entry("Repos", "settings/repos/", "branch", (ADMIN,)),
        Entry("Saved actions", "settings/actions/", "bolt", (ADMIN,)),
        Entry("Members", "settings/members/", "people", (ADMIN,), also=("settings/slack/people/",)),
        Entry("Learning", "settings/learning/", "spark", (ADMIN, APPROVER)),
        Entry("Jobs", "settings/jobs/", "retry", (ADMIN,)),
        Entry("History", "settings/history/", "clock", (ADMIN,)),
    ),
    "You": (
        Entry("Your requests", "me/requests/", "list"),
        Entry("Your connections", "me/", "person"),
    ),
}


def sections(request: PageRequest) -> dict[str, list[Entry]]:
    def is_shown(entry: Entry) -> bool:
        if entry is APPROVALS:
            return queue.has_queue(request.person)
        if entry is SAMPLE_TICKETS:
            return request.workspace.connections.filter(service=Service.SAMPLE).exists()
        return not entry.roles or not request.roles.isdisjoint(entry.roles)

    return {
        heading: shown
        for heading, entries in SECTIONS.items()
        if (shown := list(filter(is_shown, entries)))
    }


def current(request: PageRequest) -> Entry | None:
    here = request.path.removeprefix(f"/w/{request.workspace.slug}/")
    by_path = {
        path: entry
        for entries in SECTIONS.values()
        for entry in entries
        for path in (entry.path, *entry.also)
        if here.startswith(path)
    }
    return by_path[max(by_path, key=len)] if by_path else None
