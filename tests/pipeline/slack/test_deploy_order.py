"""Deploys that are approved out of order never put an older version over a newer one."""

import pytest

from routing import approvals
from routing.models import Approval
from routing.models.actions import Run
from tests.fakes.slack import BEN
from tests.support.code import origin, repo

__all__ = ["origin", "repo"]


@pytest.fixture
def ask_twice(slack, workspace, approver, repo, origin):
    """Two requests for one action, with a push between them. Returns their cards."""

    def ask(first, second, *, push=True, **action):
        action = {"name": "ship", "kind": "ship", "needs_approval": True} | action
        workspace.actions.create(command=["true"], repo=repo, **action)
        old = slack.replies(slack.say(f"@Relay {first}"))[-1]
        if push:
            origin.commit({"README.md": "Newer.\n"}, message="Newer")
        return old, slack.replies(slack.say(f"@Relay {second}"))[-1]

    return ask


def approve(slack, *cards):
    for card in cards:
        slack.click(card, "Approve", user=BEN)
    return [run.state for run in Run.objects.order_by("decision")]


def test_an_old_deploy_that_is_approved_after_a_newer_one_does_not_run(slack, ask_twice):
    old, new = ask_twice("ship api", "ship api")

    assert approve(slack, new, old) == ["not_started", "succeeded"]
    assert "superseded by run" in slack.replies(old)[-1].text
    assert approvals.progress(Approval.objects.earliest("pk")) == "superseded"


def test_nor_does_an_older_request_for_another_version(slack, ask_twice):
    version = {"name": "version", "pattern": r"[\d.]+"}
    old, new = ask_twice("ship api 1.2.0", "ship api 1.3.0", push=False, parameters=[version])

    assert approve(slack, new, old) == ["not_started", "succeeded"]


def test_in_order_both_run(slack, ask_twice):
    assert approve(slack, *ask_twice("ship api", "ship api")) == ["succeeded"] * 2


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [
        ("build api", "build api", {"name": "build", "kind": "build"}),
        *(
            ("ship api to staging", "ship api to production", {"parameters": [place]})
            for place in (
                {"name": "to", "choices": ["staging", "production"]},
                {"name": "environment", "pattern": "[a-z]+"},
            )
        ),
    ],
)
def test_a_run_that_overwrites_nothing_newer_goes_ahead(slack, ask_twice, first, second, options):
    old, new = ask_twice(first, second, **options)

    assert approve(slack, new, old) == ["succeeded"] * 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_deploy_that_was_asked_for_twice_runs_once(slack, ask_twice, order):
    approved, other = ask_twice("ship api", "ship api", push=False)[::order]

    assert approve(slack, approved) == ["succeeded"]
    assert ("Withdrawn by Ben" in other.text, "Approve" in other.buttons) == (True, False)
    assert "so I won't do it twice" in slack.replies(other)[-1].text
