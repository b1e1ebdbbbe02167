from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from routing.handlers.actions import workflow
from routing.models import AuditEvent
from routing.models.actions import Run
from routing.services import github
from tests.fakes.github import FakeGitHub
from tests.fakes.server import Answer, Fault
from tests.support.worker import Crash


@pytest.fixture
def fake(settings):
    with FakeGitHub() as fake:
        settings.GITHUB_API_URL = fake.url
        yield fake


@pytest.fixture
def remote(fake, workspace, add_action):
    github.connect(workspace, token=fake.token, actor=None)
    remote = fake.add_repo("acme/shop", default_branch="trunk")
    remote.add_workflow("ci.yml", {"site": True})
    add_action(
        runner="github",
        workflow="ci.yml",
        repo=workspace.repos.create(name="shop", url=remote.url, github=remote.slug),
        parameters=[
            {"name": "site", "choices": ["eu", "us"], "default": "eu"},
            {"name": "branch", "pattern": ".+"},
        ],
    )
    return remote


@pytest.fixture
def wait(worker):
    def wait(**span):
        span = timedelta(**span)
        times = ("started_at", "deadline", "cancelled_at")
        Run.objects.update(**{name: F(name) - span for name in times})
        worker.pass_time(seconds=span.total_seconds())
        worker.drain()

    return wait


def test_a_workflow_is_followed_to_its_success(remote, ask, chat, wait, last_run):
    ask()
    [started] = remote.runs
    assert (started["head_branch"], started["inputs"]) == ("trunk", {"site": "eu"})
    assert chat.cards[-1].buttons[-1]["url"] == started["html_url"]
    wait(seconds=10)
    assert (last_run().state, last_run().output) == ("running", "The workflow is queued.")
    remote.finish(started, "success", log="All green")
    wait(seconds=10)
    assert "**succeeded**" in chat.replies[-1] and "All green" in chat.replies[-1]


def test_failure_brings_the_failed_jobs_log(remote, fake, ask, chat, wait):
    remote.add_branch("topic")
    ask(branch="topic")
    assert remote.runs[0]["head_branch"] == "topic"
    remote.finish(remote.runs[0], "failure", log=f"FAILED test_login {fake.token}")
    wait(seconds=10)
    assert "**failed**" in chat.replies[-1] and "FAILED test_login ***" in chat.replies[-1]


def test_at_the_timeout_the_workflow_is_cancelled(remote, ask, wait, last_run):
    ask()
    wait(minutes=15)
    wait(seconds=10)
    assert (last_run().state, remote.runs[0]["conclusion"]) == ("timed_out", "cancelled")


def test_cancel_reaches_github_and_the_next_run_waits_for_it(remote, ask, chat, wait):
    ask()
    chat.tap("Cancel run")
    ask()
    assert len(remote.runs) == 1
    wait(seconds=10)
    wait(seconds=10)
    assert [run["conclusion"] for run in remote.runs] == ["cancelled", None]
    assert any("**was cancelled by Ana**" in reply for reply in chat.replies)


def test_a_cancel_that_comes_too_late_reports_what_happened(remote, ask, chat, wait, last_run):
    ask()
    remote.finish(remote.runs[0], "success")
    chat.tap("Cancel run")
    wait(seconds=10)
    assert last_run().state == "succeeded"


def test_a_workflow_that_will_not_stop_holds_the_action(remote, ask, chat, wait, last_run):
    remote.on_cancel = lambda run: None
    ask()
    chat.tap("Cancel run")
    wait(minutes=7)
    assert (last_run().state, last_run().holds) == ("unknown", True)


@pytest.mark.parametrize("fault", [Fault(drop=True), Fault(answer=Answer("", 204))])
def test_a_dispatch_with_no_run_id_is_unknown_and_not_resent(
    remote, fake, ask, wait, last_run, fault
):
    fake.misbehave(fault, on="dispatches")
    ask()
    wait(hours=1)
    assert (last_run().state, [call.method for call in fake.calls].count("POST")) == ("unknown", 1)


def test_a_rate_limit_only_delays_the_dispatch(remote, fake, ask, wait, last_run):
    fake.misbehave(Fault(answer=Answer({}, 429, {"Retry-After": "60"})), on="dispatches")
    ask()
    assert (last_run().state, remote.runs) == ("queued", [])
    wait(seconds=60)
    assert (last_run().state, len(remote.runs)) == ("running", 1)


def test_following_survives_an_outage_and_a_restart(remote, fake, ask, wait, last_run, monkeypatch):
    def crash(run):
        raise Crash

    ask()
    for status in 404, *[502] * 10:
        fake.misbehave(Fault(answer=Answer({}, status)))
        wait(seconds=10)
    with monkeypatch.context() as patch:
        patch.setattr(workflow, "follow", crash)
        wait(seconds=10)
    remote.finish(remote.runs[0], "success")
    wait(seconds=30)
    wait(seconds=30)
    assert (last_run().state, len(remote.runs)) == ("succeeded", 1)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda remote, workspace: remote.workflows.clear(), "finds no workflow ci.yml"),
        (lambda remote, workspace: remote.add_workflow("ci.yml"), "Unexpected inputs"),
    ],
)
def test_a_refusal_is_explained_and_holds_nothing(remote, workspace, ask, last_run, spoil, reason):
    spoil(remote, workspace)
    ask()
    assert (last_run().state, last_run().holds) == ("not_started", False)
    assert reason in last_run().summary


def test_no_connection_or_no_such_branch_is_said_before_anything_waits(
    remote, workspace, ask, chat
):
    assert ask(branch="mian").route == "clarify"
    assert "no branch or tag called `mian`" in chat.replies[-1]
    workspace.connections.all().delete()
    assert ask().route == "clarify"
    assert "not connected" in chat.replies[-1]


@pytest.mark.parametrize("moves", [False, True])
def test_an_approved_workflow_starts_only_on_the_commit_that_was_shown(
    remote, workspace, ask, chat, bo, last_run, moves
):
    workspace.actions.update(kind="ship")
    ask()
    assert f"`ci.yml` in shop at commit `{remote.sha('trunk')[:10]}`" in chat.replies[-1]
    if moves:
        remote.push("trunk")
    chat.tap("Approve", by=bo)
    assert (last_run().state, len(remote.runs)) == (("not_started", 0) if moves else ("running", 1))


def test_a_push_that_overtakes_the_dispatch_cancels_the_run(remote, workspace, ask, chat, bo, wait):
    workspace.actions.update(kind="ship")
    remote.on_dispatch = lambda run: run.update(head_sha="f" * 40)
    ask()
    chat.tap("Approve", by=bo)
    wait(seconds=10)
    wait(seconds=10)
    assert "**was cancelled**" in chat.replies[-1] and "not approved" in chat.replies[-1]


def test_connect_checks_the_token_and_logs_only_that_it_changed(fake, workspace, monkeypatch):
    for token, problem in ("", "Set GITHUB_TOKEN"), ("ghp_wrong", "does not accept"):
        monkeypatch.setenv("GITHUB_TOKEN", token)
        with pytest.raises(CommandError, match=problem):
            call_command("connect", "github", "--workspace", "acme")
    assert github.client(workspace) is None

    monkeypatch.setenv("GITHUB_TOKEN", f" {fake.token}\n")
    assert "as relay-acme" in call_command("connect", "github", "--workspace", "acme")
    assert github.client(workspace).token == fake.token
    assert AuditEvent.objects.get().changes["token"] == "changed"
