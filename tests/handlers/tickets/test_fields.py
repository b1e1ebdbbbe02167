"""Every row of the table of fields: changed, undone, set on a new ticket and documented."""

from datetime import timedelta
from pathlib import Path

import pytest

from integrations import operations as op
from integrations.ticket_fields import FIELDS
from integrations.tracker import EDITABLE, changed_fields
from routing.handlers.context import HandlerContext
from routing.models import Effect
from routing.trackers import TrackerAccess
from tests.fakes.linear import FakeLinear
from tests.fakes.server import Fault
from tests.support.operations import change, create, is_, listed, tickets
from tests.support.trackers import connect, on_writes

PULL = "https://github.com/acme/api/pull/7"
# What someone might say, and what `relay route` then shows for ENG-2.
SAID = {
    "title": ("Export as TSV", "Export as TSV"),
    "description": ("Use *tabs*", "Use *tabs*"),
    "status": ("wontfix", "Canceled"),
    "assignee": ("ana", None),
    "priority": ("p0", "urgent"),
    "due": ("2031-03-04", "2031-03-04"),
    "label": ("bugs", "bug"),
    "estimate": ("8 points", "8"),
    "cycle": ("next sprint", None),
    "project": ("the checkout project", "Checkout"),
    "team": ("operations", "Operations"),
    "parent": (tickets("ENG-3"), "ENG-3"),
    "blocked_by": (tickets("ENG-3"), "ENG-3"),
    "blocks": (tickets("ENG-3"), "ENG-2"),
    "related": (tickets("ENG-3"), "ENG-3"),
    "duplicate_of": (tickets("ENG-3"), "ENG-3"),
    "link": (f"<{PULL}>", PULL),
    "archived": ("", "yes"),
}


@pytest.fixture
def planned(fake, workspace):
    """Gives a ticket of the fake tracker as it is now."""
    fake.add_planning()
    connect(fake, workspace)
    return lambda key: TrackerAccess(workspace.connections.get()).tracker.get(key)


def shown(decision):
    return [
        tuple(one.model_dump().values()) for one in HandlerContext.of(decision).match.changes_shown
    ]


def test_the_table_has_a_row_for_all_that_a_tracker_can_change():
    assert {row.attribute for row in FIELDS.values()} == set(EDITABLE)
    assert SAID.keys() == FIELDS.keys()


def test_the_manual_and_help_name_every_field(chat, sample):
    manual = (Path(__file__).parents[3] / "docs/trackers.md").read_text()
    chat.say("help")

    for row in FIELDS.values():
        assert f"| {row.label.capitalize()} | `{row.example}` |" in manual
        assert row.label.removesuffix("ed") in chat.replies[-1]


@pytest.mark.parametrize("name", FIELDS)
def test_a_change_survives_a_lost_answer_and_is_undone(fake, planned, do, chat, worker, name):
    original = planned("ENG-2")
    on_writes(fake, Fault(drop=True))

    decision = do(change("ENG-2", name, SAID[name][0]))
    worker.drain(wait=10)

    if (fake.service, name) == ("clickup", "duplicate_of"):
        assert (decision.route, fake.writes) == ("clarify", [])
        assert "duplicate" in chat.replies[-1]
        return
    assert Effect.objects.get().state == "done"
    assert FIELDS[name].attribute in changed_fields(original, planned(original.id))
    assert SAID[name][1] in (None, shown(decision)[0][2])
    if (fake.service, name) == ("clickup", "parent"):
        assert chat.labels == []  # ClickUp's API cannot take a subtask out again.
        return

    chat.tap("Undo")

    assert changed_fields(original, planned(original.id)) == []


@pytest.mark.parametrize("name", sorted(FIELDS.keys() - {"archived", "title"}))
def test_a_new_ticket_takes_any_field_and_a_filter_finds_it(do, chat, sample, name):
    value = SAID[name][0]
    do(create("Kettle leaks", **{name: value}))
    words = {"link": PULL, "description": "tabs"}.get(name, getattr(value, "keys", [value])[0])

    do(listed(is_(name, words)))

    assert "Kettle leaks" in chat.replies[-1]
    assert "ENG-2 " not in chat.replies[-1]


