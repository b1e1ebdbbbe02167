"""Prints the targets for reading messages, with what Relay and semantic-router reach.

Each file is JSON Lines, with the fields of `relay eval` (docs/understand.md). Rows of the table
whose file is not given are left out. A figure means something only on cases that nobody tuned to.
"""

import argparse
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.understand import peer, replies
from benchmarks.understand.replies import Row, as_line, read_rows
from routing.understand.types import RELAY, SILENT
from tests.support.relay import Relay

# Real requests are put after these turns, to see whether a follow-up is heard.
THREAD_OF_TWO = [
    {"author": "Ana", "text": "@Relay where do we check passwords?"},
    {"author": RELAY, "text": "In `auth/login.py`, at line 14."},
]


def line(name: str, target: str, ours: str, met: bool | None = None, theirs: str = "") -> str:
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    return f"{name:60}{target:>10}{ours:>9}{theirs:>17}  {verdict}".rstrip()


def at_least(name: str, share: float, target: float, theirs: str = "") -> str:
    return line(name, f">= {target:.0%}", f"{share:.1%}", share >= target, theirs)


def at_most(name: str, share: float, target: float) -> str:
    return line(name, f"<= {target:.0%}", f"{share:.1%}", share <= target)


def routed(relay: Relay, rows: list[Row]) -> tuple[list[Row], list[float]]:
    """What a new `relay route` makes of each row, and the milliseconds until each answer."""
    command = [*relay.command, "route", "--workspace", "sample"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=relay.environment, stdin=pipe, stdout=pipe) as process:
        assert process.stdin and process.stdout
        results, times = [], []
        # The first line is empty. Its answer shows that the process has started.
        for text in ["\n", *map(as_line, rows)]:
            started = perf_counter()
            process.stdin.write(text.encode())
            process.stdin.flush()
            answer = process.stdout.readline()
            times.append((perf_counter() - started) * 1000)
            results.append(json.loads(answer))
    return results[1:], times[1:]


def speaks(result: Row) -> bool:
    return any(each["outcome"] != "silence" for each in (result, *result["requests"]))


def whole_requests(relay: Relay, cases: Path, recorded: Path | None) -> Iterator[str]:
    summary = json.loads(relay.run("eval", str(cases.resolve()), "--json").stdout)
    whole = summary["whole_requests"]
    yield at_least(f"Whole requests right, no key ({summary['messages']})", whole["right"], 0.92)
    yield at_least("  with no tap", whole["with_no_tap"], 0.7)
    for name, grade in (("Wrong acts", "wrong act"), ("Parts dropped unsaid", "dropped a part")):
        yield line(name, "0", str(whole["grades"][grade]), not whole["grades"][grade])
    if recorded:
        summary = json.loads(replies.replay(cases, recorded, "--json"))
        name = "Whole requests right, with recorded replies (not the API's)"
        yield at_least(name, summary["whole_requests"]["right"], 0.97)
        yield line("  replies missing or unusable", "", str(sum(summary["stand_ins"].values())))


def real_messages(relay: Relay, rows: list[Row]) -> Iterator[str]:
    results, ours = routed(relay, [{"text": row["text"], "addressed": True} for row in rows])
    choose, chosen, theirs = peer.build(), [], []
    for row in rows:
        started = perf_counter()
        chosen.append(choose(row["text"]))
        theirs.append((perf_counter() - started) * 1000)

    def right(intents: list[str], among: list[int]) -> float:
        return fmean(intents[at] == rows[at]["intent"] for at in among)

    read = [result["intent"] for result in results]
    everything = list(range(len(rows)))
    asking = [at for at in everything if rows[at]["intent"] not in SILENT]
    for name, among in (("Intent right, addressed", everything), ("  of the requests", asking)):
        yield at_least(
            f"{name} ({len(among)})", right(read, among), 0.96, f"{right(chosen, among):.1%}"
        )
    follow_ups = [
        {"text": rows[at]["text"], "author": "Ana", "thread": THREAD_OF_TWO} for at in asking
    ]
    silent = 1 - fmean(map(speaks, routed(relay, follow_ups)[0]))
    yield at_most("Requests that get silence, in a thread of two", silent, 0.03)
    mean, their_mean = fmean(ours), fmean(theirs)
    name = "Mean ms through `relay route`, first uses included"
    yield line(name, "<= its", f"{mean:.1f}", mean <= their_mean, f"{their_mean:.1f}")
    yield line("  the slowest", "<= 50", f"{max(ours):.1f}", max(ours) <= 50, f"{max(theirs):.1f}")


def chat(relay: Relay, rows: list[Row]) -> Iterator[str]:
    pairs = list(zip(rows, routed(relay, rows)[0], strict=True))
    others = [speaks(result) for row, result in pairs if not row["to_relay"]]
    yield at_most(f"Speaks when it was for someone else ({len(others)})", fmean(others), 0.02)
    unnamed = [(row, result) for row, result in pairs if not row["names_addressee"]]
    right = fmean((result["to_relay"] >= 0.5) == row["to_relay"] for row, result in unnamed)
    yield at_least(f"Whom an unnamed message is for ({len(unnamed)})", right, 0.85)
    last = fmean((row["thread"][-1]["author"] == RELAY) == row["to_relay"] for row, _ in unnamed)
    yield line('  the rule "Relay spoke last", for scale', "", f"{last:.1%}")


def table(files: argparse.Namespace) -> Iterator[str]:
    with TemporaryDirectory() as home:
        relay = Relay(home)
        relay.run("sample")
        yield line("", "Target", "Relay", theirs="semantic-router")
        if files.requests:
            yield from whole_requests(relay, files.requests, files.replies)
        if files.intents:
            yield from real_messages(relay, read_rows(files.intents))
        if files.threads:
            yield from chat(relay, read_rows(files.threads))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.understand", description=__doc__)
    parser.add_argument("--requests", type=Path, help="requests to the sample, each with `want`")
    parser.add_argument("--replies", type=Path, help="to those; see benchmarks.understand.replies")
    parser.add_argument("--intents", type=Path, help="real messages, each with `intent`")
    parser.add_argument("--threads", type=Path, help="chat, with `to_relay` and `names_addressee`")
    arguments = parser.parse_args()
    if not (arguments.requests or arguments.intents or arguments.threads):
        parser.error("give at least one of --requests, --intents and --threads")
    for figure in table(arguments):
        print(figure, flush=True)
