"""What the sample workspace offers a newcomer, read by the real built-in model."""

import pytest

from relay.pages.trying import examples
from routing.models import Approval, Effect, Message, Reply
from routing.workspaces import members, sample
from routing.workspaces.roles import Role
from tests.support.chat import Chat

HTMX = {"HX-Request": "true"}


@pytest.fixture
def newcomer(root):
    return members.add(root.user, sample.create(), list(Role), actor=None)


def test_each_thing_to_try_is_understood(newcomer, worker):
    replies = []

    def routes(text):
        chat = Chat(newcomer, worker)
        decisions = chat.say(text).message.decisions.order_by("position")
        replies.extend(chat.replies)
        return [(one.route or one.kind, one.outcome) for one in decisions]

    assert {what: routes(text) for what, text in examples.SAMPLE.items()} == {
        "Ask about code": [("answer", "reply")],
        "Ask about tickets": [("answer", "reply")],
        "Several things at once": [("pm_do", "act"), ("run_action", "act")],
        "Needs an approver": [("pm_write", "approval")],
        "Plan a change": [("plan", "approval")],
        "All that Relay does": [("control", "reply")],
    }
    for proof in "Add a health check", "ENG-14 “Order list", "Low → High", "on web **succeeded**":
        assert proof in str(replies)


def test_a_sample_day_fills_the_log_and_the_chart_once_and_changes_nothing(
    as_person, newcomer, worker
):
    client, pages = as_person(newcomer), ("/w/sample/log/", "/w/sample/settings/workflow/")
    assert all("Run a sample day" in client.get(page).text for page in pages)
    assert "Run a sample day" not in client.get("/w/acme/log/").text

    for slug in "acme", "sample", "sample":
        answer = client.post(f"/w/{slug}/sample-day/", headers=HTMX)
    assert f"{Message.objects.count()} messages to go" in answer.text
    worker.drain()

    assert client.get("/w/sample/sample-day/", headers=HTMX)["HX-Refresh"] == "true"
    log, chart = (client.get(page).text for page in pages)
    assert "Mia (made up) · Sample day (made up)" in log and "replayed at the saved" in chart
    assert len(set(newcomer.workspace.decisions.values_list("route", flat=True))) >= 6
    assert not any(model.objects.exists() for model in (Effect, Approval, Reply))
