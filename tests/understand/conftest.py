import pytest

from routing import clients
from routing.understand import builtin, readers
from tests.fakes.claude import FakeClaude


@pytest.fixture
def claude(workspace, settings):
    """The workspace is connected to this fake."""
    with FakeClaude() as fake:
        settings.ANTHROPIC_BASE_URL = fake.url
        clients.store(workspace, "claude", actor=None, secrets={"api_key": fake.api_key})
        yield fake


@pytest.fixture
def no_encoder(monkeypatch):
    def fail(*arguments):
        raise builtin.ModelUnavailable("The encoder could not be downloaded.")

    monkeypatch.setattr(builtin, "load", fail)
    readers.classifier.cache_clear()
