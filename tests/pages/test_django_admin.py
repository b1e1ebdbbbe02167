from django.apps import apps
from django.contrib import admin
from django.urls import reverse

from routing import clients
from routing.models import Person, User, Workspace


def address(model, view, *arguments):
    return reverse(f"admin:routing_{model._meta.model_name}_{view}", args=arguments)


def test_every_model_can_be_browsed_and_no_secret_or_message_shows(
    as_person, root, bo, chat, workspace, ask_to_delete
):
    clients.store(workspace, "github", actor=None, secrets={"token": "hunter2-token"})
    ask_to_delete(private=True)
    chat.tap("Approve", by=bo)
    client, pages = as_person(root), []

    for model in apps.get_app_config("routing").get_models():
        assert admin.site.is_registered(model)
        pages.append(client.get(address(model, "changelist")))
        if row := model._default_manager.order_by("pk").last():
            pages.append(client.get(address(model, "change", row.pk)))

    assert {page.status_code for page in pages} == {200}
    for hidden in "hunter2", "delete ENG-3", "pricing page", "md5":
        assert not [page.request["PATH_INFO"] for page in pages if hidden in page.text]


def test_a_decision_cannot_be_added_changed_or_deleted(as_person, root, ask_to_delete):
    decision, client = ask_to_delete().decision, as_person(root)

    for view in ("add",), ("change", decision.pk), ("delete", decision.pk):
        assert client.post(address(type(decision), *view), {"post": "yes"}).status_code == 403


def test_a_superuser_can_make_another(as_person, root, ana):
    form = {"username": "ana", "is_active": "on", "is_superuser": "on"}

    as_person(root).post(address(User, "change", ana.user_id), form)

    assert as_person(ana).get("/admin/").status_code == 200


WORKSPACE = {
    "name": "Acme Ltd",
    "mode": "paused",
    "threshold": "0.7",
    "approval_hours": "72",
    "retention_days": "90",
    "daily_spend_cap": "20",
}


def test_a_workspace_can_be_added_and_edited_and_the_change_is_logged(as_person, root, workspace):
    client, page = as_person(root), address(Workspace, "change", workspace.pk)

    assert "less than or equal to 1" in client.post(page, WORKSPACE | {"threshold": "1.5"}).text
    client.post(page, WORKSPACE | {"slug": "moved"})
    client.post(address(Workspace, "add"), WORKSPACE | {"slug": "new"})

    event = workspace.audit_events.get(name="workspace.changed")
    assert (event.actor, event.changes["ask when unsure"]) == (root, [0.6, 0.7])
    assert dict(Workspace.objects.values_list("slug", "mode")) == {
        "acme": "paused",
        "new": "paused",
    }


def test_people_can_be_added_and_given_roles_but_not_moved_to_another_user(
    as_person, root, ana, stranger, workspace
):
    client = as_person(root)
    form = {"name": "Sam", "is_active": "on", "is_approver": "on", "user": stranger.user_id}

    client.post(address(Person, "change", ana.pk), form | {"name": "Ana"})
    for _ in range(2):
        client.post(address(Person, "add"), form | {"workspace": workspace.pk})

    approvers = workspace.people.filter(is_approver=True).order_by("pk")
    assert [person.user.username for person in approvers] == ["ana", "sam"]


def test_switching_a_person_off_removes_them_unless_they_are_the_last_admin(
    as_person, root, ana, chen, ask_to_delete
):
    client, approval = as_person(root), ask_to_delete()

    refused = client.post(address(Person, "change", chen.pk), {"name": "Chen", "is_admin": "on"})
    client.post(address(Person, "change", ana.pk), {"name": "Ana"})

    approval.refresh_from_db()
    assert "last admin" in refused.text
    assert (approval.state, approval.reason) == ("withdrawn", "Ana was removed.")


def test_the_last_superuser_cannot_be_demoted_switched_off_or_deleted(as_person, root):
    client, page = as_person(root), address(User, "change", root.user_id)

    for kept in "is_active", "is_superuser":
        assert "last superuser" in client.post(page, {"username": "root", kept: "on"}).text
    client.post(address(User, "delete", root.user_id), {"post": "yes"})
    selected = {"action": "delete_selected", "_selected_action": root.user_id, "post": "yes"}
    client.post(address(User, "changelist"), selected)

    assert User.objects.filter(is_superuser=True, is_active=True).exists()


def test_lists_show_names_are_searched_and_lead_to_the_console(as_person, root, ask_to_delete):
    approval, client = ask_to_delete(), as_person(root)

    for row, page in (approval, "approvals"), (approval.decision, "log"):
        listed = address(type(row), "changelist")
        found = client.get(listed, {"q": "ana"}).text
        assert ">Ana<" in found and ">Acme<" in found and f"/w/acme/{page}/{row.pk}/" in found
        assert ">Ana<" not in client.get(listed, {"q": "zed"}).text
