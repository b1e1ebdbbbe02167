"""Code and questions as the same index terms: identifiers are split, and words are stemmed."""

import re
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

MAX_WORD_LENGTH = 60
WORD = re.compile(r"\w+")
QUOTED = re.compile(r"`([^`\n]{2,80})`|[\"“]([^\"“”\n]{3,80})[\"”]")
PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+")
IDENTIFIER = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
# Code is named for who does a thing ("hasher", "logger"), and people ask what is done.
DOER = re.compile(r"(?<=[a-z]{2}([gnp]))\1er$|(?<=[a-z]{4})[eo]r$")
# English grammar, which says nothing about where an answer is.
STOP_WORDS = frozenset(
    WORD.findall(
        """
        a about again also an and any anybody anyone anything anywhere are aren as at be because
        been being between but by can could did didn do does doesn doing don each for from had has
        have here how i if in into is isn it its just me might much must my of on or our over please
        pls rather s should so some someone something somewhere still such t than thanks that the
        their them then there these they this those through to too us very via was we were what
        whats when where wheres whether which while who whos why will with within would you your
        """
    )
)

# How people ask for a place, as against what they look for.
ASKING = re.compile(
    r"\b(?:(?:defined|declared|implemented|located|lives?|handled|set|kept)(?=\W*$| in\b)"
    r"|(?:which|what) files?|(?:show|tell) me|codebase|explain|(?:who|what) (?:calls|uses)"
    r"|do we (?:support|have|use)|how many times)\b",
    re.IGNORECASE,
)

_stemmer = (
    TextAnalyzerBuilder(Tokenizer.raw())
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def terms(text: str) -> list[str]:
    """ "getTaxRates" gives get, tax and rate."""
    return [term for word in WORD.findall(text) for term in _terms_of(word)]


def unsplit(text: str) -> list[str]:
    """Each word in mixed case as one term, since people type "PagerDuty" as "pagerduty"."""
    mixed = (word for word in WORD.findall(text) if "_" not in word and is_identifier(word))
    return [term for word in dict.fromkeys(mixed) for term in _terms_of(word.lower())]


def held_terms(text: str) -> set[str]:
    """Every term by which the text can be found."""
    return {*terms(text), *unsplit(text)}


def asked_terms(question: str) -> list[str]:
    return terms(ASKING.sub(" ", question)) or terms(question)


def whole_name(name: str) -> str:
    """The same for `tax_rate`, `TaxRate` and `TAX_RATE`."""
    return name.replace("_", "").lower()


def is_identifier(word: str) -> bool:
    return bool(IDENTIFIER.search(word))


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if len(word) > MAX_WORD_LENGTH:
        return ()
    parts = PART.findall(word) if word.isascii() or is_identifier(word) else [word]
    stems = (_stemmer.analyze(part) for part in parts if part.lower() not in STOP_WORDS)
    return tuple(DOER.sub("", stem) for found in stems for stem in found)
