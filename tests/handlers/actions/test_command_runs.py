import shutil

import pytest

from integrations import process
from routing import approvals
from routing.handlers import actions
from routing.handlers.actions import controls, runners, runs
from routing.handlers.context import HandlerContext
from routing.jobs import effects
from routing.models import Approval, Reply
from routing.models.actions import Run
from tests.support.repos import Origin
from tests.support.worker import Crash

SLEEPER = ("sh", "-c", "echo started; sleep 600")


@pytest.fixture
def tally(tmp_path):
    """A file that gains a line each time that the action `check` runs."""
    (tmp_path / "tally").touch()
    return tmp_path / "tally"


@pytest.fixture
def counting(add_action, tally):
    return lambda **fields: add_action("sh", "-c", f"echo ran >> {tally}", **fields)


@pytest.fixture
def crashed(counting, ask, worker, monkeypatch, last_run):
    """A run whose worker died after the command, and before it stored the result."""

    def crash(*arguments):
        raise Crash

    counting()
    with monkeypatch.context() as patch:
        patch.setattr(runs, "finish", crash)
        ask()
    worker.drain(wait=60)
    return last_run()


@pytest.fixture
def while_running(monkeypatch):
    """Do something as soon as a command's first output has been stored."""

    def arrange(act):
        real, waiting = process.run, [act]

        def run(argv, *, on_output, **options):
            def then_act(text):
                on_output(text)
                if waiting:
                    waiting.pop()()

            return real(argv, on_output=then_act, **options)

        monkeypatch.setattr(runners.process, "run", run)

    return arrange


def test_success_reports_the_last_lines(add_action, ask, chat):
    add_action("seq", "100")
    decision = ask()
    assert "**succeeded**" in chat.replies[-1]
    assert "```\n86\n87\n" in chat.replies[-1] and chat.replies[-1].endswith("100\n```")
    assert decision.effects.get().state == "done"
    assert "Cancel run" not in str([card.buttons for card in chat.cards])


def test_failure_reports_the_exit_code(add_action, ask, chat):
    add_action("sh", "-c", "echo broken; exit 3")
    assert ask().effects.get().state == "failed"
    assert "**failed**" in chat.replies[-1] and "code 3" in chat.replies[-1]


def test_python_shows_its_output_while_it_runs_and_keeps_it_when_stopped(
    add_action, ask, ana, last_run, while_running
):
    add_action("{python}", "-c", "import time; print('step one'); time.sleep(600)", timeout=20)
    while_running(lambda: controls.cancel(last_run(), actor=ana))

    ask()

    assert (last_run().state, last_run().output) == ("cancelled", "step one\n")


def test_a_command_is_stopped_at_its_timeout(add_action, ask, chat, last_run):
    add_action(*SLEEPER, timeout=1)
    ask()
    assert (last_run().state, last_run().holds) == ("timed_out", False)
    assert "**timed out**" in chat.replies[-1]


def test_output_is_live_and_only_the_right_people_can_cancel(
    add_action, ask, chat, bo, dara, while_running, last_run
):
    def cancel():
        assert (last_run().state, last_run().output) == ("running", "started\n")
        assert chat.tap("Cancel run", by=dara) == "Only Ana, an approver or an admin can do that."
        assert chat.tap("Cancel run", by=bo) == ""

    add_action(*SLEEPER)
    while_running(cancel)
    ask()
    assert "**was cancelled by Bo**" in chat.replies[-1]


def test_a_command_gets_its_secrets_and_nothing_stores_them(add_action, ask, last_run, monkeypatch):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "relay's own")
    add_action("env", secrets={"DEPLOY_KEY": "hunter2hunter2"})
    ask()
    seen = dict(line.split("=", 1) for line in last_run().output.splitlines())
    assert set(seen) == {
        *("PATH", "LANG", "HOME", "PYTHONUNBUFFERED"),
        *("RELAY_RUN", "RELAY_COMMIT", "DEPLOY_KEY"),
    }
    assert seen["DEPLOY_KEY"] == "***"
    assert not Reply.objects.filter(text__contains="hunter2").exists()


