import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from routing import clients
from routing.conversations.buttons import Refused
from routing.models import Person, User, Workspace
from routing.models.accounts import OneTimeLink
from routing.workspaces import accounts, members, onetime

PASSWORD = "a long new password"
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def account(username):
    return {"username": username, "password1": PASSWORD, "password2": PASSWORD}


def shown_link(response):
    return re.search(r'id="link"[^>]* value="([^"]+)"', response.text)[1]


@pytest.fixture
def reset_link(as_person, chen):
    def make(person, by=chen):
        url = f"/w/acme/settings/members/{person.pk}/"
        return as_person(by).post(url, {"do": "reset"}, follow=True)

    return make


def test_the_first_user_gets_every_role_in_workspaces_that_commands_made(client, workspace):
    response = client.post(accounts.setup_path(), account("ana"), follow=True)

    person = workspace.people.get()
    assert person.user.is_superuser
    assert person.is_admin and person.is_approver and person.is_support
    assert "Set up Acme" in response.text
    assert accounts.setup_path() is None


def test_without_the_sample_the_first_user_is_asked_to_make_a_workspace(client, db):
    response = client.post(accounts.setup_path(), account("ana"), follow=True)

    assert response.redirect_chain[-1][0] == "/workspaces/new/"
    assert not Workspace.objects.exists()


def test_a_link_survives_being_looked_at_and_a_refused_form(client, db):
    path = accounts.setup_path()

    assert client.get(path).status_code == 200
    assert "didn’t match" in client.post(path, account("ana") | {"password2": "other"}).text
    assert client.post(path, account("ana")).status_code == 302


def test_once_there_is_a_user_no_set_up_link_works(client, db):
    path = accounts.setup_path()
    User.objects.create_superuser("root")

    assert client.post(path, account("eve")).status_code == 410
    assert User.objects.count() == 1


def test_of_two_who_opened_a_link_at_once_only_one_gets_in(chen):
    token = members.invite(name="Eve", roles=[], actor=chen).split("/")[2]
    first, second = (onetime.find(onetime.Purpose.INVITE, token) for _ in range(2))

    accounts.accept_invite(first, User(username="eve"))
    with pytest.raises(onetime.Spent):
        accounts.accept_invite(second, User(username="mallory"))
    assert not User.objects.filter(username="mallory").exists()


def test_only_a_hash_of_the_token_is_stored(chen):
    token = members.invite(name="Eve", roles=[], actor=chen).split("/")[2]

    assert token not in str(list(OneTimeLink.objects.values()))
    assert token not in str(list(chen.workspace.audit_events.values()))


def test_an_invite_gives_its_roles_once(client, as_person, chen, workspace):
    form = {"name": "Eve", "roles": ["approver"]}
    link = shown_link(as_person(chen).post("/w/acme/settings/members/invite/", form))

    client.post(link, account("eve"))

    eve = workspace.people.get(user__username="eve")
    assert (eve.name, eve.is_approver, eve.is_admin) == ("Eve", True, False)
    assert client.get("/w/acme/approvals/").status_code == 200
    assert Client().post(link, account("mallory")).status_code == 410


def test_a_link_for_one_purpose_serves_no_other(client, ana):
    token = onetime.issue(onetime.Purpose.LOGIN, person=ana).split("/")[2]

    for purpose in "setup", "invite", "reset":
        assert client.get(f"/{purpose}/{token}/").status_code == 410


def test_someone_with_an_account_joins_with_it(as_person, chen, stranger, workspace):
    as_person(stranger).post(members.invite(name="Sam", roles=["support"], actor=chen))

    assert workspace.people.get(user=stranger.user).is_support


@pytest.mark.parametrize(
    "ending", ["expired", "revoked", "deactivated in Slack", "user switched off", "issuer demoted"]
)
def test_an_invite_can_end_unused(client, chen, add_person, ending):
    path = members.invite(name="Eve", roles=["admin"], actor=chen)
    if ending == "expired":
        OneTimeLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif ending == "revoked":
        members.revoke_link(OneTimeLink.objects.get().pk, actor=chen)
    elif ending == "deactivated in Slack":
        Person.objects.filter(pk=chen.pk).update(is_active=False, is_admin=False)
    elif ending == "user switched off":
        User.objects.filter(pk=chen.user_id).update(is_active=False)
    else:
        members.set_roles(chen, [], actor=add_person("Fay", is_admin=True))

    assert client.post(path, account("eve")).status_code == 410


