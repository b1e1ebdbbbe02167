import pytest

from integrations import clickup, linear
from integrations.sample import SampleTracker
from routing.models.tickets import SampleStore
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import FakeLinear
from tests.support.tracker_world import World


@pytest.fixture
def open_tracker():
    def open_tracker(fake, *teams):
        key = fake.key_of(fake.relay)
        areas = [fake.area_of(team) for team in teams or (fake.eng, fake.ops)]
        if fake.service == "linear":
            return linear.LinearTracker(linear.LinearClient(key, url=fake.api_url), areas=areas)
        client = clickup.ClickUpClient(key, url=fake.api_url)
        return clickup.ClickUpTracker(client, clickup.accounts(client)[0], areas=areas)

    return open_tracker


@pytest.fixture(params=[FakeLinear, FakeClickUp])
def fake(request):
    with request.param() as fake:
        yield fake


@pytest.fixture(params=[FakeLinear, FakeClickUp, pytest.param(None, marks=pytest.mark.django_db)])
def tracker(request, open_tracker):
    if request.param is None:
        store = SampleStore(request.getfixturevalue("workspace").pk)
        store.fill()
        yield SampleTracker(store, url="https://relay.test/w/sample/tickets/")
    else:
        with request.param() as fake:
            fake.add_planning()
            yield open_tracker(fake)


@pytest.fixture
def world(tracker):
    return World(tracker)
