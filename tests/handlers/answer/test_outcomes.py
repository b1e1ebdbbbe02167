"""What Relay ran, holds or was refused is found by what is named, whatever kind the model gave."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from routing import approvals
from tests.support.chat import Chat

NEIGHBOURS = ["deploys", "runs", "approvals", "general"]
EVERY_TICKET = {"operations": [{"kind": "list_tickets"}]}


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2027, 3, 23, 12, tzinfo=UTC)) as clock:
        yield clock


@pytest.fixture
def run(workspace, ana, bo, worker):
    """Ask for an action in another channel. Bo approves it, or Ana confirms it, unless `left`."""
    place = {"name": "environment", "choices": ["staging", "production"]}
    for name, kind, parameter in [
        ("migrate", "ship", place),
        ("deploy-app", "ship", place),
        ("rollback", "ship", place),
        ("release", "release", {"name": "version", "pattern": r"[\d.]+"}),
        ("restart", "build", {"name": "service", "choices": ["workers", "web"]}),
        ("e2e", "check", place),
    ]:
        command = ["sh", "-c", "echo no checkout; false"] if name == "e2e" else ["true"]
        workspace.actions.create(name=name, kind=kind, command=command, parameters=[parameter])
    channel = workspace.channels.create(source="try", external_id="releases")

    def run(action, value, *, wait="", left=False, chat=None, **fields):
        if not chat:
            chat = Chat(ana, worker)
            chat.thread.channel = channel
            chat.thread.save()
        parameters = {workspace.actions.get(name=action).parameters[0]["name"]: value}
        asked = {"intent": "run_action", "action": action, "parameters": parameters, "wait": wait}
        card = chat.say(f"{action} {value}", understood=asked, **fields).approvals.first()
        if card and not left:
            approvals.approve(card, actor=bo if card.needs_approver else ana)
            worker.drain()
        return card

    return run


@pytest.mark.parametrize("kind", NEIGHBOURS)
def test_a_run_is_found_by_any_form_of_its_name_and_values(ask, run, kind):
    run("migrate", "staging")
    run("restart", "workers")
    run("restart", "web")
    run("release", "4.4.0")
    run("deploy-app", "production")
    for question, found in [
        ("did the migrations run on staging yet?", "migrate (environment staging): succeeded"),
        ("was the worker restarted?", "restart (service workers): succeeded"),
        ("has v4.4.0 been released?", "release (version 4.4.0): succeeded"),
        ("who approved today's app deploy to prod?", "Approved by Bo."),
    ]:
        _, line = ask(question, kind).splitlines()
        assert found in line
    assert ask("have we migrated prod?", kind).startswith("I have no runs of migrate with prod")


def test_last_night_is_neither_yesterday_nor_today(ask, run, clock):
    for service in ("web", "workers", "web"):
        run("restart", service)
        clock.shift(timedelta(hours=11))
    answer = ask("did anyone restart anything last night?", "deploys")
    assert ("workers" in answer, "web" in answer) == (True, False)


def test_the_latest_release_is_told_even_with_no_tag(ask, run, repo):
    run("release", "4.4.0")
    assert "version 4.4.0" in ask("what's the latest release?", "workspace")
    assert "version 4.4.0" not in ask("is ENG-9 released?", "deploys")


@pytest.mark.parametrize("kind", NEIGHBOURS)
def test_what_is_scheduled_is_narrowed_by_its_day(ask, run, kind):
    run("restart", "web", wait="at 5pm")
    run("deploy-app", "staging", wait="tomorrow at 9am")
    today, tomorrow = (ask(f"what's scheduled for {day}?", kind) for day in ("today", "tomorrow"))
    assert ("restart" in today, "deploy-app" in today) == (True, False)
    assert ("restart" in tomorrow, "deploy-app" in tomorrow) == (False, True)
    assert "It is scheduled." in ask("when is the web restart?", kind)
    assert "**Scheduled**" in ask("what's on staging?", "deploys")


def test_an_outcome_narrows_a_list_but_not_a_question_about_one_run(ask, run, workspace):
    run("e2e", "staging")
    run("restart", "web")
    assert "restart" not in ask("show me the failed runs this week", "runs")
    assert "e2e" not in ask("which runs succeeded today?", "runs")
    assert "succeeded" in ask("did the restart fail?", "runs")


def test_it_is_the_threads_own_request(ask, run, chat, bo):
    run("e2e", "staging", chat=chat)
    run("e2e", "production")
    answer = ask("why did it fail?", "runs")
    assert ("no checkout" in answer, "production" in answer) == (True, False)

    card = run("rollback", "staging", chat=chat, left=True)
    assert ask("did that work?", "runs").endswith("Waiting for approval.")
    approvals.reject(card, actor=bo, reason="<!here> not now")
    assert ask("why was that rejected?", "approvals").endswith("by Bo: \\<!here\\> not now")

    chat.say("restart", understood={"intent": "run_action", "action": "restart"})
    assert ask("did that work?", "runs", by=bo) == "I have not started that."


def test_a_rejection_is_found_by_its_action_or_its_approver(ask, run, bo):
    approvals.reject(run("rollback", "staging", left=True), actor=bo)
    run("migrate", "staging", left=True)
    for question in ("why was the roll back rejected?", "what did Bo reject today?"):
        answer = ask(question, "approvals")
        assert ("Rejected by Bo." in answer, "migrate" in answer) == (True, False)


@pytest.mark.parametrize("question", ["what's still waiting?", "what are we waiting on?"])
def test_what_is_waiting_is_cards_and_scheduled_work(ask, run, tracker, question):
    run("migrate", "staging", left=True)
    run("restart", "web", wait="at 5pm")
    answer = ask(question, "tickets", understood=EVERY_TICKET)
    assert ("migrate" in answer, "restart" in answer, "ENG-" in answer) == (True, True, False)


@pytest.mark.parametrize(("private", "outsider"), [(True, False), (False, True)])
def test_nothing_is_told_that_may_not_be(ask, run, workspace, bo, private, outsider):
    approvals.reject(run("release", "1.1", left=True, private=private), actor=bo)
    run("release", "1.2", wait="at 5pm", private=private)
    run("release", "1.3", private=private)
    workspace.channels.update(open_for_reads=True)
    for question in ("what was rejected?", "what's scheduled today?", "any releases?"):
        answer = ask(question, "runs", outsider=outsider)
        assert answer.startswith("I have no") and "1." not in answer


def test_anothers_unconfirmed_or_deleted_request_is_not_told(ask, run, bo):
    run("restart", "web", wait="at 5pm", left=True)
    approvals.retract(run("migrate", "staging", left=True).decision.message)
    assert ask("any restarts or migrations?", "runs", by=bo).startswith("I have no runs")


@pytest.mark.parametrize("kind", ["tickets", "history"])
def test_who_changed_a_tickets_field_is_not_sought_in_commits(ask, chat, repo, tracker, bo, kind):
    chat.say("make ENG-4 urgent", by=bo)
    answer = ask("who changed the priority?", kind)
    assert answer.startswith("I can't read a ticket's history")
    assert "**What I changed**" in answer and "(for Bo, just now)" in answer
