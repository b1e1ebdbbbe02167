"""Turns the model's scores for each word into the likeliest parts and spans."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from routing.router import Intent
from routing.understand.tagging import confidence
from routing.understand.tagging.labels import (
    CONDITIONS,
    FREE_TEXT,
    ROLES_OF,
    TARGETS,
    VALUES,
    Kind,
    Role,
    Unsupported,
)
from routing.understand.tagging.network import Scores
from routing.understand.tagging.types import Part, spans_of, text_of
from routing.understand.tagging.words import Form, NameType, Word
from routing.understand.types import QuestionKind

MAX_CUT_SCORE = 5  # In log odds: the start of a part never outweighs the kinds of many words.
ASIDE_ODDS = 0.2  # What is left of the odds of an aside, in a message that calls Relay.
SURELY_NO_ROLE = np.log(0.5)
EDGE_COST = 1  # Of entering or leaving free text, so that one odd word does not split a title.
GENERAL_LEAD = 1.1  # In log odds: three to one.
NEED_BONUS = 1  # In log odds.

_LONG_NAMES = (NameType.STATUS, NameType.CYCLE, NameType.DATE, NameType.LABEL, NameType.PROJECT)
_KINDS, _ROLES = list(Kind), list(Role)
_NONE, _REFERENCE, _ACTION = map(_ROLES.index, (Role.NONE, Role.REFERENCE, Role.ACTION))
_ALLOWED = {
    kind: np.array([at for at, role in enumerate(_ROLES) if role in roles or role is Role.NONE])
    for kind, roles in ROLES_OF.items()
}
_IS_TEXT = np.array([role in FREE_TEXT or role is Role.DESCRIBED for role in _ROLES], dtype=float)
_IS_TARGET = np.array([role in TARGETS | CONDITIONS for role in _ROLES])
_IS_VALUE = np.array([role in VALUES | {Role.SAME, Role.CORRECTION} for role in _ROLES])
_COSTS = EDGE_COST * (_IS_TEXT[:, None] + _IS_TEXT) * (1 - np.eye(len(_ROLES)))
_COSTS_IN = {kind: _COSTS[np.ix_(allowed, allowed)] for kind, allowed in _ALLOWED.items()}


def parts_of(message: str, words: Sequence[Word], scores: Scores) -> Iterator[Part]:
    cuts = _cuts(words, scores)
    for at, (start, end, kind) in enumerate(cuts):
        own = {head: rows[start:end] for head, rows in scores.items()}
        said = tuple(words[start:end])
        leads_on = any(other is Kind.CHANGE for *_, other in cuts[at + 1 : at + 2])
        roles = [_ROLES[role] for role in _roles(said, own["role"], kind, leads_on=leads_on)]
        chances = confidence.of_roles(np.exp(own["role"]), kind, roles, said)
        beside = [other for *_, other in cuts[max(at - 1, 0) : at + 2]]
        asks = _question_kind(own["question_kind"].mean(axis=0))
        lacks = list(Unsupported)[own["unsupported"].sum(axis=0).argmax()]
        yield Part(
            words=said,
            text=text_of(message, said),
            kind=kind,
            spans=spans_of(message, said, roles, chances),
            confidence=confidence.of_kind(np.exp(own["kind"]), kind, roles, beside),
            question_kind=asks if kind is Kind.QUESTION else None,
            unsupported=lacks if kind is Kind.CANNOT else None,
        )


def _question_kind(scores: np.ndarray) -> QuestionKind:
    """To have no source for what the code holds is worse than a search that finds nothing."""
    of_kinds = dict(zip(QuestionKind, scores.tolist(), strict=True))
    best = max(of_kinds, key=of_kinds.__getitem__)
    close = of_kinds[QuestionKind.CODE] > of_kinds[best] - GENERAL_LEAD
    return QuestionKind.CODE if best is QuestionKind.GENERAL and close else best


def as_spoken_to_relay(scores: Scores) -> Scores:
    """A message that opens with Relay's name is seldom an aside, however it is worded."""
    kinds, intents = np.exp(scores["kind"]), np.exp(scores["intent"])
    aside = kinds[:, _KINDS.index(Kind.ASIDE)]
    # "Don't close it" has the intent `ignore` too, and keeps it.
    intents[:, list(Intent).index(Intent.IGNORE)] *= 1 - aside.mean() * (1 - ASIDE_ODDS)
    aside *= ASIDE_ODDS
    scaled = {"kind": kinds, "intent": intents}
    return scores | {
        head: np.log(rows / rows.sum(axis=1, keepdims=True)) for head, rows in scaled.items()
    }


