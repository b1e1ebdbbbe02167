"""A request that is taken back while its tracker is down is not carried out on recovery."""

import pytest

from routing.jobs import Queue, effects
from routing.models import Approval, Decision, Job, Workspace
from routing.pipeline.slack import catch_up, edits
from routing.services.slack.conversation import find_connection
from routing.workspaces import members
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import BEN
from tests.support.trackers import fake, tracker
from tests.support.worker import Crash, run_next

__all__ = ["fake", "tracker"]

TAKE_BACK = {
    "delete": lambda slack, ask: slack.delete(ask),
    "edit": lambda slack, ask: slack.edit(ask, "sorry, wrong channel"),
    "cancel": lambda slack, ask: slack.say("cancel", thread=ask),
    "never mind": lambda slack, ask: slack.say("@Relay never mind", thread=ask),
}


def break_down(tracker, *, writes_only):
    def choose(call):
        writes = b"mutation" in call.body if tracker.service == "linear" else call.method != "GET"
        busy = Answer({}, 503)
        return Fault(answer=busy) if writes or not writes_only else None

    tracker.choose_fault = choose


def recover(tracker, worker):
    tracker.choose_fault = lambda call: None
    worker.drain(wait=3600)
    assert not Job.objects.filter(state__in=["failed", "running"]).exists()


@pytest.mark.parametrize("how", TAKE_BACK)
@pytest.mark.parametrize("writes_only", [False, True])
def test_a_change_that_was_taken_back_is_not_made(slack, tracker, worker, how, writes_only):
    break_down(tracker, writes_only=writes_only)
    ask = slack.say("@Relay close ENG-2")

    TAKE_BACK[how](slack, ask)
    recover(tracker, worker)

    assert tracker.writes == []
    assert Decision.objects.filter(message__text="@Relay close ENG-2").count() == 1


@pytest.mark.parametrize("how", TAKE_BACK)
def test_an_approved_delete_that_was_taken_back_is_not_made(slack, tracker, worker, approver, how):
    ask = slack.say("@Relay delete ENG-2")
    break_down(tracker, writes_only=False)
    slack.click(slack.replies(ask)[0], "Approve", user=BEN)

    TAKE_BACK[how](slack, ask)
    recover(tracker, worker)

    assert tracker.writes == []


def test_a_request_edited_while_it_waits_is_read_in_its_new_words(slack, tracker, worker):
    break_down(tracker, writes_only=False)
    ask = slack.say("@Relay close ENG-2")

    slack.edit(ask, "@Relay close ENG-1")
    recover(tracker, worker)

    assert [ticket.status == "Done" for ticket in tracker.tickets[:2]] == [True, False]
    assert sorted(Decision.objects.values_list("kind", flat=True)) == ["refusal", "request"]


def test_a_write_waits_for_a_deletion_whose_worker_has_died(slack, tracker, worker, monkeypatch):
    def crash(*arguments, **options):
        monkeypatch.undo()
        raise Crash

    break_down(tracker, writes_only=False)
    ask = slack.say("@Relay close ENG-2")
    monkeypatch.setattr(edits, "retract", crash)
    slack.delete(ask)

    recover(tracker, worker)

    assert tracker.writes == []


def test_requests_keep_their_order_through_an_outage_and_help_does_not_wait(slack, tracker, worker):
    break_down(tracker, writes_only=False)
    ask = slack.say("@Relay close ENG-2")
    slack.say("@Relay move ENG-2 to In Review", thread=ask)

    slack.say("@Relay help", thread=ask)
    assert "what I can do" in slack.replies(ask)[-1].text
    recover(tracker, worker)

    assert (len(tracker.writes), tracker.tickets[1].status) == (2, "In Review")


def test_nobody_else_can_cancel_a_waiting_request(slack, tracker, worker):
    break_down(tracker, writes_only=False)
    ask = slack.say("@Relay close ENG-2")

    slack.say("@Relay cancel", thread=ask, user=BEN)
    recover(tracker, worker)

    assert len(tracker.writes) == 1


@pytest.mark.parametrize("how", TAKE_BACK)
def test_a_withdrawal_that_is_acknowledged_just_before_the_write_wins(
    slack, tracker, worker, monkeypatch, how
):
    def take_back_then_check(message, check=effects.check_not_withdrawn):
        monkeypatch.setattr(effects, "check_not_withdrawn", check)
        with monkeypatch.context() as patch:
            patch.setattr(worker, "_run_due", lambda: None)  # Stored, and not yet handled.
            TAKE_BACK[how](slack, ask)
        check(message)

    monkeypatch.setattr(effects, "check_not_withdrawn", take_back_then_check)
    ask = slack.write("@Relay close ENG-2")

    slack.tell_of(ask)
    recover(tracker, worker)

    assert tracker.writes == []
    assert "Not done" in " ".join(reply.text for reply in slack.replies(ask))


