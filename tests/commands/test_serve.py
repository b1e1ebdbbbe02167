import signal
import socket
import stat
from urllib.request import urlopen

import pytest

from tests.fakes.server import Fault
from tests.fakes.slack import FakeSlack
from tests.support.relay import Relay, wait_for


@pytest.fixture
def relay(tmp_path):
    with Relay(tmp_path / "home") as relay:
        yield relay


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_first_start_makes_private_keys_prints_a_link_and_stops_cleanly(relay):
    server = relay.serve()
    for name in ("secret.key", "encryption.key", "relay.sqlite3"):
        assert stat.S_IMODE((relay.home / name).stat().st_mode) == 0o600
    assert relay.setup_link.startswith(relay.url)
    with urlopen(relay.setup_link) as page:
        assert b"password" in page.read()

    second = relay.run("serve", "--port", str(relay.port), check=False)
    assert "cannot listen" in second.stderr

    server.send_signal(signal.SIGTERM)
    assert server.wait() == 0


def test_killing_the_server_leaves_no_orphan_on_its_port(relay):
    relay.serve("--no-workers").kill()
    wait_for(lambda: not is_listening(relay.port))


def test_the_deployment_check_is_clean_with_an_https_address(relay):
    done = relay.run("check", "--deploy", "--fail-level=WARNING", RELAY_URL="https://relay.test")
    assert "no issues" in done.stdout


@pytest.mark.parametrize(
    "variable", ["RELAY_URL", "RELAY_ENCRYPTION_KEY", "DATABASE_URL", "CELERY_BROKER_URL"]
)
def test_a_mistyped_variable_stops_the_start_and_is_named(relay, variable):
    done = relay.run("serve", check=False, **{variable: "nonsense"})
    assert (done.returncode, variable in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr


def test_sigterm_lets_a_reply_that_is_under_way_finish(tmp_path):
    with FakeSlack() as slack, Relay(tmp_path, **slack.env) as relay:
        relay.python("Workspace.objects.create(slug='acme')")
        relay.run("connect", "slack", "--workspace", "acme")
        server = relay.serve()
        slack.hook = f"{relay.url}/hooks/acme/slack"
        slack.misbehave(Fault(delay=2), on="chat.postMessage")
        slack.say("@Relay help")
        wait_for(lambda: slack.calls_to("chat.postMessage"))
        server.send_signal(signal.SIGTERM)
        assert server.wait() == 0
        assert relay.python("print(Reply.objects.get().state)") == "done"


def test_a_hook_refuses_a_body_past_one_megabyte(client):
    for service in ("slack", "linear", "clickup"):
        body = b"x" * (1024 * 1024 + 1)
        response = client.post(f"/hooks/acme/{service}", body, content_type="application/json")
        assert response.status_code == 413
