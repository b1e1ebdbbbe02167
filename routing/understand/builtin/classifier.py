"""Puts the heads together: what the words ask for, and whether they ask it of Relay."""

import threading
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from routing.router import Intent
from routing.understand.builtin import addressee, corpus, network, phrases
from routing.understand.builtin.corpus import Label
from routing.understand.builtin.corrections import Corrections, gist
from routing.understand.builtin.encoder import Encoder, shared_encoder
from routing.understand.builtin.features import rows_of
from routing.understand.builtin.heads import Heads, cached
from routing.understand.builtin.text import Role, Word, words_of
from routing.understand.builtin.training import train
from routing.understand.builtin.types import Example, Scores
from routing.understand.types import RELAY, ReaderInput

# How the two heads' scores add up. Their sum sets how sure the model is, and was calibrated.
NETWORK_SHARE, PHRASES_SHARE = 0.8, 0.35
# The examples hold far more talk among people than a message addressed to Relay is likely to be.
IGNORE_WHEN_ADDRESSED = 0.5
# They hold far fewer asides than a thread does, above all once a colleague has spoken in it.
ASIDE_WHEN_ALONE, ASIDE_IN_COMPANY = 2, 40
# Log odds that an unaddressed message is for Relay, added by what it says.
ASKS_RELAYS_WORK, SURELY_ASKS, SOUNDS_LIKE_TALK = 2.5, 1.5, -0.5

Chances = dict[Intent, float]
REQUESTS = (Intent.QUESTION, Intent.CODE_TASK, Intent.PM_ACTION, Intent.RUN_ACTION)
# What "try again" means with no earlier request to go by: nothing sure enough to act on.
_UNKNOWN_REQUEST = dict(zip(REQUESTS, (0.15, 0.55, 0.12, 0.18), strict=True))
_ADDRESSED = {Label.IGNORE: IGNORE_WHEN_ADDRESSED, Label.ASIDE: 0}

_loading = threading.Lock()


class Classifier:
    def __init__(
        self, encoder: Encoder, heads: Heads, extra_examples: Sequence[Example] = ()
    ) -> None:
        self._encoder, self._heads = encoder, heads
        self._corrections = self._learn(extra_examples) if extra_examples else None

    def classify(self, request: ReaderInput) -> Scores:
        words = words_of(request.text, request.vocabulary)
        labels = self._labels(words, _priors(request))
        # Most messages say what they want, and then the thread is not worth encoding.
        earlier = self._earlier(request) if labels[Label.FOLLOW_UP] > 0.05 else _UNKNOWN_REQUEST
        intents = _intents(labels, follow_up=earlier)
        if request.addressed or not request.thread:
            # "Relay: not now" asks for nothing, and is still meant for it.
            called = addressee.opens_by_calling_relay(words)
            to_relay = max(1 - intents[Intent.IGNORE], addressee.NAMED * called)
        else:
            evidence = _evidence(request, labels, words)
            to_relay = addressee.chance(self._heads.addressee, request, evidence)
            intents = {intent: chance * to_relay for intent, chance in intents.items()}
            intents[Intent.IGNORE] += 1 - to_relay
        return Scores(
            intents=dict(sorted(intents.items(), key=lambda item: -item[1])),
            to_relay=to_relay,
            needs_repo=labels[Label.QUESTION_CODE] > labels[Label.QUESTION_OTHER],
            known_language=labels[Label.FOREIGN] < 0.5,
        )

    def _labels(self, words: list[Word], priors: dict[Label, float]) -> dict[Label, float]:
        message_gist, logits = self._stock(words)
        if self._corrections:
            logits += self._corrections.shift(message_gist)
        odds = dict(zip(Label, network.softmax(logits).tolist(), strict=True))
        for label, prior in priors.items():
            odds[label] *= prior
        if _in_another_script(words):
            odds[Label.FOREIGN] += 100
        total = sum(odds.values())
        return {label: each / total for label, each in odds.items()}

    def _stock(self, words: list[Word]) -> tuple[np.ndarray, np.ndarray]:
        rows = self._heads.standardised(rows_of(words, self._encoder))
        logits = NETWORK_SHARE * network.logits_of(self._heads.intent, rows)
        logits += PHRASES_SHARE * phrases.logits_of(self._heads.phrases, phrases.buckets_of(words))
        return gist(rows), logits

    def _earlier(self, request: ReaderInput) -> Chances:
        """The intent of the last request that Relay replied to."""
        turns = request.thread[-addressee.WINDOW :]
        for turn, reply in reversed(list(pairwise(turns))):
            if turn.author != RELAY and reply.author == RELAY:
                labels = self._labels(words_of(turn.text, request.vocabulary), _ADDRESSED)
                intents = _intents(labels, follow_up={})
                if (asked := sum(intents[intent] for intent in REQUESTS)) > 0.5:
                    return {intent: intents[intent] / asked for intent in REQUESTS}
        return _UNKNOWN_REQUEST

    def _learn(self, examples: Sequence[Example]) -> Corrections:
        read = [self._stock(words_of(each.text, corpus.VOCABULARY)) for each in examples]
        allowed = [[label.intent is each.intent for label in Label] for each in examples]
        gists, logits = zip(*read, strict=True)
        return Corrections(self._heads.whitening, gists, np.array(logits), np.array(allowed))


