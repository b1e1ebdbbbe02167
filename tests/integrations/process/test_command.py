import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from integrations.process import Ending, command, run
from tests.support.processes import has_ended
from tests.support.relay import wait_for

# A shell that ignores SIGTERM, with a child that does too. Prints both ids.
STUBBORN = ["sh", "-c", 'trap "" TERM; sleep 600 & echo $$ $!; wait']


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(command, "GRACE", 0.2)


def wait_until_ended(pids):
    assert pids
    wait_for(lambda: all(map(has_ended, pids)))


def test_success_keeps_both_streams_in_order(tmp_path):
    result = run(["sh", "-c", "echo a; echo b >&2; pwd"], cwd=tmp_path, timeout=60)
    assert (result.ending, result.output) == (Ending.SUCCEEDED, f"a\nb\n{tmp_path}\n")


@pytest.mark.parametrize(
    ("argv", "summary"),
    [
        (["sh", "-c", "exit 3"], "The command exited with code 3."),
        (["sh", "-c", "kill -9 $$"], "The command was ended by signal 9."),
        (["no-such-program"], "The command could not be started."),
        (["echo", "a\0b"], "The command could not be started."),
    ],
)
def test_a_failure_says_how(tmp_path, argv, summary):
    result = run(argv, cwd=tmp_path, timeout=60)
    assert (result.ending, result.summary) == (Ending.FAILED, summary)


def test_arguments_are_never_read_by_a_shell(tmp_path):
    words = "$(touch made); `id` > made *"
    assert run(["echo", words], cwd=tmp_path, timeout=60).output == words + "\n"


def test_the_environment_holds_only_what_was_given(tmp_path, monkeypatch):
    monkeypatch.setenv("RELAY_SECRET_KEY", "relay's own")
    result = run(["env"], cwd=tmp_path, timeout=60, env={"T": "hunter22"}, secrets=["hunter22"])
    assert sorted(result.output.split()) == ["LANG=C.UTF-8", f"PATH={command.PATH}", "T=***"]


def test_a_command_that_reads_input_gets_none(tmp_path):
    assert run(["cat"], cwd=tmp_path, timeout=60).ok


def test_cancel_after_live_output_ends_the_whole_group(tmp_path):
    seen = []
    result = run(
        STUBBORN, cwd=tmp_path, timeout=60, on_output=seen.append, cancelled=lambda: bool(seen)
    )
    assert result.ending is Ending.CANCELLED
    wait_until_ended(seen[0].split())


def test_a_run_cancelled_beforehand_never_starts(tmp_path):
    result = run(["touch", "made"], cwd=tmp_path, timeout=60, cancelled=lambda: True)
    assert (result.ending, list(tmp_path.iterdir())) == (Ending.CANCELLED, [])


def test_endless_output_is_bounded_and_still_times_out(tmp_path):
    result = run(["yes"], cwd=tmp_path, timeout=0.5)
    assert result.ending is Ending.TIMED_OUT
    assert len(result.output) < 101_000


def test_children_left_behind_by_a_finished_command_are_ended(tmp_path):
    result = run(["sh", "-c", "sleep 600 & echo $!"], cwd=tmp_path, timeout=60)
    assert result.ok
    wait_until_ended(result.output.split())


def test_a_failing_callback_leaves_nothing_running(tmp_path):
    def fail(text):
        raise LookupError(text)

    with pytest.raises(LookupError) as error:
        run(STUBBORN, cwd=tmp_path, timeout=60, on_output=fail)
    wait_until_ended(error.value.args[0].split())


def test_killing_the_keeper_ends_the_command_with_an_unknown_outcome(tmp_path):
    def kill_keeper(text):
        os.kill(int(text.split()[0]), signal.SIGKILL)

    argv = ["sh", "-c", "echo $PPID $$; exec sleep 600"]
    result = run(argv, cwd=tmp_path, timeout=60, on_output=kill_keeper)
    assert result.ending is Ending.UNKNOWN
    wait_until_ended(result.output.split())


def test_killing_relay_leaves_no_orphan():
    program = (
        "from integrations.process import command; command.GRACE = 0.2;"
        f"command.run({STUBBORN!r}, cwd='/', timeout=600, on_output=print)"
    )
    root = Path(command.__file__).parents[2]
    argv = [sys.executable, "-u", "-c", program]
    with subprocess.Popen(argv, cwd=root, stdout=subprocess.PIPE, text=True) as relay:
        pids = relay.stdout.readline().split()
        relay.kill()
    wait_until_ended(pids)
