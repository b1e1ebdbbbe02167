from datetime import UTC, datetime

import pytest

from integrations import clickup, linear
from integrations.sample import SampleTracker, starting_records
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import FakeLinear


class MemoryStore:
    def __init__(self):
        self._records = {one.ticket.id: one for one in starting_records(datetime.now(UTC))}

    def records(self):
        return reversed(self._records.values())

    def add(self, ticket_id, build):
        return self._records.setdefault(ticket_id, build(len(self._records) + 1))

    def change(self, ticket_id, edit):
        self._records[ticket_id] = edit(self._records[ticket_id])


@pytest.fixture
def open_tracker():
    def open_tracker(fake, *teams):
        key = fake.key_of(fake.relay)
        areas = [fake.area_of(team) for team in teams or (fake.eng, fake.ops)]
        if fake.service == "linear":
            return linear.LinearTracker(linear.Client(key, url=fake.api_url), areas=areas)
        client = clickup.Client(key, url=fake.api_url)
        return clickup.ClickUpTracker(client, clickup.accounts(client)[0], areas=areas)

    return open_tracker


@pytest.fixture(params=[FakeLinear, FakeClickUp])
def fake(request):
    with request.param() as fake:
        yield fake


@pytest.fixture(params=[FakeLinear, FakeClickUp, None])
def tracker(request, open_tracker):
    if request.param is None:
        yield SampleTracker(MemoryStore(), url="https://relay.test/w/sample/tickets/")
    else:
        with request.param() as fake:
            yield open_tracker(fake)
