import pytest

from integrations import operations as op
from tests.support.operations import change, comment, create, is_, listed, tickets
from tests.understand.assembly.reading import exchange, one

CLOSE = change("ENG-4", "status", "closed")
LIST = exchange(
    "<read>[if_assignee my] tickets",
    "1. [ENG-7](https://linear.app/acme/issue/ENG-7) “Like ENG-1”\n2. ENG-2 “B”\n3. OPS-1 “C”",
)
ASSIGNED = exchange("<change>give [ticket ENG-4] to [assignee Bo]", "ENG-4 is now Bo's.")


def labelled(which, name, mode="add"):
    return change(which, "label", name, mode)


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("[reference the second one]", ["ENG-2"]),
        ("[reference the first] and [reference the last]", ["ENG-7", "OPS-1"]),
        ("[reference the top two]", ["ENG-7", "ENG-2"]),
        ("[reference them]", ["ENG-7", "ENG-2", "OPS-1"]),
        ("[ticket 7]", ["ENG-7"]),
        ("[ticket 2] and [ticket 3]", ["ENG-2", "OPS-1"]),
        ("[ticket 3]", ["OPS-1"]),
    ],
)
def test_a_reference_is_to_the_list_that_was_shown(words, keys):
    request = one(f"<change>[close close] {words}", *LIST)

    assert (request.operations, request.stated) == ((change(keys, "status", "closed"),), True)


def test_it_after_a_list_means_one_of_them():
    request = one("<change>[close close] [reference it]", *LIST)

    assert (request.operations[0].tickets.one, request.stated) == (True, False)


def test_a_description_is_tried_against_the_list_and_is_a_guess():
    request = one("<change>[close close] [reference all of them] but [except the cert]", *LIST)

    [excluded] = request.operations[0].tickets.excluding
    assert (excluded.description, excluded.likely[-1], request.stated) == (
        "the cert",
        "OPS-1",
        False,
    )


@pytest.mark.parametrize(
    ("markup", "operation"),
    [
        ("<change>[same ditto] [ticket ENG-5]", change("ENG-5", "assignee", "Bo")),
        ("<read>[same same] for [ticket ENG-5]", change("ENG-5", "assignee", "Bo")),
        ("<change>no, I [correction meant] [ticket ENG-5]", change("ENG-5", "assignee", "Bo")),
        ("<change>sorry, I [correction meant] [assignee me]", change("ENG-4", "assignee", "me")),
        ("<follow_up>try again", change("ENG-4", "assignee", "Bo")),
        ("<undo>put it back", op.UndoChanges()),
        ("<undo>wrong one", op.UndoChanges(implied=True)),
    ],
)
def test_a_follow_up_keeps_what_it_does_not_replace(markup, operation):
    assert one(markup, *ASSIGNED).operations == (operation,)


def test_a_corrected_label_replaces_the_wrong_one():
    thread = exchange("<change>label [ticket ENG-4] [label bug]", "ENG-4 has the label.")

    request = one("<change>I [correction meant] [label ui]", *thread)

    assert request.operations == (labelled("ENG-4", "bug", "remove"), labelled("ENG-4", "ui"))


def test_do_it_takes_up_a_colleagues_suggestion_but_never_a_dont():
    def after(said):
        return one("<follow_up>do it", ("Bo", "<change>[close close] [ticket ENG-4]"), ("Bo", said))

    agreed = after("maybe we should close ENG-4")

    assert (agreed.operations, agreed.stated) == ((CLOSE,), False)
    assert after("please don't close ENG-4").operations == ()


def test_what_about_someone_else_keeps_the_other_conditions():
    thread = exchange("<read>[if_assignee my] [if_label bugs]", "None.")

    request = one("<read>[same what about] [if_assignee Bo]", *thread)

    assert request.operations == (listed(is_("label", "bug"), is_("assignee", "Bo")),)


@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        ("[estimate Bo's number]", change("ENG-4", "estimate", "5")),
        ("[due the day we agreed]", change("ENG-4", "due", "friday")),
        ("[title Bo's wording]", change("ENG-4", "title", "Cart is empty")),
        ("[comment what Bo found]", comment("ENG-4", '5 points, I call it "Cart is empty"')),
    ],
)
def test_a_value_that_points_at_the_thread_is_looked_up_for_a_tap(markup, wanted):
    thread = ("Bo", '5 points, I call it "Cart is empty"'), ("Ana", "3, and friday then")

    request = one(f"<change>[ticket ENG-4]: use {markup}", *thread)

    assert (request.operations, request.stated) == ((wanted,), False)


