"""A home and a backup that release 0.1.0 wrote, with work waiting. `release/make.py` made them."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.fakes.slack import BEN, FakeSlack
from tests.fakes.slack.world import Post
from tests.support.relay import Relay
from tests.support.servers import PostgreSQL

RELEASE = Path(__file__).parent / "release"
SLACK = json.loads((RELEASE / "slack.json").read_text())
TICKETS = """
import json
from routing.models.tickets import SampleStore
print(json.dumps({
    one.ticket.key: "deleted" if one.deleted
    else [one.ticket.status.name, *(person.name for person in one.ticket.assignees)]
    for one in SampleStore(Workspace.objects.get().pk).records()
}))
"""
pytestmark = pytest.mark.timeout(200)


@pytest.fixture
def slack():
    with FakeSlack(rate_limits=False, echo=False) as fake:
        fake.old = {
            name: [fake.keep(Post(**fields)) for fields in thread]
            for name, thread in SLACK["threads"].items()
        }
        yield fake


def serve(relay, slack):
    relay.serve()
    slack.hook = f"{relay.url}/hooks/sample/slack"


def tickets(relay):
    relay.wait_until_idle()
    return json.loads(relay.python(TICKETS))


def unpack_home(folder, *statements):
    """As if the release had stopped a moment ago, so that nothing has expired."""
    with ZipFile(RELEASE / "home.zip") as archive:
        archive.extractall(folder)
    shift = f"+{int(time.time()) - SLACK['made_at']} seconds"
    with closing(sqlite3.connect(folder / "relay.sqlite3")) as database, database:
        for table, column in database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND c.type = 'datetime'"
        ).fetchall():
            moved = f"datetime(substr({column}, 1, 19), ?) || substr({column}, 20)"
            database.execute(f"UPDATE {table} SET {column} = {moved}", [shift])
        for statement in statements:
            database.execute(statement)


def test_the_work_in_a_released_home_is_finished(tmp_path, slack):
    unpack_home(tmp_path)
    with Relay(tmp_path, **slack.env) as relay:
        serve(relay, slack)
        slack.click(slack.old["approval"][1], "Approve", user=BEN)
        slack.click(slack.old["undo"][1], "Undo")
        slack.click(slack.old["question"][1], "Chen")
        now = tickets(relay)
        assert (now["ENG-1"], now["ENG-2"]) == ("deleted", "deleted")
        assert (now["ENG-3"][1:], now["ENG-4"][0]) == (["Chen"], "In Progress")
        assert now["ENG-5"][0] == "Done"
        assert "Approved by Ben" in slack.old["approval"][1].text
        assert len(slack.replies(slack.old["unread"][0])) == 1
        assert relay.python("print(Job.objects.filter(state='failed').count())") == "0"
        assert [line["route"] for line in relay.log()][1:3] == ["pm_write", "pm_write"]


def test_old_cards_do_nothing_in_a_home_that_the_release_restored(tmp_path, slack):
    unpack_home(
        tmp_path,
        "INSERT INTO routing_notice (workspace_id, key, created_at, text, path, dismissed)"
        " VALUES (1, 'restored:then', datetime('now'), '', '', 1)",
    )
    with Relay(tmp_path, **slack.env) as relay:
        serve(relay, slack)
        slack.click(slack.old["approval"][1], "Approve", user=BEN)
        assert tickets(relay)["ENG-1"] != "deleted"
        assert "restored" in slack.told_privately(BEN)[-1].text


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    if request.param == "sqlite":
        yield ""
    else:
        with PostgreSQL() as server:
            yield server.url


def test_the_work_in_a_released_backup_waits_for_an_admin(tmp_path, slack, database_url):
    with Relay(tmp_path, DATABASE_URL=database_url, **slack.env) as relay:
        relay.run("migrate")  # Tables that are newer than the backup's.
        relay.run("restore", str(RELEASE / "backup.zip"))
        serve(relay, slack)
        slack.click(slack.old["approval"][1], "Approve", user=BEN)
        slack.click(slack.old["undo"][1], "Undo")
        slack.click(slack.old["question"][1], "Chen")
        held = tickets(relay)
        assert "deleted" not in held.values()
        assert (held["ENG-3"][1:], held["ENG-4"][0], held["ENG-5"][0]) == ([], "Done", "Todo")

        relay.python(
            "from routing import jobs\n"
            "for job in Job.objects.filter(state='failed'): jobs.retry(job, actor=None)"
        )
        card = slack.wait_for_reply(slack.say("@Relay delete ENG-1"))
        slack.click(card, "Approve", user=BEN)
        now = tickets(relay)
        assert (now["ENG-1"], now["ENG-2"], now["ENG-5"][0]) == ("deleted", "deleted", "Done")
