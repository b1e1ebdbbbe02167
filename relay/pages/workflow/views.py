"""Settings → Workflow."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from relay.pages.access import ADMIN, PageRequest, requires
from relay.pages.log.overview import PERIODS, period
from relay.pages.workflow.forms import LimitsForm, ThresholdForm
from relay.pages.workflow.preview import arrange
from relay.templatetags.reports import threshold
from routing import spending
from routing.models import Workspace
from routing.reports.replay import MAX_DECISIONS, replay
from routing.workspaces.editing import change


@requires(ADMIN)
@require_http_methods(["GET", "POST"])
def workflow(request: PageRequest) -> HttpResponse:
    """A threshold in the URL is only tried out. Each form is saved when its fields are posted."""
    workspace, posted = request.workspace, request.POST
    given = posted if "threshold" in posted else request.GET
    saved = {"threshold": threshold(workspace.threshold)}
    trial = ThresholdForm(given if "threshold" in given else saved, initial=saved)
    if request.htmx and request.method == "GET":
        return render(request, "workflow/preview.html", _preview(request, trial))

    limits_posted = not posted.keys().isdisjoint(LimitsForm.base_fields)
    # Its own copy of the row, since a ModelForm writes even refused values onto its instance.
    row = Workspace.objects.get(pk=workspace.pk)
    limits = LimitsForm(posted if limits_posted else None, instance=row)
    forms = [*([trial] if "threshold" in posted else []), *([limits] if limits_posted else [])]
    if forms and all(form.is_valid() for form in forms):
        values = {name: value for form in forms for name, value in form.changed_values().items()}
        change(workspace, values, actor=request.person)
        if "threshold" in posted or "threshold" not in request.GET:
            messages.success(request, "Saved.")
            return redirect("workflow", workspace.slug)
        messages.success(request, "The limits are saved. The threshold is not saved yet.")
        return redirect(request.get_full_path())
    context = {"limits": limits, "periods": PERIODS, "spent": spending.spent_today(workspace)}
    return render(request, "workflow/page.html", context | _preview(request, trial))


def _preview(request: PageRequest, trial: ThresholdForm) -> dict[str, Any]:
    workspace, days = request.workspace, period(request)
    proposed = trial.cleaned_data["threshold"] if trial.is_valid() else workspace.threshold
    since = timezone.now() - timedelta(days=days)
    low, high = sorted([workspace.threshold, proposed])
    # The log's max_confidence includes every value that is displayed as that number.
    below = round(high - 0.01, 2) if round(high, 2) == high else high
    return {
        "trial": trial,
        "days": days,
        "max_decisions": MAX_DECISIONS,
        "between_query": f"min_confidence={threshold(low)}&max_confidence={threshold(below)}"
        f"&since={since:%F}",
        **arrange(replay(workspace, proposed, since=since)),
    }
