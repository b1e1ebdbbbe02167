"""Relay, in the test's own process, connected to a fake Linear or ClickUp."""

import pytest

from routing.services import registry
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import FakeLinear

AREAS = {"linear": "LINEAR_TEAMS", "clickup": "CLICKUP_SPACES"}
KEYS = {"linear": "LINEAR_API_KEY", "clickup": "CLICKUP_API_TOKEN"}


def point_at(fake, settings):
    setattr(settings, f"{fake.service.upper()}_API_URL", fake.api_url)


def connect(fake, workspace, user=None, **environment):
    """As the workspace's connection or, given one of the fake's users, as that person's own."""
    service = registry.get(fake.service)
    environment[KEYS[fake.service]] = fake.key_of(user or fake.relay)
    if user is None:
        environment[f"{fake.service.upper()}_ACCOUNT_IS_RELAY"] = "yes"
    else:
        environment.setdefault(AREAS[fake.service], "Engineering, Operations")
    return service.connect_from_environment(workspace, environment)


def on_writes(fake, *faults):
    """Apply these to the next writes, in turn. None lets one through."""
    planned = list(faults)

    def choose(call):
        writes = b"mutation" in call.body if fake.service == "linear" else call.method != "GET"
        return planned.pop(0) if writes and planned else None

    fake.choose_fault = choose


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
