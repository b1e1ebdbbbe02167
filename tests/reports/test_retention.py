import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F
from django.utils import timezone

from relay.tasks import PERIODIC_TASKS
from routing import approvals, jobs
from routing.conversations import replies
from routing.models import Approval, Decision, Job, Message, Reply
from routing.reports import flags, retention
from routing.reports.listing import Criteria, DecisionList
from routing.reports.retention import erase_old_text
from routing.services.sample import add_sample

WORD = "zqxwalrus"
STEM = "qxwalru"  # As it would be after stemming, and after FTS5 has shared a first letter.


def age(days):
    Message.objects.update(sent_at=F("sent_at") - timedelta(days=days))
    Job.objects.filter(state=Job.State.FAILED).update(run_at=F("run_at") - timedelta(days=days))


def tables_with_word():
    with connection.cursor() as cursor:
        return {
            table
            for table in connection.introspection.table_names()
            if STEM in repr(cursor.execute(f'SELECT * FROM "{table}"').fetchall()).lower()
        }


def tracker_request(chat, text, *, ticket, **fields):
    operation = {"tickets": {"keys": [ticket]}, **fields}
    return chat.say(text, understood={"intent": "pm_action", "operations": [operation]})


def test_a_planted_word_is_nowhere_in_the_database_afterwards(
    transactional_db, workspace, chat, worker, bo, dara
):
    add_sample(workspace)
    workspace.actions.create(
        name="check",
        kind="check",
        command=["echo", "{branch}"],
        parameters=[{"name": "branch", "pattern": "[a-z]+"}],
    )
    run = {"intent": "run_action", "action": "check", "parameters": {"branch": WORD}}
    chat.say(f"run check {WORD}", understood=run)
    comment = tracker_request(chat, f"say {WORD}", kind="comment", ticket="ENG-1", body=WORD)
    deletion = tracker_request(chat, f"delete ENG-1 {WORD}", kind="delete_ticket", ticket="ENG-1")
    approvals.reject(deletion.approvals.get(), actor=bo, reason=f"Not for a {WORD}")
    chat.say(f"hm {WORD}", understood={"intent": "question", "question": f"Which {WORD}?"})
    flags.raise_flag(comment, actor=dara, note=f"Why {WORD}?")
    worker.drain()
    for message in (None, comment.message):
        jobs.enqueue("message", workspace_id=workspace.pk, message=message, arguments={"t": WORD})
    Job.objects.filter(kind="message", state="waiting").update(state="failed", error=WORD)
    # What was written to the tracker is the tracker's, even where that is the sample.
    apps.get_model("routing.SampleTicket").objects.all().delete()
    decisions = list(Decision.objects.order_by("pk").values())
    names = ("message", "reply", "approval", "effect", "run", "job", "flag", "openquestion")
    index = "routing_search_data" if connection.vendor == "sqlite" else "routing_search"
    assert tables_with_word() >= {index, *(f"routing_{name}" for name in names)}

    age(91)
    erase_old_text()

    assert tables_with_word() == set()
    assert list(Decision.objects.order_by("pk").values()) == decisions
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        for file in database.parent.glob(f"{database.name}*"):
            assert STEM.encode() not in file.read_bytes()


def test_every_text_column_that_hangs_off_a_message_is_erased_or_holds_no_words():
    no_words = {
        "AuditEvent": {"name", "subject", "changes"},
        "Decision": {"model", "ticket", "action", "repo", "guard", "reason"},
        "Effect": {"name", "ticket"},
        "Job": {"kind", "queue", "key", "lease"},
        "Message": {"external_id", "url"},
        "ModelCall": {"purpose", "model"},
        "OpenQuestion": {"question"},  # The row is deleted.
        "Reply": {"name", "mentions", "posted_id"},
        "Run": {"name", "fingerprint", "resolution", "commit", "github_repo"},
    }
    reached = [Message]
    for model in reached:
        reached += {rel.related_model for rel in model._meta.related_objects} - set(reached)

    undecided = {
        f"{model.__name__}.{field.name}"
        for model in reached
        for field in model._meta.fields
        if field.get_internal_type() in ("CharField", "TextField", "JSONField")
        and not field.choices
        and field.name not in retention.ERASED.get(model, ("", {}))[1]
        and field.name not in no_words.get(model.__name__, ())
    }
    assert undecided == set()


def test_only_text_older_than_the_workspaces_period_goes(workspace, decide, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    monkeypatch.setattr(retention, "REST_SECONDS", 0)
    workspace.retention_days = 7
    workspace.save()
    for days in (9, 8, 7.1, 6.9):
        decide(f"walrus {days}", at=timezone.now() - timedelta(days=days))

    erase_old_text()

    assert erase_old_text in PERIODIC_TASKS
    rows = DecisionList(workspace, Criteria()).page().rows
    assert [(row["text"], row["erased"]) for row in rows] == [
        ("walrus 6.9", False),
        *[("", True)] * 3,
    ]
    assert len(DecisionList(workspace, Criteria(words="walrus")).page().rows) == 1


def test_a_request_keeps_its_text_until_its_approval_has_been_carried_out(
    workspace, chat, worker, bo
):
    add_sample(workspace)
    decision = tracker_request(chat, "delete ENG-1", kind="delete_ticket", ticket="ENG-1")
    age(91)

    erase_old_text()
    approvals.approve(Approval.objects.get(), actor=bo)
    erase_old_text()
    worker.drain()

    assert decision.effects.get().state == "done"
    assert Message.objects.get().text == "delete ENG-1"
    erase_old_text()
    assert Message.objects.get().erased


def test_a_reply_that_is_on_its_way_is_delivered_first(decide, worker):
    message = decide(at=timezone.now() - timedelta(days=91)).message
    replies.reply(message, "Done at last.")

    erase_old_text()
    worker.drain()

    assert Reply.objects.values_list("text", "state").get() == ("Done at last.", "done")


def test_an_answer_goes_with_the_request_that_it_completes(decide):
    request = decide(at=timezone.now() - timedelta(days=91)).message
    Message.objects.filter(decisions=decide("yes")).update(completes=request, mentions={WORD: 1})

    erase_old_text()

    assert WORD not in json.dumps(list(Message.objects.values_list("mentions")))


@pytest.mark.parametrize(("days", "note"), [(89, WORD), (91, "")])
def test_a_note_on_an_erased_message_goes_by_its_own_age(decide, dara, days, note):
    decision = decide(at=timezone.now() - timedelta(days=400))
    erase_old_text()
    flags.raise_flag(decision, actor=dara, note=WORD)
    decision.flags.update(created_at=timezone.now() - timedelta(days=days))

    erase_old_text()

    assert decision.flags.get().note == note
