import json

import pytest

from routing import approvals
from routing.conversations.buttons import Refused
from routing.handlers import plan as plans
from routing.models import Approval
from tests.fakes.claude import says, uses
from tests.handlers.plan.script import plan

pytestmark = pytest.mark.usefixtures("repo")


def states():
    return list(Approval.objects.order_by("pk").values_list("state", flat=True))


def test_a_plan_shows_all_that_would_happen_and_writes_nothing(
    request_change, chat, claude, hosted, origin
):
    claude.queue(uses("read_file", path="shop/auth.py", first_line=1), plan())
    request_change()
    for part in (
        "**Goal:** People stay signed in for longer.",
        "1. Raise `SESSION_TIMEOUT` to 60.",
        "- `shop/auth.py`",
        "- A stolen cookie works for longer.",
        "**How it will be checked:** The session tests.",
        origin.git("rev-parse", "main"),
        "open a draft pull request",
    ):
        assert part in chat.replies[-1]
    assert {"write_file", "replace", "delete_file"}.isdisjoint(claude.requests[0].tools)
    assert (origin.branches, hosted.pulls, states()) == (["main"], [], ["pending"])


def test_a_rejected_plan_is_never_carried_out(request_change, chat, worker, bo, claude, origin):
    claude.queue(plan())
    request_change()
    approvals.reject(Approval.objects.get(), actor=bo, reason="Too risky.")
    worker.drain()
    assert "Rejected by Bo: Too risky." in chat.replies[-1]
    assert (origin.branches, len(claude.requests)) == (["main"], 1)


def test_claude_may_find_that_there_is_nothing_to_plan(request_change, chat, claude):
    claude.queue(plan(obstacle="Which of the two timeouts?", files=[]))
    request_change()
    assert chat.replies[-1].endswith("Which of the two timeouts?")
    assert states() == []


def test_a_plan_that_names_a_path_outside_the_repo_is_discarded(request_change, claude, tracker):
    claude.queue(says(plan(files=["../other/app.py"])))
    request_change()
    assert Approval.objects.get().payload["kind"] == "brief"


def test_asking_for_changes_voids_the_plan_and_makes_a_new_one(
    request_change, worker, bo, dara, claude
):
    claude.queue(plan(), plan(goal="Second."), plan(goal="Third."))
    request_change()
    first = Approval.objects.get()
    for actor, changes in (dara, "Add a test."), (bo, "  "):
        with pytest.raises(Refused):
            plans.ask_for_changes(first, actor=actor, changes=changes)
    for changes in "Add a test.", "Make it two hours.":
        plans.ask_for_changes(Approval.objects.get(state="pending"), actor=bo, changes=changes)
        worker.drain()

    assert states() == ["withdrawn", "withdrawn", "pending"]
    asked = json.loads(claude.requests[-1].prompt)
    assert asked["changes_asked_for"] == ["Add a test.", "Make it two hours."]
    assert "Second." in asked["earlier_version"]
    with pytest.raises(Refused):
        approvals.approve(first, actor=bo)
    with pytest.raises(Refused):
        plans.ask_for_changes(first, actor=bo, changes="Again.")


def test_changes_can_be_asked_for_in_the_thread(request_change, chat, bo, dara, claude):
    claude.queue(plan(), plan(), plan())
    request_change()
    chat.say("Change the plan: use a day", by=dara, addressed=False)
    assert chat.replies[-1].startswith("The plan stays as it is.")
    chat.say("Change the plan: add a test", by=bo, addressed=False)
    request_change("also log it")
    assert states() == ["withdrawn", "withdrawn", "pending"]
    assert Approval.objects.last().payload["changes_asked"] == ["add a test", "also log it"]


def test_another_task_in_the_thread_leaves_the_waiting_plan_alone(request_change, claude):
    claude.queue(plan(), plan())
    request_change()
    request_change("round the tax")
    assert states() == ["pending", "pending"]


def test_the_card_says_which_planned_file_will_not_be_changed(request_change, chat, claude):
    claude.queue(plan(files=[".env", "shop/auth.py"]))
    request_change()
    assert "- `.env` **(may hold secrets, so I will not change it)**\n" in chat.replies[-1]
