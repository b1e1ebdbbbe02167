import pytest

from integrations import operations as op
from routing.router import Intent
from tests.support.operations import change, comment, create, delete, is_, listed, show, tickets
from tests.understand.assembly.reading import one, read

CLOSE = change("ENG-4", "status", "closed")
BUGS = op.Selection(conditions=[is_("label", "bug")])


def labelled(which, name, mode="add"):
    return change(which, "label", name, mode)


@pytest.mark.parametrize(
    ("markup", "operations"),
    [
        ("[close close] [ticket eng 4]", [CLOSE]),
        (
            "[close close] [ticket ENG-4] in ClickUp",
            [change("ENG-4 in clickup", "status", "closed")],
        ),
        (
            "[close close] [ticket ENG-1, 2] and [ticket 7]",
            [change(["ENG-1", "ENG-2", "ENG-7"], "status", "closed")],
        ),
        (
            "[close close] [ticket ENG-1 through ENG-3]",
            [change("ENG-1..ENG-3", "status", "closed")],
        ),
        (
            "[close close] [ticket ENG-4] as [cancel won't fix]",
            [change("ENG-4", "status", "canceled")],
        ),
        (
            "[close close] [ticket ENG-4] as a dupe of [duplicate_of ENG-1]",
            [change("ENG-4", "duplicate_of", tickets("ENG-1"))],
        ),
        (
            "[raise_priority bump] [ticket ENG-4] to [priority p1]",
            [change("ENG-4", "priority", "high")],
        ),
        ("[assignee I'll] take [ticket ENG-4]", [change("ENG-4", "assignee", "me")]),
        ("give [ticket ENG-4] to [assignee @Bo]", [change("ENG-4", "assignee", "@Bo")]),
        ("give [ticket ENG-4] to [assignee nobody]", [change("ENG-4", "assignee", mode="clear")]),
        ("take [unassign Bo] off [ticket ENG-4]", [change("ENG-4", "assignee", "Bo", "remove")]),
        (
            "move [ticket ENG-4] from [old Bo] to [assignee Ana]",
            [
                change("ENG-4", "assignee", "Bo", "remove"),
                change("ENG-4", "assignee", "Ana", "add"),
            ],
        ),
        (
            "label [ticket ENG-4] [label bug and needs design]",
            [labelled("ENG-4", "bug"), labelled("ENG-4", "needs design")],
        ),
        (
            "push [ticket ENG-4] back [postpone two days]",
            [change("ENG-4", "due", "two days", "raise")],
        ),
        ("make [ticket ENG-4] due [due friday]", [change("ENG-4", "due", "friday")]),
        (
            "make [ticket ENG-1] the parent of [child ENG-4]",
            [change("ENG-4", "parent", tickets("ENG-1"))],
        ),
        (
            "[ticket ENG-4] is [unlink no longer] blocked by [blocked_by ENG-1]",
            [change("ENG-4", "blocked_by", tickets("ENG-1"), "remove")],
        ),
        (
            'comment "[comment ship it if green?]" on [ticket ENG-4]',
            [comment("ENG-4", "ship it if green?")],
        ),
        ("[delete delete] [ticket ENG-4]", [delete("ENG-4")]),
        ("[field assign] [ticket ENG-4]", [change("ENG-4", "assignee")]),
        (
            "[close close] [ticket ENG-4] <change>and [archive archive] [reference it]",
            [CLOSE, change("ENG-4", "archived")],
        ),
        (
            "[close close] [ticket ENG-4] <change>and [ticket ENG-5] [same too]",
            [CLOSE, change("ENG-5", "status", "closed")],
        ),
        (
            "[close close] all [if_label bugs] but [except ENG-4]",
            [
                change(
                    BUGS.model_copy(update={"excluding": (tickets("ENG-4"),)}), "status", "closed"
                )
            ],
        ),
        (
            "[close close] [ticket ENG-4] and [with_children its subtasks]",
            [CLOSE, change({"parent": "ENG-4"}, "status", "closed")],
        ),
    ],
)
def test_what_the_words_state_is_stated(markup, operations):
    request = one(f"<change>{markup}")

    assert (list(request.operations), request.stated) == (operations, True)


