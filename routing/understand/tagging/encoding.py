"""Turns words into what the model takes: word pieces, each with features."""

from collections.abc import Collection, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from routing.router import Intent
from routing.understand.tagging.labels import Kind, Role, Unsupported
from routing.understand.tagging.pieces import FIRST, LAST, pieces_of, work_words
from routing.understand.tagging.words import Form, NameType, Word
from routing.understand.types import QuestionKind

MAX_PIECES = 96  # In one window.


class Setting(StrEnum):
    """What the model sees of the conversation."""

    OVERHEARD = auto()  # The message is not addressed to Relay.
    IN_THREAD = auto()
    AMONG_OTHERS = auto()  # Someone besides Relay and the author has spoken.
    AFTER_RELAY = auto()  # Relay spoke last.
    # Of Relay's last reply.
    ASKED = auto()
    SHOWED_TICKETS = auto()
    SHOWED_RUN = auto()


FEATURES = (*NameType, *Form, *Setting)
# The model's outputs, in order. Intents are read at the first piece, the rest at each word.
HEADS: dict[str, tuple[str, ...]] = {
    "role": tuple(Role),
    "kind": tuple(Kind),
    "start": ("goes_on", "starts"),
    "question_kind": tuple(QuestionKind),
    "unsupported": tuple(Unsupported),
    "intent": tuple(Intent),
}

_FEATURE_AT = {feature: at for at, feature in enumerate(FEATURES)}
# How these are spelt says nothing, so the model sees one word for each.
_STAND_INS = {
    NameType.TICKET: "ticket",
    NameType.LINK: "link",
    NameType.RELAY: "relay",
    NameType.VERSION: "version",
}


class Encoded(NamedTuple):
    pieces: list[int]
    features: list[int]  # For each piece, a bit for each of FEATURES.
    firsts: list[int]  # Where each word's first piece is.


def shown(word: Word) -> tuple[int, ...]:
    if Form.BLOCK in word.forms:
        return pieces_of("code" if word.text.startswith("`") else "quote")
    if Form.EMOJI in word.forms:
        return pieces_of("*")
    for name_type, stand_in in _STAND_INS.items():
        if name_type in word.names and NameType.NUMBER not in word.names:
            return pieces_of(stand_in)
    # With a colleague called Mark, "mark it done" must still be read as it stands.
    is_word = Form.MENTION not in word.forms and word.spelling in work_words()
    if NameType.PERSON in word.names and not is_word:
        return pieces_of("john")
    return pieces_of("|" if word.spelling == "\n" else word.spelling)


def encode(words: Sequence[Word], setting: Collection[Setting]) -> Encoded:
    everywhere = sum(1 << _FEATURE_AT[feature] for feature in setting)
    encoded = Encoded([FIRST], [everywhere], [])
    for word in words:
        pieces = shown(word)
        own = sum(1 << _FEATURE_AT[feature] for feature in (*word.names, *word.forms))
        encoded.firsts.append(len(encoded.pieces))
        encoded.pieces.extend(pieces)
        encoded.features.extend([own | everywhere] * len(pieces))
    encoded.pieces.append(LAST)
    encoded.features.append(everywhere)
    return encoded
