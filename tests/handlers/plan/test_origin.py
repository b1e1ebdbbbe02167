"""A code task starts from the branch, pull request or ticket that it names."""

import json

import pytest

from routing.models import Approval
from routing.models.tickets import SampleTicket
from tests.handlers.plan.script import REPORT, plan, set_timeout


def opening(claude):
    content = claude.requests[0].body["messages"][0]["content"]
    return json.loads(content[0]["text"])


@pytest.fixture
def pull(hosted, origin):
    head = origin.commit({"limits.py": "1"}, branch="ana/limits")
    pull = hosted.add_pull(head="ana/limits", number=12)
    hosted.finish(hosted.add_run(sha=head, branch="ana/limits"), "failure", log="test_limits broke")
    hosted.comment(pull, "This should be 60", path="shop/auth.py", line=3)
    return pull


@pytest.mark.parametrize(
    ("words", "base"),
    [
        ("and open the PR against release-2.4", "release-2.4"),
        ("on `release-2.4`.", "release-2.4"),
        ("on the login branch", "login"),
        ("on login pages", "main"),
        ("and guard against session-fixation", "main"),
        ("and base it on the existing helper", "main"),
        ("with the value from release-2.4", "main"),
        ("like we did in PR 12", "main"),
        ("as in Ana's PR", "main"),
        ("and add tests for 12", "main"),
    ],
)
def test_a_named_base_is_used(execute, hosted, pull, origin, words, base):
    origin.commit({"old.py": ""}, branch="release-2.4")
    origin.commit({"form.py": ""}, branch="login")
    branch = execute(text=f"make sessions last an hour {words}").payload["branch"]
    assert origin.git("rev-parse", f"{branch}~1") == origin.git("rev-parse", base)
    assert hosted.pulls[-1]["base"]["ref"] == base


@pytest.mark.parametrize(
    "text",
    [
        "fix the failing test on PR 12",
        "fix the failing test on 12",
        "fix CI on Ana's PR",
        "address the review comments",
        "deal with the review comments on my PR",
    ],
)
def test_work_on_a_pull_request_starts_from_its_head(
    execute, chat, claude, hosted, pull, origin, ana, bo, text
):
    ana.github_login = "ana"
    ana.save()
    chat.say(
        f"have a look at {pull['html_url']}",
        by=bo,
        addressed=False,
        understood={"intent": "ignore"},
    )
    head = origin.git("rev-parse", "ana/limits")
    branch = execute(text=text).payload["branch"]
    assert branch.startswith("relay/")
    assert origin.git("rev-parse", f"{branch}~1", "ana/limits").split() == [head, head]
    assert hosted.pulls[-1]["base"]["ref"] == "ana/limits"
    assert "test_limits broke" in opening(claude)["ci"]
    assert "This should be 60" in opening(claude)["review_comments"]


def test_a_linked_run_brings_its_branch_and_log(execute, claude, hosted, pull):
    approval = execute(text=f"fix {hosted.runs[0]['html_url']}")
    assert approval.payload["base_branch"] == "ana/limits"
    assert "test_limits broke" in opening(claude)["ci"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("fix login and open a PR against release-9", "has no branch `release-9`"),
        ("fix the test on PR 99", "I can't read that pull request"),
        ("fix the test on PR 13", "comes from a fork"),
        ("address the review comments", "Which pull request?"),
        ("fix ENG-999", "I can't find ENG-999"),
        ("revert PR 12", "has not been merged"),
    ],
)
def test_no_other_start_stands_in(
    request_change, chat, claude, hosted, pull, tracker, text, reason
):
    hosted.add_pull(head="main", number=13, fork="stranger/api")
    request_change(text)
    assert reason in chat.replies[-1]
    assert (Approval.objects.exists(), claude.requests) == (False, [])


def test_a_ticket_is_read_and_gets_the_pull_request(execute, chat, claude, hosted, tracker):
    ticket, count = SampleTicket.objects.get(key="ENG-12"), SampleTicket.objects.count()
    assert "linked from ENG-12" in execute(text="fix ENG-12").details
    assert ticket.record["ticket"]["title"] in opening(claude)["ticket"]
    ticket.refresh_from_db()
    assert hosted.pulls[0]["html_url"] in ticket.record["ticket"]["links"]
    assert "ENG-12" in hosted.pulls[0]["body"]
    assert SampleTicket.objects.count() == count


