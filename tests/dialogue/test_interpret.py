import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing import dialogue
from routing.dialogue import Answer, Aside, Command, Control, NewRequest, Refusal, WaitingCard
from routing.handlers.context import Choice, Question
from routing.understand.types import RELAY, Turn

TURNS = (Turn("Ana", "close the login one"), Turn(RELAY, "Close ENG-1?"))
TAP = WaitingCard(id=7, message_id=3, own=True, confirmable=True)
DELETE = WaitingCard(id=8, message_id=3, own=True)
UNDER = {"last_answered": 3, "own_last_answered": 3}
REPOS = tuple(Choice(label=name, value=name) for name in ("api", "web"))
WHICH = dialogue.PendingQuestion(
    id=5, message_id=4, question=Question(text="Which?", about="repo", choices=REPOS)
)


def interpret(text, **state):
    usual = {"addressed": False, "turns": TURNS, "max_length": 500, "max_per_minute": 30}
    return dialogue.interpret(dialogue.Situation(text=text, author="Ana", **usual | state))


@pytest.mark.parametrize(
    ("text", "card", "command", "target"),
    [
        ("Yes please!", TAP, Command.CONFIRM, 7),
        ("👍", TAP, Command.CONFIRM, 7),
        ("nope", TAP, Command.CANCEL, 3),
        ("don’t", TAP, Command.CANCEL, 3),
        ("actually, never mind", DELETE, Command.CANCEL, 3),
        ("approve", DELETE, Command.DECIDE, 0),
        ("reject", TAP, Command.DECIDE, 0),
    ],
)
def test_words_under_a_card(text, card, command, target):
    assert interpret(text, cards=(card,), **UNDER) == Control(command=command, target=target)


@pytest.mark.parametrize("text", ["yes?", "ok thanks", "yes but not today", "no idea"])
def test_other_words_under_a_card_press_nothing(text):
    assert isinstance(interpret(text, cards=(TAP,), **UNDER), NewRequest)


def test_a_yes_after_a_colleague_has_spoken_is_not_for_relay():
    turns = (*TURNS, Turn("Bo", "lunch?"))
    move = interpret("yes", cards=(TAP,), turns=turns, **UNDER)
    assert (type(move), move.addressed) == (NewRequest, False)


@pytest.mark.parametrize(
    ("text", "kind"),
    [("web", Answer), ("hang on", Aside), ("@Bo any idea?", Aside), ("forget it", Control)],
)
def test_words_after_a_question(text, kind):
    move = interpret(text, questions=(WHICH,))
    assert (type(move), bool(move.closes)) == (kind, kind is not Aside)


def test_someone_past_the_rate_limit_can_still_take_a_request_back():
    limited = {"addressed": True, "sent_this_minute": 30, "own_unfinished": 3}
    assert isinstance(interpret("close ENG-4", **limited), Refusal)
    assert interpret("cancel", **limited) == Control(command=Command.CANCEL, target=3)


WORDS = st.sampled_from(["yes", "no", "confirm", "approve", "cancel", "@Relay", "it", "ok", "web"])
CARDS = st.builds(
    WaitingCard,
    id=st.integers(1, 50),
    message_id=st.integers(1, 3),
    own=st.booleans(),
    expired=st.booleans(),
    confirmable=st.booleans(),
)


@given(
    st.lists(WORDS, max_size=3),
    st.lists(CARDS, max_size=3, unique_by=lambda card: card.id),
    st.booleans(),
    st.booleans(),
)
def test_words_confirm_or_cancel_only_the_authors_own_waiting_card(words, cards, addressed, late):
    move = interpret(" ".join(words), cards=tuple(cards), addressed=addressed, late=late, **UNDER)
    own = [card for card in cards if card.own and not card.expired]
    if isinstance(move, Control) and move.command is Command.CONFIRM:
        assert not late and move.target in [card.id for card in own if card.confirmable]
    if isinstance(move, Control) and move.command is Command.CANCEL:
        assert move.target in [0, *(card.message_id for card in own)]
