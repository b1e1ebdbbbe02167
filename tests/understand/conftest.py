import pytest

from routing import clients
from tests.fakes.claude import FakeClaude


@pytest.fixture
def claude(workspace, settings):
    """The workspace is connected to this fake."""
    with FakeClaude() as fake:
        settings.ANTHROPIC_BASE_URL = fake.url
        clients.store(workspace, "claude", actor=None, secrets={"api_key": fake.api_key})
        yield fake
