"""One command within a message, and the free text that may end it."""

from dataclasses import dataclass, field

from integrations.operations import Operation
from routing.understand.grammar.hedges import hides_a_hedge
from routing.understand.grammar.words import END, QUOTED, SEPARATOR, pattern, skip

_SIGN_OFF = r"(?:,? (?:please|pls|plz)|[,.!] (?:thanks|thank you|thx|ty))[.!?]*+"
_ORDER = (
    r"(?:and|then) (?:close|assign|move|mark|set|archive|delete|label|reopen|make) (?:it|\w+-\d)"
)


@dataclass(frozen=True, kw_only=True)
class Clause:
    end: int
    operations: tuple[Operation, ...] = ()
    action: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    repo: str = ""
    tell: tuple[str, ...] = ()
    literal: bool = True  # False when some of its words could be read another way.
    ambiguous: bool = False  # It could as well be about code: "delete it".


@dataclass(frozen=True)
class FreeText:
    value: str
    end: int
    quoted: bool
    literal: bool


def free_text(text: str, original: str, start: int) -> FreeText | None:
    """A title or comment: what stands in quotation marks, or else the rest of the message."""
    if end := skip(QUOTED, text, start):
        value = original[start + 1 : end - 1].strip()
        # Words after the closing mark are no part of it, unless they only go on with the sentence.
        if skip(rf"{END}|{SEPARATOR}| (?:in|on|for|with|assigned|due) ", text, end) is not None:
            return FreeText(value, end, quoted=True, literal=True) if value else None
    end = len(text.rstrip())
    if sign_off := pattern(rf"(?:{_SIGN_OFF}){{1,3}}\Z").search(text, max(start, end - 60), end):
        end = sign_off.start()
    words = text[start:end].rstrip()
    end = start + len(words)
    if not any(character.isalnum() for character in words):
        return None
    return FreeText(original[start:end], end, quoted=False, literal=is_literal(words))


def is_literal(words: str) -> bool:
    return not hides_a_hedge(words) and skip(QUOTED, words, 0) is None


def holds_an_order(words: str) -> bool:
    """ "Looks good and close it" may be one comment, or a comment and a command."""
    return pattern(rf"\b{_ORDER}").search(words) is not None