def test_runs_of_one_action_take_turns_and_others_go_ahead(
    add_action, ask, chat, while_running, last_run, tmp_path
):
    def ask_for_more():
        first = last_run()
        ask()
        assert f"Queued behind run {first.pk}" in chat.replies[-1]
        ask()
        chat.tap("Cancel run")
        ask("build")
        states = Run.objects.order_by("pk").values_list("state", flat=True)
        assert list(states) == ["running", "queued", "cancelled", "succeeded"]
        controls.cancel(first, actor=chat.author)

    add_action(
        "sh",
        "-c",
        "test -e mark || { touch mark; echo started; sleep 600; }",
        directory=str(tmp_path),
    )
    add_action(name="build")
    while_running(ask_for_more)
    ask()
    first, second, *_ = Run.objects.order_by("pk")
    assert (first.state, second.state) == ("cancelled", "succeeded")
    assert second.started_at >= first.ended_at


def test_a_request_that_is_handed_over_twice_runs_once(counting, ask, worker, tally):
    counting()
    context = HandlerContext.of(ask())
    actions.execute(context, context.match.proposal.payload, approval=None)
    worker.drain()
    assert tally.read_text() == "ran\n"


def test_a_crash_is_unknown_and_holds_the_action_until_resolved(
    crashed, ask, chat, dara, tally, last_run, workspace
):
    assert (crashed.state, crashed.effect.state) == ("unknown", "unknown")
    assert "on hold" in workspace.notices.get().text
    ask()
    assert (last_run().state, tally.read_text()) == ("not_started", "ran\n")
    assert f"what run {crashed.pk} did" in chat.replies[-1]

    assert chat.tap("It happened", by=dara).startswith("Only Ana")
    chat.tap("It happened")
    assert tally.read_text() == "ran\n"
    assert any(reply.endswith("Ana checked: it happened.") for reply in chat.replies)
    ask()
    assert tally.read_text() == "ran\nran\n"


def test_resolving_the_effect_elsewhere_releases_the_action_once(crashed, bo, ana):
    effects.resolve_outcome(crashed.effect, happened=False, actor=bo)
    with pytest.raises(controls.buttons.Refused, match="Bo checked: it did not happen"):
        controls.resolve_outcome(crashed, happened=True, actor=ana)
    assert not crashed.holds


def test_a_worker_that_was_taken_for_dead_may_still_bring_the_result(crashed):
    runs.finish(crashed, process.Result(process.Ending.SUCCEEDED, "Done."))
    crashed.effect.refresh_from_db()
    assert (crashed.state, crashed.holds, crashed.effect.state) == ("succeeded", False, "done")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda actions: actions.update(command=["echo", "other"]), "has been changed"),
        (lambda actions: actions.update(limited_to_people=True), "now limited"),
        (lambda actions: actions.delete(), "has been removed"),
    ],
)
def test_what_was_approved_is_what_runs(counting, ask, chat, bo, workspace, change, reason):
    counting(kind="ship")
    ask()
    change(workspace.actions.all())
    chat.tap("Approve", by=bo)
    assert "**was not started**" in chat.replies[-1] and reason in chat.replies[-1]


def test_a_failed_run_can_be_retried_from_the_queue(add_action, ask, chat, bo, worker, tmp_path):
    add_action("test", "-e", str(tmp_path / "fixed"), kind="ship")
    ask()
    chat.tap("Approve", by=bo)
    (tmp_path / "fixed").touch()
    approvals.retry(Approval.objects.get(), actor=bo)
    worker.drain()
    assert [run.state for run in Run.objects.order_by("pk")] == ["failed", "succeeded"]
    assert approvals.progress(Approval.objects.get()) == "done"


