"""What every tracker does alike. These tests know nothing but the protocol."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest

from integrations.errors import NotFound
from integrations.tracker import COMMENTS_READ, Draft, Priority, Query, Stage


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


def test_reassigning_replaces_the_assignee(world):
    ticket = world.create(assignees=(world.ana,))

    assert world.change(ticket, assignees=(world.bo,)).assignees == (world.bo,)


def test_an_update_keeps_what_someone_else_changed_in_another_field(world):
    stale = world.create()
    world.change(stale, priority=Priority.LOW)

    assert world.change(stale, title="Kettle hums").priority is Priority.LOW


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

    assert world.select(Query()) == set()
    with pytest.raises(NotFound):
        tracker.get(ticket.id)


def test_statuses_come_in_workflow_order(tracker, world):
    stages = [status.stage for status in tracker.statuses(world.team)]

    assert stages == sorted(stages, key=list(Stage).index)
