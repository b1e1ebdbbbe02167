import errno
from io import StringIO
from types import SimpleNamespace

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.db import connection

from relay import keys
from relay.ops import database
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
    assert "Put the right key back in RELAY_ENCRYPTION_KEY" in line


def test_the_doctor_names_a_broken_connection(stored, settings):
    with FakeClaude() as claude:
        settings.ANTHROPIC_BASE_URL = claude.url
        (line,) = failures()
    assert line.startswith("FAIL  Claude (acme): ")
    assert Connection.objects.get().problem


@pytest.mark.parametrize("key_file", [None, "", keys.new_key()], ids=["gone", "empty", "another"])
def test_without_its_key_relay_refuses_to_start_until_credentials_are_dropped(
    stored, workspace, settings, client, key_file
):
    workspace.connections.create(service="sample")
    action = workspace.actions.create(name="ship", kind="ship", secrets={"TOKEN": "secret"})
    file = settings.ENCRYPTION_KEY_FILE
    file.unlink() if key_file is None else file.write_text(key_file)
    with pytest.raises(ImproperlyConfigured, match="relay dropcredentials"):
        database.prepare()
    assert file.exists() == (key_file is not None)
    assert client.get("/healthz").status_code == 503

    assert "acme: Connect Claude again." in call_command("dropcredentials", "--yes")
    database.prepare()
    action.refresh_from_db()
    assert (action.secrets, Connection.objects.get().service) == ({}, "sample")
    assert client.get("/healthz").status_code == 200


def test_credentials_are_dropped_only_when_unreadable_and_after_a_yes(
    stored, settings, monkeypatch
):
    assert "nothing was removed" in call_command("dropcredentials", "--yes")
    settings.ENCRYPTION_KEYS = keys.new_key()
    monkeypatch.setattr("sys.stdin", StringIO(""))
    with pytest.raises(CommandError, match="Nothing was removed"):
        call_command("dropcredentials")
    assert Connection.objects.exists()


def test_a_full_disk_fails_the_health_check_and_the_doctor_says_so(db, client, monkeypatch):
    def full(*unused, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=0))
    for writer in ("relay.ops.database.FileLock", "routing.understand.warm_up"):
        monkeypatch.setattr(writer, full)
    assert client.get("/healthz").status_code == 503
    disk, *others = failures()
    assert "The disk is full" in disk
    writers = 2 if connection.vendor == "sqlite" else 1  # PostgreSQL needs no lock file.
    assert ["No space left" in line for line in others] == [True] * writers


def test_the_doctor_does_not_vouch_for_a_home_with_no_workspace(db, capsys):
    with pytest.raises(CommandError):
        call_command("doctor", "--live")

    assert "FAIL  Workspaces: There is none" in capsys.readouterr().out