def _priors(request: ReaderInput) -> dict[Label, float]:
    """How much likelier some labels are here than among the examples."""
    if request.addressed:
        return _ADDRESSED
    speakers = {turn.author for turn in request.thread[-addressee.WINDOW :]}
    alone = speakers <= {RELAY, request.author}
    return {Label.ASIDE: ASIDE_WHEN_ALONE if alone else ASIDE_IN_COMPANY}


def _intents(labels: dict[Label, float], *, follow_up: Chances) -> Chances:
    intents = dict.fromkeys(Intent, 0.0)
    for label, chance in labels.items():
        if intent := label.intent:
            intents[intent] += chance
    intents[Intent.IGNORE] += labels[Label.ASIDE]
    for intent in REQUESTS:
        intents[intent] += labels[Label.FOLLOW_UP] * follow_up.get(intent, 0)
        intents[intent] += labels[Label.FOREIGN] / len(REQUESTS)
    return intents


def _evidence(request: ReaderInput, labels: dict[Label, float], words: list[Word]) -> float:
    """Relay's to take: orders for tracker or actions, questions on what it knows, corrections."""
    roles = {word.role for word in words}
    names_work = Role.REPO in roles or Word("ticket") in words
    relays_work = (
        labels[Label.PM_ACTION]
        + labels[Label.RUN_ACTION] * (Role.ACTION in roles)
        + (labels[Label.QUESTION_CODE] + labels[Label.QUESTION_OTHER]) * names_work
        + labels[Label.FOLLOW_UP] * (request.thread[-1].author == RELAY)
    )
    asks = sum(chance for label, chance in labels.items() if label.intent in REQUESTS)
    talk = labels[Label.IGNORE] + labels[Label.ASIDE]
    # Cubed, so that only words which leave little doubt can outweigh whose turn it is.
    return ASKS_RELAYS_WORK * relays_work + SURELY_ASKS * asks**3 + SOUNDS_LIKE_TALK * talk


def _in_another_script(words: list[Word]) -> bool:
    """The encoder has few tokens for letters beyond Latin, so it cannot be asked about them."""
    letters = [letter for word in words[1:] for letter in word.text if letter.isalpha()]
    return sum(letter > "\u024f" for letter in letters) > len(letters) / 2


def load(cache_dir: Path, extra_examples: Sequence[Example] = ()) -> Classifier:
    """Raises ModelUnavailable. The first call with an empty `cache_dir` trains the heads."""
    with _loading:
        encoder, heads = _stock_model(Path(cache_dir))
    return Classifier(encoder, heads, extra_examples)


@cache
def _stock_model(cache_dir: Path) -> tuple[Encoder, Heads]:
    # The matrices are small: more threads only spin, and take the cores from other messages.
    threadpool_limits(1, "blas")
    encoder = shared_encoder()
    return encoder, cached(cache_dir, lambda: train(encoder, corpus.messages()))
