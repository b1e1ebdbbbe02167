"""Every connection and its health, and the forms of those that need only one secret."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from integrations.errors import ServiceError
from relay.pages import live
from relay.pages.access import ADMIN, PageRequest, requires
from relay.pages.shortcuts import posted
from routing import clients
from routing.models import LiveReport, Service
from routing.services import registry
from routing.services.base import SecretService
from routing.workspaces import live_checks

LIVE_REPORT = "settings/live_report.html"


@requires(ADMIN)
def index(request: PageRequest) -> HttpResponse:
    connections = request.workspace.connections.select_related("owner").order_by("owner__name")
    shared = {it.service: it for it in connections if it.owner is None}
    rows = [
        {"service": service, "connection": shared.get(service.name)}
        for service in registry.all_services()
        if service.settings_path
    ]
    own = [it for it in connections if it.owner]
    context = {"rows": rows, "own": own, "has_sample": Service.SAMPLE in shared}
    context |= live.versioned(request, LIVE_REPORT, _live_report(request))
    return render(request, "settings/connections.html", context)


@requires(ADMIN)
def live_check(request: PageRequest) -> HttpResponse:
    if request.method != "POST":
        context = _live_report(request)
        if request.htmx and not context["running"]:  # The check may have changed the badges too.
            return HttpResponseClientRefresh()
        return live.fragment(request, LIVE_REPORT, context)
    consent = "ticket" in request.POST
    live_checks.start(request.workspace, actor=request.person, may_write_ticket=consent)
    return redirect(reverse("connections", args=[request.workspace.slug], fragment="live"))


def _live_report(request: PageRequest) -> dict[str, Any]:
    running = live_checks.is_running(request.workspace)  # First, or the last lines could be missed.
    report = LiveReport.objects.filter(workspace=request.workspace).first()
    return {"running": running, "report": report}


@requires(ADMIN)
@require_POST
def probe(request: PageRequest, pk: int) -> HttpResponse:
    connection = get_object_or_404(request.workspace.connections, pk=pk, owner=None)
    if problem := registry.get(connection.service).probe(connection):
        messages.error(request, f"{connection} did not pass the test. {problem}")
    else:
        messages.success(request, f"{connection} works.")
    return redirect("connections", request.workspace.slug)


@requires(ADMIN)
def edit(request: PageRequest, name: str) -> HttpResponse:
    service = registry.get(name) if name in registry.SERVICES else None
    if not isinstance(service, SecretService):
        raise Http404
    workspace, actor = request.workspace, request.person
    connection = clients.find(workspace, name)
    if "disconnect" in request.POST:
        if connection:
            clients.remove(connection, actor=actor)
        messages.success(request, f"{service.label} is disconnected.")
        return redirect("connections", workspace.slug)
    form = service.form(posted(request))
    if form.is_valid():
        try:
            service.connect(workspace, form.cleaned_data, actor=actor)
        except ServiceError as error:
            form.add_error("secret", str(error))
        else:
            messages.success(request, f"{service.label} is connected.")
            return redirect("connections", workspace.slug)
    context = {"form": form, "service": service, "connection": connection}
    return render(request, f"settings/{name}.html", context)


@requires()
def mine(request: PageRequest) -> HttpResponse:
    own = list(request.person.connections.all())
    context = {
        "slack": [it for it in own if registry.get(it.service).has_dms],
        "trackers": [it for it in own if registry.get(it.service).is_tracker],
    }
    return render(request, "settings/mine.html", context)