@pytest.mark.parametrize(
    ("markup", "operations"),
    [
        (
            "<change>move [ticket ENG-4] to [status next sprint]",
            [change("ENG-4", "cycle", "next sprint")],
        ),
        (
            "<change>move [ticket ENG-4] to [cycle the sprint after next]",
            [change("ENG-4", "cycle", "the sprint after next")],
        ),
        (
            "<change>comment on [ticket ENG-4]: [comment slow,] <background>so untested",
            [comment("ENG-4", "slow, so untested")],
        ),
        (
            "<change>[ticket ENG-4] has a [clear_due deadline], [delete drop] it",
            [change("ENG-4", "due", mode="clear")],
        ),
        ("<background>the box shows <change>[close close] [ticket ENG-4]", [CLOSE]),
        ("<change>[close close] [ticket ENG-5], no wait, [ticket ENG-4]", [CLOSE]),
        ("<change>[close close] [ticket ENG-5]. <change>Sorry, [ticket ENG-4]", [CLOSE]),
        (
            "<change>[ticket ENG-4] and [ticket ENG-5] to [assignee Bo] and [assignee Ana]",
            [change("ENG-4", "assignee", "Bo"), change("ENG-5", "assignee", "Ana")],
        ),
        (
            "<change>[unassign unassign Bo] from everything",
            [change({"assignee": "Bo"}, "assignee", "Bo", "remove")],
        ),
        ("<change>[close clsoe] [ticket ENG-4]", [CLOSE]),
        ("<change>[close close] [ticket ENG-4]?", [CLOSE]),
        ("<change>[close close] [ticket ENG-4] for Bo", [CLOSE]),
        ("<change>[close close] ENG-4", [CLOSE]),
        ("<change>[close close] [ticket ENG-4] <background>if Bo agrees", [CLOSE]),
        (
            "<change>[close close] <change>and [archive archive] [ticket ENG-4]",
            [CLOSE, change("ENG-4", "archived")],
        ),
        (
            "<change>make [ticket ENG-4] [priority high], [priority low]",
            [change("ENG-4", "priority", "low")],
        ),
        (
            "<change>comment on [ticket ENG-4]: [comment fixed, if CI agrees]",
            [comment("ENG-4", "fixed, if CI agrees")],
        ),
        (
            "<change>comment on [ticket ENG-4]: [comment seen] twice [comment on iOS]",
            [comment("ENG-4", "seen twice on iOS")],
        ),
        (
            "<forbidden>don't close [ticket ENG-4], <change>give [reference it] to [assignee Bo]",
            [change("ENG-4", "assignee", "Bo")],
        ),
        (
            "<change>[close close] all [if_label bugs]. <background>Leave ENG-4 alone",
            [
                change(
                    BUGS.model_copy(update={"excluding": (tickets("ENG-4"),)}), "status", "closed"
                )
            ],
        ),
    ],
)
def test_a_guess_is_proposed_but_not_stated(markup, operations):
    request = one(markup)

    assert (list(request.operations), request.stated) == (operations, False)


def test_an_example_in_relays_reply_is_not_the_threads_ticket():
    request = one("<change>[close close] [reference it]", ("Relay", "Try “close ENG-4”."))

    assert request.operations[0].tickets.is_empty


def test_an_unclear_change_asks_about_the_ticket_and_an_answer_completes_it():
    half = "<change>deal with [ticket ENG-4]"

    assert one(half).question == "What should I do with ENG-4?"
    assert one(half, answers=["<change>[close close] [reference it]"]).operations == (CLOSE,)


