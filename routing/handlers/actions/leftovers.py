"""Finds values that the author gave and the model missed, so that no default replaces them."""

import re
from collections.abc import Iterable, Sequence

from routing.conversations.text import without_call
from routing.understand.assembly import english
from routing.workspaces.actions import spelling
from routing.workspaces.actions.parameters import Parameter

_WORD = re.compile(r"\w(?:[\w.:/@+'’-]*\w)?")
_EXCEPTION = re.compile(r"no|not|never|but|except|without|skip|instead|\w+n['’]t", re.IGNORECASE)
_VERBS = english.words("run rerun re-run start trigger launch kick")
_FILLER = (english.FUNCTION | _VERBS) - {"all"}


def without_name(words: str, parameters: Sequence[Parameter]) -> str:
    """The value in "service billing" or "billing service". The bare name is no value."""
    names = {spelling(one.name) for one in parameters}
    names -= {spelling(choice) for one in parameters for choice in one.choices}
    return " ".join(word for word in words.split() if spelling(word) not in names)


def beside_name(text: str, parameter: Parameter, loose: Sequence[str]) -> str:
    """The loose word after the parameter's name or, failing that, the one before it."""
    words = _WORD.findall(without_call(text))
    places = [at for at, word in enumerate(words) if spelling(word) == spelling(parameter.name)]
    near = (words[at + step] for at in places for step in (1, -1) if 0 <= at + step < len(words))
    return next((word for word in near if word in loose), "")


def has_exception(loose: Sequence[str]) -> bool:
    return any(map(_EXCEPTION.fullmatch, loose))


def unplaced(text: str, placed: Iterable[str]) -> list[str]:
    """The words that are neither filler nor part of anything in `placed`."""
    known = {part for words in placed for part in spelling(words).split()}
    return [
        word
        for word in _WORD.findall(without_call(text))
        if word.lower().replace("’", "'") not in _FILLER and not {*spelling(word).split()} <= known
    ]
