"""A workspace's landing page, its name and mode, and its channels."""

from copy import copy

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from relay.pages import choices
from relay.pages.access import ADMIN, SUPPORT, PageRequest, requires
from relay.pages.settings.checklist import checklist
from relay.pages.settings.forms import ChannelForm, GeneralForm
from relay.pages.shortcuts import paginate, posted
from routing import clients
from routing.models import Service
from routing.workspaces import editing, queue


@requires()
def landing(request: PageRequest) -> HttpResponse:
    """Send each person to where their work is."""
    workspace = request.workspace
    is_sample = clients.find(workspace, Service.SAMPLE)
    if queue.waiting(request.person).exists():
        return redirect("approvals", workspace.slug)
    if ADMIN in request.roles and not is_sample and checklist(workspace):
        return redirect("general", workspace.slug)
    if request.roles == {SUPPORT}:
        return redirect("log", workspace.slug)
    return redirect("try", workspace.slug)


@requires(ADMIN)
def general(request: PageRequest) -> HttpResponse:
    # A form writes to its instance even when it is invalid, and the sidebar shows the workspace.
    form = GeneralForm(posted(request), instance=copy(request.workspace))
    if form.is_valid():
        editing.change(form.instance, form.changed_values(), actor=request.person)
        messages.success(request, "Saved.")
        return redirect("general", request.workspace.slug)
    context = {"form": form, "steps": checklist(request.workspace)}
    return render(request, "settings/general.html", context)


@requires(ADMIN)
def channels(request: PageRequest) -> HttpResponse:
    words = request.GET.get("q", "").replace("\0", "").strip()
    found = (
        choices.channels(request.workspace)
        .filter(name__icontains=words)
        .select_related("default_repo")
    )
    page = paginate(request, found.order_by("source", "name", "pk"), 100)
    return render(request, "settings/channels.html", {"page": page, "words": words})


@requires(ADMIN)
def channel(request: PageRequest, pk: int) -> HttpResponse:
    channel = get_object_or_404(choices.channels(request.workspace), pk=pk)
    form = ChannelForm(posted(request), instance=channel)
    if form.is_valid():
        editing.change(channel, form.changed_values(), actor=request.person)
        messages.success(request, f"Saved {channel}.")
        return redirect("channels", request.workspace.slug)
    return render(request, "settings/channel.html", {"form": form, "channel": channel})


@requires(ADMIN)
@require_POST
def dismiss_notice(request: PageRequest, pk: int) -> HttpResponse:
    notice = get_object_or_404(request.workspace.notices, pk=pk)
    notice.dismissed = True
    notice.save(update_fields=["dismissed"])
    return HttpResponse()
