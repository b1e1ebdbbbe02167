"""Which of a question's choices a typed answer names."""

import re
from collections.abc import Callable, Collection, Mapping

from rapidfuzz import fuzz

from routing.conversations.text import without_call
from routing.dialogue.words import is_yes
from routing.handlers.context import Choice, Question

_PLACES = ("first 1st", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th")
_FILLER = re.compile(
    r"(?<![\w-])(?:the|one|repo|repository|action|option|number|in|on|for|use|i|mean|meant|think"
    r"|guess|(?:it|that)['’]?s|it|is|should be|probably|definitely|actually|ah|oh|sorry|yes|thanks"
    r"|fine|ok(?:ay)?|works|will do|then|go with|let['’]?s|just"
    r"|thank you|thx)(?![\w-])|^no(?:pe)?\b(?=\s*[,.-])|[,!`*\"“”]|[.-](?!\S)"
)
_RULED_OUT = re.compile(r"\bnot (?:the |in )*[\w.-]+")


def pick(
    said: str, question: Question, aliases: Mapping[str, Collection[str]] | None = None
) -> Choice | None:
    """The one choice that these words name. `aliases` are further names, by a choice's value."""
    choices, said = question.choices, said.casefold()
    names = [
        {_folded(name) for name in (one.label, one.value, *(aliases or {}).get(one.value, ()))}
        for one in choices
    ]
    # "Not started" can be a choice, so words are tried whole before "not api" is taken out.
    core, wanted = _core(said), _core(_RULED_OUT.sub(" ", said))
    number = wanted.removeprefix("#")
    # "2" can be an estimate, or short for "P2" or "ENG-2", rather than a place in the list.
    is_own = any(
        one.label[:1].isdigit() or number in re.findall(r"\d+", one.label) for one in choices
    )
    counts = not is_own and (f"\n{number}. " in question.text or not question.free_text)
    tests: tuple[Callable[[int], bool], ...] = (
        lambda index: said == _folded(choices[index].label),
        lambda index: core in names[index],
        lambda index: wanted in names[index],
        lambda index: index == 0 and question.yes_is_first and (is_yes(said) or core == "that"),
        lambda index: index < len(_PLACES) and wanted in _PLACES[index].split(),
        lambda index: index == len(choices) - 1 and wanted == "last",
        lambda index: counts and number == str(index + 1),
        lambda index: len(core) > 2 and core in choices[index].label.casefold().split(),
        lambda index: core.isalpha() and any(fuzz.ratio(core, n) >= 85 for n in names[index]),
    )
    for test in tests:
        if fitting := [choice for index, choice in enumerate(choices) if test(index)]:
            return fitting[0] if len(fitting) == 1 else None
    return None


def picks_all(said: str) -> bool:
    return bool(re.fullmatch(r"(?:both|all|each)(?: of)?(?: them| those)?", _core(said.casefold())))


def declines_first(said: str, question: Question) -> bool:
    """Whether the words say only that the suggested choice is the wrong one."""
    if not question.yes_is_first:
        return False
    first = _folded(question.choices[0].label)
    return _core(said.casefold()) in ("no", "nope", "other", "no other", "not that", f"not {first}")


def _folded(name: str) -> str:
    return without_call(name).casefold()


def _core(said: str) -> str:
    return " ".join(_FILLER.sub(" ", said).split())
