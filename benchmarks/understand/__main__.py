"""Prints the targets for the built-in reader, with what it and semantic-router reach.

Run: python -m benchmarks.understand [--threads FILE]
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import platformdirs

from benchmarks import never_acts
from benchmarks.understand import peer
from routing.router import Intent
from routing.understand.builtin import load
from routing.understand.evaluation.scores import Judged, calibration, calibration_error
from routing.understand.local import SILENT, BuiltInReader
from routing.understand.types import RELAY, ReaderInput, Turn
from tests.support.relay import Relay

DATA = Path(__file__).parents[1] / "data"
THRESHOLD = 0.6
ROUNDS = 5

Row = dict[str, Any]


class Figure(NamedTuple):
    """A line of the table. Relay's value must lie between the bounds."""

    name: str
    relay: float
    peer: float | None
    least: float | None = None
    most: float | None = None
    form: str = ".1%"

    def __str__(self) -> str:
        target = verdict = ""
        if self.least is not None:
            target, verdict = f">= {self.least:{self.form}}", _verdict(self.relay >= self.least)
        if self.most is not None:
            target, verdict = f"<= {self.most:{self.form}}", _verdict(self.relay <= self.most)
        theirs = "-" if self.peer is None else f"{self.peer:{self.form}}"
        return _line(self.name, target, f"{self.relay:{self.form}}", theirs, verdict)


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def _line(name: str, target: str, relay: str, theirs: str, verdict: str = "") -> str:
    return f"{name:58}{target:>9}{relay:>9}{theirs:>17}  {verdict}".rstrip()


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def with_readings(rows: list[Row], relay: Relay, choose: peer.Choose) -> list[Row]:
    """Relay's reading comes from `relay route`, so the grammar, rules and guards all count."""
    fields = ("text", "author", "addressed", "thread")
    lines = [json.dumps({name: row[name] for name in fields if name in row}) for row in rows]
    printed = relay.run("route", "--workspace", "sample", input="\n".join(lines)).stdout
    for row, line in zip(rows, printed.splitlines(), strict=True):
        intent, confidence = choose(row["text"])
        row["relay"], row["peer"] = json.loads(line), {"intent": intent, "confidence": confidence}
    return rows


def intent_figures(rows: list[Row]) -> Iterator[Figure]:
    def both(measure: Callable[[list[Judged]], float], among: list[Row] = rows) -> list[float]:
        return [measure([_judged(row, reader) for row in among]) for reader in ("relay", "peer")]

    def right(judged: list[Judged]) -> float:
        return fmean(each.is_right for each in judged)

    def sure(judged: list[Judged]) -> list[Judged]:
        return [each for each in judged if each.confidence >= THRESHOLD]

    yield Figure(f"Intent right ({len(rows)} messages)", *both(right), least=0.95)
    for intent in Intent:
        among = [row for row in rows if row["intent"] == intent]
        yield Figure(f"  {intent} ({len(among)})", *both(right, among), least=0.9)
    for name, addressed in (("addressed to Relay", True), ("overheard", False)):
        among = [row for row in rows if row["addressed"] is addressed]
        yield Figure(f"  {name} ({len(among)})", *both(right, among))
    yield Figure("Right when confidence is 0.6 or more", *both(lambda j: right(sure(j))), 0.98)
    yield Figure("  messages there", *both(lambda j: len(sure(j)) / len(j)), least=0.85)
    errors = both(lambda judged: calibration_error(calibration(judged)))
    yield Figure("Calibration error", *errors, most=0.05, form=".3f")
    others = [row for row in rows if row["intent"] == Intent.IGNORE and not row["addressed"]]
    yield _speaks("model-labelled", others)


def _judged(row: Row, reader: str) -> Judged:
    intent, confidence = Intent(row[reader]["intent"]), row[reader]["confidence"]
    return Judged(real=Intent(row["intent"]), read=intent, confidence=confidence)


