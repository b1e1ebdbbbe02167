"""How sure the model is of a reading. Labels that would come to the same count together."""

from collections.abc import Collection, Sequence

import numpy as np

from routing.understand.tagging.labels import FREE_TEXT, TARGETS, WAITS, Kind, Role
from routing.understand.tagging.words import Form, NameType, Word

CERTAIN = 0.99

_KIND_AT = {kind: at for at, kind in enumerate(Kind)}
_ROLE_AT = {role: at for at, role in enumerate(Role)}
# Whether one of these is inside a span or beside it changes nothing.
_SMALL_WORDS = frozenset(
    ["the", "a", "an", "in", "on", "to", "it", "its", "'s", "is", ",", ".", ":"]
)
_IDLE = frozenset({Role.NONE, Role.OLD, Role.FIELD})
_PLACES = frozenset({Role.TEAM, Role.PROJECT})
_STATUSES = frozenset({Role.STATUS, Role.CLOSE, Role.START, Role.REVIEW, Role.SHELVE, Role.CANCEL})
# Each word of these counts. In the other roles a name, or the role itself, gives the value.
_VERBATIM = FREE_TEXT | WAITS | {
    Role.DESCRIBED, Role.REFERENCE, Role.EXCEPT, Role.STATUS, Role.DUE, Role.POSTPONE, Role.CYCLE,
    Role.LABEL, Role.REMOVE_LABEL, Role.BRANCH, Role.PARAMETER,
}  # fmt: skip


def of_kind(
    chances: np.ndarray, kind: Kind, roles: Sequence[Role], beside: Collection[Kind]
) -> float:
    """Talk may be a part of its own, or loose words of the request `beside` it."""
    own = chances[:, _KIND_AT[kind]]
    idle = np.array([role is Role.NONE or role in TARGETS for role in roles])
    if kind is Kind.BACKGROUND:
        alike = {Kind.CHIT_CHAT, *({Kind.CHANGE, Kind.CREATE, Kind.RUN}.intersection(beside))}
        own = own + chances[:, [_KIND_AT[one] for one in alike]].sum(axis=1)
    elif not idle.all():
        own = own + idle * chances[:, _KIND_AT[Kind.BACKGROUND]]
    return min(1, float(own.mean()))


def of_roles(
    chances: np.ndarray, kind: Kind, roles: Sequence[Role], words: Sequence[Word]
) -> list[float]:
    """For each word, the chance that it has its role or one that comes to the same."""
    exact = chances[range(len(roles)), [_ROLE_AT[role] for role in roles]].tolist()
    found = []
    for at, (word, role) in enumerate(zip(words, roles, strict=True)):
        if exact[at] > CERTAIN:
            found.append(exact[at])
            continue
        near = range(max(at - 1, 0), min(at + 2, len(words)))
        alike = {role}
        if word.spelling in _SMALL_WORDS or (word.text == '"' and role is Role.NONE):
            alike |= {*(roles[other] for other in near), Role.NONE, Role.REFERENCE}
        if role in _IDLE or kind is Kind.BACKGROUND:
            alike |= _IDLE | (TARGETS if kind is Kind.BACKGROUND else set())
        if role in _STATUSES and NameType.STATUS in word.names:
            alike |= _STATUSES
        if role in _PLACES and word.names.keys() >= {NameType.TEAM, NameType.PROJECT}:
            alike |= _PLACES
        if role is Role.NONE and not word.names:
            alike |= {roles[other] for other in near} - _VERBATIM
        surer = any(roles[other] is role and exact[other] > exact[at] for other in near)
        if surer and not word.names and role not in _VERBATIM:
            alike.add(Role.NONE)
        found.append(min(1, float(chances[at, [_ROLE_AT[one] for one in alike]].sum())))
    # Text in quotation marks is taken whole, so one odd word in it says little.
    quoted = [
        at for at, word in enumerate(words) if Form.QUOTED in word.forms and roles[at] in FREE_TEXT
    ]
    mean = sum(found[at] for at in quoted) / (len(quoted) or 1)
    return [mean if at in quoted else chance for at, chance in enumerate(found)]
