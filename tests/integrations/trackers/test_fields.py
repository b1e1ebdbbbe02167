"""Every field can be created, read, changed and changed back, on every tracker."""

from datetime import UTC, datetime, timedelta

import pytest

from integrations.errors import NotFound, Permanent
from integrations.tracker import EDITABLE, OTHER_END, Stage, changed_fields, identities, same
from tests.support.tracker_world import LINK, MARKDOWN


def refuses(world, field):
    """A tracker that lacks the field must say so, whether it is asked to create or to change."""
    if reason := world.tracker.lacks(world.team).get(field):
        assert (world.tracker.name, field) == ("ClickUp", "duplicate_of")
        value = {field: world.value(field)}
        for attempt in (
            lambda: world.create(**value),
            lambda: world.change(world.create(), **value),
        ):
            with pytest.raises(Permanent, match=reason):
                attempt()
    return bool(reason)


@pytest.mark.parametrize("field", [field for field in EDITABLE if field != "archived"])
def test_a_field_is_set_when_the_ticket_is_created(world, field):
    if not refuses(world, field):
        value = world.value(field)

        assert identities(getattr(world.create(**{field: value}), field)) == identities(value)


@pytest.mark.parametrize("field", EDITABLE)
def test_a_field_changes_as_prepared_and_changes_back(world, field):
    if refuses(world, field):
        return
    tracker = world.tracker
    parent = {"parent": world.value("parent")} if field == "parent" else {}
    before = world.create(description="It *whistles*.", **parent)
    wanted = before.replace(**{field: world.value(field)})
    prepared = tracker.prepare(before, wanted)

    written = tracker.update(before, wanted)
    tracker.update(before, wanted)  # As after a lost answer.

    after = tracker.get(before.id)
    assert field in changed_fields(before, after) and same(field, after, wanted)
    assert changed_fields(after, prepared) == changed_fields(after, written) == []
    assert (written.key, written.url) == (after.key, after.url)
    assert not isinstance(value := getattr(after, field), tuple) or len(set(value)) == len(value)

    for _ in range(2):
        tracker.update(after, before)

    assert changed_fields(tracker.get(before.id), before) == []


def test_a_move_takes_along_what_it_can_and_is_undone_whole(world):
    fields = ("assignees", "labels", "cycle", "project", "estimate", "due", "links", "blocks")
    started = world.statuses["In Review"]
    before = world.create(status=started, **{field: world.value(field) for field in fields})

    after = world.change(before, team=world.ops)

    assert after.status in world.tracker.statuses(world.ops) and after.is_open
    assert all(same(field, before, after) for field in ("assignees", "estimate", "due", "blocks"))
    assert world.tracker.get(before.key).id == before.id
    world.tracker.update(after, before)
    assert changed_fields(world.tracker.get(before.id), before) == []


@pytest.mark.parametrize("field", OTHER_END)
def test_a_relation_shows_at_both_ends_and_can_be_removed_at_either(world, field):
    one, other = world.create("Kettle"), world.create("Toaster")

    assert getattr(world.change(one, **{field: (other.ref,)}), field) == (other.ref,)
    other = world.tracker.get(other.id)
    assert getattr(other, OTHER_END[field]) == (one.ref,)

    world.change(other, **{OTHER_END[field]: ()})
    assert getattr(world.tracker.get(one.id), field) == ()


@pytest.mark.parametrize("field", ["labels", "blocked_by", "related", "links"])
def test_adding_to_a_field_keeps_what_someone_else_added(world, field):
    ours, theirs = (LINK, f"{LINK}0") if field == "links" else world.value(field)
    stale = world.create()
    world.change(stale, **{field: (theirs,)})

    assert set(getattr(world.change(stale, **{field: (ours,)}), field)) == {ours, theirs}


def test_adding_to_a_description_or_a_link_keeps_the_markdown(world):
    ticket = world.change(world.create(description=MARKDOWN), links=(LINK,))

    ticket = world.change(ticket, description=f"{ticket.description}\n\nAlso in Safari.")

    assert (ticket.description, ticket.links) == (f"{MARKDOWN}\n\nAlso in Safari.", (LINK,))
    assert "Open the lid" in ticket.plain_description
    assert world.change(ticket, description="", links=()).description == ""


def test_a_description_that_the_service_rewrote_is_still_the_same(world):
    ticket = world.create()
    wanted = ticket.replace(description="- one\n- <https://a.test/2>\n")

    stored = world.change(ticket, description=wanted.description)

    assert same("description", stored, wanted) and not same("description", stored, ticket)


def test_a_sub_issue_is_listed_by_its_parent_and_deleted_with_it(world):
    parent = world.create(project=world.checkout)
    child = world.create("Lid", parent=parent.ref)
    grandchild = world.create("Hinge", parent=child.ref)

    assert child.parent == parent.ref
    assert [one.key for one in world.tracker.get(parent.id).subtasks] == [child.key]
    world.tracker.delete(parent)
    with pytest.raises(NotFound):
        world.tracker.get(grandchild.id)


def test_a_duplicate_is_canceled(world):
    if not refuses(world, "duplicate_of"):
        status = world.change(world.create(), duplicate_of=world.value("duplicate_of")).status

        assert (status.name, status.stage) == ("Duplicate", Stage.CANCELED)


def test_canceled_is_not_done(world):
    assert [world.statuses[name].stage for name in ("Done", "Canceled")] == ["done", "canceled"]


def test_a_second_assignee_is_added_or_refused_in_words(world):
    ticket, both = world.create(assignees=(world.ana,)), (world.ana, world.bo)

    if world.tracker.name == "ClickUp":
        assert world.change(ticket, assignees=both).assignees == both
        assert world.create(assignees=both).assignees == both
    else:
        with pytest.raises(Permanent, match="only one assignee"):
            world.change(ticket, assignees=both)


def test_cycles_say_which_is_last_current_and_next(world):
    cycles = world.tracker.cycles()

    assert [(one.number, one.when) for one in cycles] == [
        (11, "last"),
        (12, "current"),
        (13, "next"),
    ]
    assert all(world.team.id in one.team_ids and world.ops.id not in one.team_ids for one in cycles)


def test_a_ticket_says_when_it_was_created_updated_and_closed(world):
    ticket = world.create()
    closed = world.change(ticket, status=world.statuses["Canceled"])

    assert abs(ticket.created - datetime.now(UTC)) < timedelta(minutes=5)
    assert ticket.closed is None and closed.created == ticket.created <= closed.closed
    assert closed.updated > ticket.updated
    assert world.change(closed, status=world.statuses["Todo"]).closed is None


def test_what_makes_no_sense_is_refused_in_words(world):
    other = world.create()
    ticket = world.create(blocks=(other.ref,))

    for fields, reason in (
        ({"parent": ticket.ref}, "itself"),
        ({"related": (ticket.ref,)}, "itself"),
        ({"blocked_by": (other.ref,)}, "each other"),
        ({"estimate": -1}, "points"),
        ({"estimate": float("nan")}, "points"),
        ({"links": ("javascript:alert(1)",)}, "web address"),
        ({"links": ("https://a.test/>\n# Heading",)}, "web address"),
    ):
        with pytest.raises(Permanent, match=reason):
            world.change(ticket, **fields)


def test_a_tickets_team_is_one_of_the_trackers_teams(world):
    assert world.create(team=world.ops).team in set(world.tracker.teams())
