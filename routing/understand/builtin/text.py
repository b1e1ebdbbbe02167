"""Reduces a message to the words that carry its intent, in the form that the heads learn from."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from routing.understand.types import Vocabulary

MAX_CHARACTERS = 40_000
MAX_PROSE = 4_000
HEAD_WORDS, TAIL_WORDS = 36, 20  # The encoder's time grows with what is left.
MAX_NAME_WORDS = 3  # Words.

RELAY, PERSON, CODE = "relay", "@", "`"

_QUOTES = str.maketrans("‘’“”", "''\"\"")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<details>.*?(?:</details>|\Z)", re.DOTALL)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_LOG_LINE = re.compile(
    r"\s+at \S|\s*File \"|Traceback \(|\W{0,2}\d{2,4}[-:/]\d\d[-:/]\d\d"
    r"|\[?(?:ERROR|WARN|INFO|DEBUG|FAIL)"
    r"|npm (?:ERR|WARN|error)|[\w.]*(?:Error|Exception): |E {3}|\$ |@@ |\s*[}\])]|.*[;{]$"
)
_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?i)`(@relay\b[^`\n]*)`", r'"\1"'),
        (r"`([^`\n]+)`", r"\1"),
        (r"(?m)^ {0,3}\d{1,2}[.)] ", ""),
        (r"!\[[^\[\]]*\]\([^()]*\)|<img [^<>]*>", " screenshot "),
        (r"\[([^\[\]]*)\]\([^()]*\)", r"\1"),
        (r"https?://(?:linear\.app|app\.clickup\.com)\S*", " ticket "),
        (r"https?://\S{1,200}?/(?:pull|merge_requests)/\S*", " this pr "),
        (r"https?://\S{1,200}?/issues/\S*", " this issue "),
        (r"https?://\S*", " link "),
        (r"(?i)(?<![\w@])@relay(?![\w-])(?:\[bot\])?", " relay"),
        (r"(?<![\w@])@\w+(?:[./-]\w+)*", f" {PERSON} "),
        (r"(?i)\b(?!utf|sha|iso|gpt|x86)[a-z]{2,6}-\d{1,6}\b(?!\.\d)", " ticket "),
        (r"(?<!\w):[a-z_+][\w+-]{0,30}:", " :) "),
    )
]
_TOKEN = re.compile(r"\w+(?:[-./']\w+)*|:\)|[?!.,:;\"#@`\n]|[\u2600-\u27bf\U0001f300-\U0001faff]")
_IDENTIFIER = re.compile(
    r"_|^(?!Git[HL]|ClickUp|TestFlight).*[a-z][A-Z][a-z]|\w\w\.[a-z]|/.*/|^(?=.*\d)[0-9a-f]{7,}$"
)
_SPELLINGS = {
    "u": "you", "ur": "your", "pls": "please", "plz": "please", "thx": "thanks", "ty": "thanks",
    "dont": "don't", "doesnt": "doesn't", "didnt": "didn't", "cant": "can't", "isnt": "isn't",
    "whats": "what's", "wheres": "where's", "whos": "who's", "lets": "let's", "im": "i'm",
    "ptal": "please take a look", "wdyt": "what do you think", "lgtm": "looks good to me",
    "nvm": "never mind", "y": "why", "tldr": "summarize", "repo": "repository",
}  # fmt: skip
_GREETINGS = ("hey", "hi", "hello", "thanks")
_ENDS = frozenset(".?!:,;")


class Role(Enum):
    """What a word names in this workspace."""

    REPO = auto()
    ACTION = auto()
    PERSON = auto()


class Word(NamedTuple):
    text: str
    role: Role | None = None


def _prose(text: str) -> str:
    """The author's own sentences. Pasted code and logs leave a mark; quoted lines leave none."""
    text = unicodedata.normalize("NFKC", _ends(text, MAX_CHARACTERS)).translate(_QUOTES)
    text = _FENCED.sub(f"\n{CODE}\n", _HIDDEN.sub("\n", text))
    lines: list[str] = []
    for line in text.splitlines():
        line = line.rstrip()
        if line.lstrip().startswith(">"):
            continue
        if lines and _LOG_LINE.match(line) and "@relay" not in line.lower():
            line = CODE
        if line and [line] != lines[-1:]:
            lines.append(line)
    return "\n".join(lines)


