"""Trains the heads from the examples. The same examples give the same heads."""

from collections.abc import Sequence

import numpy as np

from routing.understand.builtin import addressee, corpus, corrections, network, phrases
from routing.understand.builtin.corpus import Label
from routing.understand.builtin.encoder import WIDTH, Encoder
from routing.understand.builtin.features import COLUMNS, rows_of
from routing.understand.builtin.heads import Heads
from routing.understand.builtin.text import words_of
from routing.understand.builtin.variations import with_variations

FLAG_SCALE = 4  # A flag is one column against hundreds from the encoder.
UNIT = 1 / 16  # Rows are held as bytes in steps of this, or they would fill 300 MB.
SAMPLE = 400


def train(encoder: Encoder, messages: Sequence[tuple[str, Label]]) -> Heads:
    texts, labels, vocabularies = zip(*with_variations(messages), strict=True)
    worded = list(map(words_of, texts, vocabularies))
    targets = np.array([[label is each for each in Label] for label in labels], dtype=np.float32)
    phrase_weights = phrases.fit([phrases.buckets_of(words) for words in worded], targets)

    sample = np.vstack([rows_of(words, encoder) for words in worded[:: len(worded) // SAMPLE + 1]])
    center, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + 0.02)
    center[WIDTH:], scale[WIDTH:] = 0, FLAG_SCALE
    del sample

    packed, ends = bytearray(), []  # One block, which goes back to the system when it is freed.
    for words in worded:
        steps = np.rint((rows_of(words, encoder) - center) * scale / UNIT)
        packed += steps.clip(-127, 127).astype(np.int8).tobytes()
        ends.append(len(packed) // COLUMNS)
    inputs = np.split(np.frombuffer(packed, dtype=np.int8).reshape(-1, COLUMNS), ends[:-1])
    return Heads(
        center=center,
        scale=scale,
        intent=network.fit(inputs, targets, unit=UNIT),
        phrases=phrase_weights,
        addressee=addressee.fit(corpus.conversations()),
        whitening=corrections.whitening(each * np.float32(UNIT) for each in inputs[::3]),
    )
