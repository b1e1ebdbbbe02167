"""The list of runs, and each run's page."""

from hashlib import sha256

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from relay.pages.access import ADMIN, APPROVER, SUPPORT, PageRequest, requires
from relay.pages.shortcuts import paginate, with_message
from routing.handlers.actions import controls
from routing.models.actions import Run
from routing.reports import deployments
from routing.reports.deployments import Deployment


@requires(APPROVER, SUPPORT, ADMIN)
def index(request: PageRequest) -> HttpResponse:
    runs = (
        request.workspace.runs.select_related("decision__author", "repo")
        .defer("output")
        .order_by("-holds", "-pk")
    )
    page = paginate(request, runs)
    return render(request, "actions/runs.html", {"page": page, "deployed": _deployed(request)})


@requires()
def detail(request: PageRequest, pk: int) -> HttpResponse:
    run = _find(request, pk)
    # An unchanged page is left alone, so that text can be selected while the run goes on.
    version = sha256(f"{run.state}{run.cancelled_at}{run.url}{run.output}".encode()).hexdigest()
    if request.htmx and request.GET.get("seen") == version:
        return HttpResponse(status=204)
    context = {
        "run": run,
        "version": version,
        "parameters": sorted(run.parameters.items()),
        "may_control": controls.may_control(run, request.person),
        "may_read": _may_read(request, run),
    }
    return render(request, f"actions/{'run_update' if request.htmx else 'run'}.html", context)


@requires()
@require_POST
def cancel(request: PageRequest, pk: int) -> HttpResponse:
    run = _find(request, pk)
    with with_message(request):
        controls.cancel(run, actor=request.person)
    return redirect(run)


@requires()
@require_POST
def resolve_outcome(request: PageRequest, pk: int) -> HttpResponse:
    run = _find(request, pk)
    happened = {"yes": True, "no": False}.get(request.POST.get("happened", ""))
    if happened is None:
        return HttpResponseBadRequest("Say whether it happened.")
    with with_message(request):
        controls.resolve_outcome(run, happened=happened, actor=request.person)
    return redirect(run)


def _deployed(request: PageRequest) -> list[tuple[Deployment, bool]]:
    """Each with whether this person may see its parameters."""
    current = deployments.current(deployments.of_workspace(request.workspace))
    return [(one, _may_read(request, one.run)) for one in current]


def _find(request: PageRequest, pk: int) -> Run:
    runs = request.workspace.runs.select_related("decision__author", "decision__message", "repo")
    run = get_object_or_404(runs, pk=pk)
    if not request.roles and run.decision.author != request.person:
        raise PermissionDenied("A run's page is for its author, approvers, support and admins.")
    return run


def _may_read(request: PageRequest, run: Run) -> bool:
    """What was asked for in private stays with its author and whoever approved it."""
    decision = run.decision
    return (
        not decision.message.private
        or decision.author == request.person
        or decision.approvals.filter(approved_by=request.person).exists()
    )
