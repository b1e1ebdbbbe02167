import shutil

import pytest

from integrations.git import Mirror
from routing import approvals
from routing.handlers.plan import editing
from routing.models import Mode
from routing.workspaces import repos
from tests.fakes.claude import fails, refuses, uses, uses_all
from tests.fakes.server import Answer, Fault
from tests.handlers.plan.script import REPORT, plan, set_timeout
from tests.support.worker import Crash


def new_commits(origin):
    return origin.git("log", "--format=%s", "--all", "^main").splitlines()


def test_a_repo_that_is_not_on_github_gets_a_branch(execute, chat, origin):
    branch = execute().payload["branch"]
    assert "SESSION_TIMEOUT = 60" in origin.git("show", f"{branch}:shop/auth.py")
    assert f"to `{branch}` in `api`." in chat.replies[-1]
    assert "not run, as the repo has no check command" in chat.replies[-1]


@pytest.mark.parametrize("allow_ci", [False, True])
def test_a_commit_skips_ci_until_an_admin_allows_it(execute, repo, origin, allow_ci):
    repo.allow_ci = allow_ci
    repo.save()
    execute()
    assert new_commits(origin)[0].endswith("[skip ci]") is not allow_ci


def test_the_change_is_made_on_the_commit_that_was_approved(
    request_change, chat, bo, claude, repo, origin
):
    claude.queue(plan(), set_timeout(), REPORT)
    request_change()
    base = origin.git("rev-parse", "main")
    later = origin.commit({"later.py": ""})
    chat.tap("Approve", by=bo)
    assert origin.git("rev-parse", f"{origin.branches[1]}~1", "main").split() == [base, later]


def test_a_file_outside_the_plan_is_listed_and_an_unplanned_workflow_is_refused(
    execute, claude, hosted, origin
):
    paths = ("notes.md", ".github/workflows/ci.yml", "./.GitHub//workflows/new.yml", "../x")
    writes = [("write_file", {"path": path, "content": "x"}) for path in paths]
    deletion = "delete_file", {"path": ".github/workflows/ci.yml"}
    branch = execute(uses_all(*writes, deletion), REPORT).payload["branch"]
    assert origin.git("diff", "--name-only", "main", branch) == "notes.md"
    assert "**Changed outside the plan:** `notes.md`" in hosted.pulls[0]["body"]
    assert "**In the plan but not changed:** `shop/auth.py`" in hosted.pulls[0]["body"]


def test_a_planned_workflow_is_flagged_and_can_be_changed(execute, origin):
    path = ".github/workflows/ci.yml"
    edit = uses("write_file", path=path, content="on: pull_request")
    approval = execute(edit, REPORT, planned=plan(files=[path]))
    assert "(a CI workflow)" in approval.details
    assert origin.git("show", f"{approval.payload['branch']}:{path}") == "on: pull_request"


def test_claudes_words_notify_nobody_on_github(execute, hosted):
    execute(set_timeout(), {**REPORT, "summary": "@acme/all, this fixes #7 <img src=x>"})
    assert not any(live in hosted.pulls[0]["body"] for live in ("@acme", "#7", " <img"))


def test_a_plans_words_close_no_issue_through_the_commit_or_the_title(execute, hosted, origin):
    branch = execute(planned=plan(title="Fix #9 for @ana", goal="Closes #10.")).payload["branch"]
    published = origin.git("log", "-1", "--format=%B", branch) + hosted.pulls[0]["title"]
    assert "Closes" in published
    assert not any(live in published for live in ("#9", "#10", "@ana"))


def test_a_follow_up_is_a_further_commit_on_the_same_pull_request(execute, hosted, origin):
    branch = execute().payload["branch"]
    origin.commit({"theirs.py": ""}, branch=branch, message="By a colleague")
    again = plan(title="Make it two hours")
    approval = execute(set_timeout(60, 120), REPORT, text="also double it", planned=again)
    assert f"a further commit to `{branch}`" in approval.details
    assert (len(new_commits(origin)), origin.branches) == (3, ["main", branch])
    [pull] = hosted.pulls
    assert "Further commit: Make it two hours" in pull["body"]


