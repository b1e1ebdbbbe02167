"""The words of a request that are worth searching code for."""

import re
from collections.abc import Iterable, Sequence

from integrations.code_index.words import QUOTED, STOP_WORDS
from routing.conversations.text import without_call
from routing.handlers.context import HandlerContext
from routing.models import Repo

MAX_TERMS = 10
MAX_CHARACTERS = 2000
MIN_STEM_LENGTH = 4

# Beside grammar, the words with which people ask about any code.
_ASKING_WORDS = """
    actually add after all am before bug called calls change class code codebase come comes
    currently declared defined definition done exactly explain file files find fix function
    functions get gets give go goes going handle handled handles happen happens hello help hey hi
    implement implementation implemented instead kept know let like live lives located logic look
    make many may mean means method need needs no not now one out place point put question quick
    really relay remind repo repository right say see set show shown sure tell thing think under up
    use used uses using want way won work works
"""
FILLER = STOP_WORDS | frozenset(_ASKING_WORDS.split())
NOISE = re.compile(r"@[\w.-]+|https?://\S+|\b[A-Za-z]{2,10}-\d+\b|['’](?:s|t|re|ve|ll|d)\b")
IDENTIFIER = re.compile(r"_|[a-z][A-Z]|\d")
ENDING = re.compile(r"(?:ations?|ions?|ing|ies|ied|ed|es|(?<![su])s|e|y)$")


def subject(context: HandlerContext, repos: Sequence[Repo], text: str) -> str:
    """The text, less the words that only say where to look or whom to tell."""
    text = text[:MAX_CHARACTERS]
    names = [name for repo in repos for name in (repo.name, *repo.aliases)]
    for name in sorted(names, key=len, reverse=True):
        place = rf"\b(?:in|of|from|for|on) (?:the )?`?{re.escape(name)}(?![\w/-]|\.\w)`?"
        text = re.sub(place, " ", text, flags=re.IGNORECASE)
    for name in (*context.message.mentions, *context.request.tell):
        text = re.sub(rf"(?:\btell )?@{re.escape(name)}\b", " ", text, flags=re.IGNORECASE)
    return NOISE.sub(" ", without_call(text))


def of_text(context: HandlerContext, repos: Sequence[Repo], text: str) -> dict[str, str]:
    return of(subject(context, repos, text), ignoring=[repo.name for repo in repos])


def of(text: str, *, ignoring: Iterable[str] = ()) -> dict[str, str]:
    """Each lower-case term to search for, with the author's spelling. Exact names come first."""
    skipped = FILLER | {name.casefold() for name in ignoring}
    quoted = [(ticked or said).removesuffix("()") for ticked, said in QUOTED.findall(text)]
    words = [
        word
        for word in re.findall(r"\w+", NOISE.sub(" ", text))
        if len(word) > 1 and word.casefold() not in skipped and word != "py"
    ]
    names = [word for word in words if IDENTIFIER.search(word)]
    terms = {name.lower(): name for name in (*quoted, *names) if name.casefold() not in skipped}
    for word in words:
        if word not in names and word.lower() not in terms:
            terms.setdefault(stem(word.lower()), word)
    return dict(list(terms.items())[:MAX_TERMS])


def are_in(words: Iterable[str], text: str) -> bool:
    """Whether the text holds each of the words, in some form."""
    return all(re.search(rf"\b{re.escape(stem(word.lower()))}", text.lower()) for word in words)


def stem(word: str) -> str:
    """A prefix that the word's other forms share: "validated" and "validation" give "valid…"."""
    short = ENDING.sub("", word)
    if word.endswith(("ing", "ed")) and re.search(r"([^aeiouls])\1$", short):
        short = short[:-1]
    if len(short) >= MIN_STEM_LENGTH:
        return short
    return word.removesuffix("s") if len(word) >= MIN_STEM_LENGTH else word
