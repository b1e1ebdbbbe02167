"""What a message is in its conversation. Values in, a value out: nothing is read or changed."""

from routing.dialogue import cancelling
from routing.dialogue.answers import is_new_request
from routing.dialogue.controls import Command, may_cancel, may_overtake
from routing.dialogue.interpret import interpret
from routing.dialogue.types import (
    Answer,
    Aside,
    Control,
    Move,
    NewRequest,
    PendingQuestion,
    Refusal,
    Situation,
    WaitingCard,
    WaitingWork,
)
from routing.dialogue.words import is_correction, is_replacement

__all__ = [
    "Answer",
    "Aside",
    "Command",
    "Control",
    "Move",
    "NewRequest",
    "PendingQuestion",
    "Refusal",
    "Situation",
    "WaitingCard",
    "WaitingWork",
    "cancelling",
    "interpret",
    "is_correction",
    "is_new_request",
    "is_replacement",
    "may_cancel",
    "may_overtake",
]
