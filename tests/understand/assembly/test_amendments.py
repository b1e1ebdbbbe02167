"""What an author changes, narrows or takes back, in one message or under a card."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations import operations as op
from routing.understand.assembly import amendments
from routing.understand.types import RELAY
from tests.support.operations import change, comment, create, is_, tickets
from tests.understand.assembly.reading import exchange, one, read

BOTH = ["ENG-3", "ENG-7"]
TO_BO = "<change>give [ticket ENG-3 and ENG-7] to [assignee Bo], [priority urgent]"
CARD = exchange(TO_BO, "Assign ENG-3 and ENG-7 to Bo, as urgent?")


def to_bo(which):
    return change(which, "assignee", "Bo"), change(which, "priority", "urgent")


@pytest.mark.parametrize(
    ("markup", "operations"),
    [
        ("<change>only [ticket ENG-3]", to_bo("ENG-3")),
        ("<change>leave [ticket ENG-7] out of [clear_cycle it]", to_bo("ENG-3")),
        ("<forbidden>don't touch the priority", (change(BOTH, "assignee", "Bo"),)),
        ("<forbidden>keep the priority change <forbidden>but don't reassign", to_bo(BOTH)[1:]),
        (
            "<change>and add the [label ui] label",
            (*to_bo(BOTH), change(BOTH, "label", "ui", "add")),
        ),
        (
            "<change>make [reference them] [priority low]",
            (to_bo(BOTH)[0], change(BOTH, "priority", "low")),
        ),
        (
            "<change>only the [if_label ui] ones",
            to_bo(op.Selection(keys=BOTH, conditions=[is_("label", "ui")])),
        ),
    ],
)
def test_a_card_is_amended_and_shown_again(markup, operations):
    request = one(markup, *CARD)

    assert (request.operations, request.amends, request.stated) == (operations, True, False)


def test_a_refused_change_gives_way_to_the_one_beside_it():
    card = exchange("<change>[delete delete] [ticket ENG-3]", "Delete ENG-3?")

    request = one("<forbidden>don't delete, just <change>[archive archive] [reference it]", *card)

    assert request.operations == (change("ENG-3", "archived"),)


@pytest.mark.parametrize(
    "reply", ["ENG-3 and ENG-7 are Bo's now.", "Is that ENG-3 or ENG-7?", "Which of them, ENG-3?"]
)
def test_what_is_done_or_only_asked_about_is_no_card(reply):
    request = one('<change>comment "[comment thanks]" on [ticket ENG-3]', *exchange(TO_BO, reply))

    assert (request.operations, request.amends) == ((comment("ENG-3", "thanks"),), False)


def test_a_colleagues_card_is_not_amended():
    request = one("<change>[close close] [ticket ENG-3]", ("Bo", TO_BO), (RELAY, CARD[1][1]))

    assert (request.operations, request.amends) == ((change("ENG-3", "status", "closed"),), False)


def test_a_relation_can_be_turned_round():
    card = exchange("<change>[ticket ENG-3] blocks [blocks ENG-7]", "Mark ENG-3 as blocking ENG-7?")

    request = one("<aside>no, the other way round", *card)

    assert request.operations == (change("ENG-7", "blocks", tickets("ENG-3"), "add"),)


def test_a_new_ticket_takes_a_change_under_its_card():
    card = exchange("<create>file [title Slow login], [priority low]", "Create “Slow login”?")

    request = one("<change>make [reference it] [priority high]", *card)

    assert request.operations == (create("Slow login", priority="high"),)


def test_a_run_can_be_put_before_the_one_on_the_card():
    card = exchange("<run>[action ship] [repo web] to [parameter staging]", "Run ship on web?")

    found = read("<run>[action check] [repo web] first, then that", *card)

    assert [each.action for each in found.requests] == ["check", "ship"]


@pytest.mark.parametrize(
    ("markup", "operations"),
    [
        (
            "give [ticket ENG-4] to [assignee Bo] without touching the [clear_due due date]",
            [change("ENG-4", "assignee", "Bo")],
        ),
        (
            "[close close] [ticket ENG-4] while keeping [assignee Bo] on it",
            [change("ENG-4", "status", "closed")],
        ),
        (
            "[close close] [ticket ENG-4] <change>and [archive archive] [ticket ENG-5]."
            " <forbidden>Scratch the first bit",
            [change("ENG-5", "archived")],
        ),
        (
            "[ticket ENG-4] to [assignee Bo] in place of [assignee Ana]",
            [change("ENG-4", "assignee", "Bo")],
        ),
        (
            "move [ticket ENG-4] to [status Todo] from [status Backlog]",
            [change("ENG-4", "status", "Todo")],
        ),
        ("move [ticket ENG-4] to [old Todo]", [change("ENG-4", "status", "Todo")]),
    ],
)
def test_a_message_can_spare_or_take_back_a_part_of_itself(markup, operations):
    request = one(f"<change>{markup}")

    assert (request.operations, request.stated) == (tuple(operations), False)


@pytest.mark.parametrize(
    ("asked", "question", "answer", "operation"),
    [
        (
            "assign [ticket ENG-4]",
            "Who should it go to?",
            "<aside>Bo, I suppose",
            change("ENG-4", "assignee", "Bo"),
        ),
        (
            "[close close] [described the login one]",
            "Is that ENG-1 or ENG-2?",
            "<aside>the latter",
            change("ENG-2", "status", "closed"),
        ),
        (
            "[close close] [described the login one]",
            "Did you mean ENG-1?",
            "<aside>yep",
            change("ENG-1", "status", "closed"),
        ),
    ],
)
def test_a_short_reply_fills_what_relay_asked_for(asked, question, answer, operation):
    request = one(answer, *exchange(f"<change>{asked}", question))

    assert (request.operations, request.stated) == ((operation,), False)


def test_a_reply_that_turns_both_down_chooses_neither():
    asked = exchange("<change>[close close] [described the login one]", "Is that ENG-1 or ENG-2?")

    assert not one("<aside>no, not the first", *asked).operations


@pytest.mark.parametrize(("words", "repeats"), [("yes", False), ("ok", False), ("again", True)])
def test_a_yes_to_finished_work_does_not_ask_for_it_again(words, repeats):
    done = exchange("<run>[action build] [repo web]", "`build` succeeded.")

    assert bool(one(f"<follow_up>{words}", *done).action) == repeats


KEYS = st.sets(st.sampled_from([f"ENG-{n}" for n in range(1, 6)]), min_size=1).map(sorted)


@given(KEYS, KEYS)
def test_what_is_picked_and_what_is_left_out_make_up_the_whole(keys, some):
    parts = [way(tickets(keys), tickets(some)) for way in (amendments.among, amendments.without)]

    assert sorted(key for part in parts if part for key in part.keys) == keys
