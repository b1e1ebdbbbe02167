"""semantic-router, given Relay's encoder and examples."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from routing.router import Intent
from routing.understand.builtin import corpus
from routing.understand.builtin.encoder import Encoder

# It needs an older `tokenizers` than Relay does, so it has a folder of its own, searched last.
FOLDER = Path(sys.prefix) / "semantic-router"
INSTALL = f"pip install --target {FOLDER} semantic-router==1.1.1"

Choose = Callable[[str], tuple[Intent, float]]


def build() -> Choose:
    """A tenth of the examples picks its best aggregation and calibrates it. Then it gets all."""
    sys.path.append(str(FOLDER))
    try:
        from semantic_router import IndexedRouter, Route
        from semantic_router.encoders import DenseEncoder
    except ImportError as error:
        sys.exit(f"{error}. Run `make bench`, or: {INSTALL}")
    logging.getLogger("semantic_router").setLevel(logging.ERROR)

    encoder = Encoder("last_hidden_state")

    def embed(text: str) -> list[float]:
        """The sentence embedding, as the encoder's makers define it."""
        mean = encoder.states(encoder.tokenize(text)).mean(axis=0)
        return (mean / np.linalg.norm(mean)).tolist()

    examples = [(text, label.intent) for text, label in corpus.messages() if label.intent]
    known = {text: embed(text) for text, _ in examples}

    class SameEncoder(DenseEncoder):
        def __call__(self, docs: list[str]) -> list[list[float]]:
            return [known.get(text) or embed(text) for text in docs]

    def router(rows: list[tuple[str, Intent]], **options: Any) -> IndexedRouter:
        routes = [
            Route(name=intent.value, utterances=[text for text, of in rows if of is intent])
            for intent in Intent
        ]
        return IndexedRouter(SameEncoder(name="all-MiniLM-L6-v2"), routes, **options)

    rest = [example for index, example in enumerate(examples) if index % 10]
    texts, intents = zip(*examples[::10], strict=True)
    trials = {name: router(rest, aggregation=name) for name in ("mean", "max", "sum")}
    best = max(trials, key=lambda name: trials[name].fit(texts, intents).accuracy)
    full = router(examples, aggregation=best, calibrator=trials[best].calibrator)
    known.clear()

    def choose(text: str) -> tuple[Intent, float]:
        choice = full(text)
        return Intent(choice.name), choice.confidence

    return choose
