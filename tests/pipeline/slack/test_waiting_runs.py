"""Runs that wait are called off or moved in ordinary words, and never run twice."""

import pytest

from integrations.errors import Retryable
from routing import approvals, understand
from routing.handlers import tickets
from routing.models import Approval, Channel
from routing.models.actions import Run
from tests.fakes.slack import BEN, CY
from tests.support.code import claude

__all__ = ["claude"]

TWO = "@Relay restart web in 2 hours and restart workers in 3 hours"
SMOKE = "@Relay run smoke on staging at 10pm"


@pytest.fixture(autouse=True)
def actions(workspace, approver):
    service = {"name": "service", "choices": ["web", "workers", "app"]}
    place = {"name": "environment", "choices": ["staging", "production"]}
    for name, kind, parameters in [
        ("restart", "build", [service]),
        ("smoke", "check", [place]),
        ("purge-cdn", "build", []),
        ("deploy-app", "ship", [place]),
        ("rollback", "ship", [service, place]),
    ]:
        workspace.actions.create(name=name, kind=kind, parameters=parameters, command=["true"])


@pytest.fixture
def waiting(workspace):
    def waiting():
        cards = Approval.objects.filter(state="pending").order_by("pk")
        return [one.title for one in cards] + [
            one.summary for one in approvals.waits.scheduled(workspace)
        ]

    return waiting


@pytest.mark.parametrize(
    "words",
    [
        "ok I'll wait. Relay, cancel it",
        "ah right. hold off on that then",
        "@Relay call off the deploy",
    ],
)
def test_the_author_gives_in_to_a_colleague(slack, waiting, words):
    ask = slack.say("@Relay deploy the app to staging")
    slack.say("actually Ana I need staging until 2, sorry", thread=ask, user=CY)
    assert waiting() == ["Run deploy-app (environment staging)"]

    slack.say(words, thread=ask)

    assert waiting() == []
    assert slack.replies(ask)[-1].text.startswith("Cancelled: Run deploy-app")


def test_one_of_two_is_called_off(slack, waiting):
    ask = slack.say(TWO)

    slack.say("cancel the workers one", thread=ask)

    assert [title.partition(" on ")[0] for title in waiting()] == ["Run restart (service web)"]


@pytest.mark.parametrize(
    ("words", "by", "left"),
    [
        ("@Relay cancel my smoke run, it isn't ready", None, 0),
        ("@Relay cancel my restart", None, 1),
        ("@Relay cancel that", None, 1),
        ("@Relay don't run smoke", None, 1),
        ("@Relay cancel the smoke run", BEN, 1),
    ],
)
def test_from_another_thread_it_takes_the_author_and_the_actions_name(
    slack, waiting, words, by, left
):
    slack.say("yes", thread=slack.say("@Relay run smoke on staging in 2 hours"))

    slack.say(words, **({"user": by} if by else {}))

    assert (len(waiting()), Run.objects.count()) == (left, 0)


@pytest.mark.parametrize(
    "words",
    [
        "Relay, push that back to 11:15pm",
        "@Relay cancel the smoke run and run smoke on staging at 11:15pm instead",
    ],
)
def test_a_moved_run_waits_once(slack, waiting, words):
    ask = slack.say("@Relay run smoke on staging at 10pm")
    slack.say("yes", thread=ask)
    slack.say("can it be later?", thread=ask, user=CY)

    slack.say(words, thread=ask)

    [title] = waiting()
    assert "23:15" in title


def test_run_it_now_takes_the_place_of_the_scheduled_run(slack, waiting):
    ask = slack.say("@Relay run smoke on staging in 2 hours")

    for words in ("yes", "actually just run it now", "yes"):
        slack.say(words, thread=ask)

    assert (waiting(), Run.objects.count()) == ([], 1)


def test_what_follows_a_waiting_run_waits_for_it_and_moves_with_it(slack, waiting):
    ask = slack.say("@Relay deploy-app to staging at 10pm, then run smoke on staging")

    slack.say("make it 11pm instead", thread=ask)

    first, second = waiting()
    assert "23:00" in first and second.endswith("once the run before it has succeeded")


def test_another_action_takes_the_place_of_the_one_turned_down(slack, waiting):
    ask = slack.say("@Relay rollback app on staging")

    slack.say("whoa no, not a rollback. I want deploy-app", thread=ask)

    assert waiting() == ["Run deploy-app (environment staging)"]


@pytest.mark.parametrize(
    ("words", "action"),
    [
        ("purge the cdn", "purge-cdn"),
        ("purge the whole cdn", "purge-cdn"),
        ("push the app to staging", ""),
    ],
)
def test_an_action_is_known_by_its_words_and_a_rollback_never_by_a_guess(
    slack, workspace, words, action
):
    slack.say(f"@Relay {words}")

    assert workspace.decisions.get().action == action


