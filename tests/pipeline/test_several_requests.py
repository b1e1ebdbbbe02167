"""Several requests in one message: a decision each, run in order, with one reply."""

import pytest

from integrations.errors import Retryable
from routing import approvals, understand
from routing.conversations import replies
from routing.handlers.context import turns
from routing.models import Approval, Effect, Job, Message
from routing.models.actions import Run
from routing.models.tickets import SampleStore
from routing.pipeline import running
from routing.pipeline.reading import Names
from routing.router import Route
from routing.services.sample import add_sample
from routing.understand.learning.examples import teachable
from routing.understand.types import ReaderInput
from tests.support.operations import comment, delete
from tests.support.worker import Crash

FIX = {"intent": "code_task", "text": "fix login"}
WHICH_RUN = {"intent": "run_action", "text": "run it"}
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


def test_a_message_with_several_requests_teaches_no_single_intent(ask, chat, workspace):
    ask("close ENG-4", "run check")

    assert not (chat.cards[0].correctable or teachable(workspace).exists())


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


def test_a_tap_answers_the_question_that_it_is_under(ask, chat, repos, planned):
    repos("api", "web")
    ask(FIX, FIX | {"text": "fix search"})

    chat.tap("web (part 2)")
    chat.tap("api")

    assert planned == [("web", "fix search"), ("api", "fix login")]


@pytest.mark.parametrize(("verdict", "runs"), [("Approve", ["ship", "check"]), ("Reject", [])])
def test_a_request_keeps_its_place_after_a_question(ask, chat, worker, bo, verdict, runs):
    ask("run ship", WHICH_RUN)
    chat.say("check")
    assert not Run.objects.exists() and "Next, once" in chat.replies[-1]

    chat.tap(verdict, by=bo)
    worker.drain(wait=60)

    assert [run.name for run in Run.objects.order_by("pk")] == runs


@pytest.mark.parametrize(
    ("answer", "after"), [("check", "Done"), ("build", "In Progress"), ("nvm", "In Progress")]
)
def test_a_wait_for_a_run_that_was_asked_about_needs_that_run_to_succeed(
    ask, chat, worker, workspace, status, answer, after
):
    close = understand.read(workspace, ReaderInput(text="close ENG-4")).requests[0].model_dump()
    ask(WHICH_RUN, close | {"wait": "if it passes"})
    chat.tap("Confirm (part 2)")
    worker.drain(wait=60)
    assert status("ENG-4") == "In Progress"

    if answer == "nvm":
        chat.say(answer)
    else:
        chat.tap(answer)
    worker.drain(wait=60)

    assert status("ENG-4") == after
    assert not approvals.waits.scheduled(workspace).exists()


def test_a_wait_for_a_run_that_was_refused_does_nothing(ask, chat, worker, workspace, status, bo):
    workspace.actions.filter(name="check").update(limited_to_people=True)
    close = understand.read(workspace, ReaderInput(text="close ENG-4")).requests[0].model_dump()
    refused, _ = ask("run check", close | {"wait": "if it passes"})

    chat.tap("Confirm")
    worker.drain(wait=60)

    assert (refused.outcome, status("ENG-4")) == ("refuse", "In Progress")
    assert "did not succeed" in chat.replies[-1]


def test_a_part_whose_service_stays_down_fails_alone_and_what_follows_is_named(
    ask, chat, worker, monkeypatch
):
    def down(*arguments, **options):
        raise Retryable("The tracker is down.")

    monkeypatch.setitem(running.HANDLERS, Route.PM_DO, down)
    ask("show ENG-3", "close ENG-4", "run check", "show ENG-7")
    worker.drain(wait=3600)

    shared = chat.replies[0]
    assert "dark theme" in shared and "**Not done**" in shared
    assert "The tracker is down." in "".join(chat.replies)
    assert not Run.objects.exists()
    assert Job.objects.get(state="failed").arguments == {"position": 1}


def test_an_approved_part_does_not_overtake_one_that_has_not_begun(
    ask, worker, status, bo, monkeypatch
):
    def crash(context):
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(running, "start", crash)
        ask("close ENG-4", "run ship")
    approvals.approve(Approval.objects.get(), actor=bo)
    worker.drain()
    assert not Run.objects.exists()

    worker.drain(wait=60)
    assert (status("ENG-4"), Run.objects.get().state) == ("Done", "succeeded")


def test_a_reply_begun_from_a_stale_copy_of_the_message_is_posted(
    ask, chat, worker, repos, planned
):
    repos("api")
    message = ask(FIX, FIX)[0].message
    message.handled = False  # As a job has it that began before the message's own had ended.

    replies.reply(message, "Here it is.", position=1)
    worker.drain()

    assert [(card.text, card.state) for card in chat.cards] == [("Here it is.", "done")]


def test_cancel_ends_both_the_card_and_the_question(ask, chat, repos):
    repos("api", "web")
    message = ask("run ship", FIX)[0].message

    chat.say("cancel")

    assert (Approval.objects.get().state, message.open_questions.count()) == ("withdrawn", 0)


def test_deleted_words_do_not_live_on_in_a_request_that_was_asked_again(chat, worker, status, bo):
    asked = {"intent": "pm_action", "operations": [comment("ENG-4", "hunter2"), delete("ENG-3")]}
    first = chat.say("comment hunter2 on ENG-4 and delete ENG-3", understood=asked).message
    worker.drain(wait=4 * 24 * 3600)
    chat.tap("Ask again")
    later = Message(thread=chat.thread, author=bo, pk=0)
    assert "hunter2" in turns(later)[-1].text + turns(later)[-2].text

    approvals.retract(first)

    assert not any("hunter2" in turn.text for turn in turns(later))


def test_each_typed_undo_takes_back_one_more_part_and_nothing_older(ask, chat, status):
    ask("close ENG-7")
    ask("close ENG-4", "close ENG-5")

    for _ in range(3):
        chat.say("undo")

    assert [status(key) for key in ("ENG-4", "ENG-5", "ENG-7")] == ["In Progress", "Todo", "Done"]
