"""Lists, counts and groups."""

import pytest

from integrations import operations as op
from routing.handlers.codebase.tickets import TicketTools
from routing.handlers.context import HandlerContext
from routing.pipeline import dry_run
from routing.services.trackers import names
from routing.understand.types import Understanding
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import FakeLinear
from tests.support.operations import change, create, described, is_, listed, show, tickets
from tests.support.trackers import connect, point_at


@pytest.fixture
def keys(workspace, sample):
    """What `relay route` lists for a question, as numbers."""

    def keys(operation):
        request = {"intent": "question", "question_kind": "tickets", "confidence": 1}
        understood = Understanding(model="test", requests=[request | {"operations": [operation]}])
        line = dry_run.Line(text="@Relay which?", author="Ana")
        return {
            key.removeprefix("ENG-")
            for key in dry_run.route(workspace, line, understood)["requests"][0]["tickets"]
        }

    return keys


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ([is_("assignee", "me")], "1 6 12"),
        ([is_("assignee", "dara's"), is_("label", "frontend")], "10"),
        ([is_("assignee", "chen", "nobody"), is_("project", "receipts")], "15 17"),
        ([is_("label", "bugs"), is_("cycle", test="empty")], "6 10"),
        ([is_("label", "bug"), is_("label", "backend", negated=True)], "10 12"),
        ([is_("label", "frontend"), is_("status", "finished", negated=True)], "3 7 10 12"),
        ([is_("label", "accounts")], "1 2 13"),
        ([is_("cycle", "this sprint"), is_("estimate", "5 points", test="at_least")], "11 14"),
        ([is_("cycle", "last sprint")], "18 19"),
        ([is_("closed", "last sprint")], "18 19"),
        ([is_("priority", "high", test="at_least"), is_("due", "overdue")], "8 14"),
        ([is_("priority", "p0s")], "1 14"),
        ([is_("team", "ops"), is_("due", test="empty")], "OPS-2"),
        ([is_("status", "in review", "canceled")], "8 20"),
        ([is_("status", "not started"), is_("assignee", "bo")], "2 OPS-1"),
        ([is_("blocked")], "5"),
        ([is_("blocks", "ENG-5")], "14"),
        ([is_("blocks")], "14"),
        ([is_("parent", "the refund receipt ticket")], "16 17"),
        ([is_("text", "PRICING")], "3"),
        ([is_("text", "night mode")], "7"),
        ([is_("text", "keyboard"), is_("text", "navigation")], "12"),
        ([is_("label", "bug"), is_("cycle", "any sprint", negated=True)], "6 10"),
        ([is_("text", "gdpr")], ""),
    ],
)
def test_any_mix_of_filters(keys, conditions, expected):
    assert keys(listed(*conditions)) == set(expected.split())


@pytest.mark.parametrize(
    ("ranking", "expected"),
    [
        (op.Ranking(field="estimate", highest=True), "14"),
        (op.Ranking(field="due", highest=False, count=2), "8 14"),
    ],
)
def test_a_ranking_picks_from_all_that_fit(keys, ranking, expected):
    assert keys(listed(is_("label", "bug"), ranking=ranking)) == set(expected.split())


def test_a_problem_in_the_authors_words_finds_its_ticket(keys):
    assert keys(op.ListTickets(tickets=described("Searching for café finds nothing"))) == {"6"}


def test_a_ticket_for_that_is_searched_for_by_the_whole_problem(do, chat, sample):
    text = "Searching for café finds nothing, do we have a ticket for that?"

    do(listed(is_("text", "café finds nothing")), text=text)

    assert "1. ENG-6 " in chat.replies[-1] and "2. " not in chat.replies[-1]


def test_periods_look_at_when_a_ticket_changed(keys, do):
    do(change("ENG-3", "status", "done"), change("ENG-5", "priority", "low"))

    assert keys(listed(is_("closed", "the last hour"))) == {"3"}
    for stale in (
        is_("updated", "over a week", negated=True),
        is_("updated", "a week", test="above"),
    ):
        found = keys(listed(stale))
        assert "1" in found and not found & {"3", "5"}


