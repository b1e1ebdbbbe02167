"""A read costs a bounded number of calls on 5,000 tickets, and says what it did not look at."""

import pytest

from integrations.tracker import MAX_COUNTED, OPEN, Query
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import FakeLinear

MAX_CALLS = 12


@pytest.fixture(scope="module", params=[FakeLinear, FakeClickUp])
def large(request):
    with request.param() as fake:
        fake.add_planning()
        old = fake.add_ticket(
            "Order of the crème is wrong",
            assignees=[fake.ana],
            labels=["bug"],
            cycle=fake.cycles[1],
        )
        for number in range(4999):
            fake.add_ticket(f"Order {number} is late", assignees=[fake.bo] * (number < MAX_COUNTED))
        fake.relate(fake.tickets[-1], "blocks", old)
        yield fake


@pytest.fixture
def reader(large, open_tracker):
    tracker = open_tracker(large)
    large.calls.clear()
    yield tracker
    assert len(large.calls) <= MAX_CALLS


def test_a_list_is_one_call_and_says_that_it_is_cut(large, reader):
    listing = reader.select(Query().where("stage", *OPEN), limit=20)

    assert (len(listing.tickets), listing.cut, listing.partial) == (20, True, False)
    assert len(large.calls) == 1


def test_filters_that_the_service_applies_reach_the_oldest_ticket(large, reader):
    for condition in (
        ("assignees", large.ana.id),
        ("labels", "bug"),
        ("cycle", large.cycles[1].id),
        ("blocked_by", large.tickets[-1].id),
    ):
        listing = reader.select(Query().where(*condition), limit=20)

        assert ([one.key for one in listing.tickets], listing.partial) == (["ENG-1"], False)


def test_a_count_is_exact_up_to_its_limit(large, reader):
    listing = reader.select(Query().where("assignees", large.bo.id), limit=MAX_COUNTED)

    assert (len(listing.tickets), listing.cut, listing.partial) == (MAX_COUNTED, False, False)


def test_a_count_past_its_limit_says_so(reader):
    listing = reader.select(Query(), limit=MAX_COUNTED)

    assert len(listing.tickets) == MAX_COUNTED and (listing.cut or listing.partial)


def test_a_filter_that_the_service_cannot_apply_stops_and_says_so(reader):
    listing = reader.select(Query().where("text", "late", negated=True), limit=20)

    assert (listing.tickets, listing.partial) == ((), True)


def test_a_common_word_hides_no_rare_one_where_the_service_can_search(large, reader):
    listing = reader.candidates("creme orders thing", limit=5)

    assert listing.partial
    assert (listing.tickets[0].key == "ENG-1") == (large.service == "linear")
