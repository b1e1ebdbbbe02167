"""Nothing that the author said is dropped, and nothing that they only mentioned is done."""

import pytest

from routing.router import Intent
from routing.understand import old_operations as op
from routing.understand.types import Turn
from tests.understand.test_local import CLOSE, CLOSED, read

RAN = (Turn("Ana", "@Relay run check on web on fix-1"), Turn("Relay", "`check` failed."))


@pytest.mark.parametrize(
    ("text", "parameters"),
    [
        ("I pushed a fix to fix-login, can you run the tests?", {"branch": "fix-login"}),
        ("need a build of web from develop", {"branch": "develop"}),
        ("kick off a build for release/1.2", {"branch": "release/1.2"}),
        ("build api@develop", {"branch": "develop"}),
        ("deploy commit 3f2a9c1 to staging", {"environment": "staging", "branch": "3f2a9c1"}),
        ("we need a deploy to production not staging", {"environment": "production or staging"}),
        ("we tested on staging. deploy to prod", {"1": "prod"}),
        ("please do a deploy to the qa environment", {"2": "qa"}),
        ("do a dry run of the release", {"3": "dry run"}),
        ("run check on PR 42", {"3": "PR 42"}),
        ("error at http://localhost:8000/a/b, rerun the tests", {}),
        ("upgraded django to 5.2.1, cut a release", {}),
    ],
)
def test_a_detail_of_a_run_is_passed_on_wherever_it_stands(text, parameters):
    reading = read(text, "run_action")

    assert reading.action
    assert reading.parameters == parameters


def test_an_action_that_was_only_named_is_proposed_after_a_yes():
    assert read("deploy morgen", "run_action", answers=["yes"]).action == "deploy"


def test_a_second_repo_is_not_dropped():
    assert read("run tests in api and web", "run_action").repo == "api and web"


@pytest.mark.parametrize(
    "text",
    [
        "rebuild web",
        "build main",
        "if you have a sec, close ENG-4",
        "run check on fix-1",
        "run check in api on release-1.2",
        "run the tests and tell me if they pass",
        "build web and let me know when it's done, thanks",
        "close **ENG-4**",
        "close eng 4",
        "assign ENG_4 to Bo",
        "comment on ENG-4: the fix was late",
    ],
)
def test_a_plain_command_is_stated(text):
    assert read(text).stated


def test_an_id_with_no_hyphen_leaves_the_intent_to_the_classifier():
    assert read("close port 80", "code_task").intent is Intent.CODE_TASK


@pytest.mark.parametrize(
    "text",
    [
        "comment on ENG-4: fixed, unles CI fails",
        "comment on ENG-4: fixed, fi it holds",
        "comment on ENG-4: fixed, sofern Bo agrees",
        "comment on ENG-4: fixed, nevermnd",
        "comment on ENG-4: shipped. dont post that",
        "create a ticket: login broken, mabye",
        "create a ticket: login broken. do not create it yet",
        "create a ticket for login aftr standup",
        "open issue: who owns billing",
        "create a story for the Button component",
    ],
)
def test_free_text_that_may_hold_a_word_to_relay_is_not_stated(text):
    assert not read(text).stated


@pytest.mark.parametrize(
    ("text", "belief"),
    [
        ("deploy failed again", "run_action"),
        ("release notes", "run_action"),
        ("release candidate is ready", "run_action"),
        ("deploy looks good", "run_action"),
        ("postpone the release", "run_action"),
        ("unable to deploy to staging", "run_action"),
        ("tell Bo to ship to staging", "run_action"),
        ("ship mañana", "run_action"),
        ("can you close tickets?", "pm_action"),
        ("can you archive bugs?", "pm_action"),
        ("let me know if it passes, then close ENG-4", "pm_action"),
    ],
)
def test_talk_of_an_action_proposes_nothing(text, belief):
    reading = read(text, belief)

    assert (reading.operations, reading.action) == ((), "")


@pytest.mark.parametrize(
    ("text", "repo", "parameters"),
    [
        ("try again", "web", {"branch": "fix-1"}),
        ("run the tests again", "web", {"branch": "fix-1"}),
        ("try it on develop", "web", {"branch": "develop"}),
        ("same for api", "api", {}),
    ],
)
def test_a_rerun_keeps_what_is_not_said_to_differ(text, repo, parameters):
    reading = read(text, "run_action", addressed=False, thread=RAN)

    assert (reading.repo, reading.parameters, reading.stated) == (repo, parameters, False)


def test_a_new_run_takes_nothing_from_the_last():
    reading = read("@Relay run check on the web repo", thread=RAN)

    assert (reading.parameters, reading.stated) == ({}, True)


def test_try_again_after_another_person_spoke_is_for_them():
    thread = (*RAN, Turn("Bo", "I can't log in"))

    assert read("try again", "ignore", addressed=False, thread=thread).intent is Intent.IGNORE


def test_same_for_another_ticket_proposes_the_same_change():
    reading = read("same for ENG-5", "ignore", addressed=False, thread=CLOSED)

    assert reading.operations == (CLOSE.model_copy(update={"ticket": "ENG-5"}),)
    assert not reading.stated


def test_half_an_order_gets_a_question_only_where_nobody_else_could_be_meant():
    with_bo = (*CLOSED, Turn("Bo", "good"))

    assert read("set the priority", addressed=False, thread=CLOSED).question
    assert read("set the priority", addressed=False, thread=with_bo).intent is Intent.IGNORE


@pytest.mark.parametrize("text", ["@Relay schedule a call", "hey @Relay can you water my plants"])
def test_a_request_for_what_relay_cannot_do_is_not_met_with_silence(text):
    assert read(text, {"ignore": 0.8, "question": 0.2}).intent is Intent.QUESTION


@pytest.mark.parametrize(
    ("half", "asked", "answer", "operation"),
    [
        ("assign it", "Who", "Bo", op.SetAssignee(assignee="Bo")),
        ("set the priority", "Which priority", "high", op.SetPriority(priority="high")),
        ("change the status", "Which status", "todo", op.SetStatus(status="todo")),
        ("set the due date", "When", "friday", op.SetDueDate(due="friday")),
        ("label it", "Which label", "ui", op.AddLabel(label="ui")),
        ("rename it", "What should the title", "Slow login", op.SetTitle(title="Slow login")),
        ("add a comment", "What should the comment", "seen too", op.Comment(body="seen too")),
    ],
)
def test_half_a_command_is_asked_for_its_other_half(half, asked, answer, operation):
    assert read(half, thread=CLOSED).question.startswith(asked)
    assert read(half, thread=CLOSED, answers=[answer]).operations == (operation,)


def test_a_question_about_the_ticket_just_shown_needs_no_repo():
    assert not read("who filed it?", "question", thread=CLOSED).needs_repo
    assert read("where is it handled?", "question", thread=CLOSED).needs_repo


def test_a_second_change_in_other_words_is_proposed_too():
    assert read("Customer is angry. Make ENG-4 urgent and get Bo on it").operations == (
        op.SetPriority(ticket="ENG-4", priority="urgent"),
        op.SetAssignee(ticket="ENG-4", assignee="Bo"),
    )
