"""A run on a pull request's branch, which the author does not spell out."""

import pytest

from routing.models.actions import Run
from tests.support.code import github, hosted, origin, repo

__all__ = ["github", "hosted", "origin", "repo"]

BRANCH = {"name": "branch", "pattern": r"[\w./-]+"}


@pytest.fixture(autouse=True)
def pull(hosted, origin, repo, add_action, ana, bo):
    """Ana's is open and red. Bo has one that is open and one that is merged."""
    for person in ana, bo:
        person.github_login = person.name.lower()
        person.save()
    add_action(repo=repo, parameters=[BRANCH])
    for branch in "limits", "retry":
        origin.commit({f"{branch}.py": ""}, branch=branch)
    hosted.finish(hosted.add_run(branch="limits"), "failure")
    hosted.add_pull(head="retry", number=13, user={"login": "bo"})
    hosted.merge(hosted.add_pull(head="old", number=9, user={"login": "bo"}), hosted.sha("main"))
    return hosted.add_pull(head="limits", number=12, title="ENG-2 Add limits")


@pytest.fixture
def ask_about(chat):
    return lambda text: chat.say(text, understood={"intent": "question", "question_kind": "ci"})


@pytest.mark.parametrize(
    ("words", "branch"),
    [
        ("PR 12", "limits"),
        ("#13", "retry"),
        ("12", "limits"),
        ("https://github.com/acme/api/pull/13", "retry"),
        ("my PR", "limits"),
        ("Bo's branch", "retry"),
        ("ENG-2 pr", "limits"),
    ],
)
def test_a_pull_request_stands_for_its_branch_after_a_tap(ask, chat, origin, words, branch):
    assert ask(branch=words).outcome == "confirm"
    chat.tap("Confirm")
    run = Run.objects.get()
    assert (run.parameters, run.commit) == ({"branch": branch}, origin.git("rev-parse", branch))


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("PR 9", "PR 9 is merged"),
        ("PR 14", "comes from a fork"),
        ("PR 99", "There is no pull request 99"),
        ("the PR", "which pull request"),
    ],
)
def test_no_other_branch_stands_in(ask, chat, hosted, words, why):
    hosted.add_pull(head="main", number=14, fork="stranger/api")
    assert ask(branch=words).route == "clarify"
    assert why in chat.replies[-1]


def test_the_actions_pattern_holds_for_a_pull_requests_branch(ask, chat, workspace):
    workspace.actions.update(parameters=[{"name": "branch", "pattern": "main|release/.+"}])
    assert ask(branch="PR 12").route == "clarify"
    assert "`limits` is not a valid branch" in chat.replies[-1]


def test_a_branch_that_is_named_like_a_pull_request_is_itself(ask, origin, last_run):
    origin.commit({"x.py": ""}, branch="pr-12")
    ask(branch="pr-12")
    assert last_run().parameters == {"branch": "pr-12"}


@pytest.mark.parametrize(
    ("earlier", "text", "parameters"),
    [
        ("why is PR 12 red?", "run check on it", {"branch": "limits"}),
        ("why is the limits branch red?", "rerun check", {"branch": "limits"}),
        ("is PR 9 green?", "run check on it", {}),
        ("is CI green?", "check ENG-2", {"branch": "limits"}),
    ],
)
def test_what_a_request_points_at_is_offered(ask, ask_about, earlier, text, parameters):
    ask_about(earlier)
    decision = ask(text=text)
    assert decision.outcome == "confirm"
    assert decision.approvals.get().payload["parameters"] == parameters


@pytest.mark.parametrize("text", ["run check", "ENG-2 can wait, run check"])
def test_a_plain_request_under_a_pull_request_is_for_the_default_branch(
    ask, ask_about, last_run, text
):
    ask_about("why is PR 12 red?")
    ask(text=text)
    assert last_run().parameters == {}


def test_again_keeps_a_branch_that_nobody_spelled_out(ask, chat, ask_about):
    ask_about("is PR 13 green?")
    ask(text="check ENG-2")
    chat.tap("Confirm")
    assert ask(text="check again").approvals.get().payload["parameters"] == {"branch": "limits"}


def test_ci_is_not_rerun_but_its_page_and_a_saved_check_are_offered(
    ask, ask_about, chat, hosted, add_action, last_run
):
    add_action(name="ship", kind="ship")
    ask_about("why is PR 12 red?")
    ask("", text="rerun it")
    assert (
        f"I can't rerun CI, but you can on [its page]({hosted.runs[0]['html_url']})"
        in chat.replies[-1]
    )
    assert "ship" not in chat.labels
    chat.tap("check")
    chat.tap("Confirm")
    assert last_run().parameters == {"branch": "limits"}


def test_an_action_that_takes_a_word_of_the_request_is_offered_first(ask, chat, add_action):
    add_action(name="restart", parameters=[{"name": "service", "choices": ["mailer"]}])
    ask("chuck", text="chuck the mailer")
    assert chat.labels[0] == "restart"
