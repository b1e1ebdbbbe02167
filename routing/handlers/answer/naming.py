"""The saved actions and parameter values that a question names, in any form of their words."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import pairwise

from routing.handlers.answer import wording
from routing.handlers.answer.asked import Asked
from routing.models import SavedAction
from routing.reports.deployments import USUAL_ENVIRONMENTS, usual_name
from routing.workspaces.actions import spelling

WORD = re.compile(r"\w(?:[\w./-]*\w)?")
VERSION = re.compile(r"v?\d+(?:\.\d+)+")
ENDING = re.compile(r"(?<=\w{3})(?:ments?|ions?|ings?|ed|es|s|e)$")


def root(word: str) -> str:
    """The same for "migrate" and "migrations", "prod" and "production", or "v1.2" and "1.2"."""
    word = usual_name(word)
    if not word.isalpha():
        return word.removeprefix("v") if VERSION.fullmatch(word) else word
    return re.sub(r"(.)\1", r"\1", ENDING.sub("", word))


def roots(name: str) -> set[str]:
    return set(map(root, spelling(name).split()))


def actions(asked: Asked) -> dict[SavedAction, list[str]]:
    """Each with the words that name it, here or in a question that this one goes on from."""
    return asked.detail(partial(actions_in, asked)) or {}


def actions_in(asked: Asked, text: str) -> dict[SavedAction, list[str]]:
    workspace = asked.context.workspace
    words = spelling(" ".join(word for word in WORD.findall(text) if "/" not in word)).split()
    said = {root(root(a) + b): f"{a} {b}" for a, b in pairwise(words)}  # As in "rolled back".
    said |= {root(word): word for word in words}
    names = [(one, name) for one in workspace.actions.all() for name in (one.name, *one.aliases)]
    whole = [(one, parts) for one, name in names if (parts := roots(name)) and parts <= said.keys()]
    # "Smoke tests" does not name `tests` too.
    found = [(one, parts) for one, parts in whole if not any(parts < more for _, more in whole)]
    taken = {part for _, parts in whole for part in parts}
    taken |= {root(repo.name) for repo in workspace.repos.all()}
    for one, name in names:  # "The deploy" is any of `deploy-app` and `deploy-docs`.
        first = spelling(name).partition(" ")[0]
        if (
            name == one.name
            and root(first) in said.keys() - taken
            and not wording.is_neutral(first)
        ):
            found.append((one, {root(first)}))
    return {one: [said[part] for part in parts] for one, parts in found}


def values_in(text: str, known: Iterable[str]) -> dict[str, str]:
    """From each word that is a version or one of the known values, to that value."""
    values = {root(value): usual_name(value) for value in known}
    return {
        word: values.get(root(word), word)
        for word in WORD.findall(text)
        if VERSION.fullmatch(word) or (root(word) in values and len(word) > 1)
        # Not the tag "latest" in "the latest run".
        if word.lower() in USUAL_ENVIRONMENTS or not wording.is_neutral(word)
    }
