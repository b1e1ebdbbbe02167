import pytest
from django.core.management import CommandError, call_command

from routing.services import claude
from tests.fakes.claude import FakeClaude


@pytest.fixture
def server(settings):
    with FakeClaude() as fake:
        settings.ANTHROPIC_BASE_URL = fake.url
        yield fake


def test_a_pasted_key_is_checked_and_stored_unseen(server, workspace, monkeypatch, capsys):
    monkeypatch.setenv("ANTHROPIC_API_KEY", f' "{server.api_key}"\n')
    call_command("connect", "claude", "--workspace", "acme")
    assert workspace.connections.get().secrets == {"api_key": server.api_key}
    assert server.api_key not in f"{capsys.readouterr()} {workspace.audit_events.get().changes}"


@pytest.mark.parametrize(("key", "reason"), [("", "Set ANTHROPIC"), ("sk-ant-x", "did not accept")])
def test_a_key_that_does_not_work_is_not_stored(server, workspace, monkeypatch, key, reason):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    with pytest.raises(CommandError, match=reason):
        call_command("connect", "claude", "--workspace", "acme")
    assert not claude.is_connected(workspace)
