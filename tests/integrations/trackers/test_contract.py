"""What every tracker does alike. These tests know nothing but the protocol."""

from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

import pytest

from integrations.errors import NotFound
from integrations.tracker import (
    CLOSED,
    COMMENTS_READ,
    OPEN,
    Draft,
    Named,
    Priority,
    Query,
    Stage,
    changed_fields,
)

DUE = date(2040, 1, 13)


class World:
    def __init__(self, tracker):
        self.tracker = tracker
        self.team = tracker.teams()[0]
        self.ana, self.bo = (
            Named(id=one.id, name=one.name)
            for one in tracker.members()
            if one.name.split()[0] in ("Ana", "Bo")
        )
        self.bug, self.feature = tracker.labels(self.team)[:2]
        self.statuses = {status.name: status for status in tracker.statuses(self.team)}

    def create(self, title="Kettle boils over", **fields):
        return self.tracker.create(Draft(team=self.team, title=title, **fields), key=str(uuid4()))

    def change(self, ticket, **fields):
        self.tracker.update(ticket, ticket.replace(**fields))
        return self.tracker.get(ticket.id)

    def select(self, **conditions):
        found = self.tracker.select(Query(**conditions), limit=50).tickets
        return {ticket.title for ticket in found if ticket.title.startswith("Kettle")}


@pytest.fixture
def world(tracker):
    return World(tracker)


def test_a_created_ticket_reads_back_as_it_was_drafted(tracker, world):
    made = world.create(
        "Café <b> & “quotes”",
        description="It whistles.",
        assignee=world.ana,
        priority=Priority.HIGH,
        due=DUE,
        labels=(world.bug,),
    )

    ticket = tracker.get(made.id)

    assert (ticket.title, ticket.team.id) == ("Café <b> & “quotes”", world.team.id)
    assert (ticket.assignees, ticket.priority, ticket.due) == ((world.ana,), Priority.HIGH, DUE)
    assert ticket.labels == (world.bug,)
    assert ticket.description.startswith("It whistles.")
    assert ticket.status.stage in OPEN


def test_a_ticket_is_found_by_its_key_in_any_case_and_by_its_link(tracker, world):
    ticket = world.create()

    for typed in (ticket.key, ticket.key.lower(), ticket.url):
        assert tracker.get(tracker.reference(typed)).id == ticket.id


@pytest.mark.parametrize(
    "text", ["", "login", "the login bug", "https://example.com/ENG-1", "../x"]
)
def test_other_words_are_no_reference(tracker, text):
    assert tracker.reference(text) is None


def test_an_unknown_ticket_is_not_found(tracker):
    with pytest.raises(NotFound):
        tracker.get("ENG-999")


def test_each_field_changes_alone_and_changes_back(world):
    original = world.tracker.get(world.create().id)
    wanted = {
        "title": "Kettle is fine",
        "status": world.statuses["Done"],
        "assignees": (world.bo,),
        "priority": Priority.URGENT,
        "due": DUE,
        "labels": (world.feature,),
        "archived": True,
    }

    for field, value in wanted.items():
        changed = world.change(original, **{field: value})
        assert changed_fields(changed, original.replace(**{field: value})) == []
        assert not changed_fields(
            world.change(changed, **{field: getattr(original, field)}), original
        )


def test_reassigning_replaces_the_assignee(world):
    ticket = world.create(assignee=world.ana)

    assert world.change(ticket, assignees=(world.bo,)).assignees == (world.bo,)


def test_an_update_keeps_what_someone_else_changed_in_another_field(world):
    stale = world.create()
    world.change(stale, priority=Priority.LOW)

    assert world.change(stale, title="Kettle hums").priority is Priority.LOW


def test_each_condition_narrows_a_list(world):
    world.create("Kettle A", assignee=world.ana, priority=Priority.HIGH, due=DUE)
    world.change(world.create("Kettle B", labels=(world.bug,)), status=world.statuses["Done"])
    world.change(world.create("Kettle C"), archived=True)

    assert world.select() == world.select(team_ids=(world.team.id,)) == {"Kettle A", "Kettle B"}
    for conditions in (
        {"assignee_id": world.ana.id},
        {"priority": Priority.HIGH},
        {"stages": OPEN},
        {"due_from": DUE, "due_until": DUE},
    ):
        assert world.select(**conditions) == {"Kettle A"}
    for conditions in (
        {"unassigned": True},
        {"priority": Priority.NONE},
        {"stages": CLOSED},
        {"statuses": ("Done",)},
        {"label": world.bug.name},
    ):
        assert world.select(**conditions) == {"Kettle B"}
    now, hour = datetime.now(UTC), timedelta(hours=1)
    assert world.select(updated_since=now - hour) == {"Kettle A", "Kettle B"}
    assert world.select(updated_since=now + hour) == set()
    assert world.select(due_until=date(2040, 1, 12)) == set()
    assert world.select(due_from=date(2040, 1, 14)) == set()


def test_search_looks_in_titles_and_descriptions_and_says_when_it_is_cut(tracker, world):
    world.create("Kettle boils over")
    world.create("Tea is cold", description="The kettle is off.")
    world.create("Toast burns")

    whole, short = tracker.search("KETTLE", limit=2), tracker.search("kettle", limit=1)

    assert {ticket.title for ticket in whole.tickets} == {"Kettle boils over", "Tea is cold"}
    assert (whole.cut, len(short.tickets), short.cut) == (False, 1, True)


def test_the_newest_comments_come_oldest_first(tracker, world):
    ticket = world.create()
    for number in range(COMMENTS_READ + 1):
        tracker.comment(ticket.id, f"note\\_{number}", key=str(uuid4()))

    comments = tracker.comments(ticket)

    assert [one.body for one in comments.newest] == [f"note_{n + 1}" for n in range(COMMENTS_READ)]
    assert comments.cut


def test_a_write_can_be_found_by_its_key_and_by_no_other(tracker, world):
    since, key, other = datetime.now(UTC), str(uuid4()), str(uuid4())
    draft = Draft(team=world.team, title="Kettle")
    ticket = tracker.create(draft, key=key)
    comment_id = tracker.comment(ticket.id, "Hello", key=key)

    assert tracker.find_created(draft, key=key, since=since).id == ticket.id
    assert tracker.find_comment(ticket.id, key=key, since=since) == comment_id
    assert tracker.find_created(draft, key=other, since=since) is None
    assert tracker.find_comment(ticket.id, key=other, since=since) is None


def test_a_repeated_key_makes_a_duplicate_only_where_the_tracker_admits_it(tracker, world):
    key, draft = str(uuid4()), Draft(team=world.team, title="Kettle")
    tickets = [tracker.create(draft, key=key) for _ in range(2)]
    for _ in range(2):
        tracker.comment(tickets[0].id, "Hello", key=key)

    copies = 1 if tracker.deduplicates else 2
    assert len({ticket.id for ticket in tickets}) == copies
    assert len(tracker.comments(tickets[0]).newest) == copies


def test_a_deleted_ticket_is_gone(tracker, world):
    ticket = world.create()

    tracker.delete(ticket)

    assert world.select() == set()
    with pytest.raises(NotFound):
        tracker.get(ticket.id)


def test_statuses_come_in_workflow_order(tracker, world):
    stages = [status.stage for status in tracker.statuses(world.team)]

    assert stages == sorted(stages, key=list(Stage).index)
