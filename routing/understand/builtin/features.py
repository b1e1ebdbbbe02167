"""Turns words into the rows that the intent head reads: one for each of the encoder's tokens."""

from pathlib import Path

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from routing.understand.builtin.encoder import WIDTH, Encoder
from routing.understand.builtin.text import RELAY, Role, Word

MAX_TOKENS = 96
MAX_TOKENS_IN_A_WORD = 6

# Words that do the same job share a flag, so that a rare one gains from the common ones.
_CUE_LINES = (Path(__file__).parent / "examples" / "cues.txt").read_text("utf-8").splitlines()
CUES = {name: frozenset(words.split()) for name, words in (c.split(": ", 1) for c in _CUE_LINES)}
CUE_WORDS = sorted(frozenset().union(*CUES.values()))
_FLAGS = (*CUES, *Role, "opens a sentence", "opens the message", "in a question", "of Relay")
_COLUMN = {flag: column for column, flag in enumerate(_FLAGS)}
_CUE_COLUMNS = {word: [_COLUMN[cue] for cue in CUES if word in CUES[cue]] for word in CUE_WORDS}
_LEAD_INS = CUES["relay"] | CUES["please"] | CUES["greeting"] | {",", "can", "could", "you"}

_BEFORE_A_CALL = CUES["stop"] | CUES["greeting"] | CUES["agree"] | {"?", ",", "@", "`", ":)", "cc"}

COLUMNS = WIDTH + len(_FLAGS)


def rows_of(words: list[Word], encoder: Encoder) -> np.ndarray:
    words = [word if word.role else Word(_respelt(word.text, encoder)) for word in words]
    pieces = [encoder.tokenize(word.text)[:MAX_TOKENS_IN_A_WORD] for word in words]
    ids = [token for piece in pieces for token in piece][:MAX_TOKENS]
    flags = np.repeat(_flags(words), [len(piece) for piece in pieces], axis=0)[:MAX_TOKENS]
    rows = np.zeros((len(ids) + 2, COLUMNS), dtype=np.float32)
    rows[:, :WIDTH] = encoder.states(ids)
    rows[1:-1, WIDTH:] = flags
    return rows


def _respelt(word: str, encoder: Encoder) -> str:
    """A cue word in place of its misspelling, which the encoder would break into fragments."""
    if len(word) < 4 or word in _CUE_COLUMNS or not word.isalpha() or encoder.knows(word):
        return word
    near = process.extractOne(word, CUE_WORDS, scorer=OSA.distance, score_cutoff=1)
    inflected = near and word in (f"{near[0]}s", f"{near[0]}d")
    return near[0] if near and not inflected else word


def _flags(words: list[Word]) -> np.ndarray:
    flags = np.zeros((len(words), len(_FLAGS)), dtype=np.float32)
    flags[:, _COLUMN["of Relay"]] = _only_speaks_of_relay([word.text for word in words])
    start, opening = 0, True
    for at, word in enumerate(words):
        flags[at, _CUE_COLUMNS.get(word.text, [])] = 1
        if word.role:
            flags[at, _COLUMN[word.role]] = 1
        if opening:
            flags[at, _COLUMN["opens a sentence"]] = 1
            flags[at, _COLUMN["opens the message"]] = start == 0
            opening = word.text in _LEAD_INS
        if word.text == "?":
            flags[start : at + 1, _COLUMN["in a question"]] = 1
        if word.text == "?" or word.text in CUES["stop"]:
            start, opening = at + 1, True
    return flags


def _only_speaks_of_relay(words: list[str]) -> bool:
    """Whether its name stands only inside sentences, and never where one calls to someone."""
    padded = [".", *words, "."]
    for before, word, after in zip(padded, words, padded[2:], strict=False):
        closes = after in (".", "?", "!", ",") and before not in CUES["link"]
        if word == RELAY and (before in _BEFORE_A_CALL or closes or after in _LEAD_INS):
            return False
    return True
