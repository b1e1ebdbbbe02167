"""A workspace with a real repo, and where asked for, Claude, GitHub and the sample tracker."""

from datetime import UTC, datetime, timedelta

import pytest

from routing import clients
from routing.services import github as github_service
from routing.services.sample import add_sample
from tests.fakes.claude import FakeClaude
from tests.fakes.github import FakeGitHub
from tests.support.repos import Origin

FILES = {
    "shop/auth.py": (
        '"""Sessions."""\n\nSESSION_TIMEOUT = 30\n\n\n'
        "def login(user):\n    return SESSION_TIMEOUT\n"
    ),
    "shop/checkout.py": "from shop.auth import login\n\n\ndef tax(price):\n    return price / 10\n",
    "tests/test_auth.py": "def test_login():\n    assert login('a') == SESSION_TIMEOUT\n",
    "README.md": "The syntax of a shop.\n",
    ".github/workflows/ci.yml": "on: push\n",
    ".env": "SESSION_TIMEOUT_PASSWORD=hunter2\n",
}


@pytest.fixture
def origin(tmp_path):
    origin = Origin(tmp_path / "api.git")
    origin.commit(FILES, message="Start the shop", when=datetime.now(UTC) - timedelta(days=40))
    return origin


@pytest.fixture
def repo(workspace, origin):
    return workspace.repos.create(name="api", url=str(origin.path))


@pytest.fixture
def tracker(workspace):
    add_sample(workspace)


@pytest.fixture
def claude(workspace, settings):
    with FakeClaude() as fake:
        settings.ANTHROPIC_BASE_URL = fake.url
        clients.store(workspace, "claude", actor=None, secrets={"api_key": fake.api_key})
        yield fake


@pytest.fixture
def github(workspace, settings):
    with FakeGitHub() as fake:
        settings.GITHUB_API_URL = fake.url
        github_service.connect(workspace, token=fake.token, actor=None)
        yield fake


@pytest.fixture
def hosted(github, repo, origin):
    """The repo as GitHub sees it."""
    repo.github = "acme/api"
    repo.save()
    return github.add_repo(repo.github, bare=origin.path)