@pytest.mark.parametrize(
    ("operation", "words"),
    [
        (
            listed(is_("label", "bug"), summary="count"),
            "7 tickets in the sample tracker (open, label",
        ),
        (
            listed(is_("cycle", "last"), is_("status", "done"), summary="points"),
            "**3 points** in all",
        ),
        (listed(summary="count", group_by="assignee"), "\n\n- Bo: 4 tickets, 9 points (ENG-8, "),
        (
            listed(is_("project", "checkout"), summary="progress"),
            "**0 of 4 done** (0 of 14 points), 2",
        ),
        (listed(ranking=op.Ranking(field="due", highest=False)), "Due first in the sample tracker"),
        (
            listed(is_("due", test="empty"), ranking=op.Ranking(field="due", highest=True)),
            "I found no ticket with a due date",
        ),
        (listed(is_("due", test="empty", negated=True)), "(open, any due date)"),
        (listed(is_("priority", "urgent")), "\n1. ENG-14 “Order list"),
        (show("ENG-5"), "Cycle: Cycle 13 · Team: Engineering · Blocked by: ENG-14 “Order list"),
    ],
)
def test_figures_and_numbered_lists(do, chat, sample, operation, words):
    do(operation)

    assert words in chat.replies[-1]


def test_a_question_is_answered_from_the_tracker_and_can_ask_back(chat, sample):
    question = {"intent": "question", "question_kind": "tickets"}
    chat.say("any?", understood=question | {"operations": [listed(is_("label", "paperwork"))]})

    assert chat.tap("docs") == ""
    assert "2 tickets" in chat.replies[-1]


def test_a_question_never_carries_out_a_change(chat, sample):
    question = {"intent": "question", "question_kind": "tickets"}

    chat.say(
        "is it done?", understood=question | {"operations": [change("ENG-4", "status", "done")]}
    )

    assert sample("ENG-4").status.name == "In Progress"


def test_a_read_covers_both_trackers_and_skips_one_that_lacks_a_name(workspace, settings, do, chat):
    with FakeLinear() as linear, FakeClickUp() as clickup:
        linear.eng.labels.append("legal")
        for fake in (linear, clickup):
            point_at(fake, settings)
            connect(fake, workspace)
            fake.add_ticket(f"In {fake.service}", labels=["bug"])
        linear.add_ticket("Contract", labels=["legal"])

        do(listed(is_("label", "bug")))
        do(listed(is_("label", "legal")))
        do(show("ENG-1"), text="show ENG-1")

    assert chat.replies[0].startswith("2 tickets in Linear and ClickUp")
    assert chat.replies[1].startswith("1 ticket in Linear (")
    assert "In linear" in chat.replies[2] and "In clickup" in chat.replies[2]


def test_claudes_tools_filter_by_any_field_and_see_them_all(do, sample):
    tools = TicketTools(HandlerContext.of(do(show("ENG-1"))))

    found = tools.list_tickets("estimate>=5; assignee=none; cycle!=next", "list", "")

    assert found.startswith("1 ticket") and "Project: Checkout" in found
    assert "Blocks: ENG-5" in tools.read_ticket("ENG-14")
    assert "Which label" in tools.list_tickets("label=zork", "list", "")


def test_names_come_from_a_copy_that_outlives_an_outage(fake, workspace, ana, bo, worker):
    fake.add_planning()
    connect(fake, workspace)
    fake.add_project("Billing")
    names.refresh_all()
    worker.drain()
    fake.revoked.add(fake.key_of(fake.relay))
    names.refresh_all()
    worker.drain()
    fake.calls.clear()

    known = names.known(workspace, ana)

    assert {"Billing", "Checkout"} <= set(known["projects"]) and "bug" in known["labels"]
    assert fake.calls == []


def test_the_names_behind_a_persons_own_key_are_theirs_alone(fake, workspace, ana, bo):
    workspace.identities.create(person=ana, source=fake.service, external_id=fake.ana.id)
    connect(fake, workspace, fake.ana)

    assert names.known(workspace, ana)["teams"] and not names.known(workspace, bo)["teams"]


def test_a_search_lists_each_likely_duplicate_and_not_only_the_best(do, keys):
    do(create("Invoice emails are sent twice"), create("Duplicate invoice emails"))
    assert keys(listed(is_("text", "invoice emails going twice"))) >= {"21", "22"}


def test_a_question_repeats_the_conditions_as_they_were_meant(do, chat, sample):
    conditions = [is_("due", test="empty"), is_("estimate", "3", test="at_least")]

    do(change(op.Selection(conditions=conditions), "assignee", "Zed"))

    assert "no due date, estimate at least 3" in chat.replies[-1]


@pytest.mark.parametrize(
    ("wanted", "key"),
    [(described("receipt"), "ENG-15"), (tickets({"text": "sign in problems"}), "ENG-18")],
)
def test_tickets_that_are_found_by_meaning_are_ranked_too(do, chat, sample, wanted, key):
    do(change("ENG-15", "estimate", "1"), change("ENG-17", "estimate", "8"))

    do(op.ListTickets(tickets=wanted, ranking=op.Ranking(field="estimate", highest=False)))

    assert chat.replies[-1].startswith("The smallest estimate")
    assert f"1. {key} " in chat.replies[-1] and "2. " not in chat.replies[-1]
