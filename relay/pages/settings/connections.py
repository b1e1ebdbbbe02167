"""Every connection and its health, and the forms of those that need only one secret."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from integrations.errors import ServiceError
from relay.pages.access import ADMIN, PageRequest, posted, requires
from relay.pages.settings.forms import SecretForm
from routing import clients
from routing.models import Service
from routing.workspaces import claude, github, services

# What each is for, and where it is set up.
SERVICES = {
    Service.SLACK: ("Where your team talks to Relay.", "slack/"),
    Service.CLAUDE: ("Reads requests, answers questions and writes code.", "connections/claude/"),
    Service.LINEAR: ("Tickets, and requests made in their comments.", "trackers/linear/"),
    Service.CLICKUP: ("Tasks, and requests made in their comments.", "trackers/clickup/"),
    Service.GITHUB: ("Private repos, pull requests and workflows.", "connections/github/"),
}


@requires(ADMIN)
def index(request: PageRequest) -> HttpResponse:
    connections = request.workspace.connections.select_related("owner").order_by("owner__name")
    shared = {it.service: it for it in connections if it.owner is None}
    rows = [
        {"service": service, "purpose": purpose, "path": path, "connection": shared.get(service)}
        for service, (purpose, path) in SERVICES.items()
    ]
    own = [it for it in connections if it.owner]
    context = {"rows": rows, "own": own, "has_sample": Service.SAMPLE in shared}
    return render(request, "settings/connections.html", context)


@requires(ADMIN)
@require_POST
def probe(request: PageRequest, pk: int) -> HttpResponse:
    connection = get_object_or_404(request.workspace.connections, pk=pk, owner=None)
    if problem := services.probe(connection):
        messages.error(request, f"{connection} did not pass the test. {problem}")
    else:
        messages.success(request, f"{connection} works.")
    return redirect("connections", request.workspace.slug)


@requires(ADMIN)
def edit(request: PageRequest, service: Service) -> HttpResponse:
    workspace, actor = request.workspace, request.person
    connection = clients.find(workspace, service)
    if "disconnect" in request.POST:
        if connection:
            clients.remove(connection, actor=actor)
        messages.success(request, f"{service.label} is disconnected.")
        return redirect("connections", workspace.slug)
    form = SecretForm(posted(request))
    form.fields["secret"].label = "API key" if service is Service.CLAUDE else "Access token"
    if form.is_valid():
        secret = form.cleaned_data["secret"]
        try:
            if service is Service.CLAUDE:
                claude.connect(workspace, api_key=secret, actor=actor)
            else:
                github.connect(workspace, token=secret, actor=actor)
        except ServiceError as error:
            form.add_error("secret", str(error))
        else:
            messages.success(request, f"{service.label} is connected.")
            return redirect("connections", workspace.slug)
    context = {"form": form, "service": service, "connection": connection}
    return render(request, f"settings/{service}.html", context)


@requires()
def mine(request: PageRequest) -> HttpResponse:
    own = list(request.person.connections.all())
    context = {
        "slack": [it for it in own if it.service == Service.SLACK],
        "trackers": [it for it in own if it.service != Service.SLACK],
    }
    return render(request, "settings/mine.html", context)