def test_a_reset_link_sets_a_password_and_ends_other_sessions(client, as_person, ana, reset_link):
    earlier_session, link = as_person(ana), shown_link(reset_link(ana))

    client.post(link, NEW_PASSWORD)

    assert User.objects.get(username="ana").check_password(PASSWORD)
    assert client.get("/w/acme/me/").status_code == 200
    assert earlier_session.get("/w/acme/me/").status_code == 302
    assert client.post(link, NEW_PASSWORD).status_code == 410


def test_a_reset_link_lifts_a_lockout(client, ana, reset_link):
    for _ in range(5):
        client.post("/login/", {"username": "Ana", "password": "wrong"})

    client.post(shown_link(reset_link(ana)), NEW_PASSWORD)

    assert Client().post("/login/", {"username": "ana", "password": PASSWORD}).status_code == 302


def become_superuser(person, stranger):
    User.objects.filter(pk=person.user_id).update(is_superuser=True)


def join_elsewhere(person, stranger):
    members.add(person.user, stranger.workspace, [], actor=None)


def connect_own_key(person, stranger):
    clients.store(person.workspace, "linear", actor=person, secrets={"key": "k"}, owner=person)


@pytest.mark.parametrize("gain", [become_superuser, join_elsewhere, connect_own_key])
def test_a_reset_never_gains_an_admin_more_than_they_have(
    client, ana, root, stranger, reset_link, gain
):
    made_before = shown_link(reset_link(ana))
    gain(ana, stranger)

    assert "only a superuser can make the link" in reset_link(ana).text
    assert client.post(made_before, NEW_PASSWORD).status_code == 410
    assert client.post(shown_link(reset_link(ana, by=root)), NEW_PASSWORD).status_code == 302


def test_an_admin_cannot_put_a_password_on_an_account_that_signs_in_from_slack(ana, chen):
    ana.user.set_unusable_password()
    ana.user.save()

    with pytest.raises(Refused, match="has no password"):
        accounts.issue_reset(ana, actor=chen)


def test_a_reset_link_stays_dead_once_its_member_is_removed_and_restored(
    client, ana, chen, reset_link
):
    link = shown_link(reset_link(ana))

    members.remove(ana, actor=chen)
    members.restore(ana, actor=chen)

    assert client.post(link, NEW_PASSWORD).status_code == 410


@pytest.mark.parametrize(
    ("whose", "model", "right"),
    [("ana", "user", "is_active"), ("chen", "user", "is_active"), ("chen", "person", "is_admin")],
)
def test_nor_does_it_return_with_a_right_that_djangos_admin_gives_back(
    client, as_person, root, add_person, ana, chen, reset_link, whose, model, right
):
    add_person("Eli", is_admin=True)
    link, person = shown_link(reset_link(ana)), {"ana": ana, "chen": chen}[whose]
    url = f"/admin/routing/{model}/{person.user_id if model == 'user' else person.pk}/change/"
    form = {"username": whose, "name": whose, "is_active": True}

    for has_it in (False, True):
        assert as_person(root).post(url, form | {right: has_it}).status_code == 302

    assert client.post(link, NEW_PASSWORD).status_code == 410


def test_an_open_reset_link_is_listed_and_can_be_revoked(client, as_person, ana, chen, reset_link):
    link, admin = shown_link(reset_link(ana)), as_person(chen)
    assert "Password reset for Ana" in admin.get("/w/acme/settings/members/").text

    admin.post(f"/w/acme/settings/members/links/{OneTimeLink.objects.get().pk}/revoke/")

    assert client.post(link, NEW_PASSWORD).status_code == 410


def test_sending_the_invite_form_again_makes_no_spare(client, as_person, chen):
    admin, url = as_person(chen), "/w/acme/settings/members/invite/"
    link = shown_link(admin.post(url, {"name": "Eve"}))

    assert "has an open invite already" in admin.post(url, {"name": "eve"}).text
    assert OneTimeLink.objects.count() == 1 and client.get(link).status_code == 200


def test_no_invite_lets_a_removed_member_back_in(client, as_person, ana, chen):
    theirs, other = (members.invite(name=name, roles=[], actor=chen) for name in ("Ana", "Eve"))
    members.remove(ana, actor=chen)

    assert client.post(theirs, account("ana2")).status_code == 410
    assert "You were removed" in as_person(ana).post(other).text
    assert as_person(ana).get("/w/acme/try/").status_code == 404


def test_an_admin_who_opens_their_own_invite_can_leave_it_or_sign_out_to_use_it(as_person, chen):
    path, admin = members.invite(name="Eve", roles=[], actor=chen), as_person(chen)

    page = admin.post(path).text
    assert "Pass the link on to Eve" in page and "Join as" not in page
    assert "Create the account" in admin.post("/logout/", {"next": path}, follow=True).text
