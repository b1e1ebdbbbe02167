"""Several requests in one message: a decision each, run in order, with one reply."""

import pytest

from routing import understand
from routing.models import Effect
from routing.models.actions import Run
from routing.models.tickets import SampleStore
from routing.pipeline import running
from routing.pipeline.reading import Names
from routing.services.sample import add_sample
from routing.understand.types import ReaderInput
from tests.support.worker import Crash

MERGE = {"intent": "code_task", "text": "merge it", "cannot": "I never merge."}


@pytest.fixture
def status(workspace):
    add_sample(workspace)
    return lambda key: SampleStore(workspace.pk).find(key).ticket.status.name


@pytest.fixture
def ask(chat, workspace, status, bo):
    """Each part is read by itself, so that these tests do not depend on where a model cuts."""
    for name, command in (("check", "true"), ("build", "false"), ("ship", "true")):
        workspace.actions.create(name=name, kind=name, command=[command])

    def read(part):
        if isinstance(part, dict):
            return part
        words = ReaderInput(text=part, vocabulary=Names(workspace).vocabulary)
        return understand.read(workspace, words).requests[0].model_dump() | {"text": part}

    def ask(*parts, **fields):
        first = chat.say("several things", understood=list(map(read, parts)), **fields)
        return list(first.message.decisions.order_by("position"))

    return ask


def test_each_request_has_a_decision_and_they_share_one_reply(ask, chat, status):
    decisions = ask("close ENG-4", "show ENG-7", "run ship")

    assert [one.outcome for one in decisions] == ["act", "reply", "approval"]
    (reply,) = chat.cards
    places = [reply.text.index(words) for words in ("ENG-4", "dark theme", "Waiting for")]
    assert places == sorted(places)
    assert (status("ENG-4"), reply.state, reply.posted_revision) == ("Done", "done", reply.revision)


def test_buttons_say_which_request_they_are_for(ask, chat, status):
    ask("close ENG-4", "run ship")

    assert chat.labels == ["Undo (ENG-4)", "Approve (ship)", "Reject (ship)", "Cancel (ship)"]
    chat.tap("Undo (ENG-4)")
    assert status("ENG-4") == "In Progress"


def test_a_change_waits_for_the_run_before_it(ask, chat, worker, status, bo):
    ask("run ship", "close ENG-4")
    worker.drain(wait=60)
    assert status("ENG-4") == "In Progress" and "Next, once" in chat.replies[0]

    chat.tap("Approve", by=bo)
    worker.drain(wait=60)

    assert (Run.objects.get().state, status("ENG-4")) == ("succeeded", "Done")
    assert "Next, once" not in chat.replies[0]


@pytest.mark.parametrize("first", ["run build", "run ship"])
def test_what_follows_a_failed_or_rejected_request_is_not_done(
    ask, chat, worker, status, bo, first
):
    ask(first, "close ENG-4", "run check")
    if first == "run ship":
        chat.tap("Reject", by=bo)
    worker.drain(wait=60)

    assert status("ENG-4") == "In Progress" and not Run.objects.filter(name="check").exists()
    assert chat.replies[0].count("**Not done**") == 2


def test_a_part_that_cannot_be_done_is_named_and_what_follows_needs_a_tap(ask, chat, status):
    decisions = ask("close ENG-4", MERGE, "close ENG-5", not_done=["<!here> frobnicate"])

    assert [one.outcome for one in decisions] == ["act", "reply", "confirm"]
    (reply,) = chat.replies
    assert "I never merge." in reply and "“\\<!here\\> frobnicate”" in reply
    assert (status("ENG-4"), status("ENG-5")) == ("Done", "Todo")


def test_changes_are_counted_over_the_whole_message(ask):
    decisions = ask("unassign ENG-1 through ENG-6", "run check", "make ENG-7 through ENG-12 urgent")

    assert [one.guard for one in decisions] == ["bulk", "", "bulk"]


def test_an_answer_completes_only_the_request_that_was_asked_about(ask, chat, repos, planned):
    repos("api", "web")
    ask("close ENG-4", {"intent": "code_task", "text": "fix login"})

    chat.say("web")

    assert (planned, Effect.objects.count()) == ([("web", "fix login")], 1)


def test_a_crash_between_two_requests_repeats_neither(ask, chat, worker, status, monkeypatch):
    start = running.start

    def crash_on_the_second(context):
        if context.position:
            monkeypatch.undo()
            raise Crash
        start(context)

    monkeypatch.setattr(running, "start", crash_on_the_second)
    ask("close ENG-4", "run check")
    worker.drain(wait=60)

    assert (Effect.objects.count(), Run.objects.count(), status("ENG-4")) == (2, 1, "Done")
    assert chat.cards[0].posted_revision == chat.cards[0].revision
