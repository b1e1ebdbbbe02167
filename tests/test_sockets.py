import threading
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import OperationalError

from relay import sockets
from routing.models import Job
from routing.models.slack import SocketPresence
from routing.pipeline.slack import catch_up
from routing.services.slack import connecting as slack_app
from tests.fakes.slack import FakeSlack


@pytest.fixture
def slack(transactional_db, settings, monkeypatch):
    monkeypatch.setattr(sockets, "LOOK_SECONDS", 0.05)
    stopping = threading.Event()
    follower = threading.Thread(target=sockets.run, args=[stopping])
    with FakeSlack() as fake:
        settings.SLACK_API_URL = fake.api_url
        follower.start()
        yield fake
        stopping.set()
        follower.join()
        for thread in threading.enumerate():
            if thread.name == "slack-socket":
                thread.join()


def test_the_socket_follows_the_connection_with_no_restart(slack, workspace):
    def connect(**changes):
        slack_app.connect_from_environment(workspace, slack.socket_env | changes)
        slack.sockets.wait_until_open()

    connect()
    slack.say("@Relay help")
    assert Job.objects.filter(kind="slack.message").exists()

    slack.tokens["xapp-new"] = slack.tokens.pop(slack.app_token)
    slack.sockets.drop()
    assert "app-level token" in slack.wait_for(lambda: workspace.connections.get().problem)

    connect(SLACK_APP_TOKEN="xapp-new")
    assert workspace.connections.get().problem == ""

    workspace.connections.all().delete()
    slack.wait_for(lambda: not slack.sockets.is_open)


def test_what_could_not_be_stored_is_fetched_afterwards(slack, workspace, worker, monkeypatch):
    monkeypatch.setattr(catch_up, "HEARTBEAT", timedelta(seconds=0.1))
    slack_app.connect_from_environment(workspace, slack.socket_env)
    slack.wait_for(SocketPresence.objects.exists)
    ask = slack.write("@Relay help")

    with patch("routing.jobs.enqueue", side_effect=OperationalError("disk is full")) as storing:
        assert not slack.sockets.send(slack.events_for(ask)[0], timeout=0.5)
        slack.wait_for(lambda: storing.call_count > 1)

    slack.wait_for(lambda: worker.drain() or slack.replies(ask))
    assert (len(slack.replies(ask)), slack.sockets.opened) == (1, 1)
