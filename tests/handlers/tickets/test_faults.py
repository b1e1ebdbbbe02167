"""Trackers that refuse, stall and lose answers, and workers that die."""

import random
import time
from datetime import timedelta

import pytest
from django.db.models import F

from integrations import http
from routing import trackers
from routing.models import Effect, Job
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import FakeLinear, failure
from tests.fakes.server import Answer, Fault
from tests.support.chat import Chat
from tests.support.operations import change, comment, create, delete, is_, listed, show
from tests.support.trackers import connect, on_writes, point_at
from tests.support.worker import Crash

CLOSE = change("ENG-1", "status", "done")
CREATE = create("Kettle", team="Engineering")
COMMENT = comment("ENG-1", "Seen again")
WRITES = [CLOSE, CREATE, COMMENT, change("ENG-2", "label", "bug")]


@pytest.mark.parametrize("operation", WRITES)
def test_a_write_whose_answer_is_lost_is_found_and_not_sent_again(tracker, do, worker, operation):
    on_writes(tracker, Fault(drop=True))

    do(operation)
    worker.drain(wait=10)

    assert len(tracker.writes) == 1
    assert Effect.objects.get().state == "done"


def test_a_delete_whose_answer_is_lost_is_not_sent_again(tracker, do, chat, worker, bo):
    do(delete("ENG-1"))
    on_writes(tracker, Fault(drop=True))

    chat.tap("Approve", by=bo)
    worker.drain(wait=10)

    assert len(tracker.writes) == 1
    assert chat.replies[-1].startswith("Deleted")


@pytest.mark.parametrize("operation", WRITES)
def test_a_worker_that_dies_after_a_write_does_not_repeat_it(
    tracker, do, worker, chat, monkeypatch, operation
):
    send = http.send

    def send_and_die(*arguments, writes, **options):
        response = send(*arguments, writes=writes, **options)
        if writes:
            raise Crash
        return response

    with monkeypatch.context() as patch:
        patch.setattr(http, "send", send_and_die)
        do(operation)
    worker.drain(wait=60)

    assert (len(tracker.writes), len(chat.replies)) == (1, 1)
    assert "already" not in chat.replies[0]


@pytest.mark.parametrize("operation", [CREATE, COMMENT])
def test_a_write_that_cannot_be_found_is_sent_again_only_where_that_is_safe(
    tracker, do, worker, chat, operation
):
    on_writes(tracker, Fault(Answer("Bad gateway", 502)))

    do(operation)
    worker.drain(wait=10)

    if tracker.service == "linear":
        assert (len(tracker.writes), Effect.objects.get().state) == (1, "done")
    else:
        assert (tracker.writes, Effect.objects.get().state) == ([], "unknown")
        assert "Outcome unknown" in chat.replies[-1]


@pytest.mark.parametrize("seed", range(3))
def test_under_random_faults_nothing_is_made_twice_and_done_means_done(tracker, do, worker, seed):
    chance = random.Random(seed)
    faults = [Fault(drop=True), Fault(Answer("Bad gateway", 502)), tracker.rate_limit()]
    tracker.choose_fault = lambda call: chance.choice(faults) if chance.random() < 0.25 else None

    for number in range(4):
        do(create(f"{number}", team="Engineering"), comment("ENG-1", f"Kettle {number}"))
        worker.drain(wait=1000)

    made = [ticket.title for ticket in tracker.tickets[3:]]
    said = [comment.body[:8] for comment in tracker.tickets[0].comments]
    assert (len(set(made)), len(set(said))) == (len(made), len(said))
    assert len(made + said) == Effect.objects.filter(state="done").count() > 0


def test_a_rate_limit_pauses_the_request_and_loses_nothing(tracker, do, worker, chat):
    on_writes(tracker, None, tracker.rate_limit())

    do(CLOSE, COMMENT)
    assert "Made 1 of 2 changes" in chat.replies[0] and "rate limit" in chat.replies[0]
    worker.drain(wait=60)

    assert len(tracker.writes) == 2
    assert [reply[:15] for reply in chat.replies] == ["Made 2 changes:"]


