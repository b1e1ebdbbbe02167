from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from relay.pages.access import PageRequest, requires
from routing.models import Service
from routing.models.tickets import SampleStore
from routing.services import registry


@requires()
def tickets(request: PageRequest) -> HttpResponse:
    connections = request.workspace.connections
    get_object_or_404(connections, service=Service.SAMPLE)
    records = [
        record for record in SampleStore(request.workspace.pk).records() if not record.deleted
    ]
    context = {
        "records": records[::-1],
        "replaced": connections.filter(service__in=registry.remote_trackers()).exists(),
    }
    return render(request, "trackers/sample.html", context)
