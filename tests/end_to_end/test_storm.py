"""Requests arrive while processes are killed and services misbehave. Nothing is lost or doubled.

Some are edited, deleted or cancelled, Linear hangs a while, and Relay is restored from a backup.

TEST_STORM_REQUESTS and TEST_STORM_SEED give a longer or another storm.
"""

import json
import os
import random
import re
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

REQUESTS = int(os.environ.get("TEST_STORM_REQUESTS", 50))
SEED = int(os.environ.get("TEST_STORM_SEED", 1))
ACTIONS = [f"tally{letter}" for letter in "abcdefghij"]
WITHDRAWALS = ("edited", "deleted", "cancelled")
HANG_SECONDS = 20
USUAL_START_SECONDS = 3
KINDS = {
    "comment": "comment on {ticket}: seen it",
    "close": "close {ticket}",
    "delete": "delete {ticket}",
    "approved delete": "delete {ticket}",
    "show": "show {ticket}",
    "run": "run {action} n={number}",
    "thanks": "thanks!",
    **dict.fromkeys(WITHDRAWALS, "close {ticket}"),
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
posts = Reply.objects.filter(recipient=None, part_of=None)
print(json.dumps(dict(
    decided=list(Decision.objects.values_list("message__external_id", flat=True)),
    replies=list(posts.values_list("message__external_id", "state")),
    effects=list(Effect.objects.values_list("state", flat=True)),
    runs=list(Run.objects.values_list("parameters__n", "state")),
    failed=list(Job.objects.filter(state="failed").values_list("kind", "error")),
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
        self.stack, self.blows, self.database = stack, [self.kill_server], None
        self.unreachable, self.hangs_until, self.delivered = set(), 0, []
        self.slowness = 1
        self.slack.tell = lambda *payloads: list(map(self.deliver, payloads))
        if many_machines:
            self.database, broker = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
            environment |= {"DATABASE_URL": self.database.url, "CELERY_BROKER_URL": broker.url}
            self.blows += [self.kill_worker, self.crash_database, broker.flush, broker.restart]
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
        began = time.monotonic()
        self.relay.serve()
        # On a busy machine the blows slow down too, or Relay would do little but start.
        self.slowness = max(1, (time.monotonic() - began) / USUAL_START_SECONDS)

    def kill_worker(self):
        self.relay.kill(self.worker)
        self.worker = self.relay.start("worker")

    def crash_database(self):
        self.database.restart()

    def restore(self, backup):
        """Into a new home and database, behind the same address."""
        for process in self.relay.processes:
            self.relay.kill(process)
        self.relay.environment["RELAY_HOME"] = str(self.relay.home / "restored")
        if self.database:
            self.database = self.stack.enter_context(PostgreSQL())
            self.relay.environment["DATABASE_URL"] = self.database.url
        self.relay.run("restore", str(backup))
        self.worker = self.worker and self.relay.start("worker")
        self.relay.serve()

    def rage(self):
        """Strike until it is calm, and at least once in each way."""
        limited = Answer({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": "1"})
        self.slack.choose_fault = misbehaving(Fault(limited), random.Random(SEED))
        limited = failure("Slow down", "RATELIMITED", status=400, headers={"Retry-After": "1"})
        at_random = misbehaving(Fault(limited), random.Random(SEED))

        def linear_fault(call):
            if self.unreachable.intersection(re.findall(r"ENG-\d+", call.body.decode())):
                return Fault(limited)
            hang = self.hangs_until - time.monotonic()
            return Fault(delay=hang) if hang > 0 else at_random(call)

        self.linear.choose_fault = linear_fault
        dice, struck = random.Random(SEED), 0
        while not (self.calm.is_set() and struck):
            for blow in dice.sample(self.blows, len(self.blows)):
                time.sleep(self.slowness * dice.uniform(0.5, 5) / len(self.blows) ** 0.5)
                blow()
                struck += 1
        return struck

    def deliver(self, payload):
        """As Slack does: again until it is acknowledged, and sometimes again after that."""
        wait_for(lambda: self.slack.deliver(payload, retry=1), seconds=120)
        self.delivered.append(payload)
        if self.random.random() < 0.3:
            self.slack.deliver(payload, retry=2)

    def ask(self, number, authors):
        kind, ticket = self.random.choice(list(KINDS)), self.linear.add_ticket(f"Ticket {number}")
        action, author = self.random.choice(ACTIONS), authors[number % len(authors)]
        text = KINDS[kind].format(ticket=ticket.key, action=action, number=number)
        if kind in WITHDRAWALS:  # So that the request is still waiting when it is taken back.
            self.unreachable.add(ticket.key)
        post = self.slack.say(f"@Relay {text}", user=author)
        time.sleep(0.1)
        if kind == "edited":
            self.slack.edit(post, "wrong channel, sorry")
        elif kind == "deleted":
            self.slack.delete(post)
        elif kind == "cancelled":
            self.slack.say("@Relay cancel", user=author, thread=post)
        self.unreachable.discard(ticket.key)
        return kind, ticket, post

    def approve(self, post):
        card = self.slack.wait_for_reply(post, "Waiting for", timeout=300)
        click = self.slack.click_payload(card, "Approve", user=BEN)
        for _ in range(2):
            self.deliver(click)

    def weather(self, numbers, authors, *, midway):
        """Send requests while the blows fall. Returns them, and the rows once all is quiet."""
        self.calm.clear()
        with ThreadPoolExecutor(32) as pool, ExitStack() as stack:
            stack.callback(self.calm.set)
            raging, asked, tasks = pool.submit(self.rage), [], []
            for number in numbers:
                asked.append(self.ask(number, authors))
                if asked[-1][0] == "approved delete":
                    tasks.append(pool.submit(self.approve, asked[-1][2]))
                if len(asked) == len(numbers) // 2:
                    midway()
            self.calm.set()
            blows, _ = raging.result(), [task.result() for task in tasks]
        self.relay.wait_until_idle()
        rows = json.loads(self.relay.python(ROWS))
        runs = Counter(state for _, state in rows["runs"])
        print(f"{blows} blows; effects {Counter(rows['effects'])}; runs {runs}")
        return asked, rows

    def check_answered(self, asked, rows):
        decided, meant = Counter(rows["decided"]), Counter(ts for ts, _ in rows["replies"])
        undelivered = {ts for ts, state in rows["replies"] if state != "done"}
        for kind, _, post in asked:
            assert post.ts not in undelivered
            if kind not in WITHDRAWALS:
                assert decided[post.ts] == 1, (kind, post)
                assert len(self.slack.replies(post)) == meant[post.ts], (kind, post)
                assert (meant[post.ts] > 0) == (kind != "thanks")

    def check_done_once(self, asked, runs):
        for kind, ticket, _ in asked:
            assert len(ticket.comments) == (kind == "comment"), kind
            assert (ticket.status == "Done") == (kind == "close"), kind
            assert ticket.deleted == (kind == "approved delete"), kind
        changing = ("comment", "close", "approved delete")
        assert len(self.linear.writes) == sum(kind in changing for kind, _, _ in asked)
        ran = Counter(self.tally.read_text().split())
        assert len(runs) == sum(kind == "run" for kind, _, _ in asked)
        for number, state in runs:
            expected = {"succeeded": [1], "unknown": [0, 1], "not_started": [0]}[state]
            assert ran.pop(str(number), 0) in expected
        assert not ran


@pytest.mark.timeout(600 + 4 * REQUESTS)
@pytest.mark.parametrize("many_machines", [False, True])
def test_nothing_is_lost_doubled_or_done_after_it_was_withdrawn(tmp_path, many_machines):
    with ExitStack() as stack:
        storm = Storm(stack, tmp_path, many_machines=many_machines)
        half, backup = REQUESTS // 2, tmp_path / "backup.zip"
        authors = [storm.slack.add_user(f"Dev{number}") for number in range(50)]

        def back_up():  # The database may be crashed under it.
            wait_for(lambda: not storm.relay.run("backup", str(backup), check=False).returncode)

        def hang():
            storm.hangs_until = time.monotonic() + HANG_SECONDS

        first, before = storm.weather(range(half), authors, midway=back_up)
        assert before["failed"] == []
        storm.check_answered(first, before)
        storm.check_done_once(first, before["runs"])

        storm.restore(backup)
        old_events = list(storm.delivered)
        old_posts = {post.ts: len(storm.slack.replies(post)) for _, _, post in first}
        second, after = storm.weather(range(half, REQUESTS), authors, midway=hang)
        # Slack sends it all again, and the cards that were left waiting are approved.
        for payload in old_events:
            storm.deliver(payload)
        for kind, _, post in first:
            if kind == "delete":
                storm.approve(post)
        storm.relay.wait_until_idle()

        assert all(error.startswith("Held by a restore") for _, error in after["failed"])
        assert old_posts == {post.ts: len(storm.slack.replies(post)) for _, _, post in first}
        storm.check_answered(second, after)
        new_runs = [run for run in after["runs"] if int(run[0]) >= half]
        storm.check_done_once(first + second, before["runs"] + new_runs)
