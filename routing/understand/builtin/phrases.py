"""A linear head over words and short phrases. Its errors differ from the network's."""

import zlib
from collections.abc import Sequence

import numpy as np

from routing.understand.builtin.network import softmax
from routing.understand.builtin.text import Word

BUCKETS = 2**16
LONGEST = 3
STEPS, RATE, MOMENTUM, PENALTY = 60, 1.0, 0.8, 0.01


def buckets_of(words: list[Word]) -> np.ndarray:
    spelt = ["^", *(word.text for word in words), "$"]
    phrases = {
        " ".join(spelt[start : start + length])
        for length in range(1, LONGEST + 1)
        for start in range(len(spelt) - length + 1)
    }
    return np.array(sorted({zlib.crc32(each.encode()) % BUCKETS for each in phrases}), np.int32)


def logits_of(weights: np.ndarray, buckets: np.ndarray) -> np.ndarray:
    return weights[buckets].sum(axis=0) / len(buckets) ** 0.5


def fit(messages: Sequence[np.ndarray], targets: np.ndarray) -> np.ndarray:
    """Penalised logistic regression. A common phrase takes smaller steps than a rare one."""
    sizes = np.array([len(buckets) for buckets in messages])
    buckets, starts = np.concatenate(messages), np.cumsum(sizes) - sizes
    shares = sizes**-0.5
    counts = np.bincount(buckets, np.repeat(shares, sizes), BUCKETS) + PENALTY
    weights = np.zeros((targets.shape[1], BUCKETS))
    speed = np.zeros_like(weights)
    for _ in range(STEPS):
        logits = np.array([np.add.reduceat(row[buckets], starts) * shares for row in weights])
        errors = (softmax(logits.T) - targets).T * shares
        slope = np.array([np.bincount(buckets, np.repeat(row, sizes), BUCKETS) for row in errors])
        speed = MOMENTUM * speed - RATE * (slope + PENALTY * weights) / counts
        weights += speed
    return weights.T.astype(np.float32)
