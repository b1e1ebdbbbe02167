from django.apps import apps
from django.contrib import admin
from django.urls import reverse

from routing import clients
from routing.models import User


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
