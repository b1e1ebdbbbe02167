from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from routing import approvals, understand
from routing.jobs import job_delayed
from routing.models import Job, Mode
from routing.models.actions import Run
from routing.models.tickets import SampleStore
from routing.services import trying
from routing.services.sample import add_sample
from routing.understand.types import ReaderInput
from tests.support.code import github

__all__ = ["github"]

SATURDAY = datetime(2027, 3, 27, 12, tzinfo=UTC)  # Europe's clocks go forward that night.
SHIP = {"intent": "run_action", "action": "ship"}


@pytest.fixture(autouse=True)
def wait(worker):
    with time_machine.travel(SATURDAY) as clock:

        def wait(**span):
            clock.shift(timedelta(**span))
            worker.drain()

        yield wait


@pytest.fixture
def status(workspace):
    add_sample(workspace)
    return lambda: SampleStore(workspace.pk).find("ENG-4").ticket.status.name


@pytest.fixture
def close(chat, workspace, status):
    def close(words, *, after=(), confirm=True):
        request = understand.read(workspace, ReaderInput(text="close ENG-4")).requests[0]
        parts = [*after, request.model_dump() | {"wait": words}]
        decision = chat.say(f"close ENG-4 {words}", understood=parts)
        if confirm:
            labels = [button["label"] for card in chat.cards for button in card.buttons]
            chat.tap(next(label for label in labels if label.startswith("Confirm")))
        return decision

    return close


@pytest.fixture
def remote(github, workspace):
    remote = github.add_repo("acme/shop")
    remote.add_workflow("ship.yml")
    workspace.actions.create(
        name="ship",
        kind="ship",
        runner="github",
        workflow="ship.yml",
        repo=workspace.repos.create(name="shop", url=remote.url, github=remote.slug),
        parameters=[{"name": "branch", "pattern": ".+"}],
    )
    return remote


def test_a_change_is_made_at_the_hour_shown_across_a_change_of_the_clocks(
    close, ana, chat, wait, status
):
    ana.time_zone = "Europe/Berlin"
    ana.save()

    decision = close("tomorrow at 9am")

    assert (decision.guard, decision.outcome) == ("later", "confirm")
    assert "on Sun 28 Mar 2027 at 09:00 CEST" in chat.replies[0]
    wait(hours=18, minutes=59)
    assert status() == "In Progress"
    wait(minutes=1, seconds=5)
    assert (status(), timezone.now().hour) == ("Done", 7)


def test_nothing_waits_or_happens_without_the_tap(close, wait, status, workspace):
    close("in 10 minutes", confirm=False)
    wait(minutes=11)
    assert (status(), list(approvals.waits.scheduled(workspace))) == ("In Progress", [])


@pytest.mark.parametrize(
    ("words", "why"),
    [("if the lag comes back", "I can wait only for"), ("in 9 days", "up to 7 days")],
)
def test_what_cannot_be_waited_for_is_declined(close, chat, words, why):
    assert close(words, confirm=False).route == "clarify"
    assert why in chat.replies[0]


@pytest.mark.parametrize("how", ["tap", "approver", "typed", "edit"])
def test_a_wait_is_listed_until_it_is_cancelled(close, chat, wait, status, bo, chen, how):
    decision = close("in 2 hours")
    chat.say("what’s scheduled?")
    assert "ENG-4" in chat.replies[-1]
    assert "Only Ana or an approver" in chat.tap("Cancel", by=chen)

    if how == "edit":
        approvals.retract(decision.message)
    elif how == "typed":
        chat.say("cancel")
    else:
        chat.tap("Cancel", by=bo if how == "approver" else None)
    chat.say("what is scheduled")

    assert "Nothing is scheduled" in chat.replies[-1]
    assert not Job.objects.filter(kind="approval.execute", state="waiting").exists()
    wait(hours=2, minutes=1)
    assert status() == "In Progress"


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ("down", "over 15 minutes"),
        ("paused", "set to Paused"),
        ("removed", "no longer a full member"),
        ("moved", "In Review"),
    ],
)
def test_things_are_checked_again_at_the_moment(close, chat, wait, status, ana, bo, change, why):
    close("in 1 hour")
    if change == "paused":
        type(ana.workspace).objects.update(mode=Mode.PAUSED)
    elif change == "removed":
        type(ana).objects.filter(pk=ana.pk).update(is_active=False)
    elif change == "moved":
        chat.say("move ENG-4 to In Review", by=bo)

    wait(minutes=76 if change == "down" else 61)

    assert status() != "Done"
    assert any("Not done" in reply and why in reply for reply in chat.replies)


