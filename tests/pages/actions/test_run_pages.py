import threading

import pytest
from django.db import connection
from playwright.sync_api import expect

from routing.models.actions import Run

UNDERSTOOD = {"intent": "run_action", "action": "check"}


@pytest.fixture
def as_person(client):
    def sign_in(person):
        client.force_login(person.user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def make_run(workspace, chat):
    def make(**fields):
        workspace.actions.create(name="check", kind="check", command=["echo", "<b>built</b>"])
        return chat.say("run check", understood=UNDERSTOOD, **fields).runs.get()

    return make


def test_a_run_is_for_its_author_and_people_with_a_role(make_run, as_person, ana, dara, add_person):
    url = make_run().get_absolute_url()
    for person in ana, dara:
        assert "&lt;b&gt;built" in as_person(person).get(url).text
    assert as_person(add_person("Eve")).get(url).status_code == 403


def test_a_private_runs_output_is_hidden_even_from_admins(make_run, as_person, ana, chen):
    run = make_run()
    run.decision.message.private = True
    run.decision.message.save()
    assert "built" in as_person(ana).get(run.get_absolute_url()).text
    for headers in {}, {"HX-Request": "true"}:
        page = as_person(chen).get(run.get_absolute_url(), headers=headers).text
        assert "Succeeded" in page and "built" not in page


def test_a_held_run_is_resolved_on_its_page_but_not_by_support(make_run, as_person, bo, dara):
    run = make_run()
    Run.objects.update(state="unknown", holds=True)
    run.decision.effects.update(state="unknown")
    assert "Holds the action" in as_person(dara).get("/w/acme/runs/").text
    resolve_outcome = f"{run.get_absolute_url()}resolve/"
    assert (
        "Only Ana" in as_person(dara).post(resolve_outcome, {"happened": "yes"}, follow=True).text
    )
    assert as_person(bo).post(resolve_outcome).status_code == 400
    page = as_person(bo).post(resolve_outcome, {"happened": "no"}, follow=True).text
    assert "Bo checked: it did not happen." in page
    assert not Run.objects.get().holds


def test_in_a_browser_an_action_is_saved_followed_live_and_cancelled(visit, chen, chat, tmp_path):
    chen.user.is_superuser = True
    chen.user.save()
    page = visit(chen, "/w/acme/settings/actions/new/?runner=command")
    page.locator("#id_name").fill("check")
    page.get_by_label("Kind").select_option("check")
    script = f"echo key $KEY; until test -e {tmp_path}/go; do sleep 0.1; done; echo more; sleep 170"
    page.get_by_label("Command").fill(f"sh -c '{script}'")
    page.locator("#id_variable-0-name").fill("KEY")
    page.locator("#id_variable-0-value").fill("hunter2hunter2")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Runs at once")).to_be_visible()

    def ask():
        chat.say("run check", understood=UNDERSTOOD)
        connection.close()

    working = threading.Thread(target=ask, daemon=True)
    working.start()
    while not Run.objects.exists():
        page.wait_for_timeout(50)
    visit(chen, Run.objects.get().get_absolute_url())
    expect(page.locator("#output")).to_have_text("key ***")
    (tmp_path / "go").touch()
    expect(page.locator("#output")).to_contain_text("more")
    page.get_by_role("button", name="Cancel run").click()
    expect(page.get_by_text("all that it started were stopped")).to_be_visible()
    working.join()
