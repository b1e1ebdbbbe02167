"""Scores a message with a linear head over its embedding, words and opening."""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from routing.router import Intent
from routing.understand.builtin.encoder import shared_encoder
from routing.understand.builtin.types import Example, Scores
from routing.understand.types import RELAY, Request

LABELS = ("question_code", "question_other", *list(Intent)[1:])


def _features(text: str) -> np.ndarray:
    text = re.sub(r"\b[a-z]+-\d+", "ticket", text[:1000].lower().removeprefix("@relay"))
    words = ["^", *re.findall(r"\w+|\?", text)]
    counts = np.zeros(2048, dtype=np.float32)
    for term in (*words, *map(" ".join, pairwise(words))):
        counts[zlib.crc32(term.encode()) % len(counts)] = 0.4
    return np.concatenate([shared_encoder().embed(" ".join(words[1:])), counts])


class Classifier:
    def __init__(self, weights: np.ndarray) -> None:
        self._weights = weights

    def classify(self, request: Request) -> Scores:
        odds = np.exp(12 * _features(request.text) @ self._weights)
        code, other, *rest = map(float, odds / odds.sum())
        to_relay = 1.0
        if not request.addressed:
            spoke_last = bool(request.thread) and request.thread[-1].author == RELAY
            to_relay = 0.85 if spoke_last and not request.text.startswith("@") else 0.1
        chances = zip(Intent, (code + other, *rest), strict=True)
        intents = {intent: chance * to_relay for intent, chance in chances}
        intents[Intent.IGNORE] += 1 - to_relay
        return Scores(
            intents=dict(sorted(intents.items(), key=lambda item: -item[1])),
            to_relay=to_relay,
            needs_repo=code > other,
            known_language=True,
        )


def load(cache_dir: Path, extra_examples: Sequence[Example] = ()) -> Classifier:
    folder = Path(__file__).with_name("examples")
    rows = [
        (line, label)
        for label in LABELS
        for line in (folder / f"{label}.txt").read_text("utf-8").splitlines()
    ]
    rows += [(e.text, e.intent.replace("question", "question_other")) for e in extra_examples]
    inputs = np.array([_features(text) for text, _ in rows])
    targets = np.eye(len(LABELS))[[LABELS.index(label) for _, label in rows]]
    kernel = inputs @ inputs.T + 0.3 * np.eye(len(rows))
    return Classifier(inputs.T @ np.linalg.solve(kernel, targets))
