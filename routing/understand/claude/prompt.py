"""What Claude is shown. All that stays the same for a workspace comes first, to be cached."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from routing.router import Intent
from routing.understand.types import ReaderInput, Vocabulary

MAX_EXAMPLES = 40
MAX_TURNS = 12
EXAMPLE_LENGTH = 400
TURN_LENGTH = 1500


@dataclass(frozen=True)
class Taught:
    """A message of the workspace's own, with the intent that its people gave it."""

    text: str
    intent: Intent
    addressed: bool = True


def system(vocabulary: Vocabulary, examples: Sequence[Taught]) -> str:
    names = {
        "repos": [{"name": repo.name, "aliases": repo.aliases} for repo in vocabulary.repos],
        "saved_actions": [
            {"name": each.name, "aliases": each.aliases, "parameters": dict(each.parameters)}
            for each in vocabulary.actions
        ],
    }
    parts = [_instructions(), "## This workspace", _json(names)]
    if examples:
        parts.append("## Earlier messages here, with the intent that the team says each had")
        parts += [
            _json(asdict(example) | {"text": example.text[:EXAMPLE_LENGTH]})
            for example in examples[-MAX_EXAMPLES:]
        ]
    return "\n\n".join(parts)


def user(request: ReaderInput) -> str:
    return _json(
        {
            "thread": [
                {"author": turn.author, "text": turn.text[:TURN_LENGTH]}
                for turn in request.thread[-MAX_TURNS:]
            ],
            "author": request.author,
            "addressed": request.addressed,
            "message": request.text,
            "clarifications": [
                {"question": question, "answer": answer}
                for question, answer in request.clarifications
            ],
        }
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@cache
def _instructions() -> str:
    return Path(__file__).with_name("instructions.md").read_text("utf-8").strip()
