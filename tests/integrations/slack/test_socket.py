import threading

import pytest

from integrations.errors import BadCredentials
from integrations.slack.client import SlackClient
from integrations.slack.socket import SlackSocket


class Listener:
    def __init__(self, slack):
        self.stored, self.opens, self.errors, self.disk_full = [], [], [], False
        self.socket = SlackSocket(
            SlackClient(slack.app_token, base_url=slack.api_url),
            on_payload=self.store,
            on_open=lambda: self.opens.append(len(self.stored)),
        )
        self.thread = threading.Thread(target=self.run)

    def store(self, payload):
        if self.disk_full:
            raise OSError
        self.stored.append(payload["event"]["text"])

    def run(self):
        try:
            self.socket.run()
        except Exception as error:
            self.errors.append(error)


@pytest.fixture
def listener(slack):
    listener = Listener(slack)
    listener.thread.start()
    slack.sockets.wait_until_open()
    yield listener
    listener.socket.stop()
    listener.thread.join()


def test_an_event_is_acknowledged_only_once_it_is_stored(slack, listener):
    (payload,) = slack.events_for(slack.write("é" * 40_000))

    listener.disk_full = True
    assert not slack.sockets.send(payload, timeout=0.3)
    listener.disk_full = False
    assert slack.deliver(payload, retry=1)
    assert set(listener.stored) == {"é" * 40_000}


@pytest.mark.parametrize("ending", ["drop", "disconnect"])
def test_the_socket_reopens_by_itself_and_says_so(slack, listener, ending):
    slack.say("before")

    getattr(slack.sockets, ending)()
    slack.sockets.wait_until_open()
    slack.say("after")

    assert (listener.stored, listener.opens) == (["before", "after"], [0, 1])


def test_a_revoked_token_ends_the_listening_with_the_reason(slack, listener):
    slack.revoke(slack.app_token, tell=False)

    slack.sockets.drop()
    listener.thread.join()

    assert [type(error) for error in listener.errors] == [BadCredentials]
