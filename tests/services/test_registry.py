"""A third tracker, built on the sample one, with nothing changed but a row in the registry."""

import hmac
import json

import pytest
from django import forms
from django.core.management import call_command

from integrations.errors import BadCredentials
from integrations.sample import SampleTracker
from integrations.tracker import Account, Area, CommentEvent, Member, Named
from routing.models.tickets import SampleStore
from routing.services import registry
from routing.services.base import secret_field
from routing.services.trackers.base import RemoteTrackerService

ACCOUNT = Account(member=Member(id="r", name="Relay"), organization=Named(id="o", name="Acme"))


class PlankTracker(SampleTracker):
    name = "Plank"

    def areas(self):
        return tuple(Area(id=team.area_id, name=team.name) for team in self.teams())


class PlankKeyForm(forms.Form):
    key = secret_field("Plank key")


class PlankService(RemoteTrackerService):
    label = "Plank"
    area_noun = "board"
    key_form = PlankKeyForm
    key_variable = "PLANK_KEY"
    signature_header = "Plank-Signature"
    webhook_steps = "In Plank, add a webhook with this URL:"
    store = None

    def accounts(self, connection):
        if connection.secrets["key"] != "right":
            raise BadCredentials("Plank does not accept that key.")
        return [ACCOUNT]

    def open(self, connection, account, areas):
        return PlankTracker(self.store)

    def comment_events(self, body, relay):
        return [CommentEvent.model_validate_json(body)]


@pytest.fixture
def plank(workspace, monkeypatch):
    monkeypatch.setitem(registry.SERVICES, "plank", f"{__name__}.PlankService")
    monkeypatch.setattr(PlankService, "store", SampleStore(workspace.pk))
    PlankService.store.fill()
    yield PlankTracker(PlankService.store)
    registry.get.cache_clear()


@pytest.fixture
def connected(plank, monkeypatch):
    monkeypatch.setenv("PLANK_KEY", "right")
    monkeypatch.setenv("PLANK_ACCOUNT_IS_RELAY", "yes")
    monkeypatch.setenv("PLANK_WEBHOOK_SECRET", "hush")
    call_command("connect", "plank", "--workspace", "acme")


def test_it_needs_no_migration(plank):
    call_command("makemigrations", "--check", "--dry-run")


def test_it_is_connected_and_tested_in_settings(plank, workspace, client, chen):
    client.force_login(chen.user)
    page = "/w/acme/settings/trackers/plank/"
    assert page in client.get("/w/acme/settings/connections/").text
    assert "does not accept that key" in client.post(page, {"key": "wrong"}).text
    assert "Boards that Relay may use" in client.post(page, {"key": "right"}, follow=True).text

    client.post(f"{page}confirm/", {"whose": "relays", "areas": [plank.areas()[0].id]})

    test = f"/w/acme/settings/connections/{workspace.connections.get().pk}/test/"
    assert "Plank works." in client.post(test, follow=True).text


def test_its_tickets_are_changed_and_help_names_it(plank, connected, chat):
    chat.say("close ENG-4")
    chat.say("help")

    assert plank.get("ENG-4").status.name == "Done"
    assert "Plank" in chat.replies[-1]


def test_a_request_in_its_comments_is_answered_there(plank, connected, client, worker):
    ticket, author = plank.get("ENG-1"), plank.members()[0]
    comment = {"id": "c1", "ticket_id": ticket.id, "text": "@Relay show ENG-4"}
    comment |= {"author": {"id": author.id, "name": author.name}, "mentions_relay": True}
    body = json.dumps(comment).encode()
    headers = {"Plank-Signature": hmac.new(b"hush", body, "sha256").hexdigest()}

    client.post("/hooks/acme/plank", body, content_type="application/json", headers=headers)
    worker.drain()

    assert "Checkout total" in plank.comments(ticket).newest[-1].body


def test_every_name_fits_its_column_and_an_unknown_one_has_no_pages(client, chen):
    client.force_login(chen.user)

    assert all(len(service.name) <= 10 and service.label for service in registry.all_services())
    assert client.post("/hooks/acme/plank").status_code == 404
    for path in ("connections/plank", "connections/linear", "trackers/plank", "trackers/sample"):
        assert client.get(f"/w/acme/settings/{path}/").status_code == 404
