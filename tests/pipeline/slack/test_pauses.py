"""What is typed while Relay is not live is not used up, and what takes something back counts."""

from contextlib import contextmanager

import pytest

from routing.models import Approval, Workspace


@pytest.fixture(params=["paused", "watch"])
def not_live(request, slack):
    @contextmanager
    def meanwhile():
        posts = len(slack.posts)
        Workspace.objects.update(mode=request.param)
        yield
        Workspace.objects.update(mode="live")
        assert len(slack.posts) == posts

    return meanwhile


@pytest.mark.parametrize("words", ["Dara", "help"])
def test_a_question_stays_open(slack, not_live, words):
    ask = slack.say("@Relay assign ENG-3 to Zed")
    with not_live():
        slack.say(f"@Relay {words}", thread=ask)

    slack.say("Dara", thread=ask)

    assert "ENG-3" in slack.replies(ask)[-1].text and "Undo" in slack.replies(ask)[-1].buttons


def test_a_correction_withdraws_the_mistake(slack, not_live):
    ask = slack.say("@Relay delete ENG-3")
    with not_live():
        slack.say("@Relay sorry, I meant ENG-5", thread=ask)

    assert Approval.objects.get().state == "withdrawn"


def test_stop_takes_relay_out_of_the_thread(slack, not_live):
    ask = slack.say("@Relay show ENG-3")
    with not_live():
        slack.say("@Relay stop", thread=ask)

    slack.say("show ENG-4", thread=ask)

    assert len(slack.replies(ask)) == 1
