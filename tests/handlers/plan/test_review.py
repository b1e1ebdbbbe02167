import pytest

from routing.handlers.plan import review
from routing.models import Approval
from tests.fakes.claude import uses
from tests.fakes.server import Fault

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
        ("review my PR", "Which pull request?"),
        ("review https://github.com/other/api/pull/1", "not in the repo api"),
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
        ("PR-12 needs a review", True),
        ("please look over pull request 12 in api", True),
        ("address the review comments on PR 12", False),
        ("fix the review page", False),
        ("add a review step before we open a PR", False),
    ],
)
def test_a_review_is_told_from_other_code_tasks(text, asked):
    assert review.is_asked_for(text) is asked
