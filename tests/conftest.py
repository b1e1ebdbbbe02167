"""A fixed cast in one workspace: Ana asks, Bo approves, Chen is admin, Dara is support."""

import pytest
from hypothesis import settings as hypothesis_settings

from integrations.code_index import meaning
from routing.models import User, Workspace
from tests.support.chat import Chat
from tests.support.worker import Worker

pytest_plugins = ["tests.support.browser"]

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=["too_slow"]
)
hypothesis_settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Download the sentence model once, before tests are confined to loopback."""
    if not hasattr(session.config, "workerinput"):
        meaning.download()


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path_factory):
    settings.RELAY_HOME = tmp_path_factory.mktemp("home")


@pytest.fixture
def workspace(db):
    return Workspace.objects.create(slug="acme", name="Acme")


@pytest.fixture
def add_person(workspace):
    def add(name, **roles):
        user = User.objects.create_user(name.lower(), password="correct horse")
        return workspace.people.create(name=name, user=user, **roles)

    return add


@pytest.fixture
def ana(add_person):
    return add_person("Ana")


@pytest.fixture
def bo(add_person):
    return add_person("Bo", is_approver=True)


@pytest.fixture
def chen(add_person):
    return add_person("Chen", is_admin=True)


@pytest.fixture
def dara(add_person):
    return add_person("Dara", is_support=True)


@pytest.fixture
def worker(db, caplog):
    return Worker(caplog)


@pytest.fixture
def chat(ana, worker):
    return Chat(ana, worker)
