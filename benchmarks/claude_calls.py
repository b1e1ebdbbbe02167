"""How many thread messages cost a call when Claude is connected, counted at a stand-in server.

Run: python -m benchmarks.claude_calls FILE, where each JSON line has `thread`, `author`, `text`,
`to_relay`, `names_addressee`, and an `id` that is its source log, a hyphen and a number.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.fakes.claude import FakeClaude
from tests.support.relay import Relay

Row = dict[str, Any]


def route(rows: list[Row]) -> tuple[list[Row], int]:
    """Each row with what `relay route` made of it, and the calls that the server saw."""
    reading = {"to_relay": 0.5, "requests": [{"kind": "aside", "confidence": 0.9}]}
    with TemporaryDirectory() as home, FakeClaude(lambda asked: reading) as claude:
        relay = Relay(home, ANTHROPIC_BASE_URL=claude.url, ANTHROPIC_API_KEY=claude.api_key)
        relay.run("sample")
        relay.run("connect", "claude", "--workspace", "sample")
        lines = "".join(
            json.dumps({name: row[name] for name in ("text", "author", "thread")}) + "\n"
            for row in rows
        )
        printed = relay.run("route", "--workspace", "sample", input=lines).stdout.splitlines()
        results = map(json.loads, printed)
        routed = [row | {"read": result} for row, result in zip(rows, results, strict=True)]
        return routed, len(claude.requests)


def called(row: Row) -> bool:
    return (row["read"]["model"] or "").startswith("claude")


def report(title: str, rows: list[Row]) -> None:
    others = [row for row in rows if not row["to_relay"]]
    ours = [row for row in rows if row["to_relay"]]
    free = sum(not called(row) for row in others)
    settled = [row for row in ours if not called(row)]
    lost = sum(row["read"]["intent"] == "ignore" for row in settled)
    print(
        f"{title:13} not for Relay, no call: {free}/{len(others)} ({free / len(others):.1%})"
        f"   for Relay, lost: {lost}/{len(ours)} ({lost / len(ours):.1%})"
        f"   for Relay, settled as thanks or a command: {len(settled) - lost}"
    )


def main(path: Path) -> None:
    rows, calls = route([json.loads(line) for line in path.read_text("utf-8").splitlines()])
    if calls != sum(map(called, rows)):
        sys.exit(f"The server saw {calls} calls, which is not what `relay route` reported.")
    logs = sorted({row["id"].rpartition("-")[0] for row in rows})
    print(f"{calls} calls for {len(rows)} messages")
    report("all", rows)
    report("even logs", [row for row in rows if row["id"].rpartition("-")[0] in logs[::2]])
    report("odd logs", [row for row in rows if row["id"].rpartition("-")[0] in logs[1::2]])
    report("names nobody", [row for row in rows if not row["names_addressee"]])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
