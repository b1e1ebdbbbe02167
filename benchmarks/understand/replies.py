"""Scores the reading with Claude on recorded replies, where the API is out of reach.

1. python -m benchmarks.understand.replies prompts CASES FOLDER
   writes Relay's exact system.txt, schema.json and prompts.jsonl, and nothing of what is wanted.
   Cases that Relay settles by itself have no prompt.
2. A model answers each prompt, in a file with a line of {"id": ..., "reply": {...}} for each.
3. python -m benchmarks.understand.replies replay CASES REPLIES
   gives those replies to Relay through the stand-in server, and prints `relay eval`'s report.
"""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.fakes import claude_rules
from tests.fakes.claude import Asked, FakeClaude, refuses, says
from tests.support.relay import Relay

Row = dict[str, Any]
NOTHING = {"to_relay": 1.0, "requests": [{"kind": "aside", "confidence": 1.0}]}


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def as_line(row: Row) -> str:
    given = {name: row[name] for name in ("text", "author", "addressed", "thread") if name in row}
    return json.dumps(given) + "\n"


@contextmanager
def connected(respond: Callable[[Asked], Any]) -> Iterator[tuple[Relay, FakeClaude]]:
    with TemporaryDirectory() as home, FakeClaude(respond) as claude:
        relay = Relay(home, ANTHROPIC_BASE_URL=claude.url, ANTHROPIC_API_KEY=claude.api_key)
        relay.run("sample")
        relay.run("connect", "claude", "--workspace", "sample")
        yield relay, claude


def prompts(cases: Path) -> dict[str, Asked]:
    """What Relay asks Claude, by the case's id."""
    rows = read_rows(cases)
    with connected(lambda asked: NOTHING if asked.shape == "Reading" else refuses()) as (
        relay,
        api,
    ):
        lines = "".join(map(as_line, rows))
        printed = relay.run("route", "--workspace", "sample", input=lines).stdout.splitlines()
        models = [json.loads(line)["model"] or "" for line in printed]
        ids = [row["id"] for row, by in zip(rows, models, strict=True) if by.startswith("claude")]
        readings = [asked for asked in api.requests if asked.shape == "Reading"]
        return dict(zip(ids, readings, strict=True))


def write_prompts(cases: Path, folder: Path) -> None:
    asked = prompts(cases)
    folder.mkdir(parents=True, exist_ok=True)
    for first in list(asked.values())[:1]:
        (folder / "system.txt").write_text(first.system, "utf-8")
        (folder / "schema.json").write_text(json.dumps(claude_rules.output_schema(first.body)))
    lines = (json.dumps({"id": key, "prompt": one.prompt}) + "\n" for key, one in asked.items())
    (folder / "prompts.jsonl").write_text("".join(lines))
    print(f"{len(asked)} of {len(read_rows(cases))} cases go to Claude. See {folder}.")


def replay(cases: Path, replies: Path, *options: str) -> str:
    """A reply that is missing or malformed counts as Claude's refusal, and the report says so."""
    recorded = {row["id"]: row["reply"] for row in read_rows(replies)}
    by_prompt = {asked.prompt: recorded.get(key) for key, asked in prompts(cases).items()}

    def respond(asked: Asked) -> Any:
        reply = by_prompt.get(asked.prompt)
        return says(json.dumps(reply), checked=False) if reply else refuses()

    with connected(respond) as (relay, _):
        return relay.run("eval", str(cases.resolve()), *options).stdout


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["prompts", cases, folder]:
            write_prompts(Path(cases), Path(folder))
        case ["replay", cases, replies]:
            print("These replies were recorded. They are not from the API.")
            print(replay(Path(cases), Path(replies)))
        case _:
            sys.exit(__doc__)
