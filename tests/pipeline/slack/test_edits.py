import pytest

from routing.models import Approval, Decision, Effect, Message
from tests.fakes.slack import BEN


@pytest.mark.parametrize("new_text", ["@Relay delete ENG-5", "never mind", None])
def test_changing_a_request_withdraws_its_approval(slack, approver, status_of, new_text):
    ask = slack.say("@Relay delete ENG-3")
    (card,) = slack.replies(ask)
    stale_tap = slack.click_payload(card, "Approve", user=BEN)

    slack.edit(ask, new_text) if new_text else slack.delete(ask)
    slack.deliver(stale_tap)

    assert "edited or deleted" in card.text
    assert "Approve" not in card.buttons
    assert status_of("ENG-3") and status_of("ENG-5")
    assert [message.text for message in Message.objects.all()] == ["@Relay delete ENG-3"]


def test_deleting_a_request_inside_a_thread_withdraws_its_approval(slack, approver):
    ask = slack.say("@Relay delete ENG-3", thread=slack.write("ENG-3 is a duplicate"))

    slack.delete(ask)

    assert Approval.objects.get().state == "withdrawn"


def test_editing_a_finished_request_runs_nothing_again(slack):
    ask = slack.say("@Relay close ENG-4")

    slack.edit(ask, "@Relay close ENG-5")

    assert (Effect.objects.count(), len(slack.replies(ask))) == (1, 1)


def test_an_edit_that_changes_no_word_withdraws_nothing(slack, approver):
    ask = slack.say("@Relay delete ENG-3")

    slack.edit(ask, "@Relay delete ENG-3")

    assert Approval.objects.get().state == "pending"


@pytest.mark.parametrize("in_joined_thread", [False, True])
def test_adding_a_forgotten_mention_makes_it_a_request_once(slack, status_of, in_joined_thread):
    thread = slack.say("@Relay show ENG-1") if in_joined_thread else None
    ask = slack.say("@Ben close ENG-4", thread=thread)

    slack.edit(ask, "@Relay close ENG-4")
    slack.edit(ask, "@Relay close ENG-4 please")

    assert status_of("ENG-4") == "Done"
    assert Decision.objects.filter(outcome="act").count() == 1


def test_touching_up_an_old_mention_does_not_act_unasked(slack, status_of):
    old = slack.write("@Relay close ENG-4")
    old.ts = "1700000000.000100"
    slack.keep(old)

    slack.edit(old, "@Relay close ENG-4.")

    assert "Confirm" in slack.replies(old)[0].buttons
    assert status_of("ENG-4") != "Done"


def test_talk_that_led_to_nothing_follows_its_edits_and_deletion(slack):
    ask = slack.say("@Relay show ENG-1")
    aside = slack.say("@Ben my address is 1 Elm St", thread=ask)

    slack.edit(aside, "@Ben see my DM")
    assert Message.objects.get(external_id=aside.ts).text == "@Ben see my DM"
    slack.delete(aside)
    assert Message.objects.get(external_id=aside.ts).text == ""


def test_mending_a_request_that_relay_asked_about_lets_it_go_on(slack, status_of):
    ask = slack.say("@Relay close ENG-44")

    slack.edit(ask, "@Relay close ENG-4")
    slack.edit(ask, "@Relay close ENG-5")

    assert (status_of("ENG-4"), status_of("ENG-5")) == ("Done", "Todo")
    assert len(slack.replies(ask)) == 2


@pytest.mark.parametrize("in_thread", [False, True])
def test_a_deletion_that_overtakes_its_message_is_remembered(slack, in_thread):
    ask = slack.write("@Relay close ENG-4", thread=slack.write("hello") if in_thread else None)
    delayed = slack.events_for(ask)

    slack.delete(ask)
    assert all(slack.deliver(event, retry=2) for event in delayed)

    assert (slack.posts, Message.objects.count()) == ([], 0)
