from datetime import timedelta

import pytest
from django.utils import timezone

from integrations.slack.types import ts_of
from routing.models import Approval, Decision, Message
from routing.pipeline.slack import catch_up
from routing.services.slack.conversation import find_connection
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import ANA, BEN, BOT, DEV, OTHER_BOT


@pytest.fixture
def reconnect(slack, workspace, worker):
    def socket_opens():
        catch_up.opened(find_connection(workspace.pk))
        worker.drain()

    socket_opens()
    return socket_opens


def test_what_was_missed_is_handled_once_in_order_and_changes_are_confirmed(
    slack, reconnect, status_of
):
    ask = slack.say("@Relay show ENG-1")
    slack.write("@Relay show ENG-4", thread=ask)
    slack.write("@Relay show ENG-9", thread=ask, user=OTHER_BOT)
    slack.write("@Relay close it", thread=ask)

    reconnect()
    reconnect()

    _, shown, card = slack.replies(ask)
    assert "Checkout total" in shown.text
    assert status_of("ENG-4") == "In Progress"
    slack.click(card, "Confirm")
    assert status_of("ENG-4") == "Done"


def test_new_requests_in_known_channels_are_fetched_and_other_talk_is_not(slack, reconnect):
    slack.say("@Relay help")
    slack.say("help", channel=slack.dm(ANA))
    missed = [slack.write("@Relay show ENG-4"), slack.write("show ENG-4", channel=slack.dm(ANA))]
    slack.write("lunch?", user=BEN)

    reconnect()

    assert [len(slack.replies(ask)) for ask in missed] == [1, 1]
    assert Decision.objects.count() == 4


@pytest.mark.parametrize("deleted", [False, True])
def test_an_edit_or_deletion_during_the_gap_withdraws_the_approval(slack, reconnect, deleted):
    ask = slack.say("@Relay delete ENG-3")
    slack.say("@Relay delete ENG-5")
    hook, slack.hook = slack.hook, lambda *lost: 200
    slack.delete(ask) if deleted else slack.edit(ask, "@Relay delete ENG-6")
    slack.hook = hook

    reconnect()

    assert [approval.state for approval in Approval.objects.order_by("pk")] == [
        "withdrawn",
        "pending",
    ]


def test_a_rate_limit_delays_the_fetching_and_loses_nothing(slack, worker, reconnect):
    ask = slack.say("@Relay show ENG-1")
    slack.write("@Relay show ENG-4", thread=ask)
    slack.misbehave(Fault(Answer("", 429, {"Retry-After": "60"})), on="conversations.replies")

    reconnect()
    slack.say("@Relay show ENG-5", thread=ask)
    worker.drain(wait=61)

    keys = ["ENG-1", "ENG-4", "ENG-5"]
    assert all(key in reply.text for key, reply in zip(keys, slack.replies(ask), strict=True))


def test_a_channel_that_relay_has_left_is_passed_over(slack, workspace, reconnect):
    slack.say("@Relay delete ENG-3")
    slack.channels[DEV].members.remove(BOT)

    reconnect()

    assert Approval.objects.get().state == "pending"
    assert not workspace.jobs.filter(state="failed").exists()


def test_a_first_mention_inside_an_older_thread_is_fetched(slack, reconnect):
    slack.say("@Relay help")
    alert = slack.write("Checkout is failing", user=OTHER_BOT)
    alert.ts = ts_of(timezone.now() - timedelta(hours=5))
    slack.keep(alert)
    slack.write("lunch?", thread=slack.write("other talk"), user=BEN)
    slack.write("@Relay show ENG-4", thread=alert)

    reconnect()
    reconnect()

    assert ["Checkout total" in reply.text for reply in slack.replies(alert)] == [True]
    assert not Message.objects.filter(text__in=["lunch?", "other talk"]).exists()


def test_a_first_dm_during_the_gap_is_answered(slack, reconnect):
    ask = slack.write("show ENG-4", user=BEN, channel=slack.dm(BEN))

    reconnect()

    assert ["Checkout total" in reply.text for reply in slack.replies(ask)] == [True]


def test_many_threads_to_fetch_hold_up_no_live_request(slack, worker, reconnect, settings):
    settings.REQUESTS_PER_MINUTE = 1000
    asks = [slack.say("@Relay help") for _ in range(150)]
    missed = [slack.write("@Relay show ENG-4", thread=ask) for ask in asks[:2]]
    alert = slack.write("Checkout is failing", user=OTHER_BOT)
    slack.calls.clear()

    reconnect()
    reconnect()
    assert len(slack.calls_to("conversations.replies")) < 50  # What Slack allows in a minute.
    slack.say("@Relay show ENG-5", thread=asks[2])
    slack.say("@Relay show ENG-5", thread=alert)

    assert "ENG-5" in slack.replies(asks[2])[-1].text
    assert "ENG-5" in slack.replies(alert)[-1].text
    worker.drain(wait=600)
    assert [len(slack.replies(ask)) for ask in missed] == [2, 2]
    assert len(slack.calls_to("conversations.replies")) >= len(asks)


def test_a_tap_does_not_overtake_a_deletion_that_is_yet_to_be_fetched(
    slack, reconnect, approver, status_of, monkeypatch
):
    monkeypatch.setattr(catch_up, "UNPACED_JOBS", 0)
    ask = slack.say("@Relay delete ENG-3")
    ask.deleted = True

    reconnect()
    assert Approval.objects.get().state == "pending"
    slack.click(slack.replies(ask)[0], "Approve", user=BEN)

    assert Approval.objects.get().state == "withdrawn"
    assert status_of("ENG-3")