def test_a_run_that_claude_moves_waits_once(slack, waiting, claude):
    def run(wait):
        where = [{"name": "environment", "value": "staging"}]
        wanted = {"kind": "run", "action": "smoke", "parameters": where, "wait": wait}
        return {"to_relay": 1.0, "requests": [wanted | {"confidence": 0.9}]}

    ask = slack.say("@Relay run smoke on staging at 10pm")
    claude.queue(run("at 11pm"))

    slack.say("can we do 11pm", thread=ask)

    [title] = waiting()
    assert "23:00" in title and len(claude.requests) == 1


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("are we still doing the design sync?", "no, skip it, Ben is out till noon"),
        ("should I order you a sandwich?", "no don't bother"),
        ("is the all hands still at 2?", "nope, postponed to next week"),
        ("the candidate is in at 2pm", "sorry, I meant 2:30"),
        ("lunch is here", "@Relay cancel my 3pm with Ben"),
    ],
)
def test_talk_about_something_else_leaves_a_run_scheduled(slack, waiting, asked, answer):
    ask = slack.say("@Relay run smoke on staging in 2 hours")
    slack.say("yes", thread=ask)
    before = waiting()

    slack.say(asked, thread=ask, user=CY)
    slack.say(answer, thread=ask)

    assert waiting() == before != []


@pytest.mark.parametrize(
    ("words", "left"),
    [("reschedule the smoke run on staging to 11pm", 1), ("run smoke on staging at 11pm", 2)],
)
def test_in_another_thread_a_run_is_moved_or_the_card_says_that_both_stay(
    slack, waiting, words, left
):
    slack.say("yes", thread=slack.say("@Relay run smoke on staging at 10pm"))

    card = slack.replies(slack.say(f"@Relay {words}"))[-1]

    assert (len(waiting()), "This stays scheduled as well" in card.text) == (left, left == 2)


def test_a_correction_of_ticket_work_leaves_a_run_waiting(slack, waiting):
    ask = slack.say("@Relay ENG-7 is blocked by ENG-3")
    slack.say("@Relay deploy-app to staging", thread=ask)

    slack.say("oops, I meant ENG-7 is blocked by ENG-6", thread=ask)

    assert "Run deploy-app (environment staging)" in waiting()


@pytest.mark.parametrize(
    "words",
    [
        "please don't cancel the smoke run",
        "no need to cancel, it's fine",
        "@Relay if the build fails, cancel the smoke run",
        "@Relay cancel and archive ENG-5",
        "@Relay mark it won't fix",
        "thanks, see you tomorrow",
        "I'm off at 6pm",
    ],
)
def test_words_that_only_look_like_it_neither_cancel_nor_move_a_run(talk, workspace, words):
    talk(SMOKE, "yes", words)

    assert approvals.waits.scheduled(workspace).count() == 1


@pytest.mark.parametrize(
    ("words", "left"),
    [
        ("@Relay cancel the smoke run and the deploy", 0),
        ("@Relay cancel tomorrow's smoke run", 1),
        ("@Relay don't deploy", 1),
    ],
)
def test_all_that_is_named_is_called_off_though_a_question_is_open(talk, waiting, words, left):
    talk(SMOKE, "yes", "@Relay deploy-app to staging", "@Relay assign ENG-3 to Zed", words)

    assert len(waiting()) == left


@pytest.mark.parametrize(
    ("words", "left"),
    [("cancel the second one", "Run restart (service web)"), ("never mind", None)],
)
def test_runs_are_called_off_by_place_or_together(talk, waiting, words, left):
    talk(TWO, words)

    assert [title.partition(" on ")[0] for title in waiting()] == [left] * bool(left)


def test_what_can_stay_stays(talk, waiting):
    talk("@Relay deploy-app to staging and delete ENG-3", "never mind, the deploy can stay")

    assert waiting() == ["Run deploy-app (environment staging)"]


def test_a_call_off_counts_once_through_a_retry_and_a_question(
    talk, slack, waiting, worker, monkeypatch
):
    def fail_once(context):
        monkeypatch.undo()
        raise Retryable("down")

    talk(SMOKE, "yes")
    talk("@Relay run smoke on production at 11pm", "yes")
    monkeypatch.setattr(tickets, "match", fail_once)

    ask = slack.say("@Relay cancel the smoke run and assign ENG-3 to Zed")
    worker.drain(wait=300)
    slack.say("Dara", thread=ask)

    assert sum("smoke" in title for title in waiting()) == 1