def test_a_change_waits_for_the_run_before_it(close, workspace, wait, status):
    workspace.actions.create(name="check", kind="check", command=["true"])
    close("if they pass", after=[{"intent": "run_action", "action": "check"}])
    wait(minutes=1)
    assert status() == "Done"


def test_the_cards_that_wait_on_a_run_end_when_it_fails(close, chat, workspace):
    workspace.actions.create(name="ship", kind="ship", command=["true"])
    workspace.actions.create(name="check", kind="check", command=["false"])
    other = chat.say("ship", understood=SHIP).approvals.get()
    check = {"intent": "run_action", "action": "check"}

    close("if that works", after=[check, SHIP | {"wait": "if it passes"}], confirm=False)

    assert list(workspace.approvals.filter(state="pending")) == [other]
    assert "".join(chat.replies).count("Withdrawn: The request before it did not succeed.") == 2


def test_a_card_ends_when_the_run_before_it_is_rejected(close, chat, workspace, bo):
    workspace.actions.create(name="ship", kind="ship", command=["true"])
    first = close("if that works", after=[SHIP], confirm=False)
    approvals.reject(first.approvals.get(), actor=bo)
    assert not workspace.approvals.filter(state="pending").exists()
    assert "Withdrawn: The request before it did not succeed." in "".join(chat.replies)


def test_a_card_ends_when_the_wait_of_the_run_before_it_does(remote, close, chat, bo, wait):
    checks = remote.add_run()
    first = close("if that works", after=[SHIP | {"wait": "once CI passes"}], confirm=False)
    approvals.approve(first.approvals.get(), actor=bo)
    remote.finish(checks, "failure")
    wait(minutes=1)
    assert not bo.workspace.approvals.filter(state="pending").exists()


def test_no_card_is_made_to_wait_on_a_run_that_failed_during_a_question(chat, workspace):
    place = {"name": "environment", "choices": ["staging", "production"]}
    workspace.actions.create(name="ship", kind="ship", command=["true"], parameters=[place])
    workspace.actions.create(name="check", kind="check", command=["false"])
    check = {"intent": "run_action", "action": "check"}
    chat.say("check, then ship", understood=[check, SHIP | {"wait": "if it passes"}])

    chat.tap("staging")

    assert not workspace.approvals.exists() and "did not succeed" in chat.replies[-1]


@pytest.mark.parametrize(
    ("command", "answer", "after"),
    [
        ("true", "Approve", "Done"),
        ("false", "Approve", "In Progress"),
        ("true", "Reject", "In Progress"),
    ],
)
def test_a_change_waits_for_a_run_from_an_earlier_message(
    close, chat, workspace, wait, status, bo, command, answer, after
):
    workspace.actions.create(name="ship", kind="ship", command=[command])
    ship = chat.say("ship", understood=SHIP).approvals.get()

    decision = close("when that's through")
    wait(minutes=1)
    assert decision.approvals.get().title.endswith("once ship has succeeded")
    assert status() == "In Progress"

    (approvals.approve if answer == "Approve" else approvals.reject)(ship, actor=bo)
    wait(minutes=1)
    wait(minutes=1)
    assert status() == after
    assert not approvals.waits.scheduled(workspace).exists()


def test_a_run_in_the_thread_is_not_taken_for_another_event(close, chat, workspace):
    workspace.actions.create(name="ship", kind="ship", command=["true"])
    chat.say("ship", understood=SHIP)

    assert not close("when the tests pass", confirm=False).approvals.exists()


