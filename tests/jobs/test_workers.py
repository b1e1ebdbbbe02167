"""Real workers, a real Redis, and services that hang."""

import json
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from relay.tasks import KINDS
from tests.fakes.linear import FakeLinear
from tests.fakes.slack import FakeSlack
from tests.support.relay import Relay, wait_for
from tests.support.servers import Redis

CELERY = [sys.executable, "-m", "celery", "-A", "relay"]
pytestmark = pytest.mark.timeout(400)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def slack(stack):
    return stack.enter_context(FakeSlack(rate_limits=False, echo=False))


def connected(stack, home, slack, **environment):
    relay = stack.enter_context(Relay(home, **slack.env, **environment))
    relay.python("Workspace.objects.create(slug='acme', name='Acme')")
    relay.run("connect", "slack", "--workspace", "acme")
    slack.hook = f"{relay.url}/hooks/acme/slack"
    return relay


def test_celerys_own_commands_work_and_jobs_outlast_the_broker(stack, tmp_path, slack):
    broker = stack.enter_context(Redis())
    relay = connected(stack, tmp_path, slack, CELERY_BROKER_URL=broker.url)
    worker = relay.start("worker", command=CELERY)
    relay.serve("--no-workers")

    def inspect(what):
        command = [*CELERY, "inspect", what, "--json", "--timeout=3"]
        done = subprocess.run(command, env=relay.environment, cwd=tmp_path, capture_output=True)
        return done.returncode == 0 and next(iter(json.loads(done.stdout).values()))

    assert wait_for(lambda: inspect("registered"), seconds=120) == sorted(
        f"relay.{kind}" for kind in KINDS
    )
    slack.wait_for_reply(slack.say("@Relay help"), timeout=60)
    assert {"relay.slack.message", "relay.reply"} <= set(inspect("stats")["total"])

    broker.__exit__()
    slack.wait_for_reply(slack.say("@Relay help"), timeout=60)
    worker.terminate()
    assert worker.wait(60) == 0


def test_help_is_answered_while_many_requests_wait_for_linear(stack, tmp_path, slack):
    linear, recovered = stack.enter_context(FakeLinear()), threading.Event()
    stack.callback(recovered.set)
    ticket = linear.add_ticket("Slow login")
    relay = connected(stack, tmp_path, slack, LINEAR_API_URL=linear.api_url)
    key = linear.key_of(linear.relay)
    relay.run(
        "connect", "linear", "--workspace=acme", LINEAR_API_KEY=key, LINEAR_ACCOUNT_IS_RELAY="yes"
    )
    relay.serve()
    linear.choose_fault = lambda call: recovered.wait() and None
    asked = [slack.say(f"@Relay show {ticket.key}") for _ in range(24)]
    for post in asked:
        assert "waiting for Linear" in slack.wait_for_reply(post, timeout=60).text
    slack.wait_for_reply(slack.say("@Relay help"), timeout=60)

    recovered.set()
    relay.wait_until_idle()
    for post in asked:
        _, answer = slack.replies(post)
        assert "Slow login" in answer.text
