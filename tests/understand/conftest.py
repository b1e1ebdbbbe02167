import pytest

from routing.workspaces import claude as workspace_claude
from tests.fakes.claude import FakeClaude


@pytest.fixture
def claude(workspace, settings):
    """The workspace is connected to this fake."""
    with FakeClaude() as fake:
        settings.ANTHROPIC_BASE_URL = fake.url
        workspace_claude.connect(workspace, api_key=fake.api_key, actor=None)
        yield fake
