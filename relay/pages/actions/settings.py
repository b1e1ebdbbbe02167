"""Settings → Saved actions."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from relay.pages.access import ADMIN, PageRequest, requires
from relay.pages.actions.forms import ActionForm
from relay.pages.shortcuts import with_message
from routing.models import SavedAction
from routing.workspaces.actions import NEEDS_SUPERUSER, remove_action


@requires(ADMIN)
def index(request: PageRequest) -> HttpResponse:
    actions = request.workspace.actions.select_related("repo").order_by("name")
    held = dict(request.workspace.runs.filter(holds=True).values_list("action", "pk"))
    rows = [(action, held.get(action.pk)) for action in actions]
    return render(request, "actions/index.html", {"rows": rows})


@requires(ADMIN)
def add(request: PageRequest) -> HttpResponse:
    runner = request.GET.get("runner")
    if runner is None:
        return render(request, "actions/runners.html")
    if runner not in SavedAction.Runner.values:
        raise Http404
    return _edit(request, SavedAction(workspace=request.workspace, runner=runner))


@requires(ADMIN)
def edit(request: PageRequest, pk: int) -> HttpResponse:
    return _edit(request, get_object_or_404(request.workspace.actions, pk=pk))


@requires(ADMIN)
@require_POST
def remove(request: PageRequest, pk: int) -> HttpResponse:
    action = get_object_or_404(request.workspace.actions, pk=pk)
    _check_rights(request, action)
    with with_message(request, f"Removed {action}."):
        remove_action(action, actor=request.person)
    return redirect("actions", request.workspace.slug)


@sensitive_post_parameters()
def _edit(request: PageRequest, action: SavedAction) -> HttpResponse:
    _check_rights(request, action)
    heading = action.name or "New saved action"
    form = ActionForm(request.POST or None, instance=action, superuser=request.user.is_superuser)
    if form.is_bound and form.store(actor=request.person):
        messages.success(request, f"Saved {action}.")
        return redirect("actions", request.workspace.slug)
    return render(
        request, "actions/edit.html", {"form": form, "action": action, "heading": heading}
    )


def _check_rights(request: PageRequest, action: SavedAction) -> None:
    if action.touches_host and not request.user.is_superuser:
        raise PermissionDenied(NEEDS_SUPERUSER)