def intents_of(scores: Scores) -> dict[Intent, float]:
    """Of a long message, the windows that hold a request count the most."""
    chances = np.exp(scores["intent"].astype(np.float64))
    asking = [intent not in (Intent.CHIT_CHAT, Intent.IGNORE) for intent in Intent]
    mixed = (chances[:, asking].sum(axis=1) + 0.01) @ chances
    return dict(zip(Intent, (mixed / mixed.sum()).tolist(), strict=True))


def _cuts(words: Sequence[Word], scores: Scores) -> list[tuple[int, int, Kind]]:
    """The best way to cut the words into parts, given that the kind changes only at a cut."""
    kinds = scores["kind"]
    gains = np.clip(scores["start"][:, 1] - scores["start"][:, 0], -MAX_CUT_SCORE, MAX_CUT_SCORE)
    for at, (one, other) in enumerate(pairwise(map(_action, words)), 1):
        if one and one == other:  # No request starts inside an action's name.
            gains[at] = -np.inf
    best, steps = kinds[0], []
    for at in range(1, len(kinds)):
        before = best.argmax()
        cut = best[before] + gains[at]
        steps.append((at, cut > best, before))
        best = np.maximum(best, cut) + kinds[at]
    cuts, end, kind = [], len(kinds), best.argmax()
    for at, is_cut, before in reversed(steps):
        if is_cut[kind]:
            cuts.append((at, end, _KINDS[kind]))
            end, kind = at, before
    return [(0, end, _KINDS[kind]), *reversed(cuts)]


def _roles(words: Sequence[Word], scores: np.ndarray, kind: Kind, *, leads_on: bool) -> np.ndarray:
    if scores[:, _NONE].min() > SURELY_NO_ROLE:  # As in most questions and code tasks.
        return np.full(len(words), _NONE)
    path = _best_path(scores, kind)
    # A change needs a ticket and a value, so a near miss for the one that it lacks counts.
    # The thread can supply the ticket, and the next change either of them.
    if kind is Kind.CHANGE and not leads_on and _IS_TARGET[path].any() != _IS_VALUE[path].any():
        lacking = _IS_VALUE if _IS_TARGET[path].any() else _IS_TARGET
        other = _best_path(scores + NEED_BONUS * lacking, kind)
        path = other if _IS_VALUE[other].any() else path
    return _tidied(words, path, np.exp(scores), _ALLOWED[kind])


def _best_path(scores: np.ndarray, kind: Kind) -> np.ndarray:
    """The best role for each word among those that the kind allows, by Viterbi's method."""
    allowed, costs = _ALLOWED[kind], _COSTS_IN[kind]
    scores = scores[:, allowed]
    best, steps = scores[0], []
    for row in scores[1:]:
        ways = best[:, None] - costs
        steps.append(ways.argmax(axis=0))
        best = ways.max(axis=0) + row
    backwards = [best.argmax()]
    for step in reversed(steps):
        backwards.append(step[backwards[-1]])
    return allowed[backwards[::-1]]


def _tidied(
    words: Sequence[Word], path: np.ndarray, chances: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    # Text in quotation marks is taken whole.
    for quoted, run in groupby(range(len(words)), lambda at: Form.QUOTED in words[at].forms):
        places = list(run)
        if quoted and _IS_TEXT[role := allowed[chances[places][:, allowed].sum(axis=0).argmax()]]:
            path[places] = role
    # So is a name of several words, such as "in review" or "next friday".
    for name, run in groupby(range(len(words)), lambda at: _long_name(words[at])):
        places = list(run)
        roles = sorted(set(path[places]) - {_NONE})
        if name and roles and not _IS_TEXT[roles].any():
            path[places] = roles[chances[places][:, roles].sum(axis=0).argmax()]
    for name, run in groupby(range(len(words)), lambda at: _action(words[at])):
        places = list(run)
        if name and _ACTION in path[places]:
            path[places] = _ACTION
    # An article or a conjunction alone names nothing.
    for role, run in groupby(range(len(words)), path.tolist().__getitem__):
        places = list(run)
        if role != _REFERENCE and all(words[at].spelling in ("the", "and") for at in places):
            path[places] = _NONE
    return path


def _action(word: Word) -> str | None:
    return word.names.get(NameType.ACTION)


def _long_name(word: Word) -> str | None:
    return next((word.names[one] for one in _LONG_NAMES if one in word.names), None)
