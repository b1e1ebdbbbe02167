from unittest.mock import patch

import pytest

from routing.handlers.plan import asking, review
from routing.models import Approval
from tests.fakes.claude import uses
from tests.fakes.server import Fault
from tests.handlers.plan.script import plan
from tests.support.worker import Crash

NOTE = {"path": "shop/auth.py", "line": 1, "body": "This is never set."}
REVIEW = {"summary": "One concern.", "notes": [NOTE]}


def test_a_review_is_shown_first_and_posted_once_on_the_commit_that_was_read(
    request_change, chat, worker, bo, claude, github, hosted, origin
):
    commit = origin.commit({"shop/auth.py": "timeout = None\n"}, branch="fix")
    hosted.add_pull(head="fix", number=12)
    claude.queue(
        uses("read_pull", number=12), uses("read_file", path="shop/auth.py", first_line=1), REVIEW
    )
    request_change("Review PR 12")
    assert all("timeout = None" in result for result in claude.requests[-1].results)
    assert all(words in chat.replies[-1] for words in ("One concern.", "This is never set."))
    assert hosted.reviews == []

    github.misbehave(Fault(drop=True), on="POST /repos/acme/api/pulls/12/reviews")
    chat.tap("Approve", by=bo)
    worker.drain(wait=60)
    [posted] = hosted.reviews
    assert (posted["commit_id"], posted["comments"][0]["body"]) == (commit, NOTE["body"])
    assert "Approved by Bo" in posted["body"]
    assert chat.replies[-1].startswith("I posted")


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("review PR 99", "I can't review that."),
        ("review my PR", "which pull request is yours"),
        ("review https://github.com/other/api/pull/1", "Which repo is this about?"),
    ],
)
def test_without_a_pull_request_nothing_waits(request_change, chat, claude, hosted, text, reply):
    request_change(text)
    assert reply in chat.replies[-1]
    assert not Approval.objects.exists()


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("can you review #12?", True),
        ("review 12 please", True),
        ("have a look at Bo's PR", True),
        ("look at PR 12 and fix its test", False),
        ("review 3 old migrations", False),
        ("PR-12 needs a review", True),
        ("please look over pull request 12 in api", True),
        ("address the review comments on PR 12", False),
        ("fix the review page", False),
        ("add a review step before we open a PR", False),
    ],
)
def test_a_review_is_told_from_other_code_tasks(text, asked):
    assert asking.for_review(text) is asked


def test_a_review_shows_at_once_that_it_has_begun(request_change, chat, worker, claude, hosted):
    hosted.add_pull(head="fix", number=12)
    with patch.object(review, "propose", side_effect=Crash):
        request_change("Review PR 12")
    assert chat.replies == ["I'm reading `api` to review the pull request."]
    claude.queue(REVIEW)
    worker.drain(wait=60)
    assert [reply[:16] for reply in chat.replies] == ["I have finished ", "**Review of PR 1"]


@pytest.mark.parametrize(
    ("first", "then", "state"),
    [
        ("review PR 12", "also rename login to sign_in", "pending"),
        ("round the tax", "also review PR 12", "pending"),
        ("review PR 12", "also look at the tests", "withdrawn"),
    ],
)
def test_a_review_and_a_change_do_not_amend_each_other(
    request_change, claude, hosted, first, then, state
):
    hosted.add_pull(head="fix", number=12)
    claude.respond = lambda asked: REVIEW if asked.shape == "Review" else plan()
    request_change(first)
    request_change(then)
    assert [one.state for one in Approval.objects.order_by("pk")] == [state, "pending"]


@pytest.mark.parametrize("text", ["review Bo's PR", "review 12"])
def test_a_pull_request_to_review_can_be_named_loosely(request_change, chat, hosted, bo, text):
    bo.github_login = "bo-b"
    bo.save()
    hosted.add_pull(head="one", number=11, title="Other work")
    hosted.add_pull(head="two", number=12, title="Round prices", user={"login": "bo-b"})
    request_change(text)
    assert "Round prices" in chat.replies[-1]
