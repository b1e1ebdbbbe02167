"""Tags and filters for every page."""

from datetime import datetime, timedelta
from typing import Any

from django import template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince
from markdown_it import MarkdownIt

from relay.pages import choices, navigation
from relay.pages.access import ADMIN, PageRequest
from routing.models import Person
from routing.router import Route
from routing.workspaces import queue
from routing.workspaces.roles import workspaces_of
from routing.workspaces.sample import day

register = template.Library()

# An image would tell its host who read the text, and a table is aligned by inline style.
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True})
_markdown.enable("strikethrough").disable("image")

TONES = {
    "good": ("act", "approved", "done", "live", "succeeded"),
    "warn": ("approval", "confirm", "pending", "unknown", "watch", "waiting", "timed_out"),
    "bad": ("refuse", "rejected", "failed", "paused"),
    "info": ("reply", "running", "scheduled", "sending"),
}
ROUTES = {
    Route.PLAN: "Code plan",
    Route.RUN_ACTION: "Saved action",
    Route.PM_DO: "Ticket change",
    Route.PM_WRITE: "Ticket change",
}
# By a job's kind or, failing that, by the part before its dot.
JOBS = {
    "message": "Handling a message",
    "request": "Carrying out a request",
    "reply": "Posting a reply",
    "answer": "Answering a question",
    "approval": "Following up an approval",
    "approval.execute": "Carrying out approved work",
    "plan": "Writing a plan",
    "plan.execute": "Making a code change",
    "action": "Running a saved action",
    "slack": "Keeping up with Slack",
    "ticket": "Reading a ticket's comment",
    "tracker": "Keeping up with a tracker",
    "connections": "Checking the connections",
    "repo": "Fetching a repo",
    "head": "Training the model",
}


@register.filter
def route_in_words(route: Route) -> str:
    return ROUTES.get(route, "Request")


@register.filter
def job_in_words(kind: str) -> str:
    return JOBS.get(kind) or JOBS.get(kind.partition(".")[0], "Background work")


@register.filter
def markdown(text: str) -> SafeString:
    return format_html('<div class="prose">{}</div>', mark_safe(_markdown.render(text or "")))


@register.filter
def tone(state: str) -> str:
    """The class that colours a badge for an outcome, a state or a mode."""
    return next((name for name, states in TONES.items() if state in states), "")


@register.filter
def ago(moment: datetime | None) -> str:
    if not moment:
        return ""
    now = timezone.now()
    if abs(now - moment) < timedelta(minutes=1):
        roughly = "just now"
    elif moment < now:
        roughly = f"{timesince(moment, now, depth=1)} ago"
    else:
        roughly = f"in {timesince(now, moment, depth=1)}"
    return format_html(
        '<time datetime="{}" title="{} UTC">{}</time>',
        moment.isoformat(),
        f"{moment:%Y-%m-%d %H:%M:%S}",
        roughly,
    )


@register.filter
def timestamp(moment: datetime | None) -> str:
    """The date and time, which the browser puts into the reader's own zone."""
    if not moment:
        return ""
    return format_html(
        '<time datetime="{}" data-local>{} UTC</time>',
        moment.isoformat(),
        f"{moment:%Y-%m-%d %H:%M}",
    )


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>',
        static("relay/icons.svg"),
        name,
    )


@register.inclusion_tag("partials/sidebar.html")
def sidebar(request: PageRequest) -> dict[str, Any]:
    return {
        "request": request,
        "sections": navigation.sections(request),
        "current": navigation.current(request),
        **queue.counts(request.person),
        "workspaces": workspaces_of(request.user),
    }


@register.inclusion_tag("partials/notices.html")
def notices(request: PageRequest) -> dict[str, Any]:
    shown = request.workspace.notices.filter(dismissed=False).order_by("-pk")[:3]
    return {"request": request, "notices": shown if ADMIN in request.roles else ()}


@register.inclusion_tag("partials/sample_day.html")
def sample_day(request: PageRequest) -> dict[str, Any]:
    workspace = request.workspace
    has_run = day.has_run(workspace)
    return {
        "request": request,
        "is_available": day.is_available(workspace),
        "has_run": has_run,
        "left": has_run and day.unread(workspace),
    }


@register.filter
def full_name(person: Person) -> str:
    """Their name, told apart from any namesake's."""
    return choices.namesakes(person.workspace_id, person.name).get(person.pk, person.name)


@register.filter
def is_web_address(text: object) -> bool:
    return str(text).startswith(("https://", "http://", "/w/"))
