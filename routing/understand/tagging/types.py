"""What the tagger gives: a message cut into parts, and each part into spans with a role."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from routing.router import Intent
from routing.understand.tagging.labels import Kind, Role, Unsupported
from routing.understand.tagging.words import NameType, Word
from routing.understand.types import QuestionKind


@dataclass(frozen=True, kw_only=True)
class Phrase:
    """Words that stand together."""

    words: tuple[Word, ...]
    text: str  # As typed.

    @property
    def spelling(self) -> str:
        return " ".join(word.spelling for word in self.words)

    def names(self, name_type: NameType) -> list[str]:
        """The names of that type, in order, each once."""
        found = (word.names[name_type] for word in self.words if name_type in word.names)
        return list(dict.fromkeys(found))


@dataclass(frozen=True, kw_only=True)
class Span(Phrase):
    role: Role
    confidence: float = 1  # In the role of its least certain word.


@dataclass(frozen=True, kw_only=True)
class Part(Phrase):
    """One request, or a stretch of other talk."""

    kind: Kind
    spans: tuple[Span, ...]  # Every word is in one. Those with Role.NONE are here too.
    confidence: float = 1  # In its kind.
    question_kind: QuestionKind | None = None  # Of a QUESTION.
    unsupported: Unsupported | None = None  # Of a CANNOT.

    def having(self, *roles: Role) -> list[Span]:
        return [span for span in self.spans if span.role in roles]


@dataclass(frozen=True, kw_only=True)
class Tagging:
    parts: tuple[Part, ...]  # Every word is in one. A message with no words has none.
    # The chance of each, for the message's first request. They add up to 1.
    intents: dict[Intent, float]
    to_relay: float = 1

    @property
    def intent(self) -> Intent:
        return max(self.intents, key=self.intents.__getitem__)

    @property
    def words(self) -> list[Word]:
        return [word for part in self.parts for word in part.words]


def text_of(message: str, words: Sequence[Word]) -> str:
    return message[words[0].start : words[-1].end]


def spans_of(
    message: str, words: Sequence[Word], roles: Sequence[Role], chances: Sequence[float]
) -> tuple[Span, ...]:
    """Each run of words with one role."""
    spans = []
    for role, run in groupby(range(len(words)), key=roles.__getitem__):
        places = list(run)
        said = tuple(words[at] for at in places)
        confidence = min(chances[at] for at in places)
        spans.append(
            Span(words=said, text=text_of(message, said), role=role, confidence=confidence)
        )
    return tuple(spans)