@pytest.mark.parametrize(
    ("markup", "operations"),
    [
        ("file a ticket for [reference this]", [create()]),
        ("file a ticket in linear: [title Slow]", [create("Slow", team="linear")]),
        (
            "new ticket: [title Upgrade Django\nWe are on 4.2.]",
            [create("Upgrade Django", "We are on 4.2.")],
        ),
        (
            "new ticket: [title Slow] <change>and give [reference it] to [assignee Bo]",
            [create("Slow", assignee="Bo")],
        ),
        (
            "new ticket: [title Slow]. <create>That one is for [assignee Bo]",
            [create("Slow", assignee="Bo")],
        ),
        (
            "two tickets: [title A] and [title B], both [priority low]",
            [create("A", priority="low"), create("B", priority="low")],
        ),
        (
            "tickets for [assignee Bo] to [title fix A] and [assignee Ana] to [title fix B]",
            [create("fix A", assignee="Bo"), create("fix B", assignee="Ana")],
        ),
        ("tickets: [title A1], [title B1, C1]", [create("A1"), create("B1"), create("C1")]),
        ("a ticket: [title copy] and [title paste fail]", [create("copy and paste fail")]),
    ],
)
def test_each_new_ticket_gets_its_own_values(markup, operations):
    assert list(one(f"<create>{markup}").operations) == operations


@pytest.mark.parametrize(
    ("markup", "operation"),
    [
        ("is [ticket ENG-4] [if_status in review]?", show("ENG-4")),
        ("[if_label ui] [if_label bugs]", listed(is_("label", "ui"), is_("label", "bug"))),
        ("[if_label bugs] or [if_label features]", listed(is_("label", "bug", "feature"))),
        ("[not not] [if_status in review]", listed(is_("status", "In Review", negated=True))),
        (
            "[if_estimate 5] points [at_least or more]",
            listed(is_("estimate", "5", test="at_least")),
        ),
        ("due [below before] [if_due friday]", listed(is_("due", "before friday"))),
        ("[count how many] by [group_by status]", listed(summary="count", group_by="status")),
        ("what holds up [if_blocks ENG-4]", listed(is_("blocks", "ENG-4"))),
    ],
)
def test_reads(markup, operation):
    assert one(f"<read>{markup}").operations == (operation,)


def test_a_condition_that_cannot_be_tested_does_not_widen_a_change():
    found = read("<change>[close close] the [if_label bugs] that [if_creator I] filed")

    assert [(each.intent, each.operations) for each in found.requests] == [(Intent.PM_ACTION, ())]
    assert found.not_done == ("close the bugs that I filed",)


@pytest.mark.parametrize(
    "words", ["[except the ones in review]", "[except those] [if_status in review]"]
)
def test_an_exception_can_be_a_condition(words):
    [closing] = one(f"<change>[close close] all [if_label bugs] except {words}").operations

    in_review = is_("status", "In Review")
    negated = in_review.model_copy(update={"negated": True})
    assert negated in closing.tickets.conditions or closing.tickets.excluding == (
        op.Selection(conditions=[in_review]),
    )


def test_a_ticket_with_an_unknown_verb_does_not_get_the_change_before_it():
    found = read("<change>[close close] [ticket ENG-4] <change>and polish [ticket ENG-5]")

    close, unclear = found.requests
    assert (close.operations, close.stated) == ((CLOSE,), False)
    assert unclear.question == "What should I do with ENG-5?"


@pytest.mark.parametrize(
    ("relation", "end", "key"),
    [
        ("is blocked by [blocked_by ENG-2]", "blocker", "ENG-2"),
        ("blocks [blocks ENG-2]", "blocker", "ENG-4"),
        ("is a dupe of [duplicate_of ENG-2]", "original", "ENG-2"),
        ("goes under [parent ENG-2]", "child", "ENG-4"),
    ],
)
def test_an_end_of_a_relation_that_the_message_made_can_be_named(relation, end, key):
    request = one(
        f"<change>[ticket ENG-4] {relation}. <change>Make [reference the {end}] [priority urgent]"
    )

    assert change(key, "priority", "urgent") in request.operations
    assert not request.stated


