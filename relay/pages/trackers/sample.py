import heapq

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from integrations.sample import SampleTracker
from relay.pages.access import PageRequest, requires
from routing.models import Service
from routing.models.tickets import SampleStore
from routing.services import registry

MAX_LISTED = 500


@requires()
def tickets(request: PageRequest) -> HttpResponse:
    connections = request.workspace.connections
    get_object_or_404(connections, service=Service.SAMPLE)
    records = list(SampleTracker(SampleStore(request.workspace.pk)).records())
    # Relay's replies link to rows of this page, so it keeps the tickets that changed last.
    listed = heapq.nlargest(MAX_LISTED, records, key=lambda one: str(one.ticket.updated))
    listed.sort(key=lambda one: (one.ticket.team.key, len(one.ticket.key), one.ticket.key))
    context = {
        "records": listed,
        "total": len(records),
        "replaced": connections.filter(service__in=registry.remote_trackers()).exists(),
    }
    return render(request, "trackers/sample.html", context)
