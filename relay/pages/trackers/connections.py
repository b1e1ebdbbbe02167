"""Connecting a tracker: paste a key, see whose it is, and tick where it may be used."""

import json
from dataclasses import dataclass
from typing import Any

from cryptography.fernet import InvalidToken
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from integrations.errors import ServiceError
from relay.pages.access import ADMIN, PageRequest, requires
from relay.pages.trackers import forms
from routing import clients
from routing.models import Connection
from routing.models.fields import cipher
from routing.services import registry
from routing.services.trackers import comments, connecting
from routing.services.trackers.base import RemoteTrackerService
from routing.services.trackers.connecting import CheckedAccount
from routing.trackers import Config

CONFIRM_SECONDS = 900


@dataclass(frozen=True)
class TrackerPage:
    """One service's pages, for the workspace or for the member who is signed in."""

    request: PageRequest
    service: str
    own: bool

    def __post_init__(self) -> None:
        if self.service not in registry.remote_trackers():
            raise Http404

    @property
    def tracker(self) -> RemoteTrackerService:
        return registry.remote_trackers()[self.service]

    @property
    def name(self) -> str:
        return self.tracker.label

    @property
    def url(self) -> str:
        name = "own-tracker" if self.own else "tracker"
        return reverse(name, kwargs={"slug": self.request.workspace.slug, "service": self.service})

    @property
    def connection(self) -> Connection | None:
        owner = self.request.person if self.own else None
        return clients.find(self.request.workspace, self.service, owner=owner)

    def require_connection(self) -> Connection:
        if connection := self.connection:
            return connection
        raise Http404

    def render(self, template: str, **context: Any) -> HttpResponse:
        return render(self.request, f"trackers/{template}.html", {"page": self, **context})

    def fail(self, problem: object) -> HttpResponse:
        messages.error(self.request, str(problem))
        return redirect(self.url)

    def succeed(self, news: str) -> HttpResponse:
        messages.success(self.request, news)
        return redirect(self.url)


def connect(request: PageRequest, service: str, own: bool) -> HttpResponse:
    page = TrackerPage(request, service, own)
    app_form = None if own else page.tracker.app_form
    as_app = request.GET.get("with") != "key" and app_form
    form = (as_app or page.tracker.key_form)(request.POST or None)
    if form.is_valid():
        try:
            secrets = connecting.inspect(service, form.cleaned_data)[0].secrets
        except ServiceError as error:
            form.add_error(None, str(error))
        else:  # It waits in the session, encrypted, until the next page says whose it is.
            request.session[page.url] = cipher().encrypt(json.dumps(secrets).encode()).decode()
            return redirect(f"{page.url}confirm/")
    connection = page.connection
    return page.render(
        "connect",
        form=form,
        offers_app=bool(app_form),
        as_app=bool(as_app),
        connection=connection,
        config=connection and Config.of(connection),
        hook_url=connection and comments.hook_url(connection),
        comments_on=connection and comments.are_on(connection),
        secret_form=forms.WebhookSecretForm(),
    )


def confirm(request: PageRequest, service: str, own: bool) -> HttpResponse:
    page = TrackerPage(request, service, own)
    try:
        secrets = json.loads(cipher().decrypt(request.session.get(page.url, ""), CONFIRM_SECONDS))
        candidates = connecting.inspect(service, secrets)
    except InvalidToken:
        return page.fail("Please paste the credential again.")
    except ServiceError as error:
        return page.fail(error)
    chosen = request.GET.get("workspace")
    checked = next(
        (one for one in candidates if one.account.organization.id == chosen), candidates[0]
    )
    ticked = [area.id for area in Config.of(page.connection).areas] if page.connection else []
    form = forms.ConfirmForm(
        request.POST or None, checked=checked, own=own, initial={"areas": ticked}
    )
    if form.is_valid():
        try:
            connection = _store(request, checked, own=own, **form.cleaned_data)
        except ServiceError as error:
            form.add_error(None, str(error))
        else:
            del request.session[page.url]
            whose = f"as {connection.owner}’s own" if connection.owner else "for everyone"
            return page.succeed(f"{page.name} is connected {whose}.")
    return page.render("confirm", form=form, checked=checked, candidates=candidates)


def areas(request: PageRequest, service: str, own: bool) -> HttpResponse:
    page = TrackerPage(request, service, own)
    connection = page.require_connection()
    try:
        checked = connecting.check_again(connection)
    except ServiceError as error:
        return page.fail(error)
    ticked = [area.id for area in Config.of(connection).areas]
    form = forms.AreasForm(request.POST or None, checked=checked, initial={"areas": ticked})
    if form.is_valid():
        try:
            connecting.tick(connection, checked, actor=request.person, **form.cleaned_data)
        except ServiceError as error:
            form.add_error(None, str(error))
        else:
            return page.succeed("Saved.")
    return page.render("confirm", form=form, checked=checked, connected=True)


@require_POST
def disconnect(request: PageRequest, service: str, own: bool) -> HttpResponse:
    page = TrackerPage(request, service, own)
    connecting.disconnect(page.require_connection(), actor=request.person)
    return page.succeed(f"{page.name} is disconnected.")


@requires(ADMIN)
@require_POST
def switch_comments(request: PageRequest, service: str) -> HttpResponse:
    page = TrackerPage(request, service, own=False)
    connection, form = page.require_connection(), forms.WebhookSecretForm(request.POST)
    try:
        if "off" in request.POST:
            comments.turn_off(connection, actor=request.person)
            return page.succeed("Relay no longer takes requests from comments.")
        if page.tracker.webhook_steps and not form.is_valid():
            return page.fail("Paste the webhook’s signing secret.")
        secret = request.POST.get("secret", "")
        comments.turn_on(connection, secret=secret, actor=request.person)
    except ServiceError as error:
        return page.fail(error)
    return page.succeed("Relay takes requests from comments that mention it.")


@requires()
def own_trackers(request: PageRequest) -> HttpResponse:
    pages = [TrackerPage(request, service, own=True) for service in registry.remote_trackers()]
    return render(request, "trackers/own.html", {"pages": pages})


def _store(
    request: PageRequest,
    checked: CheckedAccount,
    *,
    own: bool,
    areas: list[str],
    whose: str = forms.RELAYS,
) -> Connection:
    workspace, actor = request.workspace, request.person
    if whose == forms.THEIRS:
        return connecting.connect_for_person(workspace, checked, areas=None, actor=actor)
    if whose == forms.MINE or own:
        return connecting.connect_for_person(
            workspace, checked, areas=areas, actor=actor, claimed_by=actor
        )
    return connecting.connect_for_workspace(workspace, checked, areas=areas, actor=actor)
