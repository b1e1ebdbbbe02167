"""A real Relay with the sample workspace, connected to the fake Slack."""

import itertools
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.pipeline.load import on_the_wire
from tests.fakes.slack import FakeSlack
from tests.support.relay import Relay

AUTHORS = 500
# Questions, reads, changes and one that is asked about. Each gets exactly one reply.
MIX = (
    "what's the status of ENG-{ticket}?",
    "show ENG-{ticket}",
    "set ENG-{ticket} to {priority} priority",
    "list the open bugs",
    "the checkout page crashes when the basket has {ticket} items, can you fix it",
    "who is working on ENG-{ticket} at the moment?",
)


@dataclass
class Rig:
    slack: FakeSlack
    relay: Relay
    authors: Iterator[str]

    def mentions(self, count: int, texts: tuple[str, ...] = MIX) -> Iterator[bytes]:
        """Signed `message` events, the one kind that Relay's manifest subscribes to."""
        for number in range(count):
            priority = ("low", "medium", "high", "urgent")[number // 7 % 4]
            text = texts[number % len(texts)].format(ticket=number % 19 + 1, priority=priority)
            post = self.slack.write(f"@Relay {text}", user=next(self.authors))
            yield on_the_wire(self.slack.signed(self.slack.events_for(post)[0]))

    def count(self, rows: str) -> int:
        with closing(sqlite3.connect(self.relay.home / "relay.sqlite3")) as database:
            return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]

    def processes(self) -> list[psutil.Process]:
        server = psutil.Process(self.relay.server.pid)
        return [server, *server.children(recursive=True)]

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:4]) for process in self.processes())

    def megabytes(self) -> float:
        """Resident memory, added up over the server's processes."""
        return sum(process.memory_info().rss for process in self.processes()) / 1e6


@contextmanager
def connected(
    fill: Callable[[Relay], object] = lambda relay: relay.run("sample"),
    *,
    checkout: Path | None = None,
    **environment: str,
) -> Iterator[Rig]:
    with (
        tempfile.TemporaryDirectory() as home,
        FakeSlack(rate_limits=False, echo=False) as slack,
        Relay(home, checkout=checkout, **slack.env, **environment) as relay,
    ):
        fill(relay)
        relay.run("connect", "slack", "--workspace", "sample")
        authors = [slack.add_user(f"Dev{number}") for number in range(AUTHORS)]
        yield Rig(slack, relay, itertools.cycle(authors))
