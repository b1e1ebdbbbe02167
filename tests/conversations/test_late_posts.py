"""Slack can apply a post long after Relay has timed out, looked for it and posted again."""

from tests.fakes.server import Answer, Fault
from tests.support.slack import slack  # noqa: F401


def test_a_post_that_lands_late_is_removed_and_the_card_in_use_stays(slack, worker):  # noqa: F811
    slack.misbehave(Fault(Answer("Timed out", 504)), on="chat.postMessage")
    ask, other = slack.say("@Relay help"), slack.say("@Relay help")
    worker.drain(wait=120)
    (card,) = slack.replies(ask)
    late = next(call for call in slack.calls if call.path.endswith("chat.postMessage"))
    slack.handle(late)
    assert len(slack.replies(ask)) == 2

    worker.drain(wait=4000)
    assert [post for post in slack.replies(ask) if not post.deleted] == [card]
    assert [post.deleted for post in slack.replies(other)] == [False]


def test_a_post_that_was_sent_once_is_not_looked_for_later(slack, worker):  # noqa: F811
    slack.say("@Relay help")
    worker.drain(wait=4000)
    assert not slack.calls_to("conversations.replies")
