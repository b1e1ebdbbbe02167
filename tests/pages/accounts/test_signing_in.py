from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core.management import call_command
from django.db.models import F
from django.template.loader import render_to_string
from django.test import Client

from routing.models import User, Workspace


def log_in(client, username, password="correct horse", **fields):
    return client.post("/login/", {"username": username, "password": password, **fields})


def test_a_username_may_be_typed_in_any_case(client, ana):
    assert log_in(client, " ANA ", next="/w/acme/try/").url == "/w/acme/try/"


def test_login_never_sends_anyone_to_another_site(client, ana):
    assert log_in(client, "ana", next="https://elsewhere.invalid/").url == "/"


def test_five_wrong_passwords_lock_that_name_in_all_its_spellings(client, ana, bo):
    for spelling in "ana", "Ana", "ANA", "aNa", "anA":
        log_in(client, spelling, "wrong")

    locked = log_in(client, "ana")

    assert locked.status_code == 429 and "Too many attempts" in locked.text
    assert log_in(client, "bo").status_code == 302


@pytest.fixture
def locked_out(client, ana):
    for _ in range(5):
        log_in(client, "Ana", "wrong")


def test_trying_during_a_lockout_does_not_lengthen_it(client, locked_out):
    def wait(minutes):
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))

    wait(10)
    assert [log_in(client, "ana", it).status_code for it in ("correct horse", "no")] == [429, 429]
    wait(6)
    assert log_in(client, "ana").status_code == 302


def test_changepassword_lifts_a_lockout(client, locked_out, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: "a long new password")

    call_command("changepassword", "ana")

    assert log_in(client, "ana", "a long new password").status_code == 302


def test_an_open_page_whose_session_ended_reloads_instead_of_embedding_the_login(client, ana):
    response = client.get("/w/acme/try/", headers={"HX-Request": "true"}, follow=True)

    assert response["HX-Refresh"] == "true"


def test_with_no_user_the_login_page_points_to_the_set_up_link(client, db):
    assert "set-up link" in client.get("/login/").text


def test_changing_a_password_takes_the_old_one_and_keeps_the_session(as_person, ana):
    client = as_person(ana)
    new = {"new_password1": "a long new password", "new_password2": "a long new password"}

    assert "incorrectly" in client.post("/password/", new | {"old_password": "guess"}).text
    client.post("/password/", new | {"old_password": "correct horse"})

    assert User.objects.get().check_password("a long new password")
    assert client.get("/w/acme/me/").status_code == 200


def test_someone_who_became_a_guest_in_slack_is_shut_out(as_person, bo, workspace):
    workspace.identities.create(person=bo, source="slack", external_id="U1", standing="guest")

    assert as_person(bo).get("/w/acme/try/").status_code == 404
    assert "not a member of any workspace" in as_person(bo).get("/").text


def test_a_superuser_opens_any_workspace_without_becoming_its_approver(as_person, root, stranger):
    assert as_person(root).get("/w/other/settings/members/").status_code == 200
    assert not stranger.workspace.people.get(user=root.user).is_approver


@pytest.mark.parametrize(
    ("typed", "slug"),
    [({"name": "Café Team"}, "cafe-team"), ({"name": "X", "slug": " My Co "}, "my-co")],
)
def test_a_new_workspace_opens_on_its_checklist(as_person, root, typed, slug):
    page = as_person(root).post("/workspaces/new/", typed, follow=True)

    assert Workspace.objects.get(slug=slug).people.get().is_admin
    assert "Connect Slack" in page.text


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("ACME", "Another workspace has"),
        ("Sample", "kept for the sample"),
        ("開発", "Give a short"),
    ],
)
def test_a_short_name_that_cannot_be_used_is_explained(as_person, root, name, error):
    assert error in as_person(root).post("/workspaces/new/", {"name": name}).text
    assert Workspace.objects.count() == 1


def test_errors_have_pages_of_their_own(as_person, ana):
    assert "needs the admin role" in as_person(ana).get("/w/acme/settings/").text
    assert "There is no such page" in as_person(ana).get("/nowhere/").text
    assert "out of date" in Client(enforce_csrf_checks=True).post("/login/").text
    assert "RELAY_URL" in Client().get("/login/", headers={"Host": "unknown.invalid"}).text
    assert "Something went wrong" in render_to_string("500.html")