def test_a_run_is_approved_up_front_and_starts_on_the_commit_that_passed(remote, chat, bo, wait):
    commit = remote.add_branch("fix/cart")
    checks = remote.add_run(branch="fix/cart")
    decision = chat.say("ship", understood=SHIP | {"wait": "once CI passes on fix/cart"})
    assert decision.outcome == "approval" and commit[:10] in decision.approvals.get().title
    chat.tap("Approve", by=bo)
    wait(minutes=5)
    assert not Run.objects.exists()

    remote.finish(checks, "success")
    wait(minutes=1)

    assert (Run.objects.get().commit, remote.runs[-1]["head_branch"]) == (commit, "fix/cart")


@pytest.mark.parametrize(
    ("event", "why"),
    [("push", "newer push"), ("failure", "checks failed"), ("nothing", "waited for 7 days")],
)
def test_a_wait_for_checks_ends_and_says_why(remote, close, chat, wait, status, event, why):
    checks = remote.add_run()
    close("once CI passes")
    if event == "push":
        remote.finish(checks, "success")
        remote.push("main")
    elif event == "failure":
        remote.finish(checks, "failure")

    wait(days=8 if event == "nothing" else 1)

    assert status() == "In Progress" and why in chat.replies[-1]


def test_a_tickets_own_pull_request_is_the_one_that_names_it(remote, close, status, wait):
    remote.add_pull(head="eng-41-other", number=11)
    pull = remote.add_pull(head="ana/eng-4-rounding", number=12)
    close("once its PR is merged")
    wait(minutes=1)
    assert status() != "Done"

    remote.merge(pull, remote.sha("main"))
    wait(minutes=5)

    assert status() == "Done"


@pytest.mark.parametrize("count", [0, 2])
def test_its_pull_request_has_to_be_the_only_one(remote, chat, close, count):
    for at in range(count):
        remote.add_pull(head=f"try-{at}", title="Fix ENG-4")

    close("once its PR is merged", confirm=False)

    assert "which pull request" in chat.cards[-1].text


@pytest.fixture
def second(github, workspace, remote):
    second = github.add_repo("acme/docs")
    workspace.repos.create(name="docs", url=second.url, github=second.slug)
    return second


@pytest.mark.parametrize("words", ["when PR 12 is merged", "once its PR is merged"])
def test_a_pull_request_is_looked_for_in_every_repo(remote, second, close, words):
    remote.merge(remote.add_pull(head="old", number=12), remote.sha("main"))
    second.add_pull(head="eng-4", number=12)
    assert "acme/docs#12" in close(words).approvals.get().title


@pytest.mark.parametrize(("number", "why"), [(12, "each have such"), (13, "no such open")])
def test_a_pull_request_in_two_repos_or_none_is_declined(remote, second, close, chat, number, why):
    for repo in (remote, second):
        repo.add_pull(head="fix", number=12)
    assert not close(f"when PR {number} is merged", confirm=False).approvals.exists()
    assert why in chat.replies[-1]


def test_another_repos_pull_request_never_stands_in_for_the_actions_own(remote, second, chat):
    remote.merge(remote.add_pull(head="old", number=12), remote.sha("main"))
    second.add_pull(head="fix", number=12)
    chat.say("ship", understood=SHIP | {"wait": "after PR 12 merges"})
    assert "merged already" in chat.replies[-1]


def test_a_run_after_a_merge_is_on_the_merges_commit(remote, chat, bo, wait):
    pull = remote.add_pull(head="fix/cart", number=12)
    chat.say("ship", understood=SHIP | {"wait": "after PR 12 merges"})
    chat.tap("Approve", by=bo)

    remote.push("main")
    remote.merge(pull, remote.sha("main"))
    wait(minutes=1)

    assert Run.objects.get().commit == remote.sha("main")


