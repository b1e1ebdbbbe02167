from datetime import UTC, datetime
from uuid import uuid4

import pytest

from integrations.clickup import Client, accounts, reader, webhooks
from integrations.tracker import Query
from tests.fakes.clickup import WORKSPACE, FakeClickUp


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
    client = Client(fake.key_of(fake.relay), url=fake.api_url)
    (account,) = accounts(client)
    first = webhooks.subscribe(client, account, endpoint="https://relay.test/hook")
    fake.webhooks[0]["health"]["status"] = "suspended"

    assert webhooks.subscribe(client, account, endpoint="https://relay.test/hook") == first
    assert [hook["health"]["status"] for hook in fake.webhooks] == ["active"]
