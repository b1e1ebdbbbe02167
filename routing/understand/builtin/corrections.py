"""A workspace's own examples, as a small head on top of the stock one.

It is a kernel classifier whose scores add to the stock head's. Each example pulls the messages
that resemble it towards its intent, and leaves all others as they were.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from routing.understand.builtin.encoder import WIDTH
from routing.understand.builtin.network import softmax

UNRELATED = 0.25  # Messages less alike than this have no pull on each other.
PENALTY = 0.004
STEPS = 300


def gist(rows: np.ndarray) -> np.ndarray:
    """Without the flags, which change when the workspace gains a repo or an action."""
    return rows[:, :WIDTH].mean(axis=0)


def whitening(messages: Iterable[np.ndarray]) -> np.ndarray:
    """A matrix that discounts what all messages share, so that likeness means the same words."""
    means = np.array([gist(rows) for rows in messages])
    spreads, directions = np.linalg.eigh(means.T @ means / len(means))
    return directions / np.sqrt(spreads.clip(0) + 0.1 * spreads.mean())


class Corrections:
    def __init__(
        self,
        whitening: np.ndarray,
        gists: Sequence[np.ndarray],
        logits: np.ndarray,
        allowed: np.ndarray,
    ) -> None:
        """For each example: its gist, the stock logits, and which labels would be right."""
        self._whitening = whitening
        self._points = self._place(np.array(gists))
        kernel = self._likeness(self._points)
        targets = softmax(np.where(allowed, logits, -np.inf))
        rates = 1 / kernel.sum(axis=1, keepdims=True)  # Near-duplicates share their step.
        self._pulls = np.zeros_like(logits)
        for _ in range(STEPS):
            error = targets - softmax(logits + kernel @ self._pulls)
            self._pulls += 2 * rates * (error - PENALTY * self._pulls)

    def shift(self, message_gist: np.ndarray) -> np.ndarray:
        return self._likeness(self._place(message_gist)) @ self._pulls

    def _place(self, gists: np.ndarray) -> np.ndarray:
        points = gists @ self._whitening
        return points / np.linalg.norm(points, axis=-1, keepdims=True)

    def _likeness(self, points: np.ndarray) -> np.ndarray:
        return ((points @ self._points.T - UNRELATED) / (1 - UNRELATED)).clip(0)