def test_a_value_that_is_given_again_as_that_counts_once():
    markup = "<change>[ticket ENG-4] needs [blocked_by ENG-2], mark it blocked by [blocked_by that]"

    assert one(markup).operations == (change("ENG-4", "blocked_by", tickets("ENG-2"), "add"),)


def test_a_field_that_is_spoken_of_but_not_changed_is_named_as_not_done():
    found = read(
        "<change>[ticket ENG-4] grew a lot, double its estimate <change>and make it [priority high]"
    )

    assert found.not_done == ("ENG-4 grew a lot, double its estimate",)


@pytest.mark.parametrize(
    ("markup", "stated"),
    [
        ("[ticket ENG-4] won't fit anymore, move it to [cycle next sprint]", True),
        ("don't move [ticket ENG-4] to [cycle next sprint]", False),
        ("move [ticket ENG-4] to [cycle next sprint], <background>though not before lunch", False),
        ("no, actually give [ticket ENG-4] to [assignee Bo]", True),
        ("no give [ticket ENG-4] to [assignee Bo]", False),
        ("give [ticket ENG-4] to [assignee Bo], actually", False),
        ("[close close] [ticket ENG-4]. <background>Support says the customer is happy.", True),
        ("[close close] [ticket ENG-4], <background>says Bo", False),
        ("[ticket ENG-4] description: [description make keys], <run>[action build] first", False),
    ],
)
def test_only_a_hedge_that_may_bear_on_the_command_adds_a_tap(markup, stated):
    assert read(f"<change>{markup}").requests[0].stated is stated


def test_a_correction_reaches_past_other_conditions():
    found = one("<read>[if_assignee Bo]'s [if_label bugs], no sorry, [if_assignee Ana]'s")

    assert found.operations == (listed(is_("label", "bug"), is_("assignee", "Ana")),)


def test_a_field_can_be_spared_as_an_afterthought():
    found = one(
        "<change>[close close] [ticket ENG-4] and make it [priority low]. "
        "<background>Actually leave the priority"
    )

    assert (found.operations, found.stated) == ((CLOSE,), False)


def test_a_heading_gives_its_change_to_the_list_under_it():
    found = one(
        "<change>[close close] [reference these]:\n<change>[ticket ENG-4]\n<change>[ticket ENG-5]"
    )

    assert found.operations == (CLOSE, change("ENG-5", "status", "closed"))


@pytest.mark.parametrize(
    "markup",
    [
        "<background>dark theme: <change>make it [priority low]",
        "<change>make dark theme [priority low]",
    ],
)
def test_words_with_no_other_use_describe_the_ticket(markup):
    found = one(markup)

    assert found.operations == (
        change(op.Selection(description="dark theme", one=True), "priority", "low"),
    )
    assert not found.stated


def test_a_new_ticket_keeps_both_its_team_and_its_tracker():
    [new] = one("<create>add a ClickUp task in [team ENG] to [title renew the keys]").operations

    assert [each.value for each in new.changes] == ["Engineering", "clickup"]


@pytest.mark.parametrize(
    "markup",
    [
        "[close close] [ticket ENG-4] but only [delete delete] [ticket ENG-5]",
        "[ticket ENG-4] [close done] / [ticket ENG-5] [delete delete]",
    ],
)
def test_tickets_that_each_have_a_value_do_not_share_them(markup):
    found = one(f"<change>{markup}")

    assert (found.operations, found.stated) == ((CLOSE, delete("ENG-5")), False)


def test_a_further_order_with_no_value_is_named_as_not_done():
    found = read("<change>[close close] [ticket ENG-4] <change>and disown me")

    assert found.not_done == ("and disown me",)


def test_the_latter_gets_only_its_own_value():
    found = one(
        "<change>[ticket ENG-4 and ENG-5] [close done], [reference the latter] [priority low]"
    )

    assert found.operations[1:] == (change("ENG-5", "priority", "low"),)


