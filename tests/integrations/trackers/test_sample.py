"""The sample tracker, and all that the first release stored of tickets, drafts and queries."""

import json
from datetime import date
from pathlib import Path

import pytest

from integrations.errors import NotFound, Permanent
from integrations.sample import SampleTracker, starting_records
from integrations.tracker import MAX_COUNTED, Draft, Query, Ticket, changed_fields
from routing.models.tickets import SampleStore, SampleTicket
from tests.support.tracker_world import World

pytestmark = pytest.mark.django_db

# Written by the first release, after ENG-2 was deleted, ENG-4 changed and ENG-21 created.
STORED = json.loads(Path(__file__).with_name("first_release.json").read_text("utf-8"))


@pytest.fixture
def store(workspace):
    return SampleStore(workspace.pk)


@pytest.fixture
def tracker(store):
    store.fill()
    return SampleTracker(store)


@pytest.fixture
def released(workspace, store):
    insert(workspace, STORED["records"])
    return SampleTracker(store)


def insert(workspace, records):
    SampleTicket.objects.bulk_create(
        SampleTicket(
            workspace=workspace,
            external_id=record["ticket"]["id"],
            key=record["ticket"]["key"],
            parent=record.get("parent_id", ""),
            record=record,
        )
        for record in records
    )


def keys(tracker, *condition):
    return {one.key for one in tracker.select(Query().where(*condition), limit=50).tickets}


def test_the_sample_starts_with_a_plan(tracker):
    current = tracker.select(Query().where("cycle", "Cycle 12"), limit=50).tickets

    assert (len(current), sum(ticket.estimate for ticket in current)) == (7, 24)
    assert keys(tracker, "team", "ops") == {"OPS-1", "OPS-2"}
    assert keys(tracker, "project", "Checkout") == {"ENG-4", "ENG-10", "ENG-11", "ENG-14"}
    assert (keys(tracker, "blocked"), keys(tracker, "blocking")) == ({"ENG-5"}, {"ENG-14"})


def test_numbers_are_never_reused_and_a_ticket_that_moves_back_has_its_old_key(tracker):
    world = World(tracker)
    moved = world.change(tracker.get("ENG-20"), team=world.ops)

    assert (moved.key, world.create().key) == ("OPS-3", "ENG-21")
    assert world.change(moved, team=world.team).key == tracker.get("OPS-3").key == "ENG-20"
    assert world.create(team=world.ops).key == "OPS-4"
    assert tracker.get("ENG-20").subtasks == ()


def test_what_the_sample_cannot_do_is_refused_in_words(tracker):
    world = World(tracker)
    with pytest.raises(Permanent, match="Operations does not use cycles"):
        world.change(tracker.get("OPS-1"), cycle=world.current)
    with pytest.raises(Permanent, match="its own sub-issues"):
        world.change(tracker.get("ENG-15"), parent=tracker.get("ENG-16").ref)


def test_a_deleted_ticket_blocks_nothing(tracker):
    tracker.delete(tracker.get("ENG-14"))

    assert tracker.get("ENG-5").blocked_by == ()


def test_reading_5000_tickets_is_one_query(workspace, store, tracker, django_assert_num_queries):
    template = store.find("ENG-5")
    copies = (template.with_fields(id=f"copy-{n}", key=f"ENG-{n}") for n in range(21, 5001))
    insert(workspace, (one.model_dump(mode="json") for one in copies))

    with django_assert_num_queries(2):
        blocked = tracker.select(Query().where("blocked"), limit=MAX_COUNTED)
        likely = tracker.candidates("accent orders", limit=1)

    assert (len(blocked.tickets), blocked.cut) == (MAX_COUNTED, True)
    assert (likely.tickets[0].key, likely.partial) == ("ENG-6", False)


def test_released_records_read_as_they_did(released):
    for record in STORED["records"]:
        old = record["ticket"]
        if not record["deleted"]:
            ticket = released.get(old["key"])
            now = ticket.model_dump(mode="json") | {"description": ticket.plain_description}
            assert now | old | {"subtasks": now["subtasks"]} == now
            assert (ticket.parent.id if ticket.parent else "") == record["parent_id"]
    assert released.get("ENG-16").parent.key == "ENG-15"
    assert [one.author for one in released.comments(released.get("ENG-1")).newest] == ["Bo", "Ana"]


@pytest.mark.parametrize("case", STORED["queries"])
def test_a_released_query_finds_what_it_found(released, case):
    listing = released.select(Query.model_validate(case["query"]), limit=50)

    assert [ticket.key for ticket in listing.tickets] == case["keys"]


def test_a_released_draft_makes_the_same_ticket(tracker):
    full, bare = (
        tracker.create(Draft.model_validate(draft), key=draft["title"])
        for draft in STORED["drafts"]
    )

    assert (full.assignees[0].name, full.priority, full.due) == ("Bo", "high", date(2027, 2, 1))
    assert full.plain_description == STORED["records"][-1]["ticket"]["description"]
    assert (bare.assignees, bare.status.name) == ((), "Backlog")


def test_released_undo_data_restores_its_field_and_no_other(tracker):
    (undo,) = STORED["undo"]
    original = tracker.get("ENG-8")
    tracker.update(original, original.replace(assignees=()))

    tracker.update(Ticket.model_validate(undo["ticket"]), Ticket.model_validate(undo["after"]))

    assert changed_fields(tracker.get("ENG-8"), original) == []


def test_filling_a_released_sample_adds_the_plan_once_and_keeps_what_people_changed(
    store, released
):
    def change(key, **fields):
        released.update(released.get(key), released.get(key).replace(**fields))

    change("ENG-1", estimate=13)
    store.fill()

    for starting in starting_records(released.get("ENG-1").updated):
        if starting.ticket.key not in ("ENG-1", "ENG-2", "ENG-4"):
            assert changed_fields(released.get(starting.ticket.key), starting.ticket) in (
                [],
                ["due"],
            )
    first, fourth = released.get("ENG-1"), released.get("ENG-4")
    assert (first.estimate, first.cycle.name) == (13, "Cycle 12")
    assert (fourth.title, fourth.status.name, fourth.estimate) == ("Totals are wrong", "Done", 1)
    assert released.get("ENG-21").title == "Kettle"
    with pytest.raises(NotFound):
        released.get("ENG-2")

    change("ENG-5", cycle=None, blocked_by=())
    store.fill()

    assert (released.get("ENG-5").cycle, released.get("ENG-14").blocks) == (None, ())
