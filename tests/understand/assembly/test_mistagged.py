"""Readings in which the tagger has slipped, and that the assembly mends for one tap."""

import pytest

from integrations import operations as op
from tests.support.operations import change, comment, create, described, is_, listed, tickets
from tests.understand.assembly.reading import exchange, one, read

URGENT = change(op.Selection(conditions=[is_("label", "bug")]), "priority", "urgent")


@pytest.mark.parametrize(
    ("markup", "operations"),
    [
        (
            "take [remove_label ui] off [ticket ENG-1] and put it on [ticket ENG-2]",
            [change("ENG-1", "label", "ui", "remove"), change("ENG-2", "label", "ui", "add")],
        ),
        (
            "mark [ticket ENG-1] as a bug and give [reference it] to [assignee Bo]",
            [change("ENG-1", "label", "bug", "add"), change("ENG-1", "assignee", "Bo")],
        ),
        ("[ticket ENG-1] is [remove_label ui] again", [change("ENG-1", "label", "ui", "add")]),
        (
            "[ticket ENG-1] is [close live], thanks [assignee Bo]!",
            [change("ENG-1", "status", "closed")],
        ),
        (
            "put [assignee me] on [ticket ENG-1], keep Bo",
            [change("ENG-1", "assignee", "me", "add")],
        ),
        (
            "give [assignee Bo] every [if_label ui] ticket in [status In Review]",
            [
                change(
                    op.Selection(conditions=[is_("label", "ui"), is_("status", "In Review")]),
                    "assignee",
                    "Bo",
                )
            ],
        ),
        ("give [ticket ENG-1] to [old me]", [change("ENG-1", "assignee", "me")]),
        (
            "[delete delete] [ticket ENG-1], ah no, [archive archive] it",
            [change("ENG-1", "archived")],
        ),
        (
            "[if_label bugs] to [assignee Ana] except [except ENG-1], which goes to [assignee Bo]",
            [
                change(
                    op.Selection(conditions=[is_("label", "bug")], excluding=[tickets("ENG-1")]),
                    "assignee",
                    "Ana",
                ),
                change("ENG-1", "assignee", "Bo"),
            ],
        ),
        (
            "dark theme to [assignee Ana], [described the cert] to [assignee Bo]",
            [
                change(described("dark theme"), "assignee", "Ana"),
                change(described("the cert"), "assignee", "Bo"),
            ],
        ),
        (
            "[ticket ENG-1] up a notch in priority, [estimate 2] points",
            [change("ENG-1", "priority", mode="raise"), change("ENG-1", "estimate", "2")],
        ),
        (
            "[archive archive] [described the typo] on [described the home page]",
            [change(described("the typo on the home page"), "archived")],
        ),
        (
            "1) [close close] [ticket ENG-1] 2) [ticket ENG-2] is [priority low]",
            [change("ENG-1", "status", "closed"), change("ENG-2", "priority", "low")],
        ),
        (
            "[ticket ENG-1] goes in [project Checkout] like [ticket ENG-2] does",
            [change("ENG-1", "project", "Checkout")],
        ),
        (
            "[ticket ENG-1] is [priority low], <change>the way [ticket ENG-2] is [priority low]",
            [change("ENG-1", "priority", "low")],
        ),
        (
            "mark [ticket ENG-1] [status done] for [assignee Bo]",
            [change("ENG-1", "status", "Done")],
        ),
        (
            "tag [ticket ENG-1] [remove_label ui] instead of [remove_label bug]",
            [change("ENG-1", "label", "bug", "remove"), change("ENG-1", "label", "ui", "add")],
        ),
        (
            "[ticket ENG-1] to [status Todo], [unassign no owner] yet",
            [change("ENG-1", "status", "Todo")],
        ),
        (
            "note on [ticket ENG-1] that [comment it is late] <forbidden>and nobody should ship",
            [comment("ENG-1", "it is late and nobody should ship")],
        ),
        (
            "[ticket ENG-1 and ENG-2] to [assignee Ana] and [assignee Bo], [priority low] each",
            [
                change("ENG-1", "assignee", "Ana"),
                change("ENG-2", "assignee", "Bo"),
                change(["ENG-1", "ENG-2"], "priority", "low"),
            ],
        ),
        (
            "[ticket ENG-1] is less [remove_label bug], more feature, swap them",
            [change("ENG-1", "label", "bug", "remove"), change("ENG-1", "label", "feature", "add")],
        ),
        ("all [if_label bugs] are [priority urgent], [if_team ops] included", [URGENT]),
        (
            "make [if_label bugs] [priority urgent] so nobody is [if_unassigned idle]",
            [URGENT],
        ),
        (
            "[if_assignee my] ticket, the calendar one, is [priority low]",
            [change(described("calendar", conditions=[is_("assignee", "me")]), "priority", "low")],
        ),
        (
            "[close close] [described my ops ticket]",
            [
                change(
                    op.Selection(
                        conditions=[is_("assignee", "me"), is_("team", "Operations")], one=True
                    ),
                    "status",
                    "closed",
                )
            ],
        ),
    ],
)
def test_a_change_reaches_the_tickets_that_are_meant(markup, operations):
    request = one(f"<change>{markup}")

    assert (request.operations, request.stated) == (tuple(operations), False)


