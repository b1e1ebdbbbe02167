"""Where grammar settles a word's role, it overrules the tagger. The result is a guess."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from routing.understand.tagging.labels import FREE_TEXT, Role
from routing.understand.tagging.types import Part, spans_of
from routing.understand.tagging.words import NameType, Word

_PLACEHOLDERS = {NameType.TICKET: "KEY", NameType.PERSON: "WHO"}


class Labels:
    """The role of each word of a part."""

    def __init__(self, part: Part) -> None:
        self._part, self.words = part, part.words
        self.roles = [span.role for span in part.spans for _ in span.words]
        self._chances = [span.confidence for span in part.spans for _ in span.words]
        self._changed = False
        self._shape = " ".join(map(_shape, part.words))

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], range]]:
        """Each match outside free text, and its words' places. KEY is a ticket, WHO a person."""
        for found in pattern.finditer(self._shape):
            first, last = (self._shape.count(" ", 0, at) for at in found.span())
            if self.roles[first] not in FREE_TEXT:
                yield found, range(first, last + 1)

    def give(self, places: Iterable[int], role: Role) -> None:
        for at in places:
            if self.roles[at] is not role:
                self.roles[at], self._chances[at], self._changed = role, 0, True

    @property
    def part(self) -> Part:
        if not self._changed:
            return self._part
        message = " " * self.words[0].start + self._part.text
        return replace(self._part, spans=spans_of(message, self.words, self.roles, self._chances))


def whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


def _shape(word: Word) -> str:
    named = (sign for name_type, sign in _PLACEHOLDERS.items() if name_type in word.names)
    return next(named, "_".join(word.spelling.split()) or ";")
