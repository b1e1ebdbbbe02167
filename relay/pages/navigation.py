"""The sidebar: which pages there are, and who sees them."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.utils import timezone

from relay.pages.access import ADMIN, APPROVER, SUPPORT, PageRequest
from routing.models import Approval
from routing.workspaces.roles import Role


@dataclass(frozen=True)
class Entry:
    label: str
    path: str  # Under the workspace's URL.
    icon: str
    roles: tuple[Role, ...] = ()  # Empty: every member.
    also: tuple[str, ...] = ()  # Pages elsewhere that belong to it.


SECTIONS = {
    "": (
        Entry("Try", "try/", "chat"),
        Entry("Approvals", "approvals/", "check"),
        Entry("Log", "log/", "list", (SUPPORT, ADMIN)),
        Entry("Overview", "overview/", "chart", (SUPPORT, ADMIN)),
        Entry("Runs", "runs/", "play", (APPROVER, SUPPORT, ADMIN)),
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
        Entry("Members", "settings/members/", "people", (ADMIN,)),
        Entry("Learning", "settings/learning/", "spark", (ADMIN,)),
        Entry("Jobs", "settings/jobs/", "retry", (ADMIN,)),
        Entry("History", "settings/history/", "clock", (ADMIN,)),
    ),
    "You": (Entry("Your connections", "me/", "person"),),
}


def sections(request: PageRequest) -> dict[str, list[Entry]]:
    return {
        heading: shown
        for heading, entries in SECTIONS.items()
        if (shown := [e for e in entries if not e.roles or request.roles.intersection(e.roles)])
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


def queue(request: PageRequest) -> QuerySet[Approval]:
    """What is, or was, this person's to decide."""
    named = Approval.named_approvers.through.objects.filter(person=request.person)
    theirs = Q(consent_from=request.person) | Q(pk__in=named.values("approval"))
    if APPROVER in request.roles:
        theirs |= Q(needs_approver=True)
    return request.workspace.approvals.filter(theirs)


def waiting(request: PageRequest) -> QuerySet[Approval]:
    return queue(request).filter(state=Approval.State.PENDING, expires_at__gt=timezone.now())