def test_without_claude_the_brief_is_a_comment_on_the_ticket(
    request_change, chat, bo, repo, origin, tracker
):
    title, count = (
        SampleTicket.objects.get(key="ENG-12").record["ticket"]["title"],
        SampleTicket.objects.count(),
    )
    origin.commit({"fitting.py": f"# {title}\n"})
    request_change("fix ENG-12")
    assert "adds it as a comment on" in chat.replies[-1]
    chat.tap("Approve", by=bo)
    assert "fitting.py" in str(SampleTicket.objects.filter(key="ENG-12").values().get())
    assert SampleTicket.objects.count() == count


@pytest.mark.parametrize("subjects", [["Squashed"], ["First half", "Second half"]])
@pytest.mark.parametrize("words", ["PR 410", "410, it broke checkout"])
def test_a_revert_needs_no_model(request_change, chat, bo, hosted, origin, subjects, words):
    origin.commit({"earlier.py": "1"})
    for number, subject in enumerate(subjects):
        merged = origin.commit({f"new{number}.py": "1", "README.md": subject}, message=subject)
    hosted.merge(
        hosted.add_pull(head="main", number=410), merged, subjects=["First half", "Second half"]
    )
    origin.commit({"later.py": "1"})
    request_change(f"revert {words}")
    assert origin.branches == ["main"]
    chat.tap("Approve", by=bo)
    start = origin.git("rev-list", "--max-parents=0", "main")
    assert origin.git("diff", "--name-only", start, origin.branches[1]).split() == [
        "earlier.py",
        "later.py",
    ]
    assert "Claude" not in hosted.pulls[-1]["body"]


def test_a_revert_guesses_at_no_commit(request_change, chat, hosted):
    hosted.merge(hosted.add_pull(head="main", number=410), None)
    request_change("revert PR 410")
    assert "GitHub does not say which commit merged PR 410" in chat.replies[-1]


def test_a_revert_that_conflicts_is_refused(request_change, chat, repo, origin):
    commit = origin.commit({"README.md": "One"})
    origin.commit({"README.md": "Two"})
    request_change(f"revert {commit[:10]}")
    assert chat.replies[-1] == "I can't revert that. Later commits have changed the same lines."


def test_one_over_long_field_costs_neither_the_plan_nor_the_edit(execute, chat, origin):
    planned = plan(title="Long " * 100, goal="x" * 5000, steps=["Edit."] * 30)
    approval = execute(set_timeout(), {**REPORT, "summary": "y" * 20_000}, planned=planned)
    assert ("x… (cut short)" in approval.details, "30. Edit." in approval.details) == (True, True)
    assert "= 60" in origin.git("show", f"{approval.payload['branch']}:shop/auth.py")


def test_a_plan_for_a_repo_that_has_moved_offers_no_retry(request_change, chat, bo, claude, repo):
    claude.queue(plan())
    decision = request_change()
    repo.url += "-moved"
    repo.save()
    chat.tap("Approve", by=bo)
    assert list(decision.effects.values_list("state", "can_retry")) == [("failed", False)]


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [("fix the build", True), ("tests are failing on main", True), ("round the tax", False)],
)
def test_a_red_branchs_log_goes_with_a_request_about_it(
    request_change, chat, hosted, tracker, text, is_shown
):
    hosted.finish(hosted.add_run(), "failure", log="test_login broke")
    request_change(text)
    assert ("test_login broke" in chat.replies[-1]) is is_shown


def test_the_latest_commit_can_be_reverted_by_that_name(request_change, repo, origin):
    commit = origin.commit({"new.py": "x = 1\n"}, message="Add a constant")
    request_change("revert the latest commit")
    work = Approval.objects.get().payload
    assert (work["reverts"][1], work["plan"]["files"]) == (commit, ["new.py"])


def test_the_last_commit_in_a_file_is_not_taken_for_the_branchs(request_change, chat, repo, origin):
    origin.commit({"new.py": "x = 1\n"}, message="Add a constant")
    request_change("revert the last commit in shop/auth.py")
    assert "Name the commit" in chat.replies[-1] and not Approval.objects.exists()


def test_the_last_commit_after_relays_own_push_is_not_the_default_branchs(execute, hosted, origin):
    origin.commit({"new.py": "x = 1\n"}, message="Add a constant")
    execute()
    approval = execute(set_timeout(60, 30), REPORT, text="undo the last commit")
    assert not approval.payload["reverts"] and len(hosted.pulls) == 1
