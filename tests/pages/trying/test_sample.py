"""What the sample workspace offers a newcomer, read by the real built-in model."""

import pytest

from routing.models import Approval, Effect, Message, Reply
from routing.workspaces import members, sample
from routing.workspaces.roles import Role

HTMX = {"HX-Request": "true"}


@pytest.fixture
def newcomer(root):
    return members.add(root.user, sample.create(), list(Role), actor=None)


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
