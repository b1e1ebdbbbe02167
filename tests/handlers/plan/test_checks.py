from unittest.mock import patch

import pytest

from integrations.process import sandbox
from routing.conversations import replies
from routing.handlers.plan import editing
from routing.handlers.plan.editing import FIX_TRIES
from tests.fakes.claude import cut_off, uses
from tests.handlers.plan.script import REPORT, set_timeout
from tests.support.needs import need

CHECK = "grep -q '= [36]0' shop/auth.py || { echo 'bad timeout'; exit 1; }"


@pytest.fixture(autouse=True)
def checked(repo, origin, hosted):
    need(not sandbox.problem(), "bubblewrap")
    origin.commit({"check.sh": CHECK})
    repo.check_command = ["sh", "check.sh"]
    repo.save()


def test_a_failure_goes_back_to_claude(execute, claude, hosted, origin):
    branch = execute(set_timeout(new=99), REPORT, set_timeout(99), REPORT).payload["branch"]
    assert "bad timeout" in claude.requests[-2].last_text
    assert "`sh check.sh` passed in the sandbox." in hosted.pulls[0]["body"]
    assert origin.git("rev-list", "--count", f"main..{branch}") == "1"


def test_one_post_follows_the_edit_and_the_checks(execute, chat):
    with patch.object(replies, "reply", wraps=replies.reply) as say:
        execute(set_timeout(new=99), REPORT, set_timeout(99), REPORT)
    shown = [call.args[1] for call in say.call_args_list if call.kwargs["name"] == "result:0"]
    assert shown[:3] == [
        "I'm making the change now.",
        "I made the change, and I'm running `sh check.sh`.",
        "`sh check.sh` fails, so I'm fixing the change (try 1 of 2).",
    ]
    assert shown[3:] == chat.replies[2:]


def test_after_its_tries_the_draft_says_that_checks_fail(execute, hosted):
    execute(set_timeout(new=99), *[REPORT] * (1 + FIX_TRIES))
    assert "**fails**, and Claude could not fix it.\n\n```\nbad timeout" in hosted.pulls[0]["body"]


def test_a_fix_that_is_cut_off_is_not_pushed(execute, origin):
    approval = execute(set_timeout(new=99), REPORT, set_timeout(99, 1), cut_off())
    assert "= 99" in origin.git("show", f"{approval.payload['branch']}:shop/auth.py")


def test_claude_is_not_asked_to_fix_what_was_broken_before(execute, claude, hosted, origin):
    origin.commit({"check.sh": "exit 1"})
    execute()
    assert "fails on the base commit too" in hosted.pulls[0]["body"]
    assert len(claude.requests) == 3


def test_the_code_sees_no_secret_no_git_and_nothing_of_relay(
    execute, claude, hosted, origin, settings, tmp_path
):
    script = f"""
        test -e shop/auth.py || exit 1
        for path in .env .git {settings.RELAY_HOME} {origin.path}; do test -e $path && exit 1; done
        touch made-by-check {tmp_path}/made-by-check
        test -z "$RELAY_HOME"
    """
    approval = execute(uses("write_file", path="check.sh", content=script), REPORT)
    assert "passed in the sandbox" in hosted.pulls[0]["body"]
    assert not (tmp_path / "made-by-check").exists()
    assert origin.git("diff", "--name-only", "main", approval.payload["branch"]) == "check.sh"


def test_with_no_sandbox_nothing_is_run(execute, hosted, tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "problem", lambda: "bubblewrap is not installed.")
    execute(uses("write_file", path="check.sh", content=f"touch {tmp_path}/ran"), REPORT)
    assert "**Checks:** not run" in hosted.pulls[0]["body"]
    assert not (tmp_path / "ran").exists()


def test_the_editor_can_run_one_test_as_it_works_but_not_for_ever(
    execute, claude, origin, monkeypatch
):
    monkeypatch.setattr(editing, "MAX_CHECK_RUNS", 2)
    origin.commit({"check.sh": 'echo "ran $1"; grep TIMEOUT.= shop/auth.py'})
    run = uses("run_checks", arguments=["test_login; ls"])
    execute(run, set_timeout(), run, run, REPORT)
    before, _, after, refused = claude.requests[-1].results
    assert before.endswith("ran test_login; ls\nSESSION_TIMEOUT = 30")
    assert (after.endswith("= 60"), "no runs" in refused) == (True, True)
