import pytest

from integrations.claude import Claude
from tests.fakes.claude import FakeClaude


@pytest.fixture
def server():
    with FakeClaude() as fake:
        yield fake


@pytest.fixture
def billed():
    return []


@pytest.fixture
def client(server, billed):
    return Claude(api_key=server.api_key, base_url=server.url, on_usage=billed.append)
