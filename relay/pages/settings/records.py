"""Settings → History and Settings → Jobs."""

import shlex
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from relay.pages.access import ADMIN, PageRequest, requires
from relay.pages.shortcuts import PAGE_SIZE, paginate
from relay.templatetags.reports import in_words
from routing.approvals import recovery
from routing.models import AuditEvent, Effect, Job

MAX_SEARCH_WORDS = 12


@requires(ADMIN)
def history(request: PageRequest) -> HttpResponse:
    events = request.workspace.audit_events.filter(Q(decision=None) | Q(name="text.revealed"))
    events = events.exclude(name__regex=r"\.(changed|saved)$", changes={})
    words = request.GET.get("q", "").replace("\0", "").strip()
    for word in words.split()[:MAX_SEARCH_WORDS]:
        columns = ("name", "subject", "actor__name", "changes")
        events = events.filter(reduce(or_, (Q((f"{it}__icontains", word)) for it in columns)))
    newest_first = events.select_related("actor").order_by("-pk")
    page = paginate(request, newest_first)
    rows = [(event, _title(event), _changes(event)) for event in page]
    return render(request, "settings/history.html", {"page": page, "rows": rows, "words": words})


@requires(ADMIN)
def stuck(request: PageRequest) -> HttpResponse:
    workspace = request.workspace
    failed = workspace.jobs.filter(state=Job.State.FAILED).prefetch_related("message__decisions")
    unknown = workspace.effects.filter(state=Effect.State.UNKNOWN)
    context = {
        "page": paginate(request, failed.order_by("-pk")),
        "unknown": unknown.select_related("decision__message").order_by("pk")[:PAGE_SIZE],
    }
    return render(request, "settings/jobs.html", context)


@requires(ADMIN)
@require_POST
def retry_or_discard(request: PageRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(request.workspace.jobs, pk=pk)
    if "discard" in request.POST and recovery.discard_job(job, actor=request.person):
        messages.success(request, "The job is discarded.")
    elif "discard" not in request.POST and recovery.retry_job(job, actor=request.person):
        messages.success(request, "The job is back in the queue.")
    else:
        messages.error(request, "Someone has retried that job already.")
    return redirect("jobs", request.workspace.slug)


def _title(event: AuditEvent) -> str:
    return event.name.replace(".", " ").replace("_", " ").capitalize()


def _changes(event: AuditEvent) -> list[tuple[str, list[str]]]:
    """Each setting with its value before and after. A secret has neither."""
    return [
        (name.replace("_", " "), [] if change == "changed" else [_side(name, it) for it in change])
        for name, change in _flattened(event.changes)
        if change == "changed" or any(change) or None not in change
    ]


def _flattened(changes: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A setting that holds several, such as a connection's, is shown by those that differ."""
    for name, change in changes.items():
        if (
            change != "changed"
            and all(isinstance(side or {}, dict) for side in change)
            and any(change)
        ):
            old, new = (side or {} for side in change)
            parts = ((part, [old.get(part), new.get(part)]) for part in old | new)
            yield from ((part, pair) for part, pair in parts if pair[0] != pair[1])
        else:
            yield name, change


def _side(name: str, value: Any) -> str:
    return shlex.join(value) if name.endswith("command") and value else in_words(value)
