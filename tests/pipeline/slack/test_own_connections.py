import pytest

from integrations.errors import Permanent
from routing import approvals
from routing.models import Approval, Job, Message
from routing.services.slack import own as slack_own
from tests.fakes.slack import ANA, BEN, BOT, CY, DEV, GUEST, OPS, OTHER_TEAM
from tests.support.slack import person_of


@pytest.fixture
def connect(slack, workspace):
    def as_user(user, *, channels=(), dms=False):
        connection = slack_own.connect(person_of(workspace, user), slack.user_token(user))
        if channels or dms:
            slack_own.choose(connection, channels=channels, dms=dms)
        return connection

    return as_user


def test_nothing_is_chosen_by_default(slack, connect):
    connect(ANA)

    slack.say("@Ana show ENG-4", user=BEN)
    slack.say("show ENG-4", user=BEN, channel=slack.dm(ANA, BEN))
    slack.say("show ENG-4", user=ANA, channel=slack.dm(ANA, BEN))

    assert (slack.posts, Message.objects.count()) == ([], 0)
    assert not any(job.arguments for job in Job.objects.all())


def test_a_request_to_a_person_is_answered_in_their_name_and_says_so(slack, connect):
    connect(ANA, channels=[DEV])
    connect(CY, channels=[DEV])

    # Slack names another of the three installations each time.
    asks = [slack.say("@Ana show ENG-4", user=BEN) for _ in range(3)]
    slack.say("@Ana show ENG-4", user=BEN, channel=OPS)
    slack.say("@Ana show ENG-4", user=ANA)
    slack.say("show ENG-5", user=BEN, thread=asks[0])

    assert [(post.user, post.thread_ts) for post in slack.posts] == [(ANA, a.ts) for a in asks]
    assert all("Written by Relay for Ana" in post.text for post in slack.posts)
    assert [message.private for message in Message.objects.all()] == [True] * 3


def test_in_a_dm_it_is_the_other_partys_choice_that_counts(slack, connect):
    connect(ANA, dms=True)
    connect(BEN)

    for _ in range(2):
        slack.say("show ENG-4", user=BEN, channel=slack.dm(ANA, BEN))
        slack.say("show ENG-4", user=ANA, channel=slack.dm(ANA, BEN))
        slack.say("show ENG-4", user=BEN, channel=slack.dm(BEN, CY))
        slack.say("show ENG-4", user=ANA, channel=slack.dm(ANA))

    assert [post.user for post in slack.posts] == [ANA, BOT] * 2


def test_a_mention_where_the_bot_is_absent_does_nothing(slack, connect, status_of):
    connect(ANA, channels=[DEV])

    slack.say("@Relay close ENG-4", channel=slack.add_channel("design", members=[ANA, BEN]))

    assert (slack.posts, status_of("ENG-4")) == ([], "In Progress")


def test_a_change_waits_for_that_person_alone_who_is_told_privately(
    slack, connect, approver, status_of
):
    connect(ANA, dms=True)
    ask = slack.say("close ENG-4", user=CY, channel=slack.dm(ANA, CY))
    (told,) = slack.dms(ANA)
    assert "Approve" not in slack.replies(ask)[0].buttons
    assert slack.dms(BEN) == []

    slack.click(told, "Approve", user=BEN)
    assert status_of("ENG-4") == "In Progress"
    slack.click(told, "Approve", user=ANA)
    assert status_of("ENG-4") == "Done"


def test_a_typed_answer_goes_back_through_the_same_connection(slack, connect, repos, planned):
    repos("api", "web")
    connect(ANA, channels=[DEV])
    ask = slack.say("@Ana fix the login timeout", user=BEN)

    slack.say("web", user=BEN, thread=ask)

    assert [repo for repo, _ in planned] == ["web"]
    assert Message.objects.latest("pk").on_behalf_of.name == "Ana"


@pytest.mark.parametrize("in_slack", [False, True])
def test_disconnecting_deletes_the_token_and_withdraws_what_waits(
    slack, workspace, worker, connect, in_slack
):
    connection = connect(ANA, channels=[DEV])
    token = connection.secrets["user_token"]
    ask = slack.say("@Ana close ENG-4", user=BEN)

    if in_slack:
        slack.revoke(token)
    else:
        slack_own.disconnect(connection, actor=connection.owner)
        worker.drain()
        assert "Withdrawn" in slack.replies(ask)[0].text

    assert Approval.objects.get().state == "withdrawn"
    assert "Withdrawn" in slack.dms(ANA)[0].text
    assert slack.tokens[token].revoked
    assert not workspace.connections.exclude(owner=None).exists()
    assert not Job.objects.filter(state="failed").exists()


