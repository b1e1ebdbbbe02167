from datetime import timedelta

import pytest
from django.db.models import F

from routing.models import Approval, Decision, Message
from routing.models.tickets import SampleStore
from tests.fakes.slack import ANA, BEN, CY, GUEST, SHARED

GUESSED = "@Relay I guess ENG-7 can be closed now"


def states():
    return [approval.state for approval in Approval.objects.order_by("pk")]


@pytest.mark.parametrize("words", ["yes", "Confirm!", "@Relay go ahead"])
def test_the_author_can_confirm_in_words(slack, status_of, words):
    ask = slack.say(GUESSED)

    slack.say(words, thread=ask)

    assert status_of("ENG-7") == "Done"


def test_a_yes_that_may_be_for_something_else_confirms_nothing(slack):
    ask = slack.say(GUESSED)

    slack.say("@Relay confirm", thread=ask, user=BEN)
    slack.say("@Ana lunch?", thread=ask, user=BEN)
    slack.say("yes", thread=ask)
    slack.say("@Relay show ENG-4", thread=ask)
    slack.say("yes", thread=ask)

    assert states() == ["pending"]


@pytest.mark.parametrize("words", ["@Relay cancel", "never mind, cancel that", "no wait, nvm"])
def test_only_the_author_can_cancel_in_words(slack, approver, words):
    theirs, own = slack.say("@Relay delete ENG-3", user=CY), slack.say("@Relay delete ENG-5")

    slack.say(words, thread=theirs)
    slack.say(words, thread=own)

    assert states() == ["pending", "withdrawn"]
    assert slack.replies(own)[-1].text.startswith("Cancelled: Delete ENG-5")
    slack.say("@Relay cancel", thread=own)
    assert "cancelled nothing" in slack.replies(own)[-1].text


@pytest.mark.parametrize("words", ["@Relay approve", "@Relay yes", "@Relay reject it"])
def test_an_approver_who_types_is_sent_to_the_card(slack, approver, words):
    ask = slack.say("@Relay delete ENG-3")

    slack.say(words, thread=ask, user=BEN)

    assert states() == ["pending"]
    assert "Use the buttons" in slack.replies(ask)[-1].text


def test_a_correction_withdraws_the_mistaken_request_and_a_second_request_does_not(slack):
    ask = slack.say("@Relay delete ENG-3")

    slack.say("@Relay delete ENG-5", thread=ask)
    slack.say("sorry, I meant ENG-6", thread=ask)

    assert states() == ["pending", "withdrawn", "pending"]


@pytest.mark.parametrize(
    ("words", "owners"),
    [
        ("sorry, I meant Dara", ["Dara", "Dara"]),
        ("keep the priority but give them to Dara instead", ["Dara", "Dara"]),
        ("leave ENG-7 out", ["Chen", None]),
        ("only ENG-3", ["Chen", None]),
    ],
)
def test_an_amended_card_keeps_what_was_not_spoken_of(slack, workspace, status_of, words, owners):
    ask = slack.say("@Relay I guess ENG-3 and ENG-7 can go to Chen, urgent")

    slack.say(f"@Relay {words}", thread=ask)
    assert states() == ["withdrawn", "pending"]
    slack.say("yes", thread=ask)

    changed = [SampleStore(workspace.pk).find(key).ticket for key in ("ENG-3", "ENG-7")]
    assert [next((one.name for one in each.assignees), None) for each in changed] == owners
    assert [each.priority == "urgent" for each in changed] == list(map(bool, owners))


def test_a_card_can_be_put_off_in_words(slack, status_of):
    ask = slack.say(GUESSED)

    slack.say("@Relay actually wait until tomorrow", thread=ask)
    slack.say("yes", thread=ask)

    assert states()[0] == "withdrawn"
    assert (Decision.objects.filter(waits=True).count(), status_of("ENG-7")) == (1, "Backlog")


def test_a_correction_after_the_tap_repeats_nothing(slack, status_of):
    ask = slack.say('@Relay I guess ENG-3 can go to Chen, and comment "yours now"')
    slack.say("yes", thread=ask)

    slack.say("@Relay sorry, I meant Dara", thread=ask)

    assert "Dara" in slack.replies(ask)[-1].text
    assert "yours now" not in slack.replies(ask)[-1].text


