import stat

import pytest
from django.core.management import CommandError, call_command

from relay.keys import new_key
from tests.fakes.slack import BEN, FakeSlack
from tests.support.relay import Relay
from tests.support.servers import PostgreSQL

CONTENTS = """
from django.apps import apps
for model in apps.get_app_config("routing").get_models(include_auto_created=True):
    if model.__name__ not in ("Approval", "Job", "Notice", "OneTimeLink", "Repo"):
        for row in model._base_manager.order_by("pk").values():
            row.pop("restored_at", None)
            secrets = dict(row.pop("secrets", {}))
            print(model.__name__, json.dumps([row, secrets], sort_keys=True, default=str))
"""


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    """A backup taken while serving, with one approval waiting and one granted but not begun."""
    folder = tmp_path_factory.mktemp("backup")
    with FakeSlack(rate_limits=False) as slack, Relay(folder / "old", **slack.env) as relay:
        relay.run("sample")
        relay.run("connect", "slack", "--workspace", "sample")
        relay.serve()
        slack.wait_for(lambda: slack.calls_to("users.list"))  # The chore that would change rows.
        relay.wait_until_idle()
        slack.hook = f"{relay.url}/hooks/sample/slack"
        slack.wait_for_reply(slack.say("@Relay comment on ENG-4: déjà vu", user=BEN))
        cards = [slack.wait_for_reply(slack.say(f"@Relay delete ENG-{n}")) for n in (1, 2)]
        relay.python(
            "Person.objects.filter(name='Ben').update(is_approver=True);"
            "Workspace.objects.update(mode='paused')"
        )
        slack.click(cards[0], "Approve", user=BEN)
        slack.wait_for(lambda: "Approved" in cards[0].text)
        relay.python("Workspace.objects.update(name='Équipe')")
        relay.run("backup", str(folder / "backup.zip"))
        return folder / "backup.zip", relay.python(f"import json\n{CONTENTS}")


@pytest.fixture(params=["sqlite", "postgresql"])
def fresh(request, tmp_path):
    if request.param == "sqlite":
        yield Relay(tmp_path / "new")
    else:
        with PostgreSQL() as server:
            yield Relay(tmp_path / "new", DATABASE_URL=server.url)


def test_a_restore_brings_everything_back_and_holds_what_was_unfinished(backed_up, fresh):
    file, contents = backed_up
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    fresh.run("restore", str(file))
    assert fresh.python(f"import json\n{CONTENTS}") == contents
    state = fresh.python(
        """
from pathlib import Path
from django.conf import settings
print(*Approval.objects.order_by("pk").values_list("state", flat=True))
print(*Job.objects.exclude(state="done").values_list("kind", "state"))
print(all(url.startswith(str(settings.RELAY_HOME)) and Path(url, "HEAD").exists()
          for url in Repo.objects.values_list("url", flat=True)))
print(Workspace.objects.create(slug="next").pk > 10**9)
"""
    )
    assert state.splitlines() == [
        "approved withdrawn",
        "('approval.execute', 'failed')",
        "True",
        "True",
    ]
    assert "in use" in fresh.run("restore", str(file), check=False).stderr


def test_a_damaged_backup_is_refused(backed_up, tmp_path):
    cut = tmp_path / "cut.zip"
    cut.write_bytes(backed_up[0].read_bytes()[:-200])
    assert "damaged" in Relay(tmp_path / "new").run("restore", str(cut), check=False).stderr


def test_a_key_from_the_environment_is_not_in_the_backup(tmp_path):
    key, file = new_key(), str(tmp_path / "backup.zip")
    old, new = Relay(tmp_path / "old", RELAY_ENCRYPTION_KEY=key), Relay(tmp_path / "new")
    old.run("sample")
    old.run("backup", file)
    assert "RELAY_ENCRYPTION_KEY" in new.run("restore", file, check=False).stderr
    new.run("restore", file, RELAY_ENCRYPTION_KEY=key)


@pytest.mark.parametrize(
    "command", ["backup relay.zip", "log --workspace=acme", "rotatekey", "markrestored", "dumpdata"]
)
def test_a_command_that_needs_data_makes_no_home(tmp_path, command):
    done = Relay(tmp_path).run(*command.split(), check=False, RELAY_HOME=str(tmp_path / "typo"))
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert f"There is no Relay in {tmp_path / 'typo'}" in done.stderr


def test_an_empty_home_is_not_backed_up(db, tmp_path):
    with pytest.raises(CommandError, match="is empty"):
        call_command("backup", tmp_path / "relay.zip")
