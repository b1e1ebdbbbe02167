"""Whom a thread message is for, judged from who has been talking to whom."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from routing.understand.builtin.corpus import Line
from routing.understand.builtin.features import CUES
from routing.understand.builtin.text import Word
from routing.understand.types import RELAY, ReaderInput, Turn

WINDOW = 8  # Earlier messages that count.
MAX_CHARACTERS = 600
NAMED = 0.98  # A message that calls someone by name is for them.
PENALTY = 15

_SOMEONE = "@"  # Mentioned, but has not spoken here.
_WORD = re.compile(r"(?<![\w@/.-])(@?)(\w+(?:'\w+)?)([,:]?)")
# Names that are also words count only with an "@" before them or a comma or colon after.
_ALSO_WORDS = CUES["manage"] | CUES["modal"] | {"may", "bill", "max", "rob", "pat", "drew", "sue"}
# "Assign it to Bo" and "Bo is away" speak of Bo, not to Bo.
_BEFORE_AN_OBJECT = frozenset((
    "to", "for", "by", "from", "with", "of", "about", "is", "was", "has", "did", "does",
    "tell", "let", "assign", "reassign", "unassign", "add", "remove", "give", "make",
))  # fmt: skip
_AFTER_A_SUBJECT = frozenset({"is", "was", "has", "said", "says", "wants", "needs", "and"})


class _Said(NamedTuple):
    author: str
    to: str  # The person whom it names, or "".
    asks: bool
    words: frozenset[str]


def chance(weights: np.ndarray, request: ReaderInput, evidence: float) -> float:
    """That it is for Relay. `evidence` is what its words add, in log odds."""
    message, thread = _read_all(request)
    if message.to:
        return NAMED if message.to == RELAY else 1 - NAMED
    return float(1 / (1 + np.exp(-(_turn_taking(message, thread) @ weights) - evidence)))


def opens_by_calling_relay(words: list[Word]) -> bool:
    """As in "Relay, not now", and unlike "Relay is slow" or "Relay closed it"."""
    first, second, *_ = (*(word.text for word in words), "", "")
    return first == RELAY.lower() and not (second in _AFTER_A_SUBJECT or second.endswith("ed"))


def _read_all(request: ReaderInput) -> tuple[_Said, list[_Said]]:
    turns = (*request.thread[-WINDOW:], Turn(request.author, request.text))
    speakers = (*(turn.author for turn in turns), RELAY)
    names = {name.lower(): person for person in speakers for name in person.split()[:1]}
    *thread, message = (_read(turn, names) for turn in turns)
    return message, thread


def _turn_taking(message: _Said, thread: list[_Said]) -> np.ndarray:
    """People answer whoever spoke to them. Most signs are 1 for Relay and -1 for anyone else."""
    author = message.author
    heard = [(at, said) for at, said in enumerate(thread) if said.author != author]
    partners = [_partner(thread, at) for at in range(len(thread))]

    def side(person: str) -> int:
        return 0 if person in ("", author) else 1 if person == RELAY else -1

    def latest(people: list[str]) -> int:
        return side(people[-1]) if people else 0

    last = heard[-1][1] if heard else _Said("", "", False, frozenset())
    last_side, others = side(last.author), {said.author for _, said in heard} - {RELAY}
    own = [at for at, said in enumerate(thread) if said.author == author]
    since = [said for at, said in heard if not own or at > own[-1]]
    to_author = [said.author for said in since if said.to == author]
    overlap = {1: 0, -1: 0}
    for _, said in heard[-4:]:
        whose = side(said.author) or -1
        overlap[whose] = max(overlap[whose], len(said.words & message.words))
    opener = thread[0].author if thread else ""
    signs = [
        1,
        not others,
        len(others) > 1,
        not own,
        last_side,
        last_side * (not own),
        last_side * last.asks,
        last_side * (last.to not in ("", author)),
        last_side * (bool(heard) and partners[heard[-1][0]] == author),
        last_side * bool(since),
        latest(to_author),
        latest([said.author for _, said in heard if said.to == author]),
        latest([said.author for at, said in heard if partners[at] == author]),
        latest([thread[at].to for at in own if thread[at].to]),
        latest([partners[at] for at in own]),
        bool(since) and all(said.author != RELAY for said in since),
        bool(since) and all(said.author == RELAY for said in since),
        side(opener) * (not own),
        np.sign(overlap[1] - overlap[-1]),
    ]
    return np.array(signs, dtype=np.float64)


def _partner(thread: list[_Said], at: int) -> str:
    """Whom that message was probably for: the person named, or else the speaker before."""
    said = thread[at]
    for earlier in reversed(thread[: at + 1]):
        if earlier.author != said.author:
            return earlier.author
        if earlier.to:
            return earlier.to
    return ""


def _read(turn: Turn, names: dict[str, str]) -> _Said:
    text = turn.text[:MAX_CHARACTERS].lower().replace("’", "'")
    found = _WORD.findall(text)
    spelt = ["", *(word for _, word, _ in found), ""]
    called = []
    for before, (sign, word, mark), after in zip(spelt, found, spelt[2:], strict=False):
        is_name = sign or (word in names and (mark or word not in _ALSO_WORDS))
        spoken_of = before in _BEFORE_AN_OBJECT or (after in _AFTER_A_SUBJECT and not mark + sign)
        if is_name and not spoken_of and not word.endswith("'s"):
            called.append(names.get(word, _SOMEONE))
    to = RELAY if RELAY in called else next((name for name in called if name != turn.author), "")
    words = frozenset(word[:6] for word in spelt if len(word) > 3 and word not in names)
    return _Said(turn.author, to, "?" in text, words)


def fit(conversations: Sequence[list[Line]]) -> np.ndarray:
    """Logistic regression by Newton's method."""
    cases = [(*_read_all(request), for_relay) for request, for_relay in _cases(conversations)]
    inputs = np.array([_turn_taking(message, thread) for message, thread, _ in cases])
    targets = np.array([for_relay for *_, for_relay in cases])
    weights = np.zeros(inputs.shape[1])
    for _ in range(12):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        slope = inputs.T @ (chances - targets) + PENALTY * weights
        curve = (inputs.T * chances * (1 - chances)) @ inputs + PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return weights.astype(np.float32)


def _cases(conversations: Sequence[list[Line]]) -> Iterator[tuple[ReaderInput, bool]]:
    """Turn-taking is the same for everyone, so each speaker takes a turn at being Relay."""
    random = Random(0)
    for lines in conversations:
        for person in sorted({line.author for line in lines}):
            swap = {person: RELAY, RELAY: person}
            for naming in (0, 0.3, 0.6):  # How often this group says whom it is talking to.
                thread: list[Turn] = []
                for line in lines:
                    author, to = (swap.get(name, name) for name in (line.author, line.addressee))
                    named = to != "all" and random.random() < naming
                    text = f"{to}: {line.text}" if named else line.text
                    joined = any(turn.author == RELAY for turn in thread)
                    if joined and author != RELAY and not named:
                        request = ReaderInput(
                            text=text, author=author, addressed=False, thread=tuple(thread)
                        )
                        yield request, to == RELAY
                    thread.append(Turn(author, text))