def test_a_hundred_waits_stay_well_within_githubs_rate_limit(
    remote, github, close, chat, wait, settings
):
    settings.REQUESTS_PER_MINUTE = 1000
    remote.add_run()
    for _ in range(100):
        chat.thread = trying.new_thread(chat.author)
        close("once CI passes")
    wait(minutes=10)
    before = len(github.calls)

    for _ in range(20):
        wait(minutes=1)

    assert 0 < (len(github.calls) - before) * 3 <= 2500


def test_never_mind_drops_a_newer_question_and_leaves_the_wait(close, chat, wait, status):
    close("in 2 hours")
    asked = chat.say("close it", understood={"intent": "pm_action"}).message

    chat.say("never mind")
    wait(hours=2, minutes=1)

    assert (asked.open_questions.count(), status()) == (0, "Done")


def test_a_correction_ends_the_wait_that_it_replaces(close, chat, workspace, monkeypatch):
    first = close("in 2 hours")
    later = understand.read(workspace, ReaderInput(text="close ENG-4"))
    request = later.requests[0].model_copy(update={"wait": "in 3 hours"})
    monkeypatch.setattr(
        understand, "read", lambda *_, **__: later.model_copy(update={"requests": (request,)})
    )

    chat.say("do it in 3 hours instead")
    chat.tap("Confirm")

    (scheduled,) = approvals.waits.scheduled(workspace)
    assert scheduled.decision != first and "15:00" in scheduled.summary


def test_a_wait_ends_on_time_while_the_request_before_it_still_waits(
    close, chat, workspace, wait, bo
):
    workspace.actions.create(name="ship", kind="ship", command=["true"])
    close("in 1 hour", after=[SHIP])
    wait(hours=1, minutes=16)
    assert "over 15 minutes" in chat.replies[-1]


def test_a_scheduled_part_reports_in_a_post_of_its_own(close, chat, wait, status):
    close("in 1 hour", after=[{"intent": "chit_chat"}])
    posts = len(chat.cards)
    wait(hours=1, minutes=1)
    assert (status(), len(chat.cards)) == ("Done", posts + 1)


def test_a_slow_look_during_a_wait_is_no_news(close, chat):
    job = close("in 1 hour").message.jobs.get(state="waiting")
    posts = chat.replies
    job_delayed.send(Job, job=job, service="GitHub")
    assert chat.replies == posts


def test_a_remark_beside_the_time_is_named_as_not_checked(close, chat, wait, status):
    close("at 3pm when the office is empty")
    assert "I go by the time alone, as I can't check “when the office is empty”" in chat.replies[0]
    wait(hours=3, minutes=1)
    assert status() == "Done"


def test_a_condition_beside_the_time_is_never_passed_over(close, chat):
    assert close("at 3pm unless Bo objects", confirm=False).route == "clarify"
    assert "I can wait only for" in chat.replies[0]


@pytest.mark.parametrize(
    ("result", "after"), [("success", "Done"), ("failure", "In Progress"), ("", "In Progress")]
)
def test_a_time_and_an_event_must_both_hold(remote, close, chat, wait, status, result, after):
    checks = remote.add_run()
    close("at 3pm if CI is green")
    if result:
        remote.finish(checks, result)
    wait(hours=2)
    assert status() == "In Progress"
    wait(hours=1, minutes=1)
    wait(minutes=15)
    assert (status(), "Not done" in chat.replies[-1]) == (after, after != "Done")


def test_checks_that_have_failed_are_not_waited_for(remote, chat):
    remote.finish(remote.add_run(), "failure")
    decision = chat.say("ship", understood=SHIP | {"wait": "once CI passes"})
    assert not decision.approvals.exists()
    assert "did nothing, as these checks failed on main of shop already: test." in chat.replies[-1]


def test_a_pull_request_that_is_to_be_merged_first_runs_on_the_merge(remote, chat):
    remote.add_pull(head="fix/cart", number=12)
    asked = SHIP | {"parameters": {"branch": "PR 12"}, "wait": "once PR 12 is merged"}
    card = chat.say("ship PR 12 once PR 12 is merged", understood=asked).approvals.get()
    assert "the commit that the merge makes" in card.title and "fix/cart" not in card.title
