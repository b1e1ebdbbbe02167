"""Titles and comments: the author's own words, in which a word to Relay may hide."""

from collections.abc import Iterator
from dataclasses import dataclass

from routing.understand.grammar.hedges import DOUBT, HEARSAY, IF, LATER, RETRACTION, WHEN, has
from routing.understand.grammar.words import END, QUOTED, SEPARATOR, pattern, skip

_SIGN_OFF = r"(?:,? (?:please|pls|plz)|[,.!] (?:thanks|thank you|thx|ty))[.!?]*+"
_ASIDE = r"[,;()<?!…—]|\.\s|\s-\s|\n"
_VERDICT = r"(?:failed|worked|works(?: now)?|done|already|yesterday|what|i think|only)(?=\s*+\Z)"
_ORDER = (
    r"(?:and|then) (?:close|assign|move|mark|set|archive|delete|label|reopen|make) (?:it|\w+-\d+)"
)
_SYMPTOM = (
    r"fail\w*|crash\w*|br[eo]ak\w*|broken?|errors?|hangs?|freez\w+|slow|times? out|timeouts?|blank"
    r"|\d{3}s?|throws?|wrong|missing|lost|stuck|leaks?|disappears?|\w+n't|not|empty|flickers?"
)
_AWAITED = (
    r"you|we|he|she|they|i (?:say|confirm|tell)|it(?:'s| is)|that|this|@\w+|ci|qa|lunch|standup"
    r"|(?:the )?(?:tests?|build|pr|checks?)"
    r"|(?:\w+ ){1,4}(?:pass(?:es|ed)?|merge[sd]?|approve[sd]?|confirms?|agrees?|lands?|green|ready)"
)
# How a condition ends, whatever word it began with.
_CONSENT = r"(?:agrees|confirms|approves|objects|signs off)(?=[.!]*+\s*+\Z)"
_HEDGE_WORDS = (
    "if unless when whenever once after until before assuming provided tomorrow tonight later"
    " maybe perhaps probably nevermind kidding"
)
_NO_SLIPS = ("i", "f", "hen", "one", "late", "latter", "alter", "provide")


def _slips(word: str) -> Iterator[str]:
    """The word with one letter dropped, doubled, or swapped with the next."""
    for at, letter in enumerate(word):
        before, after = word[:at], word[at + 1 :]
        yield from (before + after, before + letter * 2 + after)
        yield before + after[:1] + letter + after[1:]


_MEANT = {
    slip: word for word in _HEDGE_WORDS.split() for slip in _slips(word) if slip not in _NO_SLIPS
}


@dataclass(frozen=True)
class FreeText:
    value: str
    end: int
    quoted: bool = False
    marked: bool = False  # A colon, or the like, says where it begins.
    taken_back: bool = False  # It ends in "never mind", or the like.


def read_free_text(text: str, original: str, start: int) -> FreeText | None:
    """What stands in quotation marks, or else the rest of the message."""
    if end := skip(QUOTED, text, start):
        value = original[start + 1 : end - 1].strip()
        if skip(rf"{END}|{SEPARATOR}| (?:in|on|for|with|assigned|due) ", text, end) is not None:
            return FreeText(value, end, quoted=True) if value else None
    end = len(text.rstrip())
    if sign_off := pattern(rf"(?:{_SIGN_OFF}){{1,3}}\Z").search(text, max(start, end - 60), end):
        end = sign_off.start()
    words = text[start:end].rstrip()
    if not any(character.isalnum() for character in words):
        return None
    last_words = rf"[,.?!(…—-]\s*+(?:but )?(?:{RETRACTION})[\s.!)]*+\Z"
    return FreeText(
        original[start : start + len(words)],
        start + len(words),
        marked=pattern(r"[:—\n-]\s*+\Z").search(text[max(0, start - 20) : start]) is not None,
        taken_back=pattern(last_words).search(words[-60:]) is not None,
    )


def is_literal(words: str, *, marked: bool) -> bool:
    """Whether words with no quotation marks can only be the title or comment itself.

    "Login fails when the password is empty" describes a fault. "Fixed, if CI agrees" may not.
    """
    words = pattern(r"(?<![\w-])\w++").sub(lambda w: _MEANT.get(w[0].lower(), w[0]), words)
    hedges = f"{IF}|{LATER}|{RETRACTION}|{HEARSAY}|{DOUBT}|{_ORDER}|{_CONSENT}"
    if has(hedges, words) or skip(QUOTED, words, 0):
        return False
    waits = pattern(rf"\b(?:{WHEN})\b").search(words)
    if not marked:
        if has(_VERDICT, words):
            return False
        return not (waits or pattern(_ASIDE).search(words) or skip(r"(?:this|that|it)\b", words, 0))
    if waits is None:
        return True
    return has(_SYMPTOM, words[: waits.start()]) and not has(f"(?:{WHEN}) (?:{_AWAITED})", words)
