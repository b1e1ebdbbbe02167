"""Labelled text, as the patterns and examples write it.

    <background>we're over capacity. <change>punt [ticket ENG-4] to [cycle next sprint]

`<kind>` starts a part, and `[role words]` gives words a role. A question and a thing that Relay
cannot do say which: `<question:ci>`, `<cannot:merge>`.
"""

import re
from dataclasses import dataclass
from itertools import groupby

from routing.router import Intent
from routing.understand.tagging.labels import INTENT_OF, Kind, Role, Unsupported
from routing.understand.tagging.spotter import spot
from routing.understand.tagging.types import Part, Tagging, spans_of, text_of
from routing.understand.types import QuestionKind
from routing.understand.vocabulary import Vocabulary

_MARK = re.compile(rf"<({'|'.join(Kind)})(?::(\w+))?>|\[({'|'.join(Role)}) |(\])|([^][<]+|.)")


@dataclass(frozen=True, slots=True)
class Label:
    """Of one character."""

    part: int
    kind: Kind
    topic: str
    role: Role


def parse(markup: str) -> tuple[str, list[Label]]:
    """The plain text, and a label for each character. Text before the first part is in it."""
    marks = _MARK.findall(markup)
    kind, topic = next(((kind, topic) for kind, topic, *_ in marks if kind), ("", ""))
    if not kind:
        raise ValueError(f"No <kind> in {markup!r}")
    text: list[str] = []
    labels: list[Label] = []
    part, roles = 0, [Role.NONE]
    label = Label(1, Kind(kind), topic, Role.NONE)
    for new_kind, new_topic, role, close, character in marks:
        if new_kind:
            part, kind, topic = part + 1, new_kind, new_topic
        elif role:
            roles.append(Role(role) if len(roles) == 1 else roles[-1])  # The outer role wins.
        elif close and len(roles) > 1:
            roles.pop()
        else:
            text.append(character or close)
            labels += [label] * len(text[-1])
            continue
        label = Label(max(part, 1), Kind(kind), topic, roles[-1])
    if len(roles) > 1:
        raise ValueError(f"A bracket is left open in {markup!r}")
    return "".join(text), labels


def unlabelled(markup: str, *, keep_tickets: bool) -> str:
    text, labels = parse(f"<background>{markup}")
    kept = (Role.TICKET, Role.DESCRIBED) if keep_tickets else ()
    plain = ""
    for role, run in groupby(zip(text, labels, strict=True), key=lambda pair: pair[1].role):
        words = "".join(character for character, _ in run)
        plain += f"[{role} {words}]" if role in kept else words
    return plain


def tagged(markup: str, vocabulary: Vocabulary) -> tuple[str, Tagging]:
    """The plain text, and what a faultless model would make of it."""
    text, labels = parse(markup)
    parts = []
    for _, run in groupby(spot(text, vocabulary), key=lambda word: labels[word.start].part):
        words = tuple(run)
        first = labels[words[0].start]
        roles = [labels[word.start].role for word in words]
        asks, cannot = first.kind is Kind.QUESTION, first.kind is Kind.CANNOT
        parts.append(
            Part(
                words=words,
                text=text_of(text, words),
                kind=first.kind,
                spans=spans_of(text, words, roles, [1] * len(words)),
                question_kind=QuestionKind(first.topic or "general") if asks else None,
                unsupported=Unsupported(first.topic or "other") if cannot else None,
            )
        )
    intent = next((INTENT_OF[part.kind] for part in parts if part.kind in INTENT_OF), Intent.IGNORE)
    return text, Tagging(parts=tuple(parts), intents={one: float(one is intent) for one in Intent})