def test_a_line_that_says_no_change_does_not_take_over_the_line_before():
    found = read("<change>[ticket ENG-4] [close done]\n<change>[ticket ENG-5] no change")

    assert [each for request in found.requests for each in request.operations] == [CLOSE]


def test_both_takes_in_a_ticket_that_was_described():
    found = one(
        "<change>give [assignee Bo] [ticket ENG-4], <change>give [assignee me] [described the cert]"
        " <change>and make [reference both] [priority low]"
    )

    assert sum(each.change.field == "priority" for each in found.operations) == 2


def test_words_that_lead_up_to_a_read_list_nothing_themselves():
    found = one("<read>looking for easy ones, <read>[if_label bugs] please")

    assert found.operations == (listed(is_("label", "bug")),)


def test_taking_a_label_off_leaves_the_blockers():
    found = one("<change>[unlink remove] [remove_label bug] from [ticket ENG-4]")

    assert found.operations == (labelled("ENG-4", "bug", "remove"),)


def test_the_next_item_of_a_numbered_list_of_tickets_is_a_ticket():
    found = one("<create>file: 1) [title Slow] 2) [title Dark] <run>3) [action build] nightly")

    assert [each.title for each in found.operations] == ["Slow", "Dark", "build nightly"]


def test_the_authors_reason_before_a_change_raises_no_question():
    found = one("<change>I'm away, <change>[close close] [ticket ENG-4]")

    assert (found.operations, found.stated) == ((CLOSE,), False)


@pytest.mark.parametrize(
    ("markup", "operations"),
    [
        (
            "[ticket ENG-4] to [status Todo] from [status Backlog]",
            [change("ENG-4", "status", "Todo")],
        ),
        (
            "give [ticket ENG-4] to [assignee Bo] instead of [assignee Ana]",
            [change("ENG-4", "assignee", "Bo")],
        ),
        ("[ticket ENG-4]: [ticket 5] → [estimate 8]", [change("ENG-4", "estimate", "8")]),
        ("[delete delete] [ticket ENG-4], or rather [close close] it", [CLOSE]),
        ("[close close] [ticket ENG-4] [not without] [with_children its subtasks]", [CLOSE]),
        (
            "swap the [unassign owners] of [ticket ENG-1] and [ticket ENG-2]",
            [change("ENG-1", "assignee", "ENG-2"), change("ENG-2", "assignee", "ENG-1")],
        ),
    ],
)
def test_a_value_that_is_left_behind_is_not_set(markup, operations):
    assert list(one(f"<change>{markup}").operations) == operations


def test_unless_can_be_an_exception_and_now_that_is_no_wait():
    spared = one("<change>[close close] the [if_label bugs] [wait_other unless they are urgent]")
    at_once = one("<change>now [wait_run that the deploy is done], [close close] [ticket ENG-4]")

    [excepted] = spared.operations[0].tickets.excluding
    assert (excepted, spared.wait, at_once.wait) == (tickets({"priority": "urgent"}), "", "")


@pytest.mark.parametrize(
    "markup",
    [
        "[close close] [ticket ENG-4]. <background>[ticket ENG-5], fat fingers",
        "[close close] the [if_label bugs]. <background>Anything for the launch can stay",
        "[ticket ENG-4] got into [project Checkout], it belongs in [clear_project no project]",
    ],
)
def test_words_that_may_take_a_part_back_need_a_tap(markup):
    assert not one(f"<change>{markup}").stated


@pytest.mark.parametrize(
    ("markup", "first"),
    [
        ("give [ticket ENG-1] to [assignee me] and [assignee Bo]", ("me", "set")),
        ("replace [old Ana] with [assignee Bo] on [ticket ENG-1]", ("Ana", "remove")),
    ],
)
def test_one_person_joins_or_replaces_another(markup, first):
    wanted = change("ENG-1", "assignee", *first), change("ENG-1", "assignee", "Bo", "add")

    assert one(f"<change>{markup}").operations == wanted
