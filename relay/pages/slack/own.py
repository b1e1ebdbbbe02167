"""A member's own Slack account: connecting it, and choosing where Relay listens for them."""

import secrets

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST

from integrations.errors import ServiceError
from integrations.slack import manifest
from relay.pages.access import PageRequest, requires
from relay.pages.slack.forms import ListeningForm, TokenForm
from routing import clients
from routing.models import Connection, Service, Source, Workspace
from routing.services.slack import own as slack_own
from routing.services.slack.conversation import client_for, client_with

CONNECTED = "Connected. Relay handles nothing for you until you choose where."


def oauth_redirect_url(workspace: Workspace) -> str:
    """Empty without an HTTPS address, as Slack sends people back to no other kind."""
    path = reverse("own-slack-oauth", args=[workspace.slug])
    return settings.RELAY_URL + path if settings.RELAY_URL.startswith("https://") else ""


@requires()
def account(request: PageRequest) -> HttpResponse:
    own = clients.find(request.workspace, Service.SLACK, owner=request.person)
    posted = request.POST if request.method == "POST" else None
    token_form = TokenForm(posted if posted and "token" in posted else None)
    listening = None
    try:
        if token_form.is_valid():
            slack_own.connect(request.person, token_form.cleaned_data["token"])
            return _back(request, CONNECTED)
        if own and not own.problem:
            listening = ListeningForm(
                None if token_form.is_bound else posted,
                channels=client_for(own).channels(),
                chosen=own.config,
            )
            if listening.is_valid():
                slack_own.choose(own, **listening.cleaned_data)
                return _back(request, "Saved.")
    except ServiceError as error:
        messages.error(request, str(error))
    app = clients.find(request.workspace, Service.SLACK)
    context = {
        "app": app,
        "own": own,
        "is_tied": request.person.identities.filter(source=Source.SLACK).exists(),
        "oauth": _offers_oauth(app),
        "token_form": token_form,
        "listening": listening,
    }
    return render(request, "slack/own.html", context)


@requires()
def oauth(request: PageRequest) -> HttpResponse:
    """A POST sends the person to Slack, and Slack sends them back with a GET."""
    app = clients.find(request.workspace, Service.SLACK)
    if app is None or not _offers_oauth(app):
        raise Http404
    client_id, return_url = app.secrets["client_id"], oauth_redirect_url(request.workspace)
    slot = f"slack-oauth:{request.workspace.pk}"
    if request.method == "POST":
        state = request.session[slot] = secrets.token_urlsafe()
        return redirect(
            manifest.authorize_url(
                client_id=client_id,
                team_id=app.config["team_id"],
                redirect_url=return_url,
                state=state,
            )
        )

    expected = request.session.pop(slot, None)
    if not (expected and constant_time_compare(expected, request.GET.get("state", ""))):
        return _back(request, "That did not start on this page. Try again.", messages.ERROR)
    if "code" not in request.GET:
        return _back(request, "You did not allow it, so nothing was connected.", messages.INFO)
    try:
        token = client_with("").user_token(
            request.GET["code"],
            client_id=client_id,
            secret=app.secrets["client_secret"],
            redirect_uri=return_url,
        )
        slack_own.connect(request.person, token)
    except ServiceError as error:
        return _back(request, str(error), messages.ERROR)
    return _back(request, CONNECTED)


@requires()
@require_POST
def disconnect(request: PageRequest) -> HttpResponse:
    own = get_object_or_404(request.person.connections, service=Service.SLACK)
    slack_own.disconnect(own, actor=request.person)
    return _back(request, "Disconnected. Your token is deleted, and what waited is withdrawn.")


def _offers_oauth(app: Connection | None) -> bool:
    has_client = app is not None and app.secrets.keys() >= {"client_id", "client_secret"}
    return bool(app and has_client and oauth_redirect_url(app.workspace))


def _back(request: PageRequest, text: str, level: int = messages.SUCCESS) -> HttpResponse:
    messages.add_message(request, level, text)
    return redirect("own-slack", request.workspace.slug)
