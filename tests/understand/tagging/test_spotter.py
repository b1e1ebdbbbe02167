from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from routing.understand.tagging.spotter import spot
from routing.understand.tagging.words import Form, NameType
from routing.understand.vocabulary import Name, Team, Vocabulary

SEAN = "Seán | OOO until Monday"
NAMES = Vocabulary(
    repos=(Name("api", ("backend",)), Name("api-gateway")),
    actions=(Name("ship", ("deploy",), (("environment", ("staging", "production")),)),),
    people=("Ana Lima", "Bo", SEAN, "Sam Lee", "Sam Roy"),
    teams=(Team("Engineering", "ENG"), Team("Payments", "3DS"), Team("Press", "PR")),
    statuses=("Todo", "In Review", "🚀 Shipped"),
    labels=("bug", "C#", "C++", "area: billing"),
    cycles=("Cycle 12",),
    projects=("Checkout",),
    bot_names=("Scout",),
)
LINK = "https://linear.app/acme/issue/ENG-4/x"


def names(text, name_type, vocabulary=NAMES):
    found = (word.names.get(name_type) for word in spot(text, vocabulary))
    return list(dict.fromkeys(filter(None, found)))


@pytest.mark.parametrize(
    ("text", "name_type", "wanted"),
    [
        ("close eng-4, ENG 5, eng6 and 3ds-7", "ticket", ["ENG-4", "ENG-5", "ENG-6", "3DS-7"]),
        ("ENG-4/ENG-5's", "ticket", ["ENG-4", "ENG-5"]),
        ("close PR-12", "ticket", ["PR-12"]),
        ("only on iOS-17, in fix/eng-4 and eng-4-login", "ticket", []),
        ("give eng 3 points", "ticket", []),
        ("close 86c0f9e2a", "ticket", ["86c0f9e2a"]),
        (f"close <{LINK}|linear.app/acme/…>", "ticket", [LINK]),
        ("_close ENG-6_", "ticket", ["ENG-6"]),
        ("~close ENG-5~ close ENG-6 in ~2 or ~3 days", "ticket", ["ENG-6"]),
        ("```close ENG-4```\n> close ENG-5\nclose ENG-6", "ticket", ["ENG-6"]),
        ("move it to *In Review*, or to-do", "status", ["In Review", "Todo"]),
        ("move it to :rocket: Shipped", "status", ["🚀 Shipped"]),
        ("tag C#, c++ and area: billing", "label", ["C#", "C++", "area: billing"]),
        ("list bugs in c", "label", ["bug"]),
        (f"give it to @{SEAN} or sean", "person", [SEAN]),
        (f"give it to @{SEAN}", "date", []),
        ("ana's, Sam's, sam roy's and @Zed's", "person", ["Ana Lima", "Sam", "Sam Roy", "Zed"]),
        ("update @docs/setup.md", "person", []),
        ("@Scout hello", "relay", ["Scout"]),
        ("deplyo the backend", "action", ["ship"]),
        ("ship api-gateway, not src/api/cart.ts", "repo", ["api-gateway"]),
        ("ship to prod", "choice", ["production"]),
        ("put it in chekout", "project", ["Checkout"]),
        ("next cycle, cycle 12, sprint 14", "cycle", ["next sprint", "Cycle 12", "sprint 14"]),
        ("what is next, sprint planning?", "cycle", []),
        ("a P1", "priority", ["high"]),
        ("by Nov 14 or next friday", "date", ["nov 14", "next friday"]),
        ("at 5:30pm or in 10 mins", "time", ["5:30pm", "10 mins"]),
        ("5pts or three", "number", ["5", "3"]),
        ("release v1.2.3.", "version", ["v1.2.3"]),
        ("once #41 or pull request 42 merges", "pull", ["41", "42"]),
    ],
)
def test_names_come_from_the_workspace(text, name_type, wanted):
    assert names(text, NameType(name_type)) == wanted


def test_with_no_team_known_an_id_is_told_by_its_shape():
    assert names("show ENG-34 on iOS-17", NameType.TICKET, Vocabulary()) == ["ENG-34"]


def test_a_mended_word_says_so():
    mended, exact = spot("clsoe close", NAMES)
    assert (mended.text, mended.spelling, mended.forms) == ("clsoe", "close", {Form.MISSPELT})
    assert not exact.forms


def test_words_between_quotation_marks_are_marked():
    words = spot("say “don't ship” but don't ship", NAMES)
    assert [word.text for word in words if Form.QUOTED in word.forms] == ["don't", "ship"]


BITS = [
    "ENG",
    "-",
    "4",
    " ",
    "\n",
    "`",
    "```",
    ">",
    '"',
    "@",
    "Sam",
    "Roy",
    "é",
    "İ",
    "²",
    "/",
    LINK,
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.one_of(st.text(max_size=40), st.lists(st.sampled_from(BITS)).map("".join)))
def test_words_are_in_order_and_no_letter_is_lost(text):
    words = spot(text, NAMES)
    assert all(word.text == text[word.start : word.end] for word in words)
    assert all(one.end <= other.start for one, other in pairwise(words))
    assert [c for word in words for c in word.text if c.isalnum()] == [
        c for c in text if c.isalnum()
    ]


@pytest.mark.parametrize("word", ["aren't", "wasn't", "won't", "didn't", "shouldn't", "they're"])
def test_a_lost_apostrophe_changes_nothing(word):
    [bare], [whole] = spot(word.replace("'", ""), NAMES), spot(word, NAMES)
    assert (bare.spelling, bare.forms) == (whole.spelling, whole.forms)


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("I will take it", []),
        ("Bo will take it", ["Bo"]),
        ("Will will take it", ["Will Hart"]),
        ("give it to will today", ["Will Hart"]),
    ],
)
def test_a_name_that_is_also_a_verb(text, people):
    found = [
        word.names.get("person") for word in spot(text, Vocabulary(people=("Bo", "Will Hart")))
    ]
    assert list(filter(None, found)) == people
