"""From a Slack event to its acknowledgement and its reply, through real processes."""

import argparse
import socket
import subprocess
import sys
from statistics import median, quantiles
from time import perf_counter, sleep, time

from benchmarks.pipeline import load
from benchmarks.pipeline.rig import Rig, connected
from tests.fakes.claude import FakeClaude
from tests.fakes.server import Fault
from tests.support.relay import CHECKOUT, free_port, wait_for

CONNECTIONS = 16
EVENTS = 3000
ROUNDS = 3
GUNICORN_SET_UPS = ("--workers=2", "--workers=5", "--workers=2 --threads=4")


def acknowledging() -> None:
    with connected() as rig:
        rig.relay.serve("--no-workers")
        rates = {"Relay": _rate(rig, rig.relay.port)}
        rig.relay.kill(rig.relay.server)
        for set_up in GUNICORN_SET_UPS:
            rates[f"Bolt on gunicorn {set_up}"] = _bolt_rate(rig, set_up)
    for name, rate in rates.items():
        print(f"Stored and acknowledged, {name}: {rate:,.0f} a second")
    relay, *peers = rates.values()
    print(f"  {relay / max(peers):.2f}x the best of Bolt (target 2x)")


def slow_model() -> None:
    with FakeClaude() as claude, connected(ANTHROPIC_BASE_URL=claude.url) as rig:
        rig.relay.run("connect", "claude", "--workspace=sample", ANTHROPIC_API_KEY=claude.api_key)
        claude.respond = lambda asked: {"intent": "code_task", "confidence": 0.9, "to_relay": 1.0}
        claude.choose_fault = lambda call: Fault(delay=5)
        rig.relay.serve()
        requests = rig.mentions(1500, ("checkout breaks with {ticket} items, can you fix it",))
        seconds = load.send(rig.relay.port, requests, connections=CONNECTIONS, rate=50)
        print(
            f"Acknowledgement at 50 a second, model takes 5 s ({len(claude.requests)} calls):"
            f" median {median(seconds) * 1000:.1f} ms,"
            f" p99 {quantiles(seconds, n=100)[98] * 1000:.1f} ms (target 100)"
        )


def latency() -> None:
    with connected() as rig:
        rig.relay.serve()
        seconds = []
        for request in rig.mentions(300):
            before, start = len(rig.slack.posts), time()
            load.send(rig.relay.port, [request], connections=1)
            seconds.append(float(wait_for(lambda n=before: rig.slack.posts[n:])[0].ts) - start)
        print(
            f"Mention to posted reply: median {median(seconds) * 1000:.1f} ms (target 50),"
            f" p99 {quantiles(seconds, n=100)[98] * 1000:.1f} ms"
        )


def sustained(messages: int = 5000) -> None:
    with connected() as rig:
        start = perf_counter()
        rig.relay.serve()
        print(f"Ready in {perf_counter() - start:.1f} s (target 5), {rig.megabytes():.0f} MB")
        _answer(rig, 600)
        batch = min(messages, 5000)
        for done in range(batch, messages + 1, batch):
            cpu = rig.cpu_seconds()
            seconds = _answer(rig, batch)
            print(
                f"Answered, up to {done:,}: {batch / seconds:.0f} a second (target 100),"
                f" {(rig.cpu_seconds() - cpu) / batch * 1000:.1f} ms of CPU each,"
                f" {rig.megabytes():.0f} MB (target 400)",
                flush=True,
            )
        if rig.count("routing_decision WHERE model = 'none'"):
            raise RuntimeError("Some requests were refused unread, so the figures are too good.")


def memory() -> None:
    sustained(50_000)


def _answer(rig: Rig, count: int) -> float:
    """Seconds from the first event to the last reply."""
    rig.slack.calls.clear()
    expected, requests = len(rig.slack.posts) + count, rig.mentions(count)
    start = perf_counter()
    load.send(rig.relay.port, requests, connections=4)
    wait_for(lambda: len(rig.slack.posts) >= expected, seconds=count / 10)
    return perf_counter() - start


def _rate(rig: Rig, port: int) -> float:
    load.send(port, rig.mentions(200), connections=CONNECTIONS)
    rates, before = [], rig.count("routing_job")
    for _ in range(ROUNDS):
        requests, start = rig.mentions(EVENTS), perf_counter()
        load.send(port, requests, connections=CONNECTIONS)
        rates.append(EVENTS / (perf_counter() - start))
    if rig.count("routing_job") - before != ROUNDS * EVENTS:
        raise RuntimeError("Not every acknowledged event was stored.")
    return median(rates)


def _bolt_rate(rig: Rig, set_up: str) -> float:
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", f"--bind=127.0.0.1:{port}", *set_up.split()]
    command += ["--log-level=error", "benchmarks.pipeline.bolt_app"]
    with subprocess.Popen(command, env=rig.relay.environment, cwd=CHECKOUT) as server:
        try:
            wait_for(lambda: _listens(port))
            sleep(8)  # Every worker has loaded by then.
            return _rate(rig, port)
        finally:
            server.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (acknowledging, slow_model, latency, sustained, memory)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    for name in parser.parse_args().parts or parts:
        parts[name]()