def words_of(text: str, vocabulary: Vocabulary) -> list[Word]:
    """Lower-case words and marks, with links, ids, mentions and identifiers made alike."""
    tokens = _tokens(text)
    roles = _roles(tokens, vocabulary)
    if roles[:1] == [Role.PERSON] and tokens[1:2] in ([","], [":"]):
        tokens[:2], roles[:2] = [PERSON], [None]
    words: list[Word] = []
    for token, role in zip(tokens, roles, strict=True):
        plain, last = _plain(token), words[-1].text if words else "."
        repeats = plain == last and not plain.isalpha()
        after_the_name = len(words) == 1 and last in (RELAY, PERSON) and plain != "?"
        if not repeats and not (plain in _ENDS and (last in _ENDS or after_the_name)):
            words += [Word(part, role) for part in plain.split()]
    if words and words[-1].text in ".!":
        words.pop()
    # "close it" and "@Relay close it" are one request.
    spelt = [word.text for word in words]
    calls_another = spelt[:1] == [PERSON] or (spelt[1:2] == [PERSON] and spelt[0] in _GREETINGS)
    if RELAY not in spelt and "relay's" not in spelt and not calls_another:
        words.insert(0, Word(RELAY))
    return _shorten(words)


def _tokens(text: str) -> list[str]:
    text = _ends(_prose(text), MAX_PROSE)
    for pattern, replacement in _REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return _TOKEN.findall(text)


def _roles(tokens: list[str], vocabulary: Vocabulary) -> list[Role | None]:
    names = _names(vocabulary)
    lowered = [token.lower() for token in tokens]
    roles: list[Role | None] = [None] * len(tokens)
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + MAX_NAME_WORDS, len(tokens)) + 1):
            role = names.get(tuple(lowered[start:end]))
            # Mark and Will are people only where a verb would not stand.
            called = tokens[end : end + 1] in ([","], [":"]) or (start and tokens[start].istitle())
            if role and (role is not Role.PERSON or called):
                roles[start:end] = [role] * (end - start)
    return roles


@lru_cache(maxsize=64)
def _names(vocabulary: Vocabulary) -> dict[tuple[str, ...], Role]:
    named = [(name, Role.PERSON) for person in vocabulary.people for name in person.split()[:1]]
    for role, things in ((Role.REPO, vocabulary.repos), (Role.ACTION, vocabulary.actions)):
        named += [(name, role) for thing in things for name in (thing.name, *thing.aliases)]
    names = {tuple(_TOKEN.findall(name.lower())): role for name, role in named}
    names.pop((RELAY,), None)
    return names


def _plain(token: str) -> str:
    if token == "\n":
        return "."
    if (len(token) > 24 and token.isascii()) or _IDENTIFIER.search(token[:40]):
        return "foo"
    if re.fullmatch(r"v?\d[\d.:/-]*", token):
        return "2"
    if token[0] >= "\u2600" and not token[0].isalnum():
        return ":)"
    return _SPELLINGS.get(token.lower(), token[:40].lower())


def _shorten(words: list[Word]) -> list[Word]:
    """People ask first, last, or just after they name Relay. The middle is background."""
    if len(words) > HEAD_WORDS + TAIL_WORDS:
        named = next((at for at, word in enumerate(words) if word.text == RELAY), 0)
        if HEAD_WORDS // 2 < named < len(words) - TAIL_WORDS:
            words = words[named - 8 :]
    if len(words) > HEAD_WORDS + TAIL_WORDS:
        words = [*words[:HEAD_WORDS], Word("."), *words[-TAIL_WORDS:]]
    return words


def _ends(text: str, limit: int) -> str:
    """The start and the end of a long text. A mention of Relay far into it counts as the start."""
    if len(text) > limit and (mention := re.search(r"(?i)@relay\b", text)):
        text = text[max(0, mention.start() - limit // 4) :]
    return text if len(text) <= limit else f"{text[: limit // 2]}\n{text[-limit // 2 :]}"
