"""The approval queue: a list whose rows never change height, beside the one that is open."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from relay.pages import live
from relay.pages.access import ADMIN, PageRequest, requires
from relay.pages.approvals.item import Item
from relay.pages.shortcuts import paginate
from routing import approvals
from routing.conversations.buttons import Refused
from routing.handlers import plan
from routing.jobs import effects
from routing.models import Approval
from routing.workspaces import queue

ROWS, DETAIL = "approvals/rows.html", "approvals/detail.html"
TABS = {"waiting": "Waiting", "scheduled": "Scheduled", "wrong": "Went wrong", "history": "History"}
MAX_REASON_LENGTH = 2000


@requires()
def index(request: PageRequest) -> HttpResponse:
    if not queue.has_queue(request.person):
        raise PermissionDenied("This page needs the approver role.")
    rows = _rows(request, default_tab="waiting")
    if request.htmx:
        return live.fragment(request, ROWS, rows)
    return _page(request, rows, next(iter(rows["items"]), None), opened=False)


@requires()
def detail(request: PageRequest, pk: int) -> HttpResponse:
    item = _item(request, pk)
    if request.method == "POST":
        return _decide(request, item)
    if request.htmx:
        return live.fragment(request, DETAIL, {"item": item})
    rows = _rows(request, default_tab=item.tab)
    return _page(request, rows, item, opened=True)


@requires()
def count(request: PageRequest) -> HttpResponse:
    """The sidebar's counts or, with `tab`, that tab's alone."""
    counts, tab = queue.counts(request.person), request.GET.get("tab", "")
    return render(request, "partials/count.html", {tab: counts[tab]} if tab in counts else counts)


@requires()
@require_POST
def resolve_outcome(request: PageRequest, pk: int) -> HttpResponse:
    effect = get_object_or_404(request.workspace.effects, pk=pk)
    granted = effect.decision.approvals.filter(state=Approval.State.APPROVED)
    if ADMIN not in request.roles and not any(Item(a, request.person).may_recover for a in granted):
        raise PermissionDenied("Only an admin, or someone who could approve this, can resolve it.")
    happened = request.POST.get("happened")
    if happened not in ("yes", "no"):
        return HttpResponseBadRequest("Say whether it happened: yes or no.")
    if not effects.resolve_outcome(effect, happened=happened == "yes", actor=request.person):
        messages.error(request, "Someone has resolved this already.")
    came_from = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(came_from, request.get_host()):
        return redirect(came_from)
    return redirect("workspace", request.workspace.slug)


def _decide(request: PageRequest, item: Item) -> HttpResponse:
    approval = item.approval
    person, text, told = request.person, request.POST.get("reason", "").strip(), ""
    try:
        match request.POST.get("do"):
            case "approve":
                approvals.approve(approval, actor=person)
            case "reject" if len(text) > MAX_REASON_LENGTH:
                raise Refused(f"A reason can have at most {MAX_REASON_LENGTH} characters.")
            case "reject":
                approvals.reject(approval, actor=person, reason=text)
            case "revise":
                plan.ask_for_changes(approval, actor=person, changes=text)
            case "cancel":
                approvals.cancel(approval, actor=person)
            case "call_off":
                approvals.waits.cancel(approval.decision, actor=person)
            case "close":
                approvals.close(approval, actor=person, note=text)
            case "retry" if item.why_no_retry:
                raise Refused(item.why_no_retry)
            case "retry":
                approvals.retry(approval, actor=person)
            case _:
                return HttpResponseBadRequest("Say what to do with the approval.")
    except Refused as refusal:
        told = str(refusal)
    if not request.htmx:
        messages.error(request, told)
        return redirect(request.get_full_path())
    context = live.versioned(request, DETAIL, {"item": _item(request, approval.pk)})
    return trigger_client_event(render(request, DETAIL, context | {"told": told}), "queue-changed")


def _page(
    request: PageRequest, rows: dict[str, Any], item: Item | None, *, opened: bool
) -> HttpResponse:
    context = {
        **live.versioned(request, DETAIL, {"item": item}),
        "rows": live.versioned(request, ROWS, rows),
        "tabs": TABS,
        "counts": queue.counts(request.person),
        "opened": opened,
        "has_queue": queue.has_queue(request.person),
    }
    return render(request, "approvals/page.html", context)


def _rows(request: PageRequest, *, default_tab: str) -> dict[str, Any]:
    tab = request.GET.get("tab", "")
    tab = tab if tab in TABS else default_tab
    theirs, since = queue.theirs(request.person), _opened_at(request)
    if tab == "waiting":
        # What was decided while the page was open keeps its place, so no row ever moves.
        stays = Q(state=Approval.State.PENDING) | Q(decided_at__gte=since)
        found = theirs.filter(stays).order_by("pk")
    elif tab == "scheduled":
        found = queue.scheduled(request.person).order_by("pk")
    elif tab == "wrong":
        stays = Q(pk__in=queue.gone_wrong(request.person)) | Q(closed_at__gte=since)
        found = theirs.filter(stays).order_by("decided_at", "pk")
    else:
        found = theirs.filter(decided_at__lt=since).order_by("-decided_at", "-pk")
    page = paginate(request, _with_details(found))
    items = [Item(approval, request.person) for approval in page]
    return {"tab": tab, "since": since.isoformat(), "page": page, "items": items}


def _opened_at(request: PageRequest) -> datetime:
    with suppress(ValueError, OverflowError):
        given = datetime.fromisoformat(request.GET.get("since", ""))
        return given.astimezone(timezone.get_current_timezone())
    return timezone.now()


def _item(request: PageRequest, pk: int) -> Item:
    approval = get_object_or_404(_with_details(request.workspace.approvals.all()), pk=pk)
    if not queue.may_open(approval, request.person):
        raise PermissionDenied("Only its author, and those who can decide it, can open this.")
    return Item(approval, request.person)


def _with_details(found: QuerySet[Approval]) -> QuerySet[Approval]:
    return found.select_related(
        "decision__author", "decision__channel", "decision__message"
    ).prefetch_related("decision__approvals", "decision__effects", "decision__message__jobs")
