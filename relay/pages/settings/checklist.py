from dataclasses import dataclass

from routing.models import Service, Workspace
from routing.services import registry
from routing.workspaces.roles import members


@dataclass(frozen=True)
class ChecklistItem:
    title: str
    why: str
    path: str
    done: bool
    optional: bool = False


def checklist(workspace: Workspace) -> list[ChecklistItem]:
    """The steps of setting up a workspace, or none once those that every team needs are done."""
    connected = set(workspace.connections.filter(owner=None).values_list("service", flat=True))
    trackers = registry.remote_trackers()
    steps = [
        ChecklistItem(
            "Connect Slack",
            "So that your team can talk to Relay.",
            "settings/slack/",
            Service.SLACK in connected,
        ),
        ChecklistItem(
            f"Connect {' or '.join(tracker.label for tracker in trackers.values())}",
            "To read and change tickets.",
            "settings/connections/",
            not connected.isdisjoint(trackers),
            optional=True,
        ),
        ChecklistItem(
            "Add a repo",
            "To answer questions about code, and to plan changes.",
            "settings/repos/",
            workspace.repos.exists(),
            optional=True,
        ),
        ChecklistItem(
            "Connect Claude",
            "To understand looser wording, and to write code.",
            "settings/connections/claude/",
            Service.CLAUDE in connected,
            optional=True,
        ),
        ChecklistItem(
            "Name an approver",
            "Deletes, plans and held actions wait for one.",
            "settings/members/",
            members().filter(workspace=workspace, is_approver=True).exists(),
        ),
        ChecklistItem(
            "Make a first request",
            "See what Relay decides, and why.",
            "try/",
            workspace.decisions.exists(),
        ),
    ]
    return [] if all(step.done or step.optional for step in steps) else steps
