"""Trains the heads from the examples. The same examples give the same heads."""

from collections.abc import Sequence
from tempfile import TemporaryFile

import numpy as np

from routing.understand.builtin import addressee, corpus, corrections, network, phrases
from routing.understand.builtin.corpus import Label
from routing.understand.builtin.encoder import WIDTH, Encoder
from routing.understand.builtin.features import COLUMNS, rows_of
from routing.understand.builtin.heads import Heads
from routing.understand.builtin.text import words_of
from routing.understand.builtin.variations import with_variations

FLAG_SCALE = 4  # A flag is one column against hundreds from the encoder.
SAMPLE = 400  # Messages that set the standard for each column.
UNIT = np.float32(1 / 16)  # Rows are stored as bytes, in steps of this.


def train(encoder: Encoder, messages: Sequence[tuple[str, Label]]) -> Heads:
    varied = list(with_variations(messages))
    targets = np.array([[label is each for each in Label] for _, label, _ in varied], np.float32)
    buckets = [phrases.buckets_of(words_of(text, names)) for text, _, names in varied]

    def encoded(index: int) -> np.ndarray:
        text, _, names = varied[index]
        return rows_of(words_of(text, names), encoder)

    indexes = range(len(varied))
    center, scale = _standard([encoded(index) for index in indexes[:: len(varied) // SAMPLE + 1]])

    # The rows wait in a file: in memory they would add 100 MB to a server that trains as it starts.
    with TemporaryFile() as file:
        lengths = np.zeros(len(varied), dtype=int)
        for index in indexes:
            steps = np.rint((encoded(index) - center) * scale / UNIT).clip(-127, 127)
            file.write(steps.astype(np.int8).tobytes())
            lengths[index] = len(steps)
        starts = np.cumsum(lengths) - lengths

        def stored(index: int) -> np.ndarray:
            file.seek(starts[index] * COLUMNS)
            steps = np.frombuffer(file.read(lengths[index] * COLUMNS), dtype=np.int8)
            return steps.reshape(-1, COLUMNS) * UNIT

        return Heads(
            center=center,
            scale=scale,
            intent=network.fit(stored, lengths, targets),
            phrases=phrases.fit(buckets, targets),
            addressee=addressee.fit(corpus.conversations()),
            whitening=corrections.whitening(map(stored, indexes[::3])),
        )


def _standard(sample: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    rows = np.vstack(sample)
    center, scale = rows.mean(axis=0), 1 / (rows.std(axis=0) + 0.02)
    center[WIDTH:], scale[WIDTH:] = 0, FLAG_SCALE
    return center, scale