def test_a_keyword_needs_no_mention_straight_after_relay_has_spoken(slack, status_of):
    ask = slack.say("@Relay close ENG-9")

    slack.say("undo", thread=ask)
    assert status_of("ENG-9") == "Todo"

    slack.say("@Ana I will close them all", thread=ask, user=BEN)
    slack.say("stop", thread=ask)
    assert Decision.objects.latest("pk").outcome == "silence"


@pytest.mark.parametrize(
    ("request_text", "answer", "result"),
    [
        ("assign ENG-7", "@Ben", "→ Ben"),
        ("assign ENG-7 to Zed", "@Ben please", "→ Ben"),
        ("close the ticket", "it's eng-7 thanks", "→ Done"),
        ("close the ticket", "sorry, I mean the one on the dark theme, ENG-7 I think", "→ Done"),
        ("create a ticket", "Fix the crash when the cart is empty and has a coupon", "a coupon”"),
        ("comment on ENG-7", "Please rebase.", "Please rebase."),
    ],
)
def test_an_answer_in_free_words_completes_the_request(slack, request_text, answer, result):
    ask = slack.say(f"@Relay {request_text}")

    slack.say(answer, thread=ask)

    assert result in slack.replies(ask)[1].text


def test_a_dm_is_one_conversation_without_threads(slack, workspace, status_of):
    dm = slack.dm(ANA)

    slack.say("close the ticket", channel=dm)
    slack.say("ENG-7", channel=dm)
    slack.say("assign it to me", channel=dm)
    slack.say("delete it", channel=dm)
    slack.say("cancel", channel=dm)

    assert status_of("ENG-7") == "Done"
    assert SampleStore(workspace.pk).find("ENG-7").ticket.assignees[0].name == "Ana"
    assert states() == ["withdrawn"]


def test_login_in_a_dm_is_no_answer_to_an_open_question(slack):
    slack.say("close the ticket", channel=slack.dm(ANA))

    slack.say("login", channel=slack.dm(ANA))

    assert "/signin/" in slack.dms(ANA)[-1].text


def test_a_dm_starts_afresh_after_a_pause(slack):
    slack.say("show ENG-7", channel=slack.dm(ANA))
    Message.objects.update(sent_at=F("sent_at") - timedelta(hours=1))

    ask = slack.say("close it", channel=slack.dm(ANA))

    assert "Which ticket" in slack.replies(ask)[0].text


def test_deleting_a_dm_withdraws_what_its_answer_led_to(slack):
    ask = slack.say("delete the ticket", channel=slack.dm(ANA))
    slack.say("ENG-3", channel=slack.dm(ANA))

    slack.delete(ask)

    assert states() == ["withdrawn"]


@pytest.mark.parametrize("where", [{"user": GUEST}, {"channel": SHARED}])
def test_relay_can_be_told_to_stop_where_it_refuses_all_else(slack, where):
    ask = slack.say("@Relay show ENG-1", **where)

    slack.say("Relay, stop", thread=ask, user=ask.user)
    slack.say("show ENG-2", thread=ask, user=ask.user)

    assert ["stay out" in reply.text for reply in slack.replies(ask)] == [False, True]


def test_a_namesake_counts_as_another_person(slack):
    namesake = slack.add_user("Ana Two")
    slack.users[namesake]["profile"] |= slack.users[ANA]["profile"]
    ask = slack.say("@Relay show ENG-7")
    slack.say("looks fine to me", thread=ask, user=namesake)

    slack.say("close ENG-7", thread=ask)

    assert Decision.objects.latest("pk").guard == "overheard"


def test_a_card_for_an_approver_can_be_amended_too(slack, approver):
    ask = slack.say("@Relay delete ENG-3 and ENG-7")

    slack.say("@Relay leave ENG-7 out", thread=ask)

    assert states() == ["withdrawn", "pending"]
    assert slack.replies(ask)[-1].text.startswith("*Delete ENG-3")
    assert "ENG-7" not in slack.replies(ask)[-1].text


def test_work_that_is_done_is_not_proposed_again_with_the_card_beside_it(slack, approver):
    ask = slack.say('@Relay comment "seen it" on ENG-3, then delete ENG-7 and ENG-9 tomorrow')

    slack.say("@Relay leave ENG-9 out", thread=ask)

    assert "seen it" not in slack.replies(ask)[-1].text