@pytest.mark.usefixtures("sample")
class TestOnTheSample:
    @pytest.mark.parametrize(
        ("operation", "rows"),
        [
            (change("ENG-4", "priority", mode="raise"), [("ENG-4", "priority", "urgent")]),
            (change("ENG-3", "priority", mode="lower"), [("ENG-3", "priority", "low")]),
            (change("ENG-4", "estimate", "2", "raise"), [("ENG-4", "estimate", "3")]),
            (change("ENG-4", "estimate", "a three"), [("ENG-4", "estimate", "3")]),
            (change("ENG-4", "cycle", "this sprint", "remove"), [("ENG-4", "cycle", "")]),
            (change("ENG-3", "cycle", "13", "add"), [("ENG-3", "cycle", "Cycle 13")]),
            (change("ENG-3", "status", "checkout"), [("ENG-3", "project", "Checkout")]),
            (change("ENG-3", "priority", "ENG-1"), [("ENG-3", "priority", "urgent")]),
            (change("ENG-3", "link", "ENG-1"), [("ENG-3", "related", "ENG-1")]),
            (change("ENG-3", "blocks", "ENG-1"), [("ENG-1", "blocked_by", "ENG-3")]),
            (change("ENG-4", "label", "bug", "remove"), [("ENG-4", "remove_label", "bug")]),
            (change("ENG-4", "team", "ops"), [("ENG-4", "team", "Operations")]),
        ],
    )
    def test_what_a_change_comes_to(self, do, operation, rows):
        assert shown(do(operation)) == rows

    def test_a_due_date_moves_from_where_it_is(self, do, sample):
        due = sample("ENG-5").due

        do(change("ENG-5", "due", "a week", "raise"))

        assert sample("ENG-5").due == due + timedelta(7)

    def test_a_description_is_added_to(self, do, chat, sample):
        do(change("ENG-4", "description", "Also in EUR.", "add"))

        assert sample("ENG-4").description.endswith("on the total.\n\nAlso in EUR.")
        assert "description gains “Also in EUR.”" in chat.replies[-1]

    def test_a_move_says_what_it_drops_and_the_new_key(self, do, chat):
        do(change("ENG-4", "team", "ops"))

        assert "cycle Cycle 12 → none" in chat.replies[-1]
        assert "It is now OPS-3" in chat.replies[-1]

    @pytest.mark.parametrize(
        ("other", "status"),
        [
            (change("", "status", "won't fix"), "Canceled"),
            (change("", "duplicate_of", "ENG-1"), "Duplicate"),
        ],
    )
    def test_closing_as_wont_fix_or_a_duplicate_is_one_change(self, do, sample, other, status):
        decision = do(change("ENG-3", "status", "close"), other)

        assert (decision.changes, sample("ENG-3").status.name) == (1, status)

    def test_handing_over_is_one_change(self, do, chat):
        do(change("ENG-4", "assignee", "Chen", "remove"), change("", "assignee", "Bo", "add"))

        assert "assignee Chen → Bo" in chat.replies[-1]

    def test_a_part_that_cannot_be_done_is_named_and_the_rest_goes_on(self, do, chat, sample):
        decision = do(
            change(["OPS-1", "ENG-3"], "cycle", "next"), change("ENG-4", "assignee", "Bo", "add")
        )

        assert sample("ENG-3").cycle.name == "Cycle 13"
        assert "**Not done:** OPS-1: cycle → next. Operations does not use" in chat.replies[-1]
        assert "has only one assignee" in chat.replies[-1]
        assert len(HandlerContext.of(decision).match.not_done) == 2

    def test_a_missing_value_is_asked_for_with_what_it_is_now(self, do, chat, sample):
        do(change("ENG-6", "priority"))
        assert "is Medium. What should it be?" in chat.replies[-1]

        chat.say("p1")

        assert sample("ENG-6").priority == "high"

    def test_a_link_that_was_posted_is_a_guess(self, do, chat, bo):
        chat.say(f"@Ana see {PULL}", by=bo, addressed=False, handled=True)

        decision = do(change("ENG-4", "link", "bo's link"))

        assert (decision.guard, shown(decision)) == ("guessed", [("ENG-4", "link", PULL)])

    def test_a_correction_undoes_the_last_change_and_makes_another(self, do, sample):
        do(change("ENG-4", "status", "done"))

        do(op.UndoChanges(), change("ENG-5", "status", "done"))

        assert [sample(key).status.name for key in ("ENG-4", "ENG-5")] == ["In Progress", "Done"]

    @pytest.mark.parametrize(
        ("operation", "title"),
        [
            (change("ENG-5", "status", "done"), "Close ENG-5?"),
            (change(["ENG-5", "ENG-6"], "assignee", "bo"), "Assign 2 tickets to Bo?"),
            (change("ENG-3", "blocked_by", "ENG-1"), "Mark ENG-3 as blocked by ENG-1?"),
            (change("ENG-5", "due", mode="clear"), "Clear the due date of ENG-5?"),
        ],
    )
    def test_a_card_speaks_to_the_author(self, chat, operation, title):
        chat.say(
            "hm", understood={"intent": "pm_action", "operations": [operation], "stated": False}
        )

        assert chat.replies[-1].startswith(f"**{title}**")
        assert "author" not in chat.replies[-1]


@pytest.mark.parametrize("fake", [FakeLinear], indirect=True)
def test_a_label_replaces_the_other_of_its_group_and_undo_brings_that_back(fake, planned, do, chat):
    fake.eng.label_groups = {"bug": "Kind", "feature": "Kind"}

    do(change("ENG-2", "label", "bug"))
    assert "labels feature → bug" in chat.replies[-1]

    chat.tap("Undo")
    assert fake.tickets[1].labels == ["feature"]
