"""Finding tickets by their words, whatever the case and accents."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from integrations.tracker.values import Ticket

MAX_WORDS = 8  # Of a loose description. Each may cost a call.
DESCRIPTION_WEIGHT = 0.4  # A word in the title counts 1.

_ACCENTS = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ing|ed|ies|es|e|y)$|(?<=[a-z]{2}[^s])s$")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize(
        "NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower()))
    )


def words_in(text: str) -> list[str]:
    # An underscore is escaped in Markdown, so it separates words.
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text.lower()))


def stems_in(text: str) -> list[str]:
    """The longest words without their English endings, so that "searching" finds "search"."""
    words = words_in(text)
    stems = dict.fromkeys(
        _ENDING.sub("", word) for word in words if len(word) > 1 or len(words) == 1
    )
    return sorted(stems, key=len, reverse=True)[:MAX_WORDS]


def searchable(ticket: Ticket) -> str:
    return fold(f"{ticket.title}\n{ticket.description}")


def ranked(tickets: Collection[Ticket], stems: Sequence[str]) -> list[Ticket]:
    """Those in which a word starts with a stem, best first. Rare words count most."""
    # Scripts without spaces have no starts of words to look for.
    starts = [
        re.compile(("(?<![a-z0-9])" if stem.isascii() else "") + re.escape(stem))
        for stem in map(fold, stems)
    ]

    def weights(ticket: Ticket) -> dict[int, float]:
        title, description = fold(ticket.title), fold(ticket.description)
        return {
            index: 1 if in_title else DESCRIPTION_WEIGHT
            for index, start in enumerate(starts)
            if (in_title := start.search(title)) or start.search(description)
        }

    hits = [(ticket, found) for ticket in tickets if (found := weights(ticket))]
    counts = Counter(index for _, found in hits for index in found)
    rarity = {index: math.log(1 + len(hits) / count) for index, count in counts.items()}

    def score(hit: tuple[Ticket, dict[int, float]]) -> tuple[float, bool]:
        return sum(rarity[index] * weight for index, weight in hit[1].items()), hit[0].is_open

    return [ticket for ticket, _ in sorted(hits, key=score, reverse=True)]
