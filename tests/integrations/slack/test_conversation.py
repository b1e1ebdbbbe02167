from datetime import UTC, datetime

import pytest

from integrations.chat import Button, Card
from integrations.errors import OutcomeUnknown, Retryable
from integrations.slack import events
from integrations.slack.conversation import SlackConversation
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import ANA, DEV

LONG = Card("first " * 2500 + "last", (Button("Approve", "approve", "7"),))


@pytest.fixture
def thread(slack, bot):
    return SlackConversation(client=bot, channel=DEV, thread_ts=slack.write("a request").ts)


@pytest.mark.parametrize("in_dm", [False, True])
def test_a_post_whose_answer_was_lost_is_found_by_its_key(slack, bot, thread, in_dm):
    place = SlackConversation(client=bot, channel=slack.dm(ANA)) if in_dm else thread
    began = datetime.now(UTC)
    slack.misbehave(Fault(drop=True))

    with pytest.raises(OutcomeUnknown):
        place.post(Card("Done."), key="one")

    assert place.find(Card("Done."), key="one", since=began) == slack.posts[0].ts
    assert place.find(Card("Done."), key="two", since=began) is None


def test_an_update_takes_the_buttons_away(slack, thread):
    posted = thread.post(Card("Waiting", (Button("Approve", "approve"),)), key="k")

    thread.update(posted, Card("Approved"), key="k")

    assert [(post.text, post.buttons) for post in slack.posts] == [("Approved", [])]


def test_a_long_card_that_was_stopped_halfway_is_finished_not_repeated(slack, thread):
    slack.misbehave(Fault(Answer("", 429)), on="k:1")
    with pytest.raises(Retryable):
        thread.post(LONG, key="k")
    assert thread.find(LONG, key="k", since=datetime.now(UTC)) is None

    posted = thread.post(LONG, key="k")
    thread.update(posted, Card(LONG.text + " word"), key="k")

    first, second = slack.posts
    assert (first.ts, first.buttons) == (posted, [])
    assert second.text.endswith("last word")


@pytest.mark.parametrize("count", [2, 9])
def test_a_tap_brings_back_the_action_and_value_of_its_button(slack, thread, count):
    choices = [Button(f"repo {number}", "clarify#repo", f"r{number}") for number in range(count)]
    thread.post(Card("Which?", (*choices, Button("Open", url="https://relay.test/"))), key="k")

    def tap(label):
        body, _ = slack.signed(slack.click_payload(slack.posts[0], label))
        return events.parse(events.payload_of(body))

    click = tap("repo 1")
    assert (click.user, click.action, click.value) == (ANA, "clarify#repo", "r1")
    assert tap("Open") is None