@pytest.mark.parametrize(("state", "text"), [("closed", "also do it"), ("open", "in a new PR")])
def test_a_closed_pull_request_or_a_wish_starts_a_new_branch(execute, hosted, state, text):
    execute()
    hosted.pulls[0]["state"] = state
    execute(text=text)
    assert len({pull["head"]["ref"] for pull in hosted.pulls}) == 2


@pytest.mark.parametrize(
    ("edits", "reason"), [((REPORT,), "changed no file"), ((set_timeout(), refuses()), "declined")]
)
def test_a_failed_edit_pushes_nothing_and_can_be_retried(
    execute, chat, worker, bo, claude, origin, edits, reason
):
    approval = execute(*edits)
    assert reason in chat.replies[-1]
    assert (origin.branches, approvals.progress(approval)) == (["main"], "failed")
    claude.queue(set_timeout(), REPORT)
    approvals.retry(approval, actor=bo)
    worker.drain()
    assert chat.replies[-1].startswith("I pushed")
    assert (len(new_commits(origin)), approvals.progress(approval)) == (1, "done")


def test_rate_limits_cannot_make_one_plan_cost_without_end(execute, chat, worker, claude):
    dear = uses_all(("list_files", {"folder": ""}), output_tokens=100_000)
    claude.respond = lambda asked: fails(429, retry_after=60) if asked.turn else dear
    execute(dear)
    worker.drain(wait=2000)
    assert "pushed nothing" in chat.replies[-1]
    assert sum(asked.shape == "Report" and not asked.turn for asked in claude.requests) == 3


@pytest.mark.parametrize("arrived", [False, True])
def test_a_crash_around_the_push_leads_to_one_commit_and_no_second_edit(
    execute, worker, claude, hosted, origin, monkeypatch, arrived
):
    def die(*arguments, **options):
        patch.undo()
        if arrived:
            Mirror.push(*arguments, **options)
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(Mirror, "push", die)
        execute()
    assert hosted.pulls == []
    worker.drain(wait=60)
    assert (len(new_commits(origin)), len(hosted.pulls), len(claude.requests)) == (1, 1, 3)


def test_a_commit_left_on_another_machine_is_made_again(
    execute, worker, claude, repo, origin, monkeypatch
):
    def die(*arguments, **options):
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(Mirror, "push", die)
        execute()
    shutil.rmtree(repos.mirror(repo).directory)
    claude.queue(set_timeout(), REPORT)
    worker.drain(wait=60)
    assert (len(new_commits(origin)), len(claude.requests)) == (1, 5)


def test_a_lost_answer_from_github_leads_to_one_pull_request(execute, chat, worker, github, hosted):
    github.misbehave(Fault(drop=True), on="POST /repos/acme/api/pulls")
    execute()
    worker.drain(wait=60)
    [pull] = hosted.pulls
    assert pull["body"].count("The approved plan") == 1
    assert pull["html_url"] in chat.replies[-1]


def test_a_refused_pull_request_is_reported_and_retried_alone(
    execute, chat, worker, bo, github, hosted, origin
):
    denied = Answer({"message": "Resource not accessible by personal access token"}, 403)
    github.misbehave(Fault(denied), on="POST /repos/acme/api/pulls")
    approval = execute()
    assert "but its pull request failed" in chat.replies[-1]
    approvals.retry(approval, actor=bo)
    worker.drain()
    assert (len(new_commits(origin)), len(hosted.pulls)) == (1, 1)


def test_a_repo_that_was_pointed_elsewhere_gets_nothing(request_change, chat, bo, claude, repo):
    claude.queue(plan())
    request_change()
    repo.url = "/elsewhere"
    repo.save()
    chat.tap("Approve", by=bo)
    assert "given another address" in chat.replies[-1]


def test_a_pause_during_the_edit_holds_the_push(execute, worker, workspace, origin, monkeypatch):
    def edit_then_pause(*arguments, edit=editing.edit, **options):
        result = edit(*arguments, **options)
        workspace.mode = Mode.PAUSED
        workspace.save()
        return result

    monkeypatch.setattr(editing, "edit", edit_then_pause)
    execute()
    assert origin.branches == ["main"]
    workspace.mode = Mode.LIVE
    workspace.save()
    worker.drain(wait=60)
    assert len(new_commits(origin)) == 1