@pytest.mark.parametrize(
    ("markup", "operations"),
    [
        (
            "[estimate 2] new tickets: [title Fix it]; [title Ship it]",
            [create("Fix it"), create("Ship it")],
        ),
        (
            "2 [priority urgent] tickets: [title Fix it] <create>and [title Ship it]",
            [create("Fix it", priority="urgent"), create("Ship it", priority="urgent")],
        ),
        (
            'file "[title Fix it]", <background>it is only low priority',
            [create("Fix it", priority="low")],
        ),
        ("file [title Fix it]. <background>it's only a p3", [create("Fix it", priority="low")]),
        ("file [title Fix it]. <background>Bo is doing it", [create("Fix it", assignee="Bo")]),
        ("a ticket to [title remove the old] flag", [create("remove the old flag")]),
    ],
)
def test_new_tickets_get_what_was_said_of_them(markup, operations):
    request = one(f"<create>{markup}")

    assert (request.operations, request.stated) == (tuple(operations), False)


def test_conditions_beside_it_do_not_widen_the_change():
    request = one(
        "<background>ENG-3 looks easy. <change>move [reference it] out of the [if_status backlog]"
        " into [status Todo]"
    )

    assert request.operations == (change("ENG-3", "status", "Todo"),)


def test_bar_makes_an_exception():
    request = one("<change>[close close] [ticket ENG-1 to ENG-5] bar [blocked_by ENG-2]")

    assert [each.tickets.excluding[0].keys for each in request.operations] == [("ENG-2",)]


def test_a_field_that_is_named_and_not_changed_is_reported():
    found = read("<change>make those steps the description of [ticket ENG-1], [priority high]")

    assert "description" in found.not_done[0]


@pytest.mark.parametrize(("verb", "stated"), [("wins, so there goes", False), ("takes", True)])
def test_a_person_becomes_the_assignee_at_once_only_by_taking_the_ticket(verb, stated):
    assert one(f"<change>[assignee Bo] {verb} [ticket ENG-1]").stated == stated


def test_people_in_a_read_are_its_assignees():
    request = one("<read>between Ana and Bo, what is in [if_status Todo]?")

    assert request.operations == (listed(is_("assignee", "Ana", "Bo"), is_("status", "Todo")),)


@pytest.mark.parametrize(
    ("markup", "wait"),
    [
        ("but not [wait_time before 6pm]", "not before 6pm"),
        ("[wait_run if nothing blows] up", "if nothing blows up"),
    ],
)
def test_a_wait_is_taken_whole(markup, wait):
    assert one(f"<run>[action build] [repo web], {markup}").wait == wait


