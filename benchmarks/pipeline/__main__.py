"""From a Slack event to its acknowledgement and its reply, through real processes."""

import argparse
import gc
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter, time

from benchmarks.pipeline import copying, load
from benchmarks.pipeline.hanging import hanging
from benchmarks.pipeline.rig import AUTHORS, Rig, connected
from tests.fakes.claude import FakeClaude
from tests.fakes.server import Fault
from tests.support.relay import wait_for

WARM_UP = 30
WARM_HOME = AUTHORS  # Messages, after which no author is new.
TURN = 60
MAX_UNANSWERED = 8


def acknowledging(options: Namespace) -> None:
    with FakeClaude() as claude, connected(ANTHROPIC_BASE_URL=claude.url) as rig:
        rig.relay.run("connect", "claude", "--workspace=sample", ANTHROPIC_API_KEY=claude.api_key)
        claude.choose_fault = lambda call: Fault(delay=600)
        rig.relay.serve()
        texts = ("checkout breaks with {ticket} items, can you fix it",)
        requests = list(rig.mentions(options.mentions * 5, texts))
        seconds = load.send(rig.relay.port, requests, connections=16, rate=50)
        print(f"Acknowledgement at 50 a second, while Claude hangs: {_spread(seconds)}")


def latency(options: Namespace) -> None:
    """With a baseline, both serve at once and take turns, so that noise falls on both alike."""
    checkouts = {"this version": None} | (
        {"baseline": options.baseline} if options.baseline else {}
    )
    with ExitStack() as stack:
        rigs = {name: stack.enter_context(connected(checkout=at)) for name, at in checkouts.items()}
        for rig in rigs.values():
            rig.authors = cycle(list(islice(rig.authors, WARM_UP)))
            rig.relay.serve()
        _take_turns(rigs, WARM_UP)
        _compare(rigs, options.mentions, "known authors")
        for rig in rigs.values():
            rig.authors = map(rig.slack.add_user, (f"New{n}" for n in range(options.mentions)))
        _compare(rigs, options.mentions, "each author new")


def _compare(rigs: dict[str, Rig], mentions: int, authors: str) -> None:
    cpu = {name: rig.cpu_seconds() for name, rig in rigs.items()}
    times = _take_turns(rigs, mentions)
    print(f"Mention to posted reply, {authors}:")
    for (name, rig), seconds in zip(rigs.items(), times, strict=True):
        each = (rig.cpu_seconds() - cpu[name]) / mentions
        print(f"  {name}: {_spread(list(seconds))}, {each * 1000:.1f} ms of CPU each")
    if len(times) > 1:
        print(f"  {median(times[0]) / median(times[1]):.2f}x the baseline's median (target 1.3x)")


def _take_turns(rigs: dict[str, Rig], mentions: int) -> list[tuple[float, ...]]:
    """Each rig's seconds to reply."""
    turns = [
        [_reply_seconds(rig, request) for rig, request in zip(rigs.values(), turn, strict=True)]
        for turn in zip(*(rig.mentions(mentions) for rig in rigs.values()), strict=True)
    ]
    return list(zip(*turns, strict=True))


def sustained(options: Namespace) -> None:
    """At each tenth, the grown home takes turns with a small one, to tell growth from load."""
    block = options.messages // 10
    with _two_homes(options) as (grown, small):
        for _ in range(10):
            seconds, cpu = _answer(grown, block)
            print(
                f"{block / seconds:.0f} a second, {cpu / block * 1000:.1f} ms of CPU each,"
                f" {grown.megabytes():.0f} MB. {_in_turns(grown, small, 3)}",
                flush=True,
            )


def history(options: Namespace) -> None:
    """As `sustained`, but quick, since most of the grown home's rows are copies."""
    with _two_homes(options) as (grown, small):
        grown.relay.wait_until_idle()
        copying.multiply(grown.relay.home, options.messages // WARM_HOME)
        print(_in_turns(grown, small, 10))


@contextmanager
def _two_homes(options: Namespace) -> Iterator[tuple[Rig, Rig]]:
    with connected(checkout=options.checkout) as one, connected(checkout=options.checkout) as other:
        for rig in (one, other):
            rig.relay.serve()
            _answer(rig, WARM_HOME)
        yield one, other
        if one.count("routing_decision WHERE model IN ('', 'none')"):
            raise RuntimeError("Some requests were not read, so the figures are too good.")


def _in_turns(grown: Rig, small: Rig, turns: int) -> str:
    cpu = [[_answer(rig, TURN)[1] for rig in (grown, small)] for _ in range(turns)]
    ours, theirs = (sum(column) / turns / TURN * 1000 for column in zip(*cpu, strict=True))
    return (
        f"At {grown.count('routing_decision'):,} messages, {ours:.1f} ms of CPU each in turns with"
        f" {theirs:.1f} ms at {small.count('routing_decision'):,}: {ours / theirs:.2f}x"
    )


def _reply_seconds(rig: Rig, request: bytes) -> float:
    before, start = len(rig.slack.posts), time()
    load.send(rig.relay.port, [request], connections=1)
    return float(wait_for(lambda: rig.slack.posts[before:])[0].ts) - start


def _answer(rig: Rig, count: int) -> tuple[float, float]:
    """Seconds from the first event to the last reply, by the clock and of the server's CPU."""
    gc.freeze()  # Else the fake Slack pauses ever longer to walk over all its posts.
    rig.slack.calls.clear()
    before, start, cpu = len(rig.slack.posts), perf_counter(), rig.cpu_seconds()

    def wait_for_replies(wanted: int) -> None:
        wait_for(lambda: len(rig.slack.posts) - before >= wanted, seconds=300, every=0.01)

    def paced() -> Iterator[bytes]:
        for sent, request in enumerate(rig.mentions(count)):
            wait_for_replies(sent - MAX_UNANSWERED + 1)
            yield request

    load.send(rig.relay.port, paced(), connections=1)
    wait_for_replies(count)
    return perf_counter() - start, rig.cpu_seconds() - cpu


def _spread(seconds: list[float]) -> str:
    p99 = quantiles(seconds, n=100, method="inclusive")[98]
    return f"median {median(seconds) * 1000:.1f} ms, p99 {p99 * 1000:.1f} ms"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (acknowledging, latency, hanging, history, sustained)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--mentions", type=int, default=300, help="how many `latency` times")
    parser.add_argument(
        "--messages", type=int, default=50_000, help="for `history` and `sustained`"
    )
    for name, meaning in {
        "--baseline": "another checkout of Relay, for `latency` to compare with",
        "--checkout": "another checkout of Relay, to measure in place of this one",
    }.items():
        parser.add_argument(name, type=lambda text: Path(text).resolve(), help=meaning)
    options = parser.parse_args()
    for name in options.parts or parts:
        parts[name](options)
