import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest
from django.db import InterfaceError, OperationalError, connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from routing import understand
from routing.models import Decision, Effect, Job, Message
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import ANA, GROUP_DM, OTHER_BOT, OTHER_TEAM

HOOK = "/hooks/acme/slack"


def send(client, body, headers, url=HOOK):
    return client.post(url, body, content_type=headers["Content-Type"], headers=headers)


def test_slacks_challenge_is_answered(slack, client):
    answer = send(client, *slack.signed({"type": "url_verification", "challenge": "abc"}))

    assert answer.json() == {"challenge": "abc"}


def test_what_slack_did_not_sign_just_now_is_refused(slack, client):
    payload = slack.events_for(slack.write("@Relay close ENG-4"))[0]
    body, headers = slack.signed(payload)

    assert send(client, body.replace(b"ENG-4", b"ENG-5"), headers).status_code == 401
    assert send(client, *slack.signed(payload, age=301)).status_code == 401
    assert send(client, body, {"Content-Type": "application/json"}).status_code == 401
    assert send(client, body, headers, url="/hooks/nobody/slack").status_code == 404
    assert not Job.objects.exists()


def test_an_event_for_another_slack_workspace_is_dropped(slack):
    payload = slack.events_for(slack.write("@Relay close ENG-4"))[0]

    assert slack.deliver(payload | {"team_id": OTHER_TEAM, "authorizations": []})
    assert not Job.objects.exists()


def test_a_request_is_stored_with_one_query_and_no_call(slack, client, django_assert_num_queries):
    slack.say("lunch?")
    calls, request = len(slack.calls), slack.events_for(slack.write("@Relay close ENG-4"))[0]

    with patch("routing.pipeline.slack.intake.REMEMBER_SECONDS", 3600):
        with django_assert_num_queries(1):
            assert send(client, *slack.signed(request)).status_code == 200
        with django_assert_num_queries(0):
            assert send(client, *slack.signed(slack.events_for(slack.write("pizza"))[0]))

    assert (Job.objects.count(), len(slack.calls)) == (1, calls)


def test_slack_gets_an_error_when_storing_fails_and_its_retry_is_handled(slack, status_of):
    payload = slack.events_for(slack.write("@Relay close ENG-4"))[0]

    with patch("routing.jobs.enqueue", side_effect=OperationalError("disk full")):
        assert not slack.deliver(payload)
    assert slack.deliver(payload, retry=1)

    assert (status_of("ENG-4"), len(slack.posts)) == ("Done", 1)


@pytest.mark.parametrize("order", [(0, 0), (0, 1), (1, 0), (1, 0, 1, 0)])
@pytest.mark.parametrize("at_once", [False, True])
def test_a_message_is_decided_on_once_however_it_arrives(slack, client, worker, order, at_once):
    ask = slack.write("@Relay close ENG-4")
    payloads = slack.events_for(ask)

    for retry, index in enumerate(order):
        assert send(client, *slack.signed(payloads[index], retry=retry)).status_code == 200
        if not at_once:
            worker.drain()
    worker.drain()

    assert [(d.addressed, d.outcome) for d in Decision.objects.all()] == [(True, "act")]
    assert (Effect.objects.count(), len(slack.replies(ask))) == (1, 1)


def test_an_event_that_slack_held_for_hours_is_confirmed_first(slack, status_of):
    slack.deliver(slack.events_for(slack.write("@Relay close ENG-4"))[0], retry=5)

    assert "Confirm" in slack.posts[0].buttons
    assert status_of("ENG-4") != "Done"


def test_a_reply_that_slack_took_before_the_line_dropped_is_not_sent_again(slack, worker):
    slack.misbehave(Fault(drop=True), on="chat.postMessage")

    ask = slack.say("@Relay show ENG-1")
    worker.drain(wait=10)

    assert len(slack.replies(ask)) == len(slack.calls_to("chat.postMessage")) == 1
    assert Message.objects.get().replies.get().posted_id == slack.posts[0].ts


