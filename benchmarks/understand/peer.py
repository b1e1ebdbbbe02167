"""semantic-router as its users set it up: a stock encoder, and 200 examples."""

import logging
import random
import sys
from collections.abc import Callable
from pathlib import Path

from integrations.code_index import meaning
from routing.router import Intent
from routing.understand import training

EXAMPLES = 200
# It needs an older `tokenizers` than Relay does, so it has a folder of its own, searched last.
FOLDER = Path(sys.prefix) / "semantic-router"
INSTALL = f"pip install --target {FOLDER} semantic-router==1.1.1"


def build() -> Callable[[str], str]:
    """From a message to its intent."""
    sys.path.append(str(FOLDER))
    try:
        from semantic_router import IndexedRouter, Route
        from semantic_router.encoders import DenseEncoder
    except ImportError as error:
        sys.exit(f"{error}. Run `make bench`, or: {INSTALL}")
    logging.getLogger("semantic_router").setLevel(logging.ERROR)
    meaning.download()
    if (embed := meaning.embedder()) is None:
        sys.exit("The sentence encoder could not be downloaded.")

    class MiniLM(DenseEncoder):
        def __call__(self, docs: list[str]) -> list[list[float]]:
            return [embed(text).tolist() for text in docs]

    chance, names = random.Random(0), [intent.value for intent in Intent]
    shares = [len(range(at, EXAMPLES, len(names))) for at in range(len(names))]
    routes = [
        Route(name=name, utterances=chance.sample(_examples(name), share))
        for name, share in zip(names, shares, strict=True)
    ]
    router = IndexedRouter(MiniLM(name="all-MiniLM-L6-v2"), routes)
    return lambda text: router(text).name


def _examples(intent: str) -> list[str]:
    """Relay's own examples of the intent, less those that are templates."""
    files = sorted((Path(training.__file__).parent / "intents").glob(f"{intent}*.txt"))
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    return [line for line in lines if line.strip() and not set(line) & set("#{|<[")]
