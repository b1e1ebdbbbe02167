import pytest

from integrations.process import Watch
from routing.handlers.actions import controls
from routing.models.actions import SIGNING_SECRET, WEBHOOK_URL
from tests.fakes.receiver import FakeReceiver
from tests.fakes.server import Answer, Fault


@pytest.fixture
def receiver():
    with FakeReceiver() as receiver:
        yield receiver


@pytest.fixture
def hook(add_action, receiver):
    def add(url=f"{receiver.url}/hook/key", **fields):
        secrets = {WEBHOOK_URL: url, SIGNING_SECRET: receiver.secret}
        return add_action(runner="webhook", secrets=secrets, **{"allow_private": True, **fields})

    return add


def test_success_sends_who_asked_for_what(hook, ask, chat, receiver, last_run):
    hook(parameters=[{"name": "site", "choices": ["eu", "us"]}])
    ask(site="EU")
    assert receiver.accepted == [
        {
            "version": 1,
            "run": last_run().pk,
            "workspace": "acme",
            "action": "check",
            "kind": "check",
            "repo": None,
            "parameters": {"site": "eu"},
            "requested_by": "Ana",
        }
    ]
    assert "**succeeded**" in chat.replies[-1] and "Deployed." in chat.replies[-1]


def test_failure_shows_the_answer_with_secrets_masked(hook, ask, receiver, last_run):
    hook()
    receiver.misbehave(Fault(answer=Answer(f"Expected {receiver.secret}", 500)))
    ask()
    assert (last_run().state, last_run().output) == ("failed", "Expected ***")


def test_a_timeout_holds_the_action_as_the_receiver_may_go_on(hook, ask, chat, receiver, last_run):
    hook(timeout=1)
    receiver.misbehave(Fault(delay=600))
    ask()
    assert (last_run().state, last_run().holds) == ("timed_out", True)
    chat.tap("It did not happen")
    ask()
    assert last_run().state == "succeeded"


def test_cancel_hangs_up(hook, ask, ana, receiver, last_run, monkeypatch):
    real = Watch.reason_to_stop

    def cancel_once_received(watch):
        if receiver.calls and not last_run().cancelled_at:
            controls.cancel(last_run(), actor=ana)
        return real(watch)

    monkeypatch.setattr(Watch, "reason_to_stop", cancel_once_received)
    hook()
    receiver.misbehave(Fault(delay=600))
    ask()
    assert (last_run().state, last_run().holds) == ("cancelled", True)


def test_a_lost_answer_is_unknown_and_not_sent_again(hook, ask, worker, receiver, last_run):
    hook()
    receiver.misbehave(Fault(drop=True))
    ask()
    worker.drain(wait=3600)
    assert (last_run().state, len(receiver.calls)) == ("unknown", 1)


def test_a_private_address_is_refused_unless_a_superuser_allowed_it(hook, ask, chat, receiver):
    hook(receiver.url.replace("http:", "https:"), allow_private=False)
    ask()
    assert "only a site superuser" in chat.replies[-1]
    assert receiver.calls == []


def test_the_key_in_an_address_is_in_neither_the_approval_nor_the_output(
    hook, ask, chat, bo, receiver
):
    path = "/hook/0123456789abcdef?token=fedcba9876543210"
    hook(f"{receiver.url}{path}", kind="ship")
    receiver.misbehave(Fault(Answer(f"Cannot POST {path}", 404)))
    ask()
    assert "signed webhook to `127.0.0.1`" in chat.replies[-1]
    chat.tap("Approve", by=bo)
    assert "Cannot POST ***?token=***" in chat.replies[-1]
