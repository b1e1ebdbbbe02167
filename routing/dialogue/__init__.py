"""What a message is in its conversation. Values in, a value out: nothing is read or changed."""

from routing.dialogue.answers import is_new_request
from routing.dialogue.controls import Command, may_overtake
from routing.dialogue.interpret import interpret, may_withdraw, withdrawal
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
)
from routing.dialogue.words import is_correction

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
    "interpret",
    "is_correction",
    "is_new_request",
    "may_overtake",
    "may_withdraw",
    "withdrawal",
]
