"""Writes the messages that fit.py trains on, as numbers. It runs in Relay's own environment."""

import argparse
import pickle
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from routing.understand.tagging import pieces
from routing.understand.tagging.encoding import FEATURES, HEADS, MAX_PIECES, encode
from routing.understand.tagging.labels import ROLES_OF, Kind, Role
from routing.understand.training import patterns, workspaces
from routing.understand.training.messages import SOURCES, Message, Source, Writer

HELD_OUT_MESSAGES = 4000
_TOPICS = {"question_code": ("code", "history", "ci", "pulls"), "question_general": ("general",)}
_AT = {head: {label: at for at, label in enumerate(labels)} for head, labels in HEADS.items()}


def write_work_words() -> None:
    counts: Counter[str] = Counter()
    for path in sorted(patterns.FOLDER.glob("*/*.txt")):
        if path.stem != "foreign":
            text = re.sub(r"\{\S+?\}|\[\w+ |<\S+?>|\\n|(?m:^#.*)", " ", path.read_text("utf-8"))
            counts.update(re.findall(r"\b[a-z]{3,}\b", text))
    names = set(re.findall(r"\w+", workspaces.PEOPLE.lower())) - {"mark", "will", "max"}
    # A word that comes once may be one of the examples' own typos.
    words = [word for word, count in counts.most_common() if count > 1 and word not in names]
    (pieces.FOLDER / "words.txt").write_text("\n".join(words) + "\n", "utf-8")


def targets(message: Message) -> dict[str, list[tuple[int, ...]]]:
    """For each head and word, the labels that are right. None are given where that is unknown."""
    found: dict[str, list[Collection[str]]] = {head: [] for head in HEADS}
    kinds = message.source.kinds
    for at, label in enumerate(message.labels):
        known = len(kinds) <= 1
        starts = at > 0 and label.part != message.labels[at - 1].part
        role = label.role if label.role in ROLES_OF[label.kind] else Role.NONE
        topics = _TOPICS.get(message.source.name) or label.topic.split()
        # "I meant web" is a follow-up, and just as well a run with its repo.
        vague = kinds == (Kind.FOLLOW_UP,) and len(message.words) > 2 and _has_names(message)
        found["role"].append([role] if known and not vague else [])
        found["kind"].append([] if vague else kinds or [label.kind])
        found["start"].append(["starts" if starts else "goes_on"] if known else [])
        found["question_kind"].append(topics if label.kind is Kind.QUESTION else [])
        found["unsupported"].append(topics if label.kind is Kind.CANNOT else [])
    found["intent"].append(message.intents)
    return {
        head: [tuple(_AT[head][label] for label in labels) for labels in rows]
        for head, rows in found.items()
    }


def _has_names(message: Message) -> bool:
    return any(word.names.keys() - {"relay", "number"} for word in message.words)


def rows(writer: Writer, count: int, sources: Collection[Source]) -> Iterator[dict[str, Any]]:
    while count:
        message = writer.write(sources)
        encoded = encode(message.words, message.setting)
        if message.words and len(encoded.pieces) <= MAX_PIECES:
            count -= 1
            yield encoded._asdict() | {"targets": targets(message)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--messages", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    write_work_words()
    written = [source for source in SOURCES if source.kinds or source.name == "message.written"]
    data = {
        "features": [str(feature) for feature in FEATURES],
        "heads": {head: [str(label) for label in labels] for head, labels in HEADS.items()},
        "training": list(rows(Writer(options.seed), options.messages, SOURCES)),
        "held_out": list(rows(Writer(0, held_out=True), HELD_OUT_MESSAGES, written)),
    }
    options.output.write_bytes(pickle.dumps(data))


if __name__ == "__main__":
    main()
