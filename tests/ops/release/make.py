"""Makes this folder's files with a checkout of release 0.1.0.

python -m tests.ops.release.make CHECKOUT
"""

import json
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from shutil import rmtree
from zipfile import ZIP_DEFLATED, ZipFile

from tests.fakes.slack import BEN, FakeSlack
from tests.support.relay import Relay

HERE = Path(__file__).parent
FIELDS = ("channel", "ts", "user", "raw", "thread_ts", "blocks", "by_relay")


def make(checkout):
    with (
        tempfile.TemporaryDirectory() as home,
        FakeSlack(rate_limits=False, echo=False) as slack,
        Relay(home, checkout=checkout, **slack.env) as relay,
    ):
        relay.run("sample")
        relay.python(
            "SavedAction.objects.all().delete(); Repo.objects.all().delete();"
            "Workspace.objects.update(retention_days=36500)"
        )
        rmtree(relay.home / "sample")
        relay.run("connect", "slack", "--workspace", "sample")
        relay.serve()
        slack.hook = f"{relay.url}/hooks/sample/slack"
        slack.wait_for_reply(slack.say("@Relay help", user=BEN))
        relay.python("Person.objects.filter(name='Ben').update(is_approver=True)")
        requests = {
            name: slack.say(f"@Relay {text}")
            for name, text in {
                "approval": "delete ENG-1",
                "approved": "delete ENG-2",
                "undo": "close ENG-4",
                "question": "assign ENG-3 to Zed",
            }.items()
        }
        cards = {name: slack.wait_for_reply(post) for name, post in requests.items()}
        relay.python("Workspace.objects.update(mode='paused')")
        slack.click(cards["approved"], "Approve", user=BEN)
        slack.wait_for(lambda: "Approved" in cards["approved"].text)
        relay.server.terminate()
        relay.server.wait()
        relay.serve("--no-workers")
        requests["unread"] = slack.say("@Relay close ENG-5")
        relay.kill(relay.server)
        relay.python("Workspace.objects.update(mode='live')")

        (HERE / "backup.zip").unlink(missing_ok=True)
        relay.run("backup", str(HERE / "backup.zip"))
        with closing(sqlite3.connect(relay.home / "relay.sqlite3")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with ZipFile(HERE / "home.zip", "w", ZIP_DEFLATED) as archive:
            for name in ("relay.sqlite3", "encryption.key", "secret.key"):
                archive.write(relay.home / name, name)
        threads = {
            name: [{field: getattr(one, field) for field in FIELDS} for one in thread]
            for name, post in requests.items()
            for thread in [[post, *slack.replies(post)]]
        }
        state = {"made_at": int(time.time()), "threads": threads}
        (HERE / "slack.json").write_text(json.dumps(state, indent=1) + "\n")
        print(*(f"{card.text} {card.buttons}" for card in cards.values()), sep="\n")


if __name__ == "__main__":
    make(Path(sys.argv[1]).resolve())
