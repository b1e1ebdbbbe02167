from datetime import UTC, datetime
from uuid import uuid4

import pytest

from integrations.clickup import ClickUpClient, accounts, reader, webhooks
from integrations.errors import Permanent
from integrations.tracker import Draft, Query
from tests.fakes.clickup import WORKSPACE, FakeClickUp
from tests.fakes.server import Answer, Fault
from tests.support.tracker_world import World


@pytest.fixture
def fake():
    with FakeClickUp() as fake:
        yield fake


def test_a_task_is_found_however_its_id_is_written(fake, open_tracker):
    task, tracker = fake.add_ticket("One"), open_tracker(fake)
    spellings = (
        task.id,
        f"#{task.id}",
        f"CU-{task.id}",
        f"https://app.clickup.com/t/{WORKSPACE}/ENG-1",
    )

    assert {tracker.get(tracker.reference(text)).title for text in spellings} == {"One"}
    assert tracker.reference("https://app.clickup.com/t/123/ENG-1") is None


def test_a_search_that_cannot_look_at_every_task_says_so(fake, open_tracker, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PAGES", 1)
    fake.add_ticket("The needle")
    for _ in range(100):
        fake.add_ticket("Hay")

    listing = open_tracker(fake).search("needle", limit=5)

    assert (listing.tickets, listing.partial) == ((), True)


def test_a_list_that_was_shared_without_its_space_can_be_opened(fake, open_tracker):
    fake.shared = [fake.ops]
    fake.add_ticket("In the space")
    fake.add_ticket("In the shared list", team=fake.ops)
    tracker = open_tracker(fake)

    assert fake.area_of(fake.ops) in [area.id for area in tracker.areas()]
    assert len(tracker.select(Query(), limit=5).tickets) == 2
    assert tracker.labels(tracker.teams()[1]) == ()


@pytest.mark.parametrize("tag", ["..", "a/b", "needs design", "50% #1?"])
def test_removing_a_tag_of_any_name_touches_only_that_tag(fake, open_tracker, tag):
    task, tracker = fake.add_ticket("One", labels=[tag, "bug"]), open_tracker(fake)
    ticket = tracker.get(task.id)

    tracker.update(ticket, ticket.replace(labels=ticket.labels[1:]))

    assert (task.labels, task.deleted) == (["bug"], False)


def test_a_comment_is_found_beneath_a_page_of_newer_ones(fake, open_tracker):
    task, tracker, key = fake.add_ticket("One"), open_tracker(fake), str(uuid4())
    since = datetime.now(UTC)
    posted = tracker.comment(task.id, "Hello", key=key)
    for _ in range(30):
        fake.add_comment(task, fake.ana, "Hello")

    assert tracker.find_comment(task.id, key=key, since=since) == posted


def test_subscribing_again_revives_the_hook_and_makes_no_second_one(fake):
    client = ClickUpClient(fake.key_of(fake.relay), url=fake.api_url)
    (account,) = accounts(client)
    first = webhooks.subscribe(client, account, endpoint="https://relay.test/hook")
    fake.webhooks[0]["health"]["status"] = "suspended"

    assert webhooks.subscribe(client, account, endpoint="https://relay.test/hook") == first
    assert [hook["health"]["status"] for hook in fake.webhooks] == ["active"]


@pytest.fixture
def world(fake, open_tracker):
    fake.add_planning()
    return World(open_tracker(fake))


def test_a_member_with_no_role_is_no_full_member(fake, open_tracker):
    fake.hides_roles = True

    assert {member.guest for member in open_tracker(fake).members()} == {True}


def test_what_clickup_or_a_space_lacks_is_refused_in_words(fake, world):
    fake.multiple_assignees = fake.eng.estimates = False
    task = world.create()
    subtask = world.create(parent=task.ref)
    fake.writes.clear()

    for ticket, fields, reason in (
        (task, {"assignees": (world.ana, world.bo)}, "Multiple Assignees is switched off"),
        (task, {"estimate": 3}, "Sprint Points are switched off"),
        (task, {"project": None}, "always in a list"),
        (subtask, {"parent": None}, "subtask back into a task"),
        (subtask, {"team": world.ops}, "together with its parent"),
    ):
        with pytest.raises(Permanent, match=reason):
            world.change(ticket, **fields)
    assert fake.writes == []


def test_without_sprint_lists_there_are_no_cycles(fake, open_tracker):
    tracker = open_tracker(fake)

    assert "no sprint lists" in tracker.lacks(tracker.teams()[0])["cycle"]


def test_a_sprint_that_the_plan_refuses_is_named_and_the_task_is_still_made(fake, world):
    fake.multiple_lists = False
    draft = Draft(team=world.team, title="One", cycle=world.current, estimate=2)

    ticket = world.tracker.create(draft, key=str(uuid4()))

    assert (draft.unmet(ticket), len(fake.tickets)) == (["cycle"], 1)
    with pytest.raises(Permanent, match="Your plan is limited"):
        world.change(ticket, cycle=world.current)


def test_a_task_that_lives_in_a_sprint_list_moves_to_the_next_and_back(fake, world):
    task = fake.add_ticket("One", team=fake.cycles[1])
    before = world.tracker.get(task.id)

    after = world.tracker.update(before, before.replace(cycle=world.next))
    assert (task.team, fake.added_to[task]) == (fake.cycles[2], [])

    world.tracker.update(after, before)
    assert (task.team, fake.added_to[task]) == (fake.cycles[1], [])


def test_between_two_sprints_there_is_no_current_one(fake, open_tracker):
    for number, offset in ((1, -2), (2, -1), (3, 1), (4, 2)):
        fake.add_cycle(number, offset)

    assert [cycle.when for cycle in open_tracker(fake).cycles()] == ["", "last", "next", ""]


def test_a_field_that_clickup_did_not_clear_is_not_reported_as_cleared(fake, world):
    ticket = world.create(estimate=3)
    fake.misbehave(Fault(Answer({"points": 3})), on="PUT")

    with pytest.raises(Permanent, match="did not clear"):
        world.change(ticket, estimate=None)


def test_with_more_blockers_than_it_may_look_up_a_list_says_that_it_is_partial(fake, world):
    for _ in range(reader.MAX_LOOKUPS + 1):
        fake.relate(fake.add_ticket("Blocker"), "blocks", fake.add_ticket("One", labels=["bug"]))

    assert world.tracker.select(Query().where("labels", "bug").where("blocked"), limit=50).partial


def test_a_space_without_sprints_says_why_those_of_another_do_not_count(fake, world):
    assert "sprint lists in the ClickUp space of Op" in world.tracker.lacks(world.ops)["cycle"]
    assert "cycle" not in world.tracker.lacks(world.team)
