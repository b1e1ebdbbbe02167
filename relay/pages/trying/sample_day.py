"""The offer of a sample day, on the pages that are empty without one."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from relay.pages.access import ADMIN, SUPPORT, PageRequest, requires
from routing.workspaces.sample import day


@requires(SUPPORT, ADMIN)
def sample_day(request: PageRequest) -> HttpResponse:
    """A post starts it. The page then polls, and reloads once every message has its decision."""
    workspace = request.workspace
    if request.method == "POST" and day.is_available(workspace):
        day.start(workspace)
    if not request.htmx:
        return redirect("log", workspace.slug)
    if left := day.unread(workspace):
        return render(request, "partials/sample_day.html", {"left": left})
    return HttpResponseClientRefresh()
