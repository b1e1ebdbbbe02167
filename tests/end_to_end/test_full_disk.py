"""A disk that is really full: a small tmpfs, which only root can mount."""

import os
import subprocess
from contextlib import suppress

import httpx2
import pytest

from tests.fakes.slack import FakeSlack
from tests.support.relay import Relay

pytestmark = pytest.mark.timeout(400)


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=80m", "tmpfs", folder]
    if os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("This test needs the right to mount a tmpfs.")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with (disk / "filler").open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(4096))


def refusal(relay, *arguments, **environment):
    done = relay.run(*arguments, check=False, **environment)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def test_a_full_disk_is_named_and_loses_no_request(disk, tmp_path):
    with (
        FakeSlack(rate_limits=False, echo=False) as slack,
        Relay(tmp_path / "output", RELAY_HOME=str(disk / "home"), **slack.env) as relay,
    ):
        relay.run("sample")
        relay.run("connect", "slack", "--workspace", "sample")
        relay.serve()
        slack.hook = f"{relay.url}/hooks/sample/slack"

        fill(disk)
        health = httpx2.get(f"{relay.url}/healthz")
        assert (health.status_code, "disk is full" in health.text) == (503, True)
        asks = [slack.write(f"@Relay comment on ENG-{number}: seen") for number in range(1, 9)]
        refused = [ask for ask in asks if not slack.deliver(slack.events_for(ask)[0])]
        assert refused and "The disk is full" in refusal(relay, "doctor")

        (disk / "filler").unlink()
        assert all(slack.deliver(slack.events_for(ask)[0], retry=1) for ask in refused)
        relay.wait_until_idle()
        assert [len(slack.replies(ask)) for ask in asks] == [1] * len(asks)

        relay.kill(relay.server)
        relay.run("backup", str(tmp_path / "backup.zip"))
        fill(disk)
        assert "disk" in refusal(relay, "serve", "--port", str(relay.port))
        assert "No space left" in refusal(relay, "sample", RELAY_HOME=str(disk / "new"))
        assert list((disk / "new").iterdir()) == []
