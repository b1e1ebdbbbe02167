"""Settings → Learning, and the forms of "Correct this"."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from relay.pages.access import ADMIN, APPROVER, PageRequest, requires
from relay.pages.shortcuts import paginate, with_message
from routing.conversations.buttons import Refused
from routing.models.learning import Correction, Head
from routing.router import Intent
from routing.understand.learning import corrections, examples, heads

PAGE_SIZE = 25
WARNING_DAYS = 14


@requires(ADMIN, APPROVER)
@require_GET
def page(request: PageRequest) -> HttpResponse:
    workspace = request.workspace
    state = request.GET.get("state", "")
    state = state if state in Correction.State.values else Correction.State.PROPOSED
    rows = workspace.corrections.filter(state=state).select_related("decision__message", "made_by")
    used = workspace.heads.filter(state__in=(Head.State.ACTIVE, Head.State.RETIRED))
    active, lessons = heads.active(workspace), examples.lessons(workspace)
    context = {
        "state": state,
        "tabs": [
            (value, label, workspace.corrections.filter(state=value).count())
            for value, label in Correction.State.choices
        ],
        "page": paginate(request, rows.order_by("-made_at"), PAGE_SIZE),
        "active": active,
        "versions": [
            (head, examples.teachable(workspace).filter(pk__in=list(head.lessons)).count())
            for head in used.select_related("made_by").order_by("-number")[:PAGE_SIZE]
        ],
        "lessons": len(lessons),
        "up_to_date": lessons == (active.lessons if active else {}),
    }
    return render(request, "learning/page.html", context | _lapses(request) | _draft(request))


@requires(ADMIN)
@require_GET
def draft(request: PageRequest) -> HttpResponse:
    return render(request, "learning/draft.html", _draft(request))


@requires(ADMIN)
@require_POST
def retrain(request: PageRequest) -> HttpResponse:
    with with_message(request):
        heads.retrain(request.workspace, actor=request.person)
    return _to_page(request)


@requires(ADMIN)
@require_POST
def discard(request: PageRequest) -> HttpResponse:
    heads.discard(request.workspace)
    return _to_page(request)


@requires(ADMIN)
@require_POST
def use(request: PageRequest, version: int) -> HttpResponse:
    """By its row's id, since a discarded draft's number is used again. 0 is the stock model."""
    head = request.workspace.heads.filter(pk=version).first()
    with with_message(request, f"{head or heads.STOCK} now reads this workspace's messages."):
        if version and head is None:
            raise Refused("That version has been discarded or replaced. Nothing was changed.")
        heads.use(request.workspace, head, actor=request.person)
    return _to_page(request)


@requires(ADMIN, APPROVER)
@require_POST
def correct(request: PageRequest, pk: int) -> HttpResponse:
    decision = get_object_or_404(request.workspace.decisions, pk=pk)
    with with_message(request, "Noted."):
        if (intent := request.POST.get("intent", "")) not in corrections.LABELS:
            raise Refused("Pick what the message meant.")
        corrections.correct(decision, intent=Intent(intent), actor=request.person)
    return redirect("decision", request.workspace.slug, pk)


@requires(ADMIN, APPROVER)
@require_POST
def review(request: PageRequest, pk: int) -> HttpResponse:
    correction = get_object_or_404(request.workspace.corrections, decision=pk)
    accept = "accept" in request.POST
    with with_message(request, f"The correction is {'accepted' if accept else 'rejected'}."):
        shown = request.POST.get("intent", "")
        corrections.review(correction, intent=shown, accept=accept, actor=request.person)
    if "from_log" in request.POST:
        return redirect("decision", request.workspace.slug, pk)
    return _to_page(request)


def _lapses(request: PageRequest) -> dict[str, int]:
    """A correction teaches only for as long as retention keeps its message's words."""
    workspace = request.workspace
    accepted = workspace.corrections.filter(state=Correction.State.ACCEPTED)
    soon = timezone.now() - timedelta(days=workspace.retention_days - WARNING_DAYS)
    due = examples.teachable(workspace).filter(sent_at__lt=soon)
    return {
        "lapsed": accepted.filter(decision__message__erased=True).count(),
        "lapsing": accepted.filter(decision__message__in=due).count(),
        "warning_days": WARNING_DAYS,
    }


def _draft(request: PageRequest) -> dict[str, Any]:
    head = heads.draft(request.workspace) if ADMIN in request.roles else None
    changes = head.changes if head else []
    decisions = request.workspace.decisions.select_related("message", "correction").in_bulk(
        [change["decision"] for change in changes]
    )
    return {
        "draft": head,
        "changes": [change | {"decision": decisions[change["decision"]]} for change in changes],
    }


def _to_page(request: PageRequest) -> HttpResponse:
    return redirect("learning", request.workspace.slug)
