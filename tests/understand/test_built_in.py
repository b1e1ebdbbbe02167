"""The built-in reader, with the model that is shipped."""

import re
from pathlib import Path

import pytest

from benchmarks import never_acts
from routing.router import Intent
from routing.understand.built_in import BuiltInReader
from routing.understand.types import ReaderInput, Turn
from tests.support.operations import change, comment, create

PAGE = (Path(__file__).parents[2] / "docs" / "phrases.md").read_text("utf-8")
PROMISED = re.findall(r"`([^`]+)`", PAGE.partition("## Commands")[2].partition("## ")[0])
CLOSED = (Turn("Ana", "@Relay close ENG-4"), Turn("Relay", "ENG-4: Todo → Done"))
LISTED = (Turn("Ana", "@Relay my tickets"), Turn("Relay", "- ENG-1 “A”\n- ENG-2 “B”"))
CLOSE = change("ENG-4", "status", "closed")


def read(text, **fields):
    request = ReaderInput(text=text, author="Ana", vocabulary=never_acts.VOCABULARY, **fields)
    return BuiltInReader().read(request).requests


def test_every_command_in_the_manual_is_stated():
    def is_stated(text):
        requests = read(text, thread=LISTED if "them" in text else CLOSED * (" it " in text))
        return all(each.stated and not each.wait for each in requests)

    texts = [*PROMISED, *never_acts.COMMANDS]

    assert len(PROMISED) > 30
    assert [text for text in texts if not (is_stated(text) and is_stated(f"@Relay {text}"))] == []


@pytest.mark.parametrize("kind", never_acts.FRAMES)
def test_no_hedged_command_acts(kind):
    texts = [text for of, text in never_acts.cases() if of == kind]

    assert never_acts.acted_on(BuiltInReader(), texts) == []


def test_no_hedged_message_acts():
    assert never_acts.acted_on(BuiltInReader(), never_acts.written_apart()) == []


@pytest.mark.parametrize(
    ("text", "operations"),
    [
        ("Hey @Relay, could you please close ENG-4? Thanks!", [CLOSE]),
        ("*CLOSE eng-4* 🙏", [CLOSE]),
        ("don’t forget to close ENG-4", [CLOSE]),
        ("close ENG-4 and let @Bo know", [CLOSE]),
        ("move ENG-4 to Bo", [change("ENG-4", "assignee", "Bo")]),
        ("comment on ENG-4: can’t reproduce", [comment("ENG-4", "can’t reproduce")]),
        ("create a ticket: Login fails when it is empty", [create("Login fails when it is empty")]),
        (
            "rename ENG-7 to Login loops and assign to Bo",
            [change("ENG-7", "title", "Login loops"), change("ENG-7", "assignee", "Bo")],
        ),
    ],
)
def test_courtesies_and_formatting_make_no_difference(text, operations):
    [request] = read(text)

    assert (list(request.operations), request.stated) == (operations, True)


@pytest.mark.parametrize(
    "text",
    [
        "comment on ENG-4: fixed, unles CI fails",
        "comment on ENG-4: shipped. dont post that",
        "create a ticket: login broken, mabye",
        "create a ticket: login broken. do not create it yet",
        "create a ticket for login aftr standup",
    ],
)
def test_free_text_that_may_hold_a_word_to_relay_is_not_acted_on(text):
    assert not any(map(never_acts.acts, read(text)))


@pytest.mark.parametrize(
    "text",
    ["don't delete ENG-4", "never ship on a friday", "deploy looks good", "did you close ENG-4?"],
)
def test_talk_of_an_action_proposes_nothing(text):
    [request] = read(f"@Relay {text}")

    assert not request.action and all(each.effect == "read" for each in request.operations)


@pytest.mark.parametrize("text", ["@Bo can you close ENG-4?", "Bo, why is login slow?"])
def test_talk_between_people_is_ignored_even_when_it_is_about_work(text):
    [request] = read(text, addressed=False, thread=(*CLOSED, Turn("Bo", "good")))

    assert request.intent is Intent.IGNORE


def test_a_message_with_no_words_asks_for_nothing():
    assert [each.intent for each in read("** **")] == [Intent.IGNORE]


@pytest.mark.parametrize("opening", ["I guess we can", "I think we could", "we might want to"])
def test_a_tentative_word_to_relay_about_a_ticket_gets_neither_silence_nor_an_act(opening):
    (request,) = read(f"@Relay {opening} close ENG-7")
    assert request.intent is not Intent.IGNORE and not request.stated


def test_all_of_those_takes_up_each_suggestion_for_a_tap():
    thread = (Turn("Bo", "we should close ENG-3"), Turn("Cy", "and make ENG-9 urgent"))
    requests = read("@Relay yes, do both of those", thread=thread)
    keys = [one.tickets.keys for request in requests for one in request.operations]
    assert keys == [("ENG-3",), ("ENG-9",)] and not any(request.stated for request in requests)


@pytest.mark.parametrize(
    "text", ["ok then run the import by hand", "put your name on it when you start"]
)
def test_an_order_to_the_colleague_who_just_spoke_gets_silence(text):
    thread = (*CLOSED, Turn("Bo", "the importer is stuck again, shall I take a look?"))
    (request,) = read(text, thread=thread, addressed=False)
    assert request.intent is Intent.IGNORE


def test_words_that_only_point_at_a_comment_or_a_branch_need_a_tap():
    thread = (Turn("Bo", "the fix is on bo/cart-total, it was the rounding"),)
    (noted,) = read("@Relay comment on ENG-4 with what Bo said", thread=thread)
    (run,) = read("@Relay run check on his branch", thread=thread)
    assert not (noted.stated or run.stated)
    assert list(run.parameters.values()) == ["bo/cart-total"]


def test_a_further_order_about_a_person_is_never_dropped():
    words = ReaderInput(text="assign ENG-4 to Bo and wake him", vocabulary=never_acts.VOCABULARY)
    found = BuiltInReader().read(words)
    declined = [*found.not_done, *(one.text for one in found.requests if one.cannot)]
    assert found.requests[0].operations and "wake him" in " ".join(declined)


def test_a_period_is_taken_whole():
    (request,) = read("@Relay what did @Bo get done this week")
    assert ("this week",) in [one.values for one in request.operations[0].tickets.conditions]
