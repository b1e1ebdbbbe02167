"""Makes clean text look typed in a hurry, and the spotter look fallible."""

import re
from random import Random

from routing.understand.tagging.labels import FREE_TEXT, Role
from routing.understand.tagging.words import Form, NameType, Word
from routing.understand.training.markup import Label
from routing.understand.training.workspaces import common_words

_FILLERS = ("just", "really", "actually", "also", "pls", "like", "uh", "quickly", "basically")
_SHORT = {"you": "u", "please": "pls", "with": "w/", "and": "&", "because": "bc", "thanks": "thx"}
_DROPPABLE = ("the", "a", "an", ",", "is", ".", "?")
# A workspace can have any word for one of these, and can lack a name that people use.
_OPEN_TYPES = (
    NameType.LABEL, NameType.PROJECT, NameType.REPO, NameType.TEAM, NameType.STATUS, NameType.PERSON
)  # fmt: skip


def mistype(text: str, labels: list[Label], random: Random) -> tuple[str, list[Label]]:
    def replace(start: int, end: int, new: str) -> None:
        nonlocal text, labels
        text = text[:start] + new + text[end:]
        labels = [*labels[:start], *[labels[start]] * len(new), *labels[end:]]

    def places(pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(pattern, text))

    gaps = [gap for gap in places(r"(?<=[a-z]) (?=\w)") if labels[gap.start()].role is Role.NONE]
    if gaps and random.random() < 0.06:
        replace(*random.choice(gaps).span(), f" {random.choice(_FILLERS)} ")
    if random.random() < 0.3:
        for found in reversed(places(r"(?<=\w)'(?=[tmvlr])|(?<=what|that)'|(?<=\bit)'")):
            replace(*found.span(), "")
    if random.random() < 0.06:
        for found in reversed(places(rf"(?<= )(?:{'|'.join(_SHORT)})(?= )")):
            replace(*found.span(), _SHORT[found[0]])
    while random.random() < 0.12 and (long := places(r"(?<![@\w/.:-])[a-z]{4,}(?![\w/:-])")):
        start, end = random.choice(long).span()
        at = random.randrange(start + 1, end - 1)
        one, other = text[at], text[at + 1]
        replace(at, at + 2, random.choice((other + one, other, one + one + other)))
    case = random.random()
    if case < 0.2 and len(text.lower()) == len(text):
        text = text.lower()
    elif case < 0.45:
        text = re.sub(r"(^|[.!?] |@Relay |\n)([a-z])(?!ttp)", lambda m: m[1] + m[2].upper(), text)
    return text, labels


def blur(words: list[Word], labels: list[Label], random: Random) -> list[Word]:
    """Drops small words, swaps others, and adds and loses types, so that context must decide."""
    if random.random() < 0.1:
        kept = [word for word in words if word.spelling not in _DROPPABLE or random.random() < 0.5]
        words = kept or words
    swaps = random.random() < 0.3 and len(words) > 6
    for word in words:
        role = labels[word.start].role
        if not word.names and word.spelling.isalpha():
            if random.random() < (0.03 if role in FREE_TEXT or role is Role.DESCRIBED else 0.004):
                word.names[random.choice(_OPEN_TYPES)] = word.text
            elif swaps and role is Role.NONE and len(word.text) > 3 and random.random() < 0.08:
                word.spelling = random.choice(common_words())
        elif Form.MENTION not in word.forms and random.random() < 0.03:
            word.names = {key: name for key, name in word.names.items() if key not in _OPEN_TYPES}
    return words