def test_a_run_that_failed_unstarted_can_be_retried(
    counting, ask, chat, bo, worker, monkeypatch, tally
):
    counting(kind="ship")
    ask()
    worker.bugs_expected = True
    with monkeypatch.context() as patch:
        patch.setattr(process, "scratch_folder", None)
        chat.tap("Approve", by=bo)
        worker.drain(wait=60)
    approvals.retry(Approval.objects.get(), actor=bo)
    worker.drain()
    assert [run.state for run in Run.objects.order_by("pk")] == ["not_started", "succeeded"]
    assert tally.read_text() == "ran\n"


class TestFreshCheckout:
    @pytest.fixture
    def origin(self, tmp_path, workspace, add_action):
        origin = Origin(tmp_path / "api.git")
        origin.commit({"go.sh": "#!/bin/sh\nls; touch litter; git log -1 --format=%s\n"})
        repo = workspace.repos.create(name="api", url=str(origin.path))
        add_action("./go.sh", repo=repo, parameters=[{"name": "branch", "pattern": ".+"}])
        return origin

    def test_each_run_gets_the_newest_commit_and_no_litter(self, origin, ask, last_run):
        ask()
        newest = origin.commit({"new": ""}, message="Newest")
        ask()
        assert (last_run().commit, last_run().output) == (newest, "go.sh\nnew\nNewest\n")

    def test_a_branch_can_be_named(self, origin, ask, last_run):
        commit = origin.commit({"new": ""}, branch="topic/x")
        ask(branch="topic/x")
        assert (last_run().state, last_run().commit) == ("succeeded", commit)

    @pytest.mark.parametrize("name", ["{}", "x-g{}", "v1-2-g{:.7}", "relay"])
    def test_relays_commit_cannot_be_reached_by_another_name(self, origin, ask, chat, name):
        ask(branch=name.format(origin.commit({"new": ""}, branch="relay/x")))
        assert "no branch or tag" in chat.replies[-1]
        assert not Run.objects.exists()

    def test_a_mistyped_branch_is_asked_about_and_a_tag_will_do(self, origin, ask, chat, last_run):
        origin.git("-c", "user.name=A", "-c", "user.email=a@b.test", "tag", "-m", "One", "v1")
        assert ask(branch="mian").route == "clarify"
        chat.say("v1")
        assert (last_run().state, last_run().commit) == (
            "succeeded",
            origin.git("rev-parse", "main"),
        )

    def test_the_commit_that_was_shown_is_the_one_that_runs(
        self, origin, ask, chat, bo, workspace, last_run, settings
    ):
        workspace.actions.update(kind="ship")
        shown = origin.commit({"good": ""}, message="Reviewed")
        ask()
        assert f"commit `{shown[:10]}` of `main`, “Reviewed”" in chat.replies[-1]
        origin.commit({"bad": ""}, message="Pushed later")
        shutil.rmtree(settings.RELAY_HOME / "mirrors")  # As on another machine.
        chat.tap("Approve", by=bo)
        assert (last_run().commit, last_run().output) == (shown, "go.sh\ngood\nReviewed\n")


def test_an_approval_shows_the_filled_command_without_secrets(add_action, ask, chat):
    add_action(
        *("deploy", "--to={site}", "two words", "--key=hunter2's-key"),
        kind="ship",
        parameters=[{"name": "site", "choices": ["eu"]}],
        secrets={"KEY": "hunter2's-key"},
    )
    ask(site="EU")
    assert "```\ndeploy --to=eu 'two words' '--key=***'\n```" in chat.replies[-1]


def test_the_on_hold_banner_goes_when_the_run_is_resolved(crashed, workspace, bo):
    banners = workspace.notices.filter(dismissed=False)
    assert "on hold" in banners.get().text

    controls.resolve_outcome(crashed, happened=False, actor=bo)

    assert not banners.exists()
