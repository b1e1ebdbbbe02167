import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing.understand.builtin.text import HEAD_WORDS, TAIL_WORDS, Role, words_of
from routing.understand.types import Name, Vocabulary

VOCABULARY = Vocabulary(
    repos=(Name("web", ("the shop",)),), actions=(Name("db_refresh"),), people=("Mark Ito",)
)


def spelt(text):
    return " ".join(word.text for word in words_of(text, VOCABULARY))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@Relay, close OPS-12 pls!", "relay close ticket please"),
        ("see https://linear.app/acme/issue/ENG-1/x", "relay see ticket"),
        ("review https://github.com/a/b/pull/7/files", "relay review this pr"),
        ("rename `get_user` in src/app/users.py", "relay rename foo in foo"),
        ("> ship it\nwhy?", "relay why ?"),
        ("fix\n```\nclose ENG-1\n```", "relay fix . `"),
        ("fix\nTypeError: x\n    at f (a.js:1)\n    at g (a.js:2)", "relay fix . `"),
        ("INFO page needs a title", "relay info page needs a title"),
        ("<!-- template -->thanks 🎉", "relay thanks :)"),
        ("@ana.k ask @Relay", "@ ask relay"),
        ("Mark, ship it", "@ ship it"),
        ("Mark it done", "relay mark it done"),
    ],
)
def test_what_varies_between_messages_is_made_alike(text, words):
    assert spelt(text) == words


def test_the_workspaces_names_carry_their_role():
    words = words_of("run DB_refresh on The Shop for Mark", VOCABULARY)
    assert [(word.text, word.role) for word in words if word.role] == [
        ("foo", Role.ACTION),
        ("the", Role.REPO),
        ("shop", Role.REPO),
        ("mark", Role.PERSON),
    ]


@given(st.integers(0, 3000), st.integers(0, 3000))
def test_the_words_after_a_mention_survive_any_amount_of_background(before, after):
    words = spelt(f"{'so and ' * before}@Relay fix login. {'and so ' * after}"[-39_000:])
    assert "relay fix login" in words
    assert len(words.split()) <= HEAD_WORDS + TAIL_WORDS + 1
