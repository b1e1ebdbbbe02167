import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from relay.pages.actions.fields import CommandField
from routing.models import AuditEvent, SavedAction
from routing.workspaces.actions import save_action

PAGE = "/w/acme/settings/actions/"
SECRET = "a-secret-of-enough-length"
BASICS = {"name": "ship", "kind": "ship", "timeout": 60, "needs_approval": "unknown"}
COMMAND = {"command": "make ship"}
WEBHOOK = {"webhook_url": "https://deploy.example/hook/key123", "signing_secret": SECRET}


def rows(prefix, *filled, initial=0):
    fields = {f"{prefix}-{n}-{key}": row[key] for n, row in enumerate(filled) for key in row}
    return {f"{prefix}-TOTAL_FORMS": len(filled) + 1, f"{prefix}-INITIAL_FORMS": initial, **fields}


@pytest.fixture
def save(client, chen):
    client.force_login(chen.user, backend="django.contrib.auth.backends.ModelBackend")

    def save(path, fields):
        return client.post(PAGE + path, BASICS | rows("parameter") | rows("variable") | fields)

    return save


@pytest.fixture
def superuser(chen):
    chen.user.is_superuser = True
    chen.user.save()


def test_a_command_is_saved_as_people_type_it(save, superuser, bo):
    typed = {"command": "make “ship it” --to={site}", "aliases": "Deploy; push,", "people": bo.pk}
    typed |= rows("parameter", {"name": "site", "choices": "eu | us", "default": "eu"})
    assert save("new/?runner=command", typed).status_code == 302
    action = SavedAction.objects.get()
    assert (action.command, action.aliases) == (
        ["make", "ship it", "--to={site}"],
        ["Deploy", "push"],
    )
    assert action.parameters == [{"name": "site", "choices": ["eu", "us"], "default": "eu"}]
    assert (action.waits_for_approval, list(action.people.all())) == (True, [bo])


def test_secrets_are_kept_replaced_and_removed_but_never_shown(save, superuser, client, chen):
    secrets = rows("variable", {"name": "A", "value": SECRET}, {"name": "B", "value": "one\r\ntwo"})
    refused = save("new/?runner=command", secrets)
    save("new/?runner=command", COMMAND | secrets)
    path = f"{SavedAction.objects.get().pk}/"
    save(path, COMMAND | {"timeout": 61})
    assert SavedAction.objects.get().secrets == {"A": SECRET, "B": "one\ntwo"}
    save(path, COMMAND | {"forget": "B"} | rows("variable", {"name": "A", "value": SECRET * 2}))
    assert SavedAction.objects.get().secrets == {"A": SECRET * 2}

    _, second, third = events = AuditEvent.objects.order_by("pk")
    assert (second.actor, second.changes) == (chen, {"timeout (seconds)": [60, 61]})
    assert (third.changes["A"], third.changes["B"]) == ("changed", "changed")
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM routing_savedaction")
        shown = [
            cursor.fetchall(),
            list(events.values()),
            refused.text,
            client.get(PAGE + path).text,
        ]
    assert SECRET not in str(shown)


def test_an_admin_can_save_a_public_webhook_but_not_allow_a_private_one(save, client):
    save("new/?runner=webhook", WEBHOOK | {"allow_private": "on"})
    action = SavedAction.objects.get()
    assert not action.allow_private
    assert "key123" not in client.get(f"{PAGE}{action.pk}/").text + str(AuditEvent.objects.values())


@pytest.mark.parametrize("fields", [{}, {"runner": "webhook", "allow_private": True}])
def test_only_a_superuser_changes_what_touches_the_host(save, client, workspace, chen, fields):
    action = workspace.actions.create(name="check", kind="check", **fields)
    assert save("new/?runner=command", COMMAND).status_code == 403
    assert save(f"{action.pk}/", COMMAND | WEBHOOK).status_code == 403
    assert client.post(f"{PAGE}{action.pk}/remove/").status_code == 403
    action.runner, action.allow_private = "github", False
    with pytest.raises(PermissionDenied):
        save_action(action, actor=chen, superuser=False)


@pytest.mark.parametrize(
    ("runner", "fields", "message"),
    [
        ("command", {"command": "make && make ship"}, "There is no shell"),
        ("command", {"command": "make 'ship"}, "quote is not closed"),
        ("command", {"command": "make\0"}, "Null characters"),
        ("command", {"command": "make {site}"}, "not one of the parameters"),
        ("command", COMMAND | {"aliases": "CHECK"}, "already means the action check"),
        ("command", COMMAND | {"name": "check"}, "already means the action check"),
        ("command", COMMAND | {"directory": "relative"}, "full path of a folder"),
        ("command", COMMAND | rows("parameter", {"name": "x", "pattern": "("}), "not a regular"),
        ("command", COMMAND | rows("variable", {"name": "A", "value": "1"}), "too short to mask"),
        ("command", COMMAND | rows("variable", {"name": "A"}), "This field is required"),
        ("github", {"workflow": "ship.yml"}, "repos that are on GitHub"),
        ("webhook", WEBHOOK | {"webhook_url": "http://deploy.example"}, "Use https"),
        ("webhook", WEBHOOK | {"signing_secret": "short"}, "Enter a secret of 16"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(
    save, superuser, workspace, runner, fields, message
):
    workspace.actions.create(name="check")
    assert message in save(f"new/?runner={runner}", fields).text
    assert (SavedAction.objects.count(), AuditEvent.objects.count()) == (1, 0)


def test_emptying_a_row_removes_the_parameter(save, superuser, workspace):
    action = workspace.actions.create(name="ship", parameters=[{"name": "x", "choices": ["a"]}])
    save(f"{action.pk}/", COMMAND | rows("parameter", {}, initial=1))
    assert SavedAction.objects.get().parameters == []


def test_an_action_on_hold_cannot_be_removed(save, superuser, client, workspace, chat):
    action = workspace.actions.create(name="check", kind="check", command=["true"])
    chat.say("run check", understood={"intent": "run_action", "action": "check"})
    action.runs.update(holds=True)
    assert "unknown outcome of run" in client.post(f"{PAGE}{action.pk}/remove/", follow=True).text
    action.runs.update(holds=False)
    client.post(f"{PAGE}{action.pk}/remove/")
    assert (workspace.actions.count(), workspace.runs.get().name) == (0, "check")
    assert AuditEvent.objects.latest("pk").name == "action.removed"


@given(st.lists(st.text("a {}'\"“$|\\=é", max_size=5), max_size=3))
def test_a_stored_command_survives_the_form_unchanged(arguments):
    field, command = CommandField(), ["make", *arguments]
    assert field.clean(field.prepare_value(command)) == command


def test_a_variable_before_the_program_is_explained():
    with pytest.raises(ValidationError, match="no shell"):
        CommandField().clean("MODE=1 make")