def test_it_means_the_answer_to_a_question_about_a_relation():
    asked = exchange("<read>what blocks [if_blocks ENG-5]", "ENG-5 is blocked by ENG-4.")
    found = one("<change>[close close] [reference it]", *asked)

    assert (found.operations, found.stated) == ((CLOSE,), False)


def test_another_persons_tickets_are_not_sought_in_the_last_persons_list():
    asked = exchange("<read>[if_assignee Ana]'s tickets", "1. ENG-1 “A”\n2. ENG-2 “B”")
    found = one("<read>which [reference ones] are [if_assignee Bo]'s", *asked)

    assert found.operations == (listed(is_("assignee", "Bo")),)


@pytest.mark.parametrize("words", ["do it", "do what Bo said"])
def test_a_suggestion_is_found_behind_an_agreement(words):
    thread = ("Bo", "<change>[close close] [ticket ENG-4]"), ("Chen", "agreed")

    assert one(f"<follow_up>{words}", *thread).operations == (CLOSE,)


def test_a_statement_after_the_question_for_a_title_is_the_title():
    asked = exchange("<create>file a [label bug]", "What should the title be?")
    [new] = one("<code_task>Coupons never expire", *asked).operations

    assert (new.title, len(new.changes)) == ("Coupons never expire", 1)


def test_a_title_can_be_given_as_a_renaming_of_the_ticket_that_is_not_filed_yet():
    asked = exchange("<create>file a ticket", "What should the title be?")

    assert one("<change>call it [title Slow]", *asked).operations == (create("Slow"),)


def test_a_ticket_is_not_its_own_duplicate_when_the_thread_has_another():
    thread = ("Bo", "ENG-4 comes from ENG-1"), ("Chen", "yes, ENG-1 is the cause")
    found = one("<change>[reference it] is a dupe of [duplicate_of that one]", *thread)

    assert found.operations == (change("ENG-4", "duplicate_of", tickets("ENG-1")),)
    assert not found.stated


def test_the_first_one_reaches_back_when_tickets_came_up_one_at_a_time():
    thread = [*exchange("show ENG-4", "ENG-4 “A”"), *exchange("and ENG-5", "ENG-5 “B”")]
    found = one("<change>[close close] [reference the first one]", *thread)

    assert (found.operations, found.stated) == ((CLOSE,), False)


def test_the_blocker_is_the_one_that_was_just_asked_for():
    asked = exchange("<read>what blocks [if_blocks ENG-5]", "ENG-5 is blocked by ENG-4.")
    [closing] = one("<change>[close close] [reference the blocker]", *asked).operations

    assert closing.tickets.conditions == (is_("blocks", "ENG-5"),)


def test_this_thread_as_a_comment_is_what_people_said_in_it():
    thread = ("Bo", "it is the cache"), ("Chen", "confirmed")
    found = one("<change>add [comment this thread] to [ticket ENG-4]", *thread)

    assert found.operations == (comment("ENG-4", "Bo: it is the cache\nChen: confirmed"),)
    assert not found.stated


def test_a_field_with_no_value_takes_the_one_that_a_colleague_has_just_given():
    request = one("<change>set the [field estimate]", ("Ana", "size of ENG-9?"), ("Bo", "about 3"))

    assert (request.operations, request.stated) == ((change("ENG-9", "estimate", "3"),), False)


def test_news_before_update_the_description_is_added_to_it():
    request = one(
        "<background>it fails in Firefox as well now. <change>update the [field description]",
        ("Bo", "filed ENG-9"),
    )

    news = "it fails in Firefox as well now."
    assert request.operations == (change("ENG-9", "description", news, "add"),)


def test_the_second_to_last_is_one_ticket():
    request = one(
        "<change>[close close] the [reference second] to [reference last one]",
        ("Bo", "ENG-1, ENG-2, ENG-3, ENG-4"),
    )

    assert request.operations == (change("ENG-3", "status", "closed"),)


def test_the_threads_ticket_is_not_filed_anew_to_become_a_subtask():
    request = one("<create>put it under [parent ENG-5] as a subtask", ("Bo", "ENG-9 belongs there"))

    assert [(each.tickets.keys, each.change.field) for each in request.operations] == [
        (("ENG-9",), "parent")
    ]
