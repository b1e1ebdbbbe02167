"""Names that look the same in every workspace: numbers, dates, times, versions and links."""

import re
from bisect import bisect_right
from itertools import accumulate

from routing.services.registry import TICKET_SHAPES
from routing.understand.tagging.words import Form, NameType, Word

NUMBERS = {
    word: str(number)
    for number, word in enumerate((
        "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
        "eleven", "twelve", "thirteen", "fourteen", "fifteen",
    ))
}  # fmt: skip
_COUNT = rf"(?:\d+|an?|a few|a couple(?: of)?|{'|'.join(NUMBERS)})"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_PERIOD = r"(?:week|month|quarter|year|weekend)"
_PHRASES = {
    NameType.DATE: (
        rf"(?:{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH})(?: 20\d\d)?"
        rf"|(?:(?:this|next|last) )?{_WEEKDAY}|today|tonight|tomorrow|tmrw?|yesterday|eo[dwmq]"
        rf"|\d{{4}}-\d\d-\d\d|\d\d?/\d\d?(?:/\d+)?|\d+[dw]|{_COUNT} (?:day|week|month|fortnight)s?"
        rf"|(?:end of (?:the |this |next )?|this |next |last |past ){_PERIOD}"
    ),
    NameType.TIME: (
        r"\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d|noon|midnight|half an hour"
        rf"|(?:{_COUNT} |\d+)(?:h|hrs?|hours?|m|mins?|minutes?)"
    ),
    NameType.CYCLE: r"(?:sprint|cycle|iteration)(?: # | |-|)(?P<number>\d{1,4})",
    NameType.PULL: r"(?:(?:pr|pull request|mr)(?: # | |-|)|# )(?P<number>\d{1,7})",
}
_PATTERNS = {kind: re.compile(rf"(?<!\S)(?:{form})(?!\S)") for kind, form in _PHRASES.items()}
_TICKET_LINK = re.compile("|".join(rf"https?://(?:{one.link})/.+" for one in TICKET_SHAPES))
_TICKET_ID = re.compile("|".join(one.id_as_word for one in TICKET_SHAPES if one.id_as_word))
_PULL_LINK = re.compile(r"https?://[^/]+/[^/]+/[^/]+/pull/\d+.*")
_VERSION = re.compile(r"v\d+(?:\.\d+)*(?:-[\w.]+)?|\d+(?:\.\d+)+(?:-[\w.]+)?")
_PATH = re.compile(r"[^\W\d][-/_.]+\w|\w[-/_.]+[^\W\d]")


def mark_link(word: Word) -> None:
    address = word.names.get(NameType.LINK, "")
    if _TICKET_LINK.fullmatch(address):
        word.names = {NameType.TICKET: address}
    elif _PULL_LINK.fullmatch(address):
        word.names[NameType.PULL] = address


def mark_word(word: Word) -> None:
    spelling = word.spelling
    if Form.EMOJI in word.forms or Form.MENTION in word.forms:
        return
    if re.fullmatch(r"[0-9]+(?:\.5)?", spelling) or spelling in NUMBERS:
        word.names[NameType.NUMBER] = NUMBERS.get(spelling, spelling)
    if _TICKET_ID.fullmatch(spelling):
        word.names[NameType.TICKET] = word.text
    elif _VERSION.fullmatch(spelling):
        word.names[NameType.VERSION] = word.text
    elif _PATH.search(spelling):
        word.names[NameType.PATH] = word.text


def mark_phrases(words: list[Word]) -> None:
    spellings = ["?" if len(word.spelling.split()) != 1 else word.spelling for word in words]
    text = " ".join(spellings)
    starts = list(accumulate((len(spelling) + 1 for spelling in spellings), initial=0))
    for name_type, pattern in _PATTERNS.items():
        for found in pattern.finditer(text):
            value = found.groupdict().get("number") or found[0]
            if name_type is NameType.CYCLE:
                value = f"sprint {value}"
            first, last = (bisect_right(starts, at) - 1 for at in (found.start(), found.end() - 1))
            for word in words[first : last + 1]:
                if NameType.TICKET not in word.names:
                    word.names.setdefault(name_type, value)