def _speaks(source: str, rows: list[Row]) -> Figure:
    return Figure(
        f"Speaks when it was for someone else ({len(rows)}, {source})",
        fmean(row["relay"]["outcome"] != "silence" for row in rows),
        fmean(_peer_picks(row, set(Intent) - set(SILENT)) for row in rows),
        most=0.02,
    )


def _peer_picks(row: Row, intents: set[Intent]) -> bool:
    return row["peer"]["intent"] in intents and row["peer"]["confidence"] >= THRESHOLD


def untuned(rows: list[Row]) -> list[Row]:
    """Every second source log. The others were looked at while the features were chosen."""
    logs = sorted({row["id"].rpartition("-")[0] for row in rows})[1::2]
    return [row for row in rows if row["id"].rpartition("-")[0] in logs]


def thread_figures(rows: list[Row]) -> Iterator[Figure]:
    def right(among: list[Row]) -> float:
        return fmean((row["relay"]["to_relay"] >= 0.5) == row["to_relay"] for row in among)

    unnamed = [row for row in rows if not row["names_addressee"]]
    named = [row for row in rows if row["names_addressee"]]
    last = fmean((row["thread"][-1]["author"] == RELAY) == row["to_relay"] for row in unnamed)
    yield Figure(f"to_relay right, names nobody ({len(unnamed)})", right(unnamed), None, 0.85)
    yield Figure('  the rule "Relay spoke last", for scale', last, None)
    yield Figure(f"to_relay right, names somebody ({len(named)})", right(named), None)
    yield _speaks("real chat", [row for row in rows if not row["to_relay"]])


def acting_figure(rows: list[Row]) -> Figure:
    return Figure(
        f"Acts on a negation, condition, quote, question, report ({len(rows)})",
        sum(row["relay"]["outcome"] == "act" for row in rows),
        sum(_peer_picks(row, {Intent.PM_ACTION, Intent.RUN_ACTION}) for row in rows),
        most=0,
        form="d",
    )


def time_figures(rows: list[Row], reader: BuiltInReader, choose: peer.Choose) -> Iterator[Figure]:
    requests = [
        ReaderInput(
            text=row["text"],
            author=row["author"],
            addressed=row["addressed"],
            thread=tuple(Turn(**turn) for turn in row.get("thread", ())),
            vocabulary=never_acts.VOCABULARY,
        )
        for row in rows
    ]
    ours, theirs = [], []
    for _ in range(ROUNDS):  # In turns, so that both meet the same load.
        ours.append(_milliseconds(reader.read, requests))
        theirs.append(_milliseconds(lambda request: choose(request.text), requests))
    for index, clock in enumerate(("wall", "CPU")):
        relay, other = (median(times[index] for times in each) for each in (ours, theirs))
        yield Figure(f"Time per message, {clock} ms", relay, other, most=other / 3, form=".2f")


def _milliseconds(
    call: Callable[[ReaderInput], object], requests: list[ReaderInput]
) -> list[float]:
    clocks = (time.perf_counter, time.process_time)
    starts = [clock() for clock in clocks]
    for request in requests:
        call(request)
    return [
        (clock() - start) * 1000 / len(requests)
        for clock, start in zip(clocks, starts, strict=True)
    ]


def figures(threads: Path | None) -> Iterator[Figure | str]:
    reader = BuiltInReader(load(platformdirs.user_cache_path("relay")))
    choose = peer.build()
    held_out = read(DATA / "held_out.jsonl")
    with TemporaryDirectory() as home:
        relay = Relay(home)
        relay.run("sample")
        yield _line("", "Target", "Relay", "semantic-router")
        yield from intent_figures(with_readings(held_out, relay, choose))
        if threads:
            yield from thread_figures(with_readings(untuned(read(threads)), relay, choose))
        else:
            yield "to_relay: not measured. Give a file of labelled chat with --threads."
        yield acting_figure(with_readings(read(DATA / "never_act.jsonl"), relay, choose))
    yield from time_figures(held_out, reader, choose)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.understand")
    parser.add_argument("--threads", type=Path, help="labelled chat; see docs/understand.md")
    for figure in figures(parser.parse_args().threads):
        print(figure, flush=True)