def test_disconnecting_ends_what_is_scheduled_in_that_name(slack, workspace, worker, connect):
    connection = connect(ANA, channels=[DEV])
    ask = slack.say("@Ana close ENG-4 in 2 hours", user=BEN)
    slack.click(slack.dms(ANA)[0], "Approve", user=ANA)
    assert "Scheduled" in slack.replies(ask)[-1].text

    slack_own.disconnect(connection, actor=connection.owner)
    worker.drain()

    assert "No longer scheduled" in slack.replies(ask)[-1].text
    assert not approvals.waits.scheduled(workspace).exists()
    assert not Job.objects.filter(state="failed").exists()


def test_only_a_full_members_own_token_for_this_workspace_is_taken(slack, workspace):
    ana, gus = person_of(workspace, ANA), person_of(workspace, GUEST)

    for person, token, reason in [
        (ana, slack.user_token(BEN), "someone else's"),
        (ana, slack.user_token(ANA, team=OTHER_TEAM), "another Slack workspace"),
        (ana, slack.user_token(ANA, scopes=["chat:write"]), "im:history"),
        (ana, slack.bot_token, "That is a bot token"),
        (gus, slack.user_token(GUEST), "Only full members"),
        (workspace.people.create(name="Ana"), slack.user_token(ANA), "send Relay “login”"),
    ]:
        with pytest.raises(Permanent, match=reason):
            slack_own.connect(person, token)
    assert not workspace.connections.exclude(owner=None).exists()


@pytest.mark.parametrize("text", ["did you see the game last night?", "can we talk about my raise"])
def test_personal_talk_gets_no_reply_in_a_persons_name(slack, connect, text):
    connect(ANA, dms=True)

    slack.say(text, user=BEN, channel=slack.dm(ANA, BEN))

    assert slack.posts == []


def test_disconnecting_takes_the_buttons_off_an_open_question(slack, connect, repos):
    repos("api", "web")
    connection = connect(ANA, channels=[DEV])
    (question,) = slack.replies(slack.say("@Ana fix the login timeout", user=BEN))
    assert "api" in question.buttons

    slack_own.disconnect(connection, actor=connection.owner)

    assert question.buttons == []


def test_relay_stops_listening_for_someone_who_is_made_a_guest(slack, connect):
    connect(ANA, dms=True)

    slack.change_user(ANA, is_restricted=True)
    slack.say("show ENG-4", user=BEN, channel=slack.dm(ANA, BEN))

    assert slack.posts == []


def test_whoever_asked_can_cancel_in_the_thread(slack, connect):
    connect(ANA, channels=[DEV])
    ask = slack.say("@Ana close ENG-4", user=BEN)

    slack.click(slack.replies(ask)[0], "Cancel", user=BEN)

    assert Approval.objects.get().state == "withdrawn"


def test_chat_after_relays_question_gets_no_reply_in_a_persons_name(slack, connect):
    connect(ANA, dms=True)
    ask = slack.say("can you close that ticket?", user=BEN, channel=slack.dm(ANA, BEN))

    slack.say("lol sorry, lunch first?", user=BEN, thread=ask)
    slack.say("it's ENG-4", user=BEN, thread=ask)

    question, card = slack.replies(ask)
    assert "Which ticket" in question.text and "ENG-4" in card.text


def test_stop_also_silences_an_own_connection_in_that_thread(slack, connect):
    connect(ANA, channels=[DEV])
    ask = slack.say("@Ana close ENG-4", user=BEN)

    slack.say("Relay, stop", thread=ask)
    slack.say("@Ana show ENG-5", user=BEN, thread=ask)

    assert "To end it, tap Cancel" in slack.replies(ask)[-1].text


def test_an_outsider_is_refused_in_the_log_and_not_in_a_persons_name(slack, connect):
    connect(ANA, dms=True)

    slack.say("show ENG-4", user=GUEST, channel=slack.dm(ANA, GUEST))

    assert (slack.posts, Message.objects.get().decisions.get().guard) == ([], "outsider")
