import pytest

from routing.router import Intent
from routing.understand.learning import corrections


@pytest.fixture
def corrected(chat, chen):
    """`corrected(text, intent)`: a message that was misread, and that the admin has put right."""

    def correct(text, intent, *, read="chit_chat", confidence=0.9, **fields):
        decision = chat.say(text, understood={"intent": read, "confidence": confidence}, **fields)
        corrections.correct(decision, intent=Intent(intent), actor=chen)
        return decision

    return correct
