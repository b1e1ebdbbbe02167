import pytest

from routing import clients
from routing.models import User


@pytest.fixture
def change(as_person, chen):
    def post(person, do, *roles):
        url = f"/w/acme/settings/members/{person.pk}/"
        response = as_person(chen).post(url, {"do": do, "roles": roles}, follow=True)
        person.refresh_from_db()
        return response

    return post


def test_roles_count_at_once_and_the_change_is_logged(as_person, ana, chen, workspace, change):
    change(ana, "save", "approver", "support")

    assert as_person(ana).get("/w/acme/approvals/").status_code == 200
    event = workspace.audit_events.get()
    assert (event.actor, event.subject) == (chen, "Ana")
    assert event.changes == {"approver": [False, True], "support": [False, True]}


@pytest.mark.parametrize("do", ["save", "remove"])
def test_the_last_admin_stays_one(chen, root, add_person, change, do):
    add_person("Gone", is_admin=True, is_active=False)
    User.objects.filter(pk=add_person("Off", is_admin=True).user_id).update(is_active=False)

    assert "Chen is the last admin" in change(chen, do).text
    assert chen.is_admin and chen.is_active


@pytest.mark.parametrize("do", ["save", "remove"])
def test_one_of_two_admins_can_step_down(chen, add_person, change, do):
    add_person("Fay", is_admin=True)

    assert change(chen, do).status_code == 200
    assert not chen.is_admin


def test_removal_ends_access_own_connections_and_waiting_requests(
    as_person, ana, workspace, ask_to_delete, change
):
    session, approval = as_person(ana), ask_to_delete()
    clients.store(workspace, "linear", actor=ana, secrets={"key": "k"}, owner=ana)

    change(ana, "remove")

    approval.refresh_from_db()
    assert approval.state == "withdrawn" and not ana.connections.exists()
    assert session.get("/w/acme/try/").status_code == 404
    change(ana, "restore")
    assert session.get("/w/acme/try/").status_code == 200


def test_removing_a_superuser_says_that_they_keep_their_access(as_person, chen, root, change):
    assert "they can still open every page" in change(root, "remove").text

    page = as_person(chen).get(f"/w/acme/settings/members/{root.pk}/").text
    assert "they can still open every page" in page and "cannot open" not in page
    assert as_person(root).get("/w/acme/settings/").status_code == 200
