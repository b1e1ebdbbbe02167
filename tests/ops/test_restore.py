"""A restore is whole or nothing, and nothing from before it acts again."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from relay.ops import backup, database
from routing import jobs
from routing.approvals import waits
from routing.models import Approval, Decision, Job, OpenQuestion, Workspace
from routing.models.tickets import SampleStore
from routing.pipeline.slack import catch_up
from routing.reports.listing import Criteria, DecisionList
from routing.services.slack.conversation import find_connection
from routing.workspaces import members
from tests.fakes.slack import ANA, BEN
from tests.support.slack import person_of

pytestmark = pytest.mark.django_db(transaction=True)
RELEASE_BACKUP = Path(__file__).parent / "release" / "backup.zip"


@pytest.fixture(autouse=True)
def tables_come_back():
    yield
    database.migrate()


@pytest.fixture
def tracker(workspace, slack):
    workspace.connections.create(service="sample")
    SampleStore(workspace.pk).fill()
    person_of(workspace, BEN, is_approver=True)
    return SampleStore(workspace.pk)


@pytest.fixture
def back_up(tmp_path):
    """Makes a backup, and gives the function that loses the database and restores it."""

    def restore():
        database.drop_tables()
        call_command("restore", tmp_path / "backup.zip")

    def make():
        backup.write(tmp_path / "backup.zip")
        return restore

    return make


def test_old_buttons_never_act_on_newer_requests(slack, tracker, back_up):
    def ask(*texts):
        return [slack.replies(slack.say(f"@Relay {text}"))[0] for text in texts]

    restore = back_up()
    delete, close = ask("delete ENG-3", "close ENG-4")
    for _ in range(2):
        used = {Approval.objects.get().pk, Decision.objects.latest("pk").pk}
        restore()
        new_delete, _ = ask("delete ENG-7", "close ENG-5")
        assert min(Approval.objects.get().pk, Decision.objects.earliest("pk").pk) > max(used)

    slack.click(delete, "Approve", user=BEN)
    slack.click(close, "Undo")
    assert not any(tracker.find(key).deleted for key in ("ENG-3", "ENG-7"))
    assert tracker.find("ENG-5").ticket.status.name == "Done"
    assert "restored" in slack.told_privately(BEN)[-1].text
    slack.click(new_delete, "Approve", user=BEN)
    assert tracker.find("ENG-7").deleted


@pytest.mark.parametrize("is_marked", [False, True])
def test_nor_do_they_after_the_database_is_put_back_by_hand(
    slack, tracker, back_up, monkeypatch, is_marked
):
    kept = slack.replies(slack.say("@Relay delete ENG-5"))[0]
    restore = back_up()
    old = [
        slack.replies(slack.say(f"@Relay {text}"))[0] for text in ("delete ENG-3", "close ENG-4")
    ]
    with monkeypatch.context() as patch:  # Only the rows come back, as with copied files.
        patch.setattr("relay.ops.holding.hold_unfinished", lambda apps: None)
        restore()
    if is_marked:
        call_command("markrestored")
    new = [
        slack.replies(slack.say(f"@Relay {text}"))[0] for text in ("delete ENG-7", "close ENG-6")
    ]
    ids = {dict(card.choices())["Approve"]["value"] for card in (old[0], new[0])}
    assert len(ids) == (2 if is_marked else 1)

    slack.click(old[0], "Approve", user=BEN)
    slack.click(old[1], "Undo")
    slack.click(kept, "Approve", user=BEN)

    assert not any(tracker.find(key).deleted for key in ("ENG-3", "ENG-7"))
    assert tracker.find("ENG-6").ticket.status.name == "Done"
    assert "did nothing" in slack.told_privately(ANA)[-1].text
    assert tracker.find("ENG-5").deleted != is_marked


def test_an_invite_that_was_used_does_not_come_back(client, chen, back_up):
    link = members.invite(name="Eve", roles=["admin"], actor=chen)
    restore = back_up()
    assert client.get(link).status_code == 200

    restore()

    assert client.get(link).status_code == 410


def test_nothing_from_before_a_restore_is_taken_up_again(slack, tracker, back_up, worker):
    def socket_opens():
        catch_up.opened(find_connection(Workspace.objects.get().pk))
        worker.drain()

    socket_opens()
    first = slack.say("@Relay assign ENG-3 to Zed")
    assert OpenQuestion.objects.exists()
    restore = back_up()
    finished = [slack.say("@Relay delete ENG-3"), slack.say("@Relay close ENG-4", thread=first)]
    restore()
    posts = len(slack.posts)
    socket_opens()
    slack.tell_of(finished[0])
    slack.edit(finished[0], "@Relay delete ENG-3 please")
    assert (len(slack.posts), Decision.objects.count()) == (posts, 1)
    assert not OpenQuestion.objects.exists()

    missed = slack.write("@Relay help")
    socket_opens()
    assert len(slack.replies(missed)) == 1


def test_a_held_reply_that_was_posted_since_is_not_posted_again(
    slack,
    tracker,
    back_up,
    worker,
    monkeypatch,
):
    with monkeypatch.context() as patch:
        patch.setattr("tests.support.worker.Queue", [jobs.Queue.DECIDE])
        ask = slack.say("@Relay help")
    restore = back_up()
    worker.drain()
    restore()
    assert jobs.retry(Job.objects.get(state="failed", kind="reply"), actor=None)
    worker.drain()
    assert len(slack.replies(ask)) == 1


def test_a_restore_ends_what_was_scheduled(chat, workspace, back_up, worker):
    chat.say("help").effects.create(workspace=workspace, name=waits.EFFECT, summary="Ship at 6")
    back_up()()
    assert not waits.scheduled(workspace).exists()
    assert chat.replies[-1].startswith("**Not done:** Ship at 6. Relay was restored")


def test_restored_messages_can_be_searched(chat, workspace, back_up):
    decision = chat.say("thanks, zebra", understood={"intent": "chit_chat"})
    back_up()()
    found = DecisionList(workspace, Criteria(words="zebra")).page()
    assert [row["id"] for row in found.rows] == [decision.pk]


def manifest(**changes):
    return lambda data: json.dumps(json.loads(data) | changes).encode()


JOBS = "tables/routing.job.jsonl"
DAMAGES = {
    "not JSON": ("manifest.json", lambda data: b"{"),
    "a list": ("manifest.json", lambda data: b"[]"),
    "no migrations": ("manifest.json", manifest(migrations=[])),
    "odd migrations": ("manifest.json", manifest(migrations=[1])),
    "odd keys": ("manifest.json", manifest(encryption_keys=["?"])),
    "a missing table": (JOBS, lambda data: None),
    "a cut row": (JOBS, lambda data: data[:-20]),
    "missing rows": ("tables/routing.thread.jsonl", lambda data: data.splitlines(True)[0]),
}


def test_a_damaged_backup_leaves_nothing_and_a_good_one_then_restores(tmp_path, settings):
    def attempt(file):
        with pytest.raises(CommandError, match=r"Nothing was restored.* is damaged"):
            call_command("restore", file)
        tables = connection.introspection.table_names()
        assert "routing_workspace" not in tables or not Workspace.objects.exists()
        assert not (settings.RELAY_HOME / "sample").exists()

    bad = tmp_path / "bad.zip"
    for damaged, change in DAMAGES.values():
        with ZipFile(RELEASE_BACKUP) as good, ZipFile(bad, "w") as archive:
            archive.writestr("files/sample/api/HEAD", "refs/heads/main")
            for name in good.namelist():
                if data := change(good.read(name)) if name == damaged else good.read(name):
                    archive.writestr(name, data)
        attempt(bad)
    bad.write_bytes(RELEASE_BACKUP.read_bytes())
    with ZipFile(bad, "a") as archive:
        archive.writestr("files/sample/api/HEAD", "refs/heads/main")
    bad.write_bytes(bad.read_bytes().replace(b"refs/heads/main", b"refs/heads/lost"))
    attempt(bad)

    call_command("restore", RELEASE_BACKUP)
    assert Workspace.objects.get().restored_at
