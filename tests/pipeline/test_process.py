import pytest

from routing import router, understand
from routing.conversations import inbox
from routing.models import Decision, Mode, Reply
from routing.pipeline import running
from routing.reports import overview
from tests.support.worker import Crash

TASK = {"intent": "code_task"}


def test_a_message_received_twice_has_one_decision_and_one_reply(chat, ana, worker):
    for _ in range(2):
        inbox.receive(chat.thread, external_id="1", author=ana, text="help", addressed=True)
    worker.drain()
    assert (Decision.objects.count(), Reply.objects.count()) == (1, 1)


def test_a_crash_after_the_decision_does_not_decide_again(chat, worker, monkeypatch):
    def crash(context):
        monkeypatch.undo()
        raise Crash

    monkeypatch.setattr(running, "start", crash)
    chat.say("what is waiting for approval?")
    assert chat.replies == []
    worker.drain(wait=30)
    assert (Decision.objects.count(), len(chat.replies)) == (1, 1)


def test_a_decision_replays_from_its_columns_and_cannot_be_changed(chat):
    decision = Decision.objects.get(pk=chat.say("fix it", understood=TASK).pk)
    verdict = router.decide(decision.facts, decision.threshold)
    assert (verdict.rule, verdict.reason) == (decision.rule, decision.reason)
    for change in (decision.save, decision.delete, Decision.objects.all().delete):
        with pytest.raises(TypeError):
            change()


@pytest.mark.parametrize("mode", [Mode.WATCH, Mode.PAUSED])
@pytest.mark.parametrize("level", ["workspace", "channel"])
def test_when_not_live_relay_logs_and_says_nothing(chat, workspace, repos, planned, mode, level):
    repos("api")
    place = workspace if level == "workspace" else chat.thread.channel
    place.mode = mode
    place.save()
    decision = chat.say("fix it", understood=TASK)
    assert (decision.route, decision.mode, chat.replies, planned) == ("plan", mode, [], [])


def test_an_outsider_is_refused_and_nothing_is_begun(chat, repos, planned):
    repos("api")
    assert chat.say("fix it", understood=TASK, outsider=True).guard == "outsider"
    assert "full members" in chat.replies[0]
    assert planned == []


def test_no_model_reads_a_thread_in_which_relay_has_not_spoken(chat):
    decision = chat.say("close ENG-1", addressed=False)
    assert (decision.kind, decision.model, decision.outcome) == ("refusal", "", "silence")


def test_a_message_that_always_fails_is_logged_and_answered(chat, worker, workspace, monkeypatch):
    worker.bugs_expected = True
    monkeypatch.setattr(understand, "read", lambda *arguments, **options: 1 / 0)
    chat.say("what changed today?")
    chat.say("help")
    worker.drain(wait=30)
    assert any("I could not handle that" in reply for reply in chat.replies)
    assert (len(chat.replies), Decision.objects.count(), workspace.notices.count()) == (2, 2, 1)


def test_the_thirty_first_request_in_a_minute_is_refused_for_that_person_only(chat, bo):
    for _ in range(31):
        chat.say("help")
    chat.say("help", by=bo)
    assert ["30 requests a minute" in reply for reply in chat.replies[-3:]] == [False, True, False]


def test_a_message_past_the_length_limit_is_refused(chat):
    assert chat.say("x" * 40_001).kind == "refusal"
    assert "40,000 characters" in chat.replies[0]


def test_a_pasted_token_is_never_stored(chat):
    decision = chat.say("thanks xoxb-1234-abcdefghij", understood={"intent": "chit_chat"})
    assert decision.message.text == "thanks [secret removed]"


def test_controls_and_refusals_are_logged_as_such_and_stay_out_of_the_ask_rate(
    chat, workspace, repos, planned
):
    repos("api", "web")
    chat.say("fix it", understood=TASK)
    aside, dropped = chat.say("one sec"), chat.say("never mind")
    helped, too_long = chat.say("help"), chat.say("x" * 40_001)

    rows = [
        (one.kind, one.intent, one.route, one.rule) for one in (aside, dropped, helped, too_long)
    ]
    assert rows == [(kind, "", "", None) for kind in ("aside", "control", "control", "refusal")]
    assert "40,000 characters" in too_long.reason
    (today,) = overview.by_day(workspace, 1).values()
    assert (today.decisions, today.ask_rate) == (5, 1)