def test_a_call_off_that_was_held_up_spares_a_later_request(
    talk, slack, waiting, worker, monkeypatch
):
    def read_unless_it_cancels(workspace, request, read=understand.read, **options):
        if "cancel" in request.text:
            raise Retryable("busy")
        return read(workspace, request, **options)

    talk(SMOKE, "yes")
    with monkeypatch.context() as patch:
        patch.setattr(understand, "read", read_unless_it_cancels)
        slack.say("@Relay cancel my smoke run")
        talk("@Relay run smoke on staging at 11pm", "yes")

    worker.drain(wait=300)

    assert ["23:00" in title for title in waiting()] == [True]


def test_the_part_that_still_waits_is_moved_and_the_rest_is_not_repeated(talk, waiting, workspace):
    talk(
        "@Relay close ENG-4 and run smoke on staging at 10pm",
        "yes",
        "actually just run it now",
        "yes",
    )

    assert (waiting(), Run.objects.count(), workspace.effects.filter(ticket="ENG-4").count()) == (
        [],
        1,
        1,
    )


def test_deleting_a_request_ends_its_amendments(slack, waiting):
    ask = slack.say(SMOKE)
    slack.say("make it 11pm", thread=ask)

    slack.delete(ask)

    assert waiting() == []


@pytest.mark.parametrize(
    "words",
    [
        "actually the fix isn't merged yet, hold off on this one",
        "wait no, leave staging alone. prod",
        "good point. @Relay scrap that, I'll run it when I'm back",
        "@Relay the 10pm one is still pending, drop it",
    ],
)
def test_a_run_is_called_off_in_words_that_could_be_about_a_ticket(talk, waiting, words):
    assert talk(SMOKE, "yes", words).startswith("Cancelled: Run smoke")
    assert waiting() == []


def test_a_ticket_is_still_cancelled_by_description_while_a_run_waits(talk, waiting):
    talk(SMOKE, "yes", "@Relay cancel the dark theme one")

    assert [title[:9] for title in waiting()] == ["Move ENG-", "Run smoke"]


def test_the_author_takes_up_a_colleagues_value(slack, waiting):
    ask = slack.say("@Relay deploy-app to production")
    slack.say("that should be staging", thread=ask, user=CY)

    slack.say("right, make it staging", thread=ask)

    assert waiting() == ["Run deploy-app (environment staging)"]


def test_the_next_run_is_offered_for_the_same_environment(talk, waiting):
    assert "Run smoke (environment staging)" in talk(
        "@Relay deploy-app to staging and run smoke after"
    )


def test_what_waits_is_listed_with_what_is_scheduled(talk):
    talk(SMOKE, "yes", "@Relay deploy-app to staging")

    answer = talk("@Relay is anything still pending or scheduled before the weekend?")

    assert "Run smoke" in answer and "Run deploy-app" in answer


def test_that_output_is_what_relay_has_just_shown(talk):
    talk("@Relay restart web", "put that output on ENG-4 as a comment")

    assert "exited with code 0" in Approval.objects.get(state="pending").details


@pytest.mark.parametrize(
    "words", ["@Relay also at 11pm", "@Relay and again at 11pm", "cancel this ticket"]
)
def test_one_more_run_or_a_ticket_takes_nothing_back(talk, workspace, words):
    talk(SMOKE, "yes", words)

    assert approvals.waits.scheduled(workspace).count() == 1


def test_a_run_is_called_off_beside_another_request(talk, waiting):
    talk(SMOKE, "yes", "@Relay don't run the smoke tonight. close ENG-3")

    assert waiting() == ["Close ENG-3"]


@pytest.mark.parametrize(
    ("words", "left"), [("make it 11pm", 1), ("cancel the smoke run and show ENG-3", 0)]
)
def test_in_a_channel_that_is_now_open_for_reads_only(slack, waiting, words, left):
    ask = slack.say(SMOKE)
    slack.say("yes", thread=ask)
    slack.channels[ask.channel].shared = True
    Channel.objects.update(shared=True, open_for_reads=True)

    slack.say(f"@Relay {words}", thread=ask)

    assert len(waiting()) == left


def test_a_run_that_claude_leaves_out_goes_on_waiting(slack, waiting, claude):
    ask, which = slack.say(TWO), [{"name": "service", "value": "workers"}]
    run = {"kind": "run", "action": "restart", "parameters": which, "wait": "in 4 hours"}
    claude.queue({"to_relay": 1.0, "requests": [run | {"confidence": 0.9}]})

    slack.say("@Relay make the workers one 4 hours", thread=ask)

    assert ["service web" in title for title in waiting()] == [True, False]


def test_a_request_that_is_deleted_while_its_amendment_is_read(slack, waiting, monkeypatch):
    def read_then_delete(*arguments, read=understand.read, **options):
        found = read(*arguments, **options)
        monkeypatch.undo()
        slack.delete(ask)
        return found

    ask = slack.say(SMOKE)
    monkeypatch.setattr(understand, "read", read_then_delete)

    slack.say("make it 11pm", thread=ask)

    assert waiting() == []
