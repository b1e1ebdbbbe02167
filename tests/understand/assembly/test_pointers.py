"""Words that point at a ticket's relative, or at something that was said in the thread."""

import pytest

from integrations import operations as op
from tests.support.operations import change, comment, is_, listed
from tests.understand.assembly.reading import exchange, one

BOS = op.Selection(keys=["ENG-2"])
TALK = (
    ("Ana", "ENG-1 is in Checkout, and I'd call it low"),
    ("Bo", "ENG-2 needs the ui label by friday. Say 5, for 2.1.0 on fix/cart"),
)


@pytest.mark.parametrize(
    ("markup", "operation"),
    [
        ("[close close] [reference the one] I mentioned", change("ENG-1", "status", "closed")),
        ("[ticket ENG-4] goes under [parent the one Bo named]", change("ENG-4", "parent", BOS)),
        ("move [ticket ENG-4] to that project", change("ENG-4", "project", "Checkout")),
        ("put [ticket ENG-4] in there too", change("ENG-4", "project", "Checkout")),
        ("[ticket ENG-4] gets [due the date we agreed on]", change("ENG-4", "due", "friday")),
        ("[ticket ENG-4]: set the estimate to what Bo said", change("ENG-4", "estimate", "5")),
        ("give [ticket ENG-4] the priority I suggested", change("ENG-4", "priority", "low")),
        ("[delete remove] it from [ticket ENG-4]", change("ENG-4", "label", "ui", "remove")),
        ("give [ticket ENG-4] to whoever volunteered", change("ENG-4", "assignee", "Bo")),
        ("give [ticket ENG-4] to whoever spotted that", change("ENG-4", "assignee", "Ana")),
        ("[ticket ENG-4] gets [estimate Bo's estimate]", change("ENG-4", "estimate", "5")),
        ("put [ticket ENG-4] in the same project as ENG-9", change("ENG-4", "project", "ENG-9")),
    ],
)
def test_what_the_words_point_at_takes_their_place_as_a_guess(markup, operation):
    request = one(f"<change>{markup}", *TALK)

    assert (request.operations, request.stated) == ((operation,), False)


@pytest.mark.parametrize(
    ("markup", "parameters"),
    [
        ("[action release] [parameter the version Bo gave]", {"version": "2.1.0"}),
        ("[action build] [branch that branch]", {"branch": "fix/cart"}),
    ],
)
def test_a_run_can_point_at_its_values(markup, parameters):
    assert one(f"<run>{markup}", *TALK).parameters == parameters


def test_a_read_can_point_at_a_condition():
    request = one("<read>what is in [if_child_of that project]", *TALK)

    assert request.operations == (listed(is_("project", "Checkout")),)


def test_a_comment_that_points_at_something_stays_as_typed():
    request = one("<change>comment on [ticket ENG-4]: [comment the date Bo gave is fine]", *TALK)

    assert request.operations == (comment("ENG-4", "the date Bo gave is fine"),)


def test_one_who_declined_is_no_volunteer():
    thread = ("Bo", "I can"), ("Cy", "sorry, not me")

    request = one("<change>give [ticket ENG-4] to the volunteer", *thread)

    assert request.operations == (change("ENG-4", "assignee", "Bo"),)


@pytest.mark.parametrize(
    ("words", "relation"),
    [
        ("the parent of [ticket ENG-4]", "child"),
        ("[ticket ENG-4]'s blocker", "blocks"),
        ("the ticket [ticket ENG-4] blocks", "blocked_by"),
        ("the duplicate of [ticket ENG-4]", "duplicate_of"),
    ],
)
def test_a_relative_is_changed_and_not_the_ticket_that_leads_to_it(words, relation):
    request = one(f"<change>give {words} to [assignee Bo]")

    wanted = change({relation: "ENG-4"}, "assignee", "Bo")
    assert (request.operations, request.stated) == ((wanted,), False)


def test_a_relative_that_relay_does_not_know_needs_a_tap():
    assert not one("<change>give the follow-up to [ticket ENG-4] to [assignee Bo]").stated


@pytest.mark.parametrize(
    ("words", "keys"),
    [("[if_assignee mine]", ["ENG-1", "ENG-2"]), ("all of [if_assignee mine]", [])],
)
def test_under_a_list_mine_is_a_part_of_it(words, keys):
    thread = exchange("<read>what is [if_overdue late]", "- ENG-1 “A”\n- ENG-2 “B”")

    request = one(f"<change>make {words} [priority high]", *thread)

    assert request.operations[0].tickets == op.Selection(
        keys=keys, conditions=[is_("assignee", "me")]
    )


def test_it_is_a_guess_when_a_colleague_has_brought_up_another_ticket():
    assert not one("<change>give [reference it] to [assignee me]", *TALK).stated
    assert one("<change>give [reference it] to [assignee me]", TALK[1]).stated


def test_a_colleagues_me_stays_that_colleague():
    request = one("<follow_up>do it", ("Bo", "<change>give [ticket ENG-4] to [assignee me]"))

    assert request.operations == (change("ENG-4", "assignee", "Bo"),)


def test_a_count_reaches_back_over_several_turns():
    request = one("<change>[close close] [reference both]", *TALK)

    assert {*request.operations[0].tickets.keys} == {"ENG-1", "ENG-2"}


def test_a_correction_of_a_list_is_a_list():
    thread = exchange("<read>the [if_label bugs]", "- ENG-1 “A”\n- ENG-2 “B”")

    request = one("<change>sorry, I [correction meant] [label ui]", *thread)

    assert request.operations == (listed(is_("label", "ui")),)


def test_an_answer_with_a_reason_completes_the_request():
    asked = exchange("<change>[field assign] [ticket ENG-4]", "Who should have ENG-4?")
    whole = ("Ana", "<change>assign [ticket ENG-4] to [assignee Bo]")

    request = one("<aside>Bo, who knows that code", whole, *asked)

    assert request.operations == (change("ENG-4", "assignee", "Bo"),)
