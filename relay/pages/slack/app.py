"""Settings → Connections → Slack: making the app, connecting it, and giving its people roles."""

from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from integrations.errors import ServiceError
from integrations.slack import manifest
from relay.pages.access import ADMIN, PageRequest, requires
from relay.pages.shortcuts import posted
from relay.pages.slack.forms import AddMemberForm, AppForm
from relay.pages.slack.own import oauth_redirect_url
from routing import clients
from routing.conversations.buttons import Refused
from routing.models import Connection, Service, Source
from routing.pipeline.slack.catch_up import HEARTBEAT
from routing.services.slack import connecting as slack
from routing.services.slack import own as slack_own
from routing.services.slack import people as slack_people
from routing.services.slack.directory import Directory


@requires(ADMIN)
def connection(request: PageRequest) -> HttpResponse:
    workspace = request.workspace
    app = clients.find(workspace, Service.SLACK)
    is_public = settings.RELAY_URL.startswith("https://")
    usual = "socket" if app is None or slack.uses_socket(app) else "events"
    socket = request.GET.get("transport", usual) != "events"
    form = AppForm(
        posted(request),
        stored=app.secrets if app else {},
        socket=socket,
        oauth=is_public,
    )
    if form.is_valid():
        try:
            app = slack.connect(workspace, form.secrets, actor=request.person)
        except ServiceError as error:
            form.add_error(None, str(error))
        else:
            with suppress(ServiceError):  # They are also noted as they are first used.
                Directory(app).note_channels()
            messages.success(request, f"Connected as {app.account}.")
            return redirect("slack", workspace.slug)

    hook_url = settings.RELAY_URL + reverse("slack-hook", args=[workspace.slug])
    create_urls = {
        name: manifest.create_app_url(
            manifest.manifest(
                request_url="" if socket else hook_url,
                redirect_url=oauth_redirect_url(workspace),
                own_connections=name == "with_own",
            )
        )
        for name in ("plain", "with_own")
    }
    context = {
        "app": app,
        "form": form,
        "missing_scopes": app and slack.missing_scopes(app),
        "socket": socket,
        "is_public": is_public,
        "hook_url": hook_url,
        "create_urls": create_urls,
    }
    return render(request, "slack/connection.html", context | (_progress(app) if app else {}))


@requires(ADMIN)
def progress(request: PageRequest) -> HttpResponse:
    """Polled until the test mention has been answered."""
    app = _app(request)
    return render(request, "slack/progress.html", {"app": app, **_progress(app)})


@requires(ADMIN)
@require_POST
def disconnect(request: PageRequest) -> HttpResponse:
    app = _app(request)
    for own in request.workspace.connections.filter(service=Service.SLACK).exclude(owner=None):
        slack_own.disconnect(own, actor=request.person)
    clients.remove(app, actor=request.person)
    messages.success(request, "Slack is disconnected, and its tokens are deleted.")
    return redirect("slack", request.workspace.slug)


@requires(ADMIN)
def people(request: PageRequest) -> HttpResponse:
    app = clients.find(request.workspace, Service.SLACK)
    if app is None:
        messages.error(request, "Connect Slack first.")
        return redirect("slack", request.workspace.slug)
    directory, form = Directory(app, raises_retryable=True), None
    try:
        members, is_whole = directory.full_members()
        if not is_whole:
            messages.warning(
                request, "Slack has listed only some members so far. Reload in a minute."
            )
        form = AddMemberForm(request.POST or None, members=members)
        if form.is_valid():
            user, roles = form.cleaned_data["member"], form.cleaned_data["roles"]
            person = slack_people.add_roles(directory, user, roles, actor=request.person)
            messages.success(request, f"{person} is now {' and '.join(roles)}.")
            return redirect("slack-people", request.workspace.slug)
    except (ServiceError, Refused) as error:
        messages.error(request, str(error))
    holders = request.workspace.people.filter(
        Q(is_admin=True) | Q(is_approver=True) | Q(is_support=True),
        identities__source=Source.SLACK,
        is_active=True,
    )
    return render(request, "slack/people.html", {"form": form, "holders": holders.order_by("name")})


def _app(request: PageRequest) -> Connection:
    return get_object_or_404(request.workspace.connections, service=Service.SLACK, owner=None)


def _progress(app: Connection) -> dict[str, object]:
    presence = getattr(app, "presence", None)
    heard = app.workspace.decisions.filter(channel__source=Source.SLACK, addressed=True)
    newest = heard.select_related("author", "channel").order_by("-created_at")
    answered = newest.filter(message__replies__posted_id__gt="").first()
    return {
        "uses_socket": slack.uses_socket(app),
        "socket_open": presence and timezone.now() - presence.heard_at < 2 * HEARTBEAT,
        "last": answered or newest.first(),
        "answered": answered is not None,
    }
