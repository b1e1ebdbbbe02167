"""Whom a thread message is for, judged from who has been talking to whom.

Each earlier turn by someone else is weighed as the one that the message answers.
"""

import math
import re
from typing import NamedTuple

from routing.understand.types import RELAY, ReaderInput, Turn

MAX_TURNS = 8
MAX_CHARACTERS = 600
SURE = 0.98  # A message that calls someone by name is for them.
COMMAND = 3  # In log odds: what it adds that the message reads as ticket work or a run.

# In log odds, set by hand.
WEIGHTS = {
    "turns_ago": -0.35,
    "is_the_last": 0.7,
    "already_answered": -1.0,  # The author has spoken since.
    "names_the_author": 1.5,
    "answers_the_author": 0.8,
    "names_another": -1.0,
    "from_whom_the_author_named": 1.0,
    "from_whom_the_author_answered": 0.5,
    "from_the_opener": 1.0,
    "asks": 0.5,
    "shared_words": 0.8,
}

_SOMEONE = "@"  # Mentioned, but has not spoken here.
_WORD = re.compile(r"(?<![\w@/.-])(@?)(\w+(?:'\w+)?)([,:]?)")
_FILE = re.compile(r"@(?=[\w.-]*/|[\w.-]+\.[a-z]{2,3}\b)")  # "@docs/a.md" is nobody.
# Names that are also words count only with an "@" before them or a comma or colon after.
_ALSO_WORDS = frozenset({"mark", "will", "may", "bill", "max", "rob", "pat", "drew", "sue"})
# "Assign it to Bo" and "Bo is away" speak of Bo, not to Bo.
_BEFORE_AN_OBJECT = frozenset((
    "to", "for", "by", "from", "with", "of", "about", "on", "is", "was", "has", "did", "does",
    "tell", "let", "assign", "reassign", "unassign", "add", "remove", "give", "make", "meant",
    "put",
))  # fmt: skip
_AFTER_A_SUBJECT = frozenset({"is", "was", "has", "said", "says", "wants", "needs", "and"})
_COMMON = frozenset((
    "that", "this", "with", "have", "what", "there", "your", "just", "from", "then", "when", "will",
    "it's", "don't", "dont", "about", "would", "should", "like", "know", "does", "need", "want",
))  # fmt: skip


class _Said(NamedTuple):
    author: str
    to: str  # The person whom it calls by name, or "".
    asks: bool
    words: frozenset[str]


def chance(request: ReaderInput, *, commands: float) -> float:
    """That it is for Relay. `commands` is the chance that it asks for ticket work or a run."""
    # People must mention Relay to be heard at all, so an earlier mention says little.
    earlier = [
        Turn(turn.author, turn.text.replace(f"@{RELAY}", ""))
        for turn in request.thread[-MAX_TURNS:]
    ]
    turns = (*earlier, Turn(request.author, request.text))
    speakers = (*(turn.author for turn in turns), RELAY)
    names = {name.lower(): person for person in speakers for name in person.split()[:1]}
    *thread, message = (_read(turn, names) for turn in turns)
    if message.to == RELAY:
        return SURE
    # In "Bo can take it", the model has read the name as a value.
    if message.to and (commands < 0.9 or request.text.lstrip().startswith("@")):
        return 1 - SURE
    relay = others = 0.0
    for at, said in enumerate(thread):
        if said.author != message.author:
            signs = _signs(message, thread, at)
            weight = math.exp(sum(WEIGHTS[sign] * value for sign, value in signs.items()))
            if said.author == RELAY:
                relay += weight
            else:
                others += weight
    if not thread or not relay:
        return 1 - SURE if others or not thread else 0.5
    relay *= math.exp(COMMAND * commands)
    return min(SURE, max(1 - SURE, relay / (relay + others)))


def _signs(message: _Said, thread: list[_Said], at: int) -> dict[str, float]:
    said, author = thread[at], message.author
    own = [place for place, turn in enumerate(thread) if turn.author == author]
    named = [thread[place].to for place in own if thread[place].to]
    return {
        "turns_ago": sum(turn.author != author for turn in thread[at + 1 :]),
        "is_the_last": at == len(thread) - 1,
        "already_answered": bool(own) and at < own[-1],
        "names_the_author": said.to == author,
        "answers_the_author": not said.to and _partner(thread, at) == author,
        "names_another": said.to not in ("", author),
        "from_whom_the_author_named": named[-1:] == [said.author],
        "from_whom_the_author_answered": bool(own) and _partner(thread, own[-1]) == said.author,
        "from_the_opener": said.author == _asker(thread),
        "asks": said.asks,
        "shared_words": min(2, len(said.words & message.words)),
    }


def _asker(thread: list[_Said]) -> str:
    """Whose matter the thread is about: the one who opened it, or whom most people talk to."""
    votes = [] if thread[0].to else [thread[0].author]
    votes += [to for _, to in dict.fromkeys((said.author, said.to) for said in thread) if to]
    return max(votes, key=votes.count)


def _partner(thread: list[_Said], at: int) -> str:
    """Whom that message was probably for: the person named, or else the speaker before."""
    said = thread[at]
    for place in reversed(range(at + 1)):
        earlier = thread[place]
        if earlier.author != said.author:
            # Someone who joins in after an answer talks to whoever asked.
            joins = all(turn.author != said.author for turn in thread[:place])
            asker = _partner(thread, place) if joins and not earlier.asks else ""
            return asker if asker not in ("", said.author) else earlier.author
        if earlier.to:
            return earlier.to
    return ""


def _read(turn: Turn, names: dict[str, str]) -> _Said:
    text = turn.text[:MAX_CHARACTERS].lower().replace("’", "'")
    text = _FILE.sub("", text)
    found = _WORD.findall(text)
    spelt = ["", *(word for _, word, _ in found), ""]
    called = []
    for before, (sign, word, mark), after in zip(spelt, found, spelt[2:], strict=False):
        is_name = sign or (word in names and (mark or word not in _ALSO_WORDS))
        spoken_of = before in _BEFORE_AN_OBJECT or (after in _AFTER_A_SUBJECT and not mark + sign)
        if is_name and not spoken_of and not word.endswith("'s"):
            called.append(names.get(word, _SOMEONE))
    to = RELAY if RELAY in called else next((name for name in called if name != turn.author), "")
    words = {word[:6] for word in spelt if len(word) > 3 and word not in names.keys() | _COMMON}
    return _Said(turn.author, to, "?" in text, frozenset(words))