def test_a_write_does_not_wait_for_events_that_cannot_withdraw_it(slack, tracker, worker):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "_run_due", lambda: None)
        ask = slack.say("@Relay close ENG-2")  # Its second event is queued behind it.
        slack.say("thanks", thread=ask, user=BEN)

    run_next(Queue.DECIDE)

    assert len(tracker.writes) == 1


@pytest.mark.parametrize("how", TAKE_BACK)
@pytest.mark.parametrize("gap", ["restart", "socket"])
def test_a_request_that_was_taken_back_while_relay_could_not_hear(
    slack, workspace, tracker, worker, how, gap
):
    catch_up.opened(find_connection(workspace.pk))
    for _ in range(catch_up.UNPACED_JOBS):
        slack.say("@Relay delete ENG-3")  # These threads are fetched first.
    break_down(tracker, writes_only=False)
    ask = slack.say("@Relay close ENG-2")
    with slack.holding_events():
        TAKE_BACK[how](slack, ask)

    catch_up.started() if gap == "restart" else catch_up.opened(find_connection(workspace.pk))
    recover(tracker, worker)

    assert tracker.writes == []


def test_a_restart_finds_a_deleted_request_that_waits_and_leaves_new_ones_to_slack(slack, worker):
    deleted, kept = slack.say("@Relay delete ENG-3"), slack.say("@Relay delete ENG-5")
    with slack.holding_events() as held:
        slack.delete(deleted)
        held.clear()  # Slack has given up on that one.
        slack.say("@Relay close ENG-4", thread=kept)

    for _ in range(3):
        catch_up.started()
    worker.drain(wait=60)
    assert len(slack.calls_to("conversations.replies")) == 2
    slack.tell(*held)

    assert [one.state for one in Approval.objects.order_by("pk")] == ["withdrawn", "pending"]
    assert "→ Done" in slack.replies(kept)[-1].text


@pytest.mark.parametrize("words", ["sorry, I meant ENG-1", "@Relay close ENG-1 instead"])
@pytest.mark.parametrize("writes_only", [False, True])
def test_a_correction_overtakes_the_request_that_waits_for_its_tracker(
    slack, tracker, worker, words, writes_only
):
    break_down(tracker, writes_only=writes_only)
    ask = slack.say("@Relay close ENG-2")

    slack.say(words, thread=ask)
    recover(tracker, worker)
    for post in slack.replies(ask):
        if "Confirm" in post.buttons:
            slack.click(post, "Confirm")

    assert [ticket.status == "Done" for ticket in tracker.tickets[:2]] == [True, False]
    assert any("dropped the request" in post.text for post in slack.replies(ask))


def test_a_correction_that_is_meant_for_a_colleague_drops_nothing(slack, tracker, worker):
    break_down(tracker, writes_only=False)
    ask = slack.say("@Relay close ENG-2")

    slack.say("@Ana lunch on Friday?", thread=ask, user=BEN)
    slack.say("@Ben I meant Monday", thread=ask)
    recover(tracker, worker)

    assert tracker.tickets[1].status == "Done"


def test_a_pause_holds_a_change_that_was_waiting_for_its_tracker(slack, workspace, tracker, worker):
    break_down(tracker, writes_only=True)
    slack.say("@Relay close ENG-2")
    Workspace.objects.update(mode="paused")

    recover(tracker, worker)
    assert tracker.writes == []
    Workspace.objects.update(mode="live")
    worker.drain(wait=600)

    assert tracker.tickets[1].status == "Done"


def test_removing_a_member_stops_what_was_under_way_for_them(
    slack, tracker, worker, approver, chen
):
    card = slack.replies(slack.say("@Relay delete ENG-3"))[0]
    break_down(tracker, writes_only=True)
    slack.click(card, "Approve", user=BEN)
    slack.say("@Relay close ENG-2")

    members.remove(Decision.objects.first().author, actor=chen)
    recover(tracker, worker)

    assert tracker.writes == []


@pytest.mark.parametrize(
    "words",
    [
        "stop",
        "@Relay don't close it",
        "wait, do not close ENG-2!",
        "cancel the close",
        "@Relay cancel my request",
    ],
)
def test_other_ways_to_call_off_what_waits_for_its_tracker(slack, tracker, worker, words):
    break_down(tracker, writes_only=False)
    ask = slack.say("@Relay close ENG-2")

    slack.say(words, thread=ask)
    recover(tracker, worker)

    assert tracker.writes == []
    assert any(post.text.startswith("Cancelled") for post in slack.replies(ask))


@pytest.mark.parametrize(
    ("words", "state"),
    [
        ("no, don't delete it", "withdrawn"),
        ("@Relay cancel the delete", "withdrawn"),
        ("@Relay don't delete ENG-5", "pending"),
        ("@Relay don't forget to tell Ben", "pending"),
        ("@Relay cancel ENG-3", "pending"),
        ("@Relay stop", "pending"),
    ],
)
def test_a_card_is_called_off_only_in_its_own_words(slack, words, state):
    slack.say(words, thread=slack.say("@Relay delete ENG-3"))

    assert Approval.objects.earliest("pk").state == state