@pytest.mark.parametrize("method", ["chat.postMessage", "users.info", "conversations.replies"])
def test_a_rate_limit_is_waited_out_with_no_worker_held(slack, worker, method):
    slack.misbehave(Fault(Answer("", 429, {"Retry-After": "60"})), on=method)

    ask = slack.say("@Relay show ENG-1", thread=slack.write("Login is broken"))
    worker.drain(wait=50)
    assert (slack.posts, Job.objects.filter(state="running").count()) == ([], 0)
    worker.drain(wait=15)

    assert ["ENG-1" in reply.text for reply in slack.replies(ask)] == [True]


def test_a_dm_needs_no_mention_and_a_group_dm_does(slack):
    direct = slack.say("status of ENG-1?", channel=slack.dm(ANA))
    group = slack.say("status of ENG-1?", channel=GROUP_DM)

    assert "ENG-1" in slack.replies(direct)[0].text
    assert slack.replies(group) == []
    assert [message.private for message in Message.objects.all()] == [True]


@pytest.mark.parametrize(
    ("extra", "routed"),
    [
        ({"subtype": "file_share", "files": [{"id": "F1"}]}, True),
        ({"subtype": "thread_broadcast"}, True),
        ({"subtype": "channel_join"}, False),
        ({"user": OTHER_BOT}, False),
        ({"bot_id": "B0RELAY", "app_id": "A0RELAY"}, False),
    ],
)
def test_only_people_are_answered(slack, model_requests, extra, routed):
    ask = slack.say("@Relay show ENG-1")

    slack.say("@Relay show ENG-2", thread=ask, **extra)

    assert len(slack.replies(ask)) == len(model_requests) == 1 + routed


def test_other_talk_in_a_channel_leaves_no_trace(slack):
    chatter = slack.say("we should close ENG-4, @Ben")
    slack.say("agreed", thread=chatter)
    slack.edit(chatter, "we should close ENG-5")
    slack.delete(chatter)

    assert not Job.objects.exists()


def test_a_pasted_secret_is_masked_before_it_is_stored(slack, client):
    ask = slack.write("@Relay why does xoxb-1234-abcdefghijkl fail?")

    send(client, *slack.signed(slack.events_for(ask)[0]))

    assert "abcdefghijkl" not in str(Job.objects.get().arguments)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("<>|@#&;U0ANRELY \x00\ud83d", max_size=30))
def test_any_text_that_mentions_relay_is_decided_once(slack, text):
    ask = slack.write("")
    ask.raw = f"<@U0RELAY> {text}"

    assert slack.deliver(slack.events_for(ask)[0])

    first = Decision.objects.filter(message__external_id=ask.ts, addressed=True, position=0)
    assert first.count() == 1


def test_a_retry_that_comes_while_the_model_is_reading_is_acknowledged(slack, client, monkeypatch):
    ask, read, statuses = slack.write("@Relay close ENG-4"), understand.read, []
    payload = slack.events_for(ask)[0]

    def slowly(*arguments, **options):
        statuses.append(send(client, *slack.signed(payload, retry=1)).status_code)
        return read(*arguments, **options)

    monkeypatch.setattr(understand, "read", slowly)
    assert slack.deliver(payload)

    assert (statuses, Decision.objects.count(), len(slack.replies(ask))) == ([200], 1, 1)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="The write lock is SQLite only.")
@pytest.mark.django_db(transaction=True)
def test_an_event_that_cannot_get_the_write_lock_is_refused_with_no_traceback(
    slack, client, caplog, worker, status_of
):
    payload = slack.events_for(slack.write("@Relay close ENG-4"))[0]
    connection.cursor().execute("PRAGMA busy_timeout = 10")

    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        refused = send(client, *slack.signed(payload))
    connection.close()  # The next one has the usual timeout.

    assert refused.status_code == 503
    assert "database is locked" in caplog.text and "Traceback" not in caplog.text
    assert send(client, *slack.signed(payload, retry=1)).status_code == 200
    worker.drain()
    assert (status_of("ENG-4"), len(slack.posts)) == ("Done", 1)


@pytest.mark.parametrize("service", ["slack", "linear"])
@pytest.mark.parametrize("error", [OperationalError, InterfaceError, OSError])
def test_every_hook_asks_for_a_resend_when_it_cannot_read_its_connection(client, service, error):
    with (
        patch("routing.pipeline.slack.intake.app_for", side_effect=error),
        patch("routing.pipeline.tickets.listening", side_effect=error),
    ):
        assert client.post(f"/hooks/acme/{service}").status_code == 503
