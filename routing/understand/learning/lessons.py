"""A workspace's corrections pull the messages that resemble them towards their intent.

Nothing is trained: a message is compared with each lesson, by the words that they share.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from routing.router import Intent
from routing.understand.assembly import english
from routing.understand.tagging.pieces import work_words
from routing.understand.tagging.spotter import spot
from routing.understand.tagging.words import NameType
from routing.understand.vocabulary import Vocabulary

UNRELATED = 0.45  # Messages less alike than this have no pull on each other.
ALIKE = 0.75  # From here on, a lesson outweighs the model.
MAX_LENGTH = 1000
FUNCTION_WORD, COMMON_WORD, OWN_WORD = 0.3, 1.0, 2.0  # A team's own words say the most.


@dataclass(frozen=True)
class Taught:
    """A message of the workspace's own, with the intent that its people gave it."""

    text: str
    intent: Intent
    addressed: bool = True


class Lessons:
    def __init__(self, taught: Sequence[Taught] = ()) -> None:
        self._lessons = [(_weights(each.text), each.intent) for each in taught]

    def applied(self, text: str, chances: dict[Intent, float]) -> dict[Intent, float]:
        """The same object, if no lesson is like the text."""
        own = _weights(text) if self._lessons else {}
        pulls: dict[Intent, float] = defaultdict(float)
        for weights, intent in self._lessons:
            likeness = sum(own[word] * weights[word] for word in own.keys() & weights)
            pulls[intent] = max(pulls[intent], likeness - UNRELATED)
        if (strongest := max(pulls.values(), default=0)) <= 0:
            return chances
        share = min(1, strongest / (ALIKE - UNRELATED))
        votes = {intent: pulls[intent] ** 4 for intent in Intent}  # The nearest lesson prevails.
        total = sum(votes.values())
        return {one: (1 - share) * chances[one] + share * votes[one] / total for one in Intent}


def _weights(text: str) -> dict[str, float]:
    """Of length 1. No workspace's names are used, so a lesson holds when those change."""
    weights = {}
    for word in spot(text[:MAX_LENGTH], Vocabulary()):
        if shape := word.names.keys() & {NameType.TICKET, NameType.LINK, NameType.NUMBER}:
            weights[f"<{min(shape)}>"] = COMMON_WORD
        elif word.spelling in english.FUNCTION:
            weights[word.spelling] = FUNCTION_WORD
        elif not english.is_mark(word):
            common = word.spelling in work_words()
            weights[word.spelling.removesuffix("s")] = COMMON_WORD if common else OWN_WORD
    length = sqrt(sum(weight**2 for weight in weights.values()))
    return {word: weight / length for word, weight in weights.items()}
