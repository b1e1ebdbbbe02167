"""Choosing one thing by the author's words. What fits two things, or nothing, is a question."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from rapidfuzz import fuzz
from rapidfuzz.distance import DamerauLevenshtein

from integrations.chat import plain
from integrations.tracker import Member, Named, Team
from integrations.tracker.text import fold
from routing.handlers.context import Choice, Question

MAX_CHOICES = 10
MIN_LIKENESS = 60  # Choices that are less like the author's words keep the tracker's order.
LETTERS_PER_TYPO = 4
MAX_TYPOS = 2
NEGATIONS = {"not", "no", "non", "wont"}

Option = TypeVar("Option", bound=Named)


class Unclear(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


class Unknown(Unclear):
    """Nothing has that name here, though it may name something else or be in another tracker."""


def ask(
    text: str, *, about: str, options: Iterable[Named] = (), error: type[Unclear] = Unclear
) -> Unclear:
    """`text` is plain. The answer comes back under `about`, as an option's id or as typed."""
    offered = list(options)[:MAX_CHOICES]
    repeated = Counter(option.name for option in offered)
    choices = tuple(
        Choice(
            label=f"{one.name} ({_detail(one)})" if repeated[one.name] > 1 else one.name,
            value=one.id,
        )
        for one in offered
    )
    listed = "".join(f"\n{n}. {plain(choice.label)}" for n, choice in enumerate(choices, 1))
    return error(
        Question(
            text=plain(text) + listed,
            about=about,
            choices=choices,
            free_text=True,
            yes_is_first=len(choices) == 1,
        )
    )


def choose(
    noun: str,
    words: str,
    options: Sequence[Option],
    *,
    fitting: Callable[[str, Sequence[Option]], Sequence[Option]],
    answers: Mapping[str, str],
    guesses: list[str],
    place: str = "",
) -> Option:
    """`place` is where the options come from. A misspelt name is added to `guesses`."""
    about = subject(noun, words, place)
    said = answers.get(about, words)
    picked = [option for option in options if about in answers and option.id == said]
    found = picked or fitting(said, options)
    if not found and (found := by_spelling(said, options)):
        guesses.append(said)
    if len(found) == 1:
        return found[0]
    error = Unclear if found or about in answers else Unknown
    where = f" in {place}" if place else ""
    if found:
        problem = f"“{said}” fits more than one {noun}{where}. " if said else ""
    else:
        problem = f"I found no {noun}{where} for “{said}”. "
        found = sorted(options, key=lambda one: -_likeness(said, one.name))
    raise ask(f"{problem}Which {noun} do you mean?", about=about, options=found, error=error)


def subject(noun: str, words: str, place: str) -> str:
    """What the answer to `choose`'s question is stored under."""
    return f"{noun}:{place}:{words}"


def words_of(text: str) -> list[str]:
    """Without case, accents or punctuation. A name of symbols alone is one word."""
    bare = fold(text).replace("'", "").replace("’", "")
    return re.findall(r"[^\W_]+[+#]*", bare) or bare.split()


def squashed(text: str) -> str:
    return "".join(words_of(text))


def by_name(words: str, options: Sequence[Option]) -> list[Option]:
    wanted = squashed(words)
    alike = [option for option in options if squashed(option.name) == wanted]
    exact = [option for option in alike if option.name == words]
    return exact or alike


def by_part_of_name(words: str, options: Sequence[Option]) -> list[Option]:
    """So "review" fits "In Review", but "ready" does not fit "Not ready"."""
    if not (wanted := set(words_of(words))):
        return list(options)
    return [
        option
        for option in options
        if wanted <= (name := set(words_of(option.name))) and not (name - wanted) & NEGATIONS
    ]


def by_spelling(words: str, options: Sequence[Option]) -> list[Option]:
    """Those whose name, or its first word, is a typo or two away."""
    wanted = squashed(words)
    typos = 0 if re.search(r"\d", wanted) else min(len(wanted) // LETTERS_PER_TYPO, MAX_TYPOS)
    return [
        option
        for option in options
        if typos
        and any(
            DamerauLevenshtein.distance(wanted, name) <= typos
            for name in (squashed(option.name), *words_of(option.name)[:1])
            if name not in NEGATIONS
        )
    ]


def _likeness(words: str, name: str) -> float:
    return fuzz.WRatio(squashed(words), squashed(name), score_cutoff=MIN_LIKENESS)


def _detail(option: Named) -> str:
    if isinstance(option, Member):
        return option.email or option.id
    if isinstance(option, Team):
        return option.key or (f"{option.folder}, {option.id}" if option.folder else option.id)
    return option.id
