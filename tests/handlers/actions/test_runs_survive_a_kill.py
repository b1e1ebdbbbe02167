from pathlib import Path

import pytest

from tests.fakes.slack import FakeSlack
from tests.support.processes import has_ended
from tests.support.relay import Relay, wait_for


@pytest.mark.timeout(400)
def test_killing_relay_mid_run_ends_the_command_and_never_starts_it_again(tmp_path):
    started = tmp_path / "started"
    started.touch()
    command = ["sh", "-c", f"pwd > {tmp_path}/folder; echo $$ >> {started}; exec sleep 600"]
    with FakeSlack() as slack, Relay(tmp_path / "home", **slack.env) as relay:
        relay.python(
            "Workspace.objects.create(slug='acme', name='Acme')"
            f".actions.create(name='check', kind='check', command={command!r})"
        )
        relay.run("connect", "slack", "--workspace", "acme")
        slack.hook = f"{relay.url}/hooks/acme/slack"
        server = relay.serve()
        ask = slack.say("@Relay run check")
        pid = wait_for(lambda: started.read_text().strip(), seconds=170)

        relay.kill(server)
        wait_for(lambda: has_ended(pid))
        relay.serve()
        result = slack.wait_for_reply(ask, "unknown outcome")
        slack.click(result, "It did not happen")
        slack.wait_for_reply(ask, "Ana checked: it did not happen")
        wait_for(lambda: not Path((tmp_path / "folder").read_text().strip()).exists())
    assert started.read_text().split() == [pid]
