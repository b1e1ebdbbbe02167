"""Requests arrive while processes are killed and services misbehave. Nothing is lost or doubled.

TEST_STORM_REQUESTS and TEST_STORM_SEED give a longer or another storm.
"""

import json
import os
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.fakes.linear import FakeLinear, failure
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import BEN, FakeSlack
from tests.support.relay import Relay, wait_for
from tests.support.servers import PostgreSQL, Redis

REQUESTS = int(os.environ.get("TEST_STORM_REQUESTS", 60))
SEED = int(os.environ.get("TEST_STORM_SEED", 1))
ACTIONS = [f"tally{letter}" for letter in "abcdefghij"]
KINDS = {
    "comment": "comment on {ticket}: seen it",
    "close": "close {ticket}",
    "delete": "delete {ticket}",
    "approved delete": "delete {ticket}",
    "show": "show {ticket}",
    "run": "run {action} n={number}",
    "thanks": "thanks!",
}
SET_UP = """
workspace = Workspace.objects.create(slug="acme", name="Acme")
ben = workspace.people.create(name="Ben", is_approver=True)
workspace.identities.create(person=ben, source="slack", external_id={ben!r})
for name in {actions!r}:
    workspace.actions.create(
        name=name, kind="check", command={command!r}, parameters=[dict(name="n", pattern=r"\\d+")]
    )
"""
ROWS = """
import json
print(json.dumps(dict(
    decided=list(Decision.objects.values_list("message__external_id", flat=True)),
    replies=list(Reply.objects.filter(recipient=None).values_list("message__external_id", "state")),
    effects=list(Effect.objects.values_list("state", flat=True)),
    runs=list(Run.objects.values_list("parameters__n", "state")),
    set_aside=list(Job.objects.filter(state="failed").values_list("kind", "error")),
)))
"""


def misbehaving(rate_limit, random):
    faults = [rate_limit, Fault(Answer("Oops", 500)), Fault(delay=3), Fault(drop=True)]
    return lambda call: random.choice(faults) if random.random() < 0.08 else None


class Storm:
    def __init__(self, stack, home, *, many_machines):
        self.random, self.calm = random.Random(SEED), threading.Event()
        self.slack = stack.enter_context(FakeSlack(rate_limits=False, echo=False))
        self.linear = stack.enter_context(FakeLinear())
        environment = self.slack.env | {"LINEAR_API_URL": self.linear.api_url}
        self.blows = [self.kill_server]
        if many_machines:
            database, broker = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
            environment |= {"DATABASE_URL": database.url, "CELERY_BROKER_URL": broker.url}
            self.blows += [self.kill_worker, database.restart, broker.flush, broker.restart]
        self.relay = stack.enter_context(Relay(home, **environment))
        self.tally = home / "tally"
        self.tally.touch()
        note = f"import sys; print(sys.argv[1], file=open({str(self.tally)!r}, 'a'))"
        command = [sys.executable, "-c", note, "{n}"]
        self.relay.python(SET_UP.format(ben=BEN, actions=ACTIONS, command=command))
        self.relay.run("connect", "slack", "--workspace", "acme")
        self.relay.run(
            *("connect", "linear", "--workspace", "acme"),
            LINEAR_API_KEY=self.linear.key_of(self.linear.relay),
            LINEAR_ACCOUNT_IS_RELAY="yes",
        )
        self.worker = self.relay.start("worker") if many_machines else None
        self.relay.serve()
        self.slack.hook = f"{self.relay.url}/hooks/acme/slack"

    def kill_server(self):
        self.relay.kill(self.relay.server)
        self.relay.serve()

    def kill_worker(self):
        self.relay.kill(self.worker)
        self.worker = self.relay.start("worker")

    def rage(self):
        """Strike until it is calm, and at least once in each way."""
        limited = Answer({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": "1"})
        self.slack.choose_fault = misbehaving(Fault(limited), random.Random(SEED))
        limited = failure("Slow down", "RATELIMITED", status=400, headers={"Retry-After": "1"})
        self.linear.choose_fault = misbehaving(Fault(limited), random.Random(SEED))
        dice, struck = random.Random(SEED), 0
        while not (self.calm.is_set() and struck):
            for blow in dice.sample(self.blows, len(self.blows)):
                time.sleep(dice.uniform(0.5, 5) / len(self.blows) ** 0.5)
                blow()
                struck += 1
        return struck

    def deliver(self, payload):
        """As Slack does: again until it is acknowledged, and sometimes again after that."""
        wait_for(lambda: self.slack.deliver(payload, retry=1), seconds=120)
        if self.random.random() < 0.3:
            self.slack.deliver(payload, retry=2)

    def ask(self, number, authors):
        kind, ticket = self.random.choice(list(KINDS)), self.linear.add_ticket(f"Ticket {number}")
        action = self.random.choice(ACTIONS)
        text = KINDS[kind].format(ticket=ticket.key, action=action, number=number)
        post = self.slack.write(f"@Relay {text}", user=authors[number % len(authors)])
        for payload in self.slack.events_for(post):
            self.deliver(payload)
        time.sleep(0.1)
        return kind, ticket, post

    def approve(self, post):
        card = self.slack.wait_for_reply(post, timeout=300)
        click = self.slack.click_payload(card, "Approve", user=BEN)
        for _ in range(2):
            self.deliver(click)


@pytest.mark.timeout(400 + REQUESTS)
@pytest.mark.parametrize("many_machines", [False, True])
def test_nothing_is_lost_or_done_twice(tmp_path, many_machines):
    with ExitStack() as stack:
        storm = Storm(stack, tmp_path, many_machines=many_machines)
        authors = [storm.slack.add_user(f"Dev{number}") for number in range(50)]
        pool = stack.enter_context(ThreadPoolExecutor(32))
        stack.callback(storm.calm.set)
        raging, asked, clicks = pool.submit(storm.rage), [], []
        for number in range(REQUESTS):
            asked.append(storm.ask(number, authors))
            if asked[-1][0] == "approved delete":
                clicks.append(pool.submit(storm.approve, asked[-1][2]))
        storm.calm.set()
        blows, _ = raging.result(), [click.result() for click in clicks]
        storm.relay.wait_until_idle()
        rows = json.loads(storm.relay.python(ROWS))
        runs = Counter(state for _, state in rows["runs"])
        print(f"{blows} blows; effects {Counter(rows['effects'])}; runs {runs}")

        assert rows["set_aside"] == []
        assert sorted(rows["decided"]) == [post.ts for _, _, post in asked]
        assert {state for _, state in rows["replies"]} == {"done"}
        assert set(rows["effects"]) <= {"done", "failed", "unknown"}
        meant = Counter(ts for ts, _ in rows["replies"])
        for kind, ticket, post in asked:
            assert len(storm.slack.replies(post)) == meant[post.ts], (kind, post)
            assert (meant[post.ts] > 0) == (kind != "thanks")
            assert len(ticket.comments) == (kind == "comment")
            assert (ticket.status == "Done") == (kind == "close")
            assert ticket.deleted == (kind == "approved delete")
        changing = ("comment", "close", "approved delete")
        assert len(storm.linear.writes) == sum(kind in changing for kind, _, _ in asked)
        ran = Counter(storm.tally.read_text().split())
        for number, state in rows["runs"]:
            expected = {"succeeded": [1], "unknown": [0, 1], "not_started": [0]}[state]
            assert ran.pop(str(number), 0) in expected
        assert not ran