def test_when_three_of_five_succeed_the_reply_says_which(tracker, do, chat):
    for title in ("Four", "Five"):
        tracker.add_ticket(title)
    refusal = failure("Not yours", "FORBIDDEN", type="forbidden")
    if tracker.service == "clickup":
        refusal = Answer({"err": "Not yours", "ECODE": "ACCESS_083"}, 403)
    on_writes(tracker, None, Fault(refusal), None, Fault(refusal))

    do(*(change(f"ENG-{number}", "status", "done") for number in range(1, 6)))

    heading, _, *lines = chat.replies[0].splitlines()
    assert heading == "Made 3 of 5 changes:"
    assert ["Not done" in line and "Not yours" in line for line in lines] == [0, 0, 0, 1, 1]
    assert "[ENG-2]" in lines[3] and "[ENG-4]" in lines[4]
    assert [ticket.status for ticket in tracker.tickets] == ["Done", "Todo"] * 2 + ["Done"]


def test_a_field_changed_during_a_delay_is_not_overwritten(tracker, do, worker, chat):
    on_writes(tracker, tracker.rate_limit())
    do(CLOSE)
    tracker.tickets[0].status = "In Review"

    worker.drain(wait=60)

    assert tracker.writes == []
    assert "It has changed since: status Todo → In Review" in chat.replies[0]


def test_a_mistyped_id_is_a_question_but_a_revoked_key_breaks_the_connection(
    tracker, do, chat, workspace
):
    do(show("ENG-404"))
    assert "can't find ENG-404" in chat.replies[-1]
    assert workspace.connections.get().problem == ""

    tracker.revoked.add(tracker.key_of(tracker.relay))
    do(show("ENG-1"))

    assert "An admin can connect it again" in chat.replies[-1]
    assert "revoked" in workspace.connections.get().problem


def test_a_status_change_costs_three_calls_once_names_are_cached(tracker, do):
    do(CLOSE)
    tracker.calls.clear()

    do(change("ENG-2", "status", "done"))

    assert (tracker.tickets[1].status, len(tracker.calls)) == ("Done", 3)


def test_a_status_that_is_newer_than_the_cache_is_found(tracker, do, monkeypatch):
    do(CLOSE)
    tracker.eng.statuses["Parked"] = "started"
    monkeypatch.setattr(trackers, "time", type("Later", (), {"time": lambda: time.time() + 60}))

    do(change("ENG-1", "status", "parked"))

    assert tracker.tickets[0].status == "Parked"


def test_a_long_list_says_that_it_is_cut(tracker, do, chat):
    for number in range(30):
        tracker.add_ticket(f"Ticket {number}")

    do(listed(is_("status", "todo"), is_("team", "engineering")))

    assert chat.replies[0].startswith("The first 25 tickets")


def test_with_both_trackers_the_id_or_link_or_default_decides_and_else_relay_asks(
    workspace, settings, do, chat
):
    with FakeLinear() as linear, FakeClickUp() as clickup:
        for fake in (linear, clickup):
            point_at(fake, settings)
            connect(fake, workspace)
            fake.add_ticket(f"In {fake.service}")
        linear.add_ticket("Only in Linear")

        for typed in ("ENG-2", clickup.tickets[0].id, linear.link(linear.tickets[0])):
            assert do(show(typed)).route == "pm_read"
        do(show("ENG-1 in Click Up"))
        assert "In clickup" in chat.replies[-1]

        do(CLOSE, text="close ENG-1")
        assert chat.labels == ["Linear", "ClickUp"]
        chat.tap("ClickUp")
        assert (linear.writes, clickup.tickets[0].status) == ([], "Done")
        do(show(""))
        assert "In clickup" in chat.replies[-1]

        workspace.channels.update(default_tracker="linear", default_team="OPS")
        do(create("By default"))
        assert linear.tickets[-1].key == "OPS-1"


def assign(chat, whom):
    operations = [change("ENG-2", "assignee", whom)]
    return chat.say("assign it", understood={"intent": "pm_action", "operations": operations})


def test_an_old_request_that_is_matched_late_does_not_overwrite_a_newer(tracker, chat, worker, bo):
    tracker.choose_fault = lambda call: Fault(Answer("Unavailable", 503))
    assign(chat, "Bo")
    tracker.choose_fault = lambda call: None
    assign(Chat(bo, worker), "Ana Ruiz")

    worker.drain(wait=600)

    assert tracker.tickets[1].assignees == [tracker.ana]
    assert "A newer request has changed that" in chat.replies[-1]


def test_a_newer_request_wins_when_the_older_gets_through_first(tracker, chat, worker, bo):
    on_writes(tracker, *[tracker.rate_limit()] * 2)
    assign(chat, "Bo")
    newer = assign(Chat(bo, worker), "Ana Ruiz")
    Job.objects.filter(message=newer.message).update(run_at=F("run_at") + timedelta(minutes=5))

    worker.drain(wait=600)

    assert tracker.tickets[1].assignees == [tracker.ana]
    assert len(tracker.writes) == 2
