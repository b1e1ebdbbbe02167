"""What Claude is shown. All that stays the same for a workspace comes first, to be cached."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from string import Template

from integrations.ticket_fields import FIELDS, FILTERS, GROUPS
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.learning.lessons import Taught
from routing.understand.types import Turn, Vocabulary

MAX_EXAMPLES = 40
MAX_EXAMPLE_LENGTH = 400
MAX_NAMES = 200  # Of each kind.
MAX_THREAD_TOKENS = 12_000
CHARACTERS_IN_A_TOKEN = 2.5
MAX_TURN_LENGTH = 5000
RECENT_TURNS = 4


def system(vocabulary: Vocabulary, examples: Sequence[Taught]) -> str:
    names = {
        "repos": [{"name": repo.name, "aliases": repo.aliases} for repo in vocabulary.repos],
        "saved_actions": [
            {"name": each.name, "aliases": each.aliases, "parameters": dict(each.parameters)}
            for each in vocabulary.actions
        ],
        "teams": [asdict(team) for team in vocabulary.teams[:MAX_NAMES]],
        **{
            kind: getattr(vocabulary, kind)[:MAX_NAMES]
            for kind in ("people", "statuses", "labels", "cycles", "projects")
        },
    }
    parts = [_instructions(), "## This workspace", _json(names)]
    if examples:
        parts.append("## Earlier messages here, with the intent that the team says each had")
        parts += [
            _json(asdict(example) | {"text": example.text[:MAX_EXAMPLE_LENGTH]})
            for example in examples[-MAX_EXAMPLES:]
        ]
    return "\n\n".join(parts)


def user(thread: ThreadMemory) -> str:
    request = thread.request
    talk = " ".join([request.text, *(turn.text[:200] for turn in request.thread[:-3:-1])])
    return _json(
        {
            "thread": _within_budget(request.thread),
            "tickets_last_listed": thread.listed,
            "likely_tickets": request.find_tickets(talk) if request.find_tickets else [],
            "author": request.author,
            "addressed": request.addressed,
            "message": request.text,
            "clarifications": [
                {"question": question, "answer": answer}
                for question, answer in request.clarifications
            ],
        }
    )


def _within_budget(turns: Sequence[Turn]) -> list[dict[str, str]]:
    """The latest turns, the first, and those with an alert or a trace are the last to go."""

    def rank(at: int) -> tuple[bool, bool, int]:
        evidence = turns[at].from_app or turns[at].attachments or "```" in turns[at].text
        return at == 0 or at >= len(turns) - RECENT_TURNS, bool(evidence), at

    kept, room = {}, MAX_THREAD_TOKENS * CHARACTERS_IN_A_TOKEN
    for at in sorted(range(len(turns)), key=rank, reverse=True):
        shown = {"author": turns[at].author, "text": turns[at].full_text[:MAX_TURN_LENGTH]}
        if (size := len(_json(shown))) <= room:
            kept[at], room = shown, room - size
    return [kept[at] for at in sorted(kept)]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@cache
def _instructions() -> str:
    text = Path(__file__).with_name("instructions.md").read_text("utf-8").strip()
    rows = (f"- {one.name} ({', '.join(one.modes)}): “{one.example}”" for one in FIELDS.values())
    return Template(text).substitute(
        fields="\n".join(rows), filters=", ".join(FILTERS), groups=", ".join(GROUPS)
    )
