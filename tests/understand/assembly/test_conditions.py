"""Which way round a condition is meant, superlatives, and lists that narrow the last one."""

import pytest

from integrations import operations as op
from tests.support.operations import change, is_, listed
from tests.understand.assembly.reading import exchange, one

BUG = is_("label", "bug")
HAS_AN_OWNER = is_("assignee", test="empty", negated=True)


@pytest.mark.parametrize(
    ("markup", "conditions"),
    [
        ("with [if_unassigned no owner]", [is_("assignee", test="empty")]),
        ("that have [if_unassigned an owner]", [HAS_AN_OWNER]),
        ("that [not aren't] [if_unassigned unassigned]", [HAS_AN_OWNER]),
        ("with [if_overdue due] dates", [is_("due", test="empty", negated=True)]),
        ("in [if_cycle sprint]?", [is_("cycle", "sprint")]),
        ("that have an estimate", [is_("estimate", test="empty", negated=True)]),
        (
            "[not not] in [if_status Todo] or [if_status Backlog]",
            [is_("status", "Todo", "Backlog", negated=True)],
        ),
    ],
)
def test_the_negatives_decide_which_way_a_condition_is_meant(markup, conditions):
    assert one(f"<read>[if_label bugs] {markup}").operations == (listed(BUG, *conditions),)


@pytest.mark.parametrize(
    ("markup", "field", "highest", "count"),
    [
        ("the biggest [if_label bug]", "estimate", True, 1),
        ("the 3 oldest [if_label bugs]", "created", False, 3),
        ("which [if_label bug] is due first?", "due", False, 1),
        ("which 2 [if_label bugs] are due last?", "due", True, 2),
        ("[if_label bugs], newest first", "created", True, 0),
    ],
)
def test_a_superlative_ranks_the_list(markup, field, highest, count):
    ranking = op.Ranking(field=field, highest=highest, count=count)

    assert one(f"<read>{markup}").operations == (listed(BUG, ranking=ranking),)


@pytest.mark.parametrize(
    ("words", "narrows"),
    [("narrow that to", True), ("just the", True), ("just show me all", False), ("list", False)],
)
def test_a_list_keeps_the_last_conditions_only_when_it_narrows_them(words, narrows):
    thread = exchange("<read>what is in [if_status Todo]", "ENG-1 and ENG-2.")

    request = one(f"<read>{words} [if_label bugs]", *thread)

    assert request.operations == (listed(*[is_("status", "Todo")] * narrows, BUG),)


def test_conditions_with_no_verb_ask_for_a_list():
    assert one("<change>[if_label bugs], please").operations == (listed(BUG),)
    assert one("<change>nuke the [if_label bugs]").question


def test_his_tickets_are_those_of_the_owner_before():
    request = one(
        "<change>[if_assignee Bo]'s [if_label bugs] go to [assignee Ana]"
        " <change>and [if_assignee his] [if_label ui] work is [priority low]"
    )

    assert request.operations[1] == change({"assignee": "Bo", "label": "ui"}, "priority", "low")


def test_taking_tickets_out_of_a_cycle_leaves_other_cycles_alone():
    request = one("<change>take the [if_label bugs] out of [clear_cycle Cycle 12]")

    wanted = {"label": "bug", "cycle": "Cycle 12"}
    assert request.operations == (change(wanted, "cycle", mode="clear"),)
