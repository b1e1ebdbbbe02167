"""Trains the heads from the examples. The same examples give the same heads."""

from collections.abc import Sequence

import numpy as np

from routing.understand.builtin import addressee, corpus, corrections, network
from routing.understand.builtin.corpus import Label
from routing.understand.builtin.encoder import WIDTH, Encoder
from routing.understand.builtin.features import COLUMNS, rows_of
from routing.understand.builtin.heads import Heads
from routing.understand.builtin.text import words_of
from routing.understand.builtin.variations import with_variations

FLAG_SCALE = 4  # A flag is one column against hundreds from the encoder.
UNIT = 1 / 16  # Rows are held as bytes in steps of this, or they would fill 500 MB.
SAMPLE = 400


def train(encoder: Encoder, messages: Sequence[tuple[str, Label]] | None = None) -> Heads:
    texts, labels, vocabularies = zip(*with_variations(messages or corpus.messages()), strict=True)

    def rows(index: int) -> np.ndarray:
        return rows_of(words_of(texts[index], vocabularies[index]), encoder)

    sample = np.vstack([rows(index) for index in range(0, len(texts), len(texts) // SAMPLE + 1)])
    center, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + 0.02)
    center[WIDTH:], scale[WIDTH:] = 0, FLAG_SCALE
    del sample

    packed, ends = bytearray(), []  # One block, which goes back to the system when it is freed.
    for index in range(len(texts)):
        steps = np.rint((rows(index) - center) * scale / UNIT)
        packed += steps.clip(-127, 127).astype(np.int8).tobytes()
        ends.append(len(packed) // COLUMNS)
    inputs = np.split(np.frombuffer(packed, dtype=np.int8).reshape(-1, COLUMNS), ends[:-1])
    targets = np.array([[label is each for each in Label] for label in labels], dtype=np.float32)
    return Heads(
        center=center,
        scale=scale,
        intent=network.fit(inputs, targets, unit=UNIT),
        addressee=addressee.fit(corpus.conversations()),
        whitening=corrections.whitening(each * np.float32(UNIT) for each in inputs[::3]),
    )
