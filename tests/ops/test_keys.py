from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from relay import keys
from routing import clients
from routing.models import Connection
from tests.fakes.claude import FakeClaude


@pytest.fixture
def stored(workspace, settings, tmp_path):
    settings.ENCRYPTION_KEY_FILE = tmp_path / "encryption.key"
    keys.kept(settings.ENCRYPTION_KEY_FILE)
    return clients.store(workspace, "claude", actor=None, secrets={"api_key": "secret"})


def test_rotating_relays_own_key_leaves_the_old_one_unneeded(stored, settings):
    old = settings.ENCRYPTION_KEY_FILE.read_text()
    call_command("rotatekey")
    settings.ENCRYPTION_KEYS = settings.ENCRYPTION_KEY_FILE.read_text().split()[0]
    assert old != settings.ENCRYPTION_KEYS
    assert Connection.objects.get().secrets == {"api_key": "secret"}


def test_rotating_to_a_given_key_needs_the_old_one_once(stored, settings):
    settings.ENCRYPTION_KEYS = new = keys.new_key()
    with pytest.raises(CommandError, match="nothing was changed"):
        call_command("rotatekey")
    settings.ENCRYPTION_KEYS = f"{new} {settings.ENCRYPTION_KEY_FILE.read_text()}"
    call_command("rotatekey")
    settings.ENCRYPTION_KEYS = new
    assert Connection.objects.get().secrets == {"api_key": "secret"}


def failures():
    output = StringIO()
    with pytest.raises(CommandError):
        call_command("doctor", stdout=output)
    return [line for line in output.getvalue().splitlines() if line.startswith("FAIL")]


def test_the_doctor_names_a_lost_key(stored, settings):
    settings.ENCRYPTION_KEYS = keys.new_key()
    (line,) = failures()
    assert "Put the key that did back in RELAY_ENCRYPTION_KEY" in line


def test_the_doctor_names_a_broken_connection(stored, settings):
    with FakeClaude() as claude:
        settings.ANTHROPIC_BASE_URL = claude.url
        (line,) = failures()
    assert line.startswith("FAIL  Claude (acme): ")
    assert Connection.objects.get().problem
