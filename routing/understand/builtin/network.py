"""The intent head: a small convolutional network over the encoder's token states.

Each token is narrowed, then read with its two neighbours and the mean of the message. Only the
strongest response of each detector counts, so one asking phrase outweighs any amount of background.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

NARROW, DETECTORS = 128, 256
EPOCHS, BATCH = 7, 64
LEARNING_RATE, WEIGHT_DECAY, WARM_UP_STEPS = 3e-3, 0.3, 50
DROP_COLUMNS, DROP_TOKENS, DROP_POOLED = 0.3, 0.1, 0.3
LABEL_SMOOTHING = 0.03

Weights = dict[str, np.ndarray]


class Pass(NamedTuple):
    """What one batch leaves at each layer. Shapes start with (message, token)."""

    rows: np.ndarray
    share: np.ndarray  # 1/n for each of a message's n tokens, and 0 for padding.
    narrow: np.ndarray
    windows: np.ndarray
    responses: np.ndarray
    pooled: np.ndarray
    logits: np.ndarray


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def logits_of(weights: Weights, rows: np.ndarray) -> np.ndarray:
    return forward(weights, rows[None], np.ones((1, len(rows), 1), np.float32)).logits[0]


def forward(
    weights: Weights, rows: np.ndarray, mask: np.ndarray, kept: np.ndarray | float = 1.0
) -> Pass:
    share = mask / mask.sum(axis=1, keepdims=True)
    narrow = np.maximum(_times(rows, weights["narrow"]) + weights["narrow_bias"], 0) * mask
    windows = np.zeros((*mask.shape[:2], 4, NARROW), dtype=narrow.dtype)
    windows[:, 1:, 0], windows[:, :, 1], windows[:, :-1, 2] = narrow[:, :-1], narrow, narrow[:, 1:]
    windows[:, :, 3] = (narrow * share).sum(axis=1, keepdims=True)
    windows = windows.reshape(*mask.shape[:2], -1)
    responses = np.maximum(_times(windows, weights["detect"]), 0) * mask
    pooled = np.hstack([responses.max(axis=1), (responses * share).sum(axis=1)]) * kept
    logits = pooled @ weights["label"] + weights["label_bias"]
    return Pass(rows, share, narrow, windows, responses, pooled, logits)


def gradients(weights: Weights, done: Pass, targets: np.ndarray, kept: np.ndarray) -> Weights:
    """Of the mean cross-entropy. Each local name is the gradient at that layer."""
    logits = (softmax(done.logits) - targets) / len(targets)
    pooled = (logits @ weights["label"].T * kept)[:, None]
    strongest = done.responses == done.responses.max(axis=1, keepdims=True)
    responses = strongest * pooled[..., :DETECTORS] + done.share * pooled[..., DETECTORS:]
    responses *= done.responses > 0
    windows = _times(responses, weights["detect"].T).reshape(*responses.shape[:2], 4, NARROW)
    narrow = windows[:, :, 1] + done.share * windows[:, :, 3].sum(axis=1, keepdims=True)
    narrow[:, :-1] += windows[:, 1:, 0]
    narrow[:, 1:] += windows[:, :-1, 2]
    narrow *= done.narrow > 0
    return {
        "narrow": _flat(done.rows).T @ _flat(narrow),
        "narrow_bias": narrow.sum(axis=(0, 1)),
        "detect": _flat(done.windows).T @ _flat(responses),
        "label": done.pooled.T @ logits,
        "label_bias": logits.sum(axis=0),
    }


def initial(columns: int, labels: int, random: np.random.Generator) -> Weights:
    def matrix(inputs: int, outputs: int, scale: float) -> np.ndarray:
        return random.standard_normal((inputs, outputs), dtype=np.float32) * (scale / inputs**0.5)

    return {
        "narrow": matrix(columns, NARROW, 0.5),
        "narrow_bias": np.zeros(NARROW, dtype=np.float32),
        "detect": matrix(4 * NARROW, DETECTORS, 1),
        "label": matrix(2 * DETECTORS, labels, 0.1),
        "label_bias": np.zeros(labels, dtype=np.float32),
    }


def fit(rows_at: Callable[[int], np.ndarray], lengths: np.ndarray, targets: np.ndarray) -> Weights:
    """AdamW from a fixed seed. Each message's rows are asked for when its batch comes."""
    random = np.random.default_rng(0)
    weights = initial(rows_at(0).shape[1], targets.shape[1], random)
    targets = targets * (1 - LABEL_SMOOTHING) + LABEL_SMOOTHING / targets.shape[1]
    means = {name: np.zeros_like(each) for name, each in weights.items()}
    squares = {name: np.zeros_like(each) for name, each in weights.items()}
    batches = [batch for _ in range(EPOCHS) for batch in _batches(lengths, random)]
    for step, batch in enumerate(batches, start=1):
        rows, mask = _padded([rows_at(index) for index in batch])
        rows *= _dropout((len(batch), 1, rows.shape[2]), DROP_COLUMNS, random)
        rows[random.random(rows.shape[:2]) < DROP_TOKENS] = 0
        kept = _dropout((len(batch), 2 * DETECTORS), DROP_POOLED, random)
        done = forward(weights, rows, mask, kept)
        rate = LEARNING_RATE * min(step / WARM_UP_STEPS, 1 - step / len(batches))
        for name, gradient in gradients(weights, done, targets[batch], kept).items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.01 * (gradient**2 - squares[name])
            weights[name] *= 1 - rate * WEIGHT_DECAY
            weights[name] -= rate * means[name] / (np.sqrt(squares[name]) + 1e-6)
    return weights


def _batches(lengths: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Messages of about one length go together, so that little time is spent on padding."""
    order = np.argsort(lengths * random.uniform(0.8, 1.2, len(lengths)))
    batches = np.array_split(order, max(1, len(order) // BATCH))
    return [batches[index] for index in random.permutation(len(batches))]


def _padded(messages: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    longest = max(map(len, messages))
    rows = np.zeros((len(messages), longest, messages[0].shape[1]), dtype=np.float32)
    mask = np.zeros((len(messages), longest, 1), dtype=np.float32)
    for index, message in enumerate(messages):
        rows[index, : len(message)], mask[index, : len(message)] = message, 1
    return rows, mask


def _dropout(shape: tuple[int, ...], rate: float, random: np.random.Generator) -> np.ndarray:
    return (random.random(shape, dtype=np.float32) >= rate) / np.float32(1 - rate)


def _flat(array: np.ndarray) -> np.ndarray:
    return array.reshape(-1, array.shape[-1])


def _times(array: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """One large product, which is several times quicker than numpy's one for each message."""
    return (_flat(array) @ matrix).reshape(*array.shape[:-1], -1)
