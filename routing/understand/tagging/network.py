"""Runs the fine-tuned model, on one thread."""

import json
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from routing.understand.tagging.encoding import FEATURES, HEADS, MAX_PIECES, Setting, encode, shown
from routing.understand.tagging.pieces import FOLDER
from routing.understand.tagging.words import Word

MODEL = FOLDER / "tagger.onnx"
OVERLAP = 8  # Words that a window shares with each neighbour, on each side of the cut.

Scores = dict[str, np.ndarray]
_ENDS = list(accumulate(len(labels) for labels in HEADS.values()))


class StaleModel(Exception):
    """The model file was trained on other labels than the code has."""


@cache
def session() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Workers run side by side; a pool would only spin.
    options.enable_mem_pattern = False  # It would plan afresh for each length of message.
    loaded = onnxruntime.InferenceSession(
        MODEL,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # Slower than the two steps that it joins.
    )
    trained_on = loaded.get_modelmeta().custom_metadata_map
    if trained_on.get("heads") != json.dumps(HEADS) or trained_on["features"] != json.dumps(
        FEATURES
    ):
        raise StaleModel(f"{MODEL.name} does not match the labels. Run `make train`.")
    return loaded


def score(words: Sequence[Word], setting: Collection[Setting]) -> Scores:
    """Log chances from each head: a row for each word, but for intents one for each window."""
    of_words, of_windows, done = [], [], 0
    for start, end in windows(words):
        encoded = encode(words[start:end], setting)
        features = np.array(encoded.features)[:, None] >> np.arange(len(FEATURES)) & 1
        inputs = {
            "pieces": np.array([encoded.pieces], dtype=np.int64),
            "features": features[None].astype(np.float32),
        }
        outputs = session().run(None, inputs)[0][0]
        kept = end if end == len(words) else end - OVERLAP
        of_words.append(outputs[encoded.firsts[done - start : kept - start]])
        of_windows.append(outputs[0])
        done = kept
    scores = dict(zip(HEADS, np.split(np.concatenate(of_words), _ENDS[:-1], axis=1), strict=True))
    scores["intent"] = np.stack(of_windows)[:, _ENDS[-2] :]
    return {head: _log_softmax(rows) for head, rows in scores.items()}


def windows(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Stretches that fit the model. They overlap, so that each word is read with its context."""
    start = 0
    while True:
        end, room = start, MAX_PIECES - 2
        while end < len(words) and (room := room - len(shown(words[end]))) >= 0:
            end += 1
        yield start, end
        if end == len(words):
            return
        start = end - 2 * OVERLAP


def _log_softmax(rows: np.ndarray) -> np.ndarray:
    rows = rows - rows.max(axis=1, keepdims=True)
    return rows - np.log(np.exp(rows).sum(axis=1, keepdims=True))
