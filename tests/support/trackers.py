"""Relay, in the test's own process, connected to a fake Linear or ClickUp."""

import pytest

from routing.workspaces.trackers import connect_from_environment
from routing.workspaces.trackers.environment import AREAS, KEYS
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import FakeLinear


def point_at(fake, settings):
    setattr(settings, f"{fake.service.upper()}_API_URL", fake.api_url)


def connect(fake, workspace, user=None, **environment):
    """As the workspace's connection or, given one of the fake's users, as that person's own."""
    environment[KEYS[fake.service]] = fake.key_of(user or fake.relay)
    if user is None:
        environment[f"{fake.service.upper()}_ACCOUNT_IS_RELAY"] = "yes"
    else:
        environment.setdefault(AREAS[fake.service], "Engineering, Operations")
    return connect_from_environment(workspace, fake.service, environment)


@pytest.fixture(params=[FakeLinear, FakeClickUp])
def fake(request, settings):
    """Each tracker in turn, with ENG-1 to ENG-3, not connected yet."""
    with request.param() as fake:
        point_at(fake, settings)
        fake.add_ticket("Login loops", assignees=[fake.ana], labels=["bug"])
        fake.add_ticket("Export as CSV", labels=["feature"])
        fake.add_ticket("Old pricing page")
        yield fake


@pytest.fixture
def tracker(fake, workspace):
    connect(fake, workspace)
    return fake