def test_a_repo_that_is_to_be_left_alone_is_not_run():
    assert one("<background>leave web alone. <run>[action build]").repo == ""


@pytest.mark.parametrize(
    ("command", "wait"),
    [
        ("at which point [close close] [ticket ENG-1]", "friday 5pm"),
        ("so [close close] [ticket ENG-1] then", "friday 5pm"),
        ("so [close close] [ticket ENG-1]", ""),
    ],
)
def test_a_command_can_take_its_time_from_the_remark_before_it(command, wait):
    assert one(f"<background>I leave friday 5pm, <change>{command}").wait == wait


def test_the_whole_project_is_the_one_just_named():
    request = one("<background>Checkout is off. <change>[cancel cancel] the whole project")

    assert request.operations == (change({"project": "Checkout"}, "status", "canceled"),)


def test_what_someone_is_to_be_told_is_no_command():
    found = read("<cannot:email>email them and say <change>we [close closed] [ticket ENG-1]")

    assert [each.operations for each in found.requests] == [()]


def test_quoted_words_with_no_role_are_reported():
    found = read('<change>[ticket ENG-1]: "agreed" <change>[close close] [ticket ENG-2]')

    assert found.not_done == ('ENG-1: "agreed"',)


def test_a_typo_in_a_wait_is_mended():
    assert one("<run>[action build] [wait_merge wehn PR 3 merges]").wait == "when PR 3 merges"


@pytest.mark.parametrize(
    ("more", "runs"),
    [
        ("<run>but run [action check] first", [("check", {}), ("release", {"version": "4.0"})]),
        (
            "<run>[action build]. <run>[parameter 3.9], not [old 4.0]",
            [("release", {"version": "3.9"}), ("build", {})],
        ),
        ("<forbidden>and cancel ENG-3... no, forget all that", []),
    ],
)
def test_later_words_reorder_correct_or_take_back_a_run(more, runs):
    found = read(f"<run>[action release] [parameter 4.0], {more}")

    assert [(each.action, each.parameters) for each in found.requests if each.action] == runs


def test_an_answer_that_asks_for_more_keeps_the_first_request():
    asked = exchange("<change>give [ticket ENG-31] to [assignee Bo]", "Which ticket do you mean?")

    request = one("<change>[ticket ENG-13], and put [reference it] in [status Todo]", *asked)

    assert request.operations == (
        change("ENG-13", "assignee", "Bo"),
        change("ENG-13", "status", "Todo"),
    )


@pytest.mark.parametrize(
    ("words", "stated"), [("doesn't need a", True), ("shouldn't lose its", False)]
)
def test_a_negation_is_no_hedge_where_it_is_the_request(words, stated):
    assert one(f"<change>[ticket ENG-1] {words} [clear_due deadline]").stated is stated


@pytest.mark.parametrize(
    ("markup", "condition"),
    [
        ("what did [if_blocks ENG-1] block?", is_("blocked_by", "ENG-1")),
        ("what is blocking [if_blocks ENG-1]?", is_("blocks", "ENG-1")),
        ("which tickets are in status needs design?", is_("status", "Needs Design")),
    ],
)
def test_grammar_settles_a_condition(markup, condition):
    assert one(f"<read>{markup}").operations == (listed(condition),)


def test_a_comment_after_a_colon_runs_to_the_end():
    request = one(
        "<change>comment on [ticket ENG-1]: [comment waiting on copy,] should have it soon"
    )

    assert request.operations == (comment("ENG-1", "waiting on copy, should have it soon"),)


def test_all_three_are_those_listed_and_not_the_two_just_named():
    words = (
        "<change>[close close] [reference first two] <change>[reference all three] [priority low]"
    )

    request = one(words, ("Relay", "1. ENG-1\n2. ENG-2\n3. ENG-3"))

    assert request.operations[-1] == change(["ENG-1", "ENG-2", "ENG-3"], "priority", "low")
