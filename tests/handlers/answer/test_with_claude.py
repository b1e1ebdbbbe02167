import json
from unittest.mock import patch

import pytest

from routing import approvals
from routing.handlers.answer import with_claude
from routing.handlers.codebase.loops import LIMITS
from routing.models import Effect, ModelCall
from tests.fakes.claude import cut_off, fails, refuses, uses, uses_all
from tests.support.worker import Crash

READS = {
    *("find", "search", "read_file", "list_files", "log", "diff", "open_repo", "workspace_status"),
    *("list_pulls", "read_pull", "read_patch", "checks"),
    *("search_history", "blame", "read_run", "resolve_trace"),
    *("read_ticket", "search_tickets", "list_tickets"),
}


def test_claude_reads_and_its_citations_are_checked_and_linked(ask, claude, hosted, origin):
    claude.queue(
        uses("search", terms=["session_timeout"], folder=""),
        uses("read_file", path="shop/auth.py", first_line=1),
        {"text": "It is 30, in `shop/auth.py:3`, used at shop/auth.py:6-7; see shop/auth.py:99."},
    )
    answer = ask("how long is a session?")
    hits, file = claude.requests[-1].results
    assert "shop/auth.py:3: SESSION_TIMEOUT = 30" in hits
    assert "3\tSESSION_TIMEOUT = 30" in file
    blob = f"{hosted.url}/blob/{origin.git('rev-parse', 'main')}/shop/auth.py"
    assert f"[shop/auth.py:3]({blob}#L3)" in answer
    assert f"[shop/auth.py:6-7]({blob}#L6-L7)" in answer
    assert "`shop/auth.py:99` (I could not find that line)" in answer
    assert [call.purpose for call in ModelCall.objects.filter(cost__gt=0)] == ["answer"] * 3


def test_one_post_shows_that_work_has_begun_and_becomes_the_answer(ask, chat, worker, claude):
    with patch.object(with_claude, "answer", side_effect=Crash):
        assert ask("how are we doing?") == "Looking into it…"
    claude.queue({"text": "Fine."})
    worker.drain(wait=60)
    assert chat.replies == ["Fine."]


def test_a_file_read_on_a_branch_is_cited_at_that_commit(ask, claude, hosted, origin):
    commit = origin.commit({"new.py": "one\n"}, branch="side")
    claude.queue(
        uses("open_repo", name="API", revision="side"),
        uses("read_file", path="new.py", first_line=1),
        uses("diff", old="main", new="side", path=""),
        {"text": "See `new.py:1`."},
    )
    assert f"/blob/{commit}/new.py#L1" in ask("what is on side?")
    assert "+one" in claude.requests[-1].results[-1]


def test_claude_is_offered_nothing_that_writes_and_no_secret(ask, claude, repo, origin, tracker):
    origin.commit({".env": "PASSWORD=hunter2-new"})
    claude.queue(
        uses_all(
            ("read_file", {"path": ".env", "first_line": 1}),
            ("search", {"terms": ["PASSWORD"], "folder": ".env"}),
            ("diff", {"old": "main~1", "new": "main", "path": ""}),
            ("open_repo", {"name": "api", "revision": "main:.env"}),
            ("close_ticket", {"reference": "ENG-2"}),
            checked=False,
        ),
        {"text": "I can't."},
    )
    ask("summarise the settings")
    assert set(claude.requests[0].tools) == READS
    assert "hunter2" not in json.dumps(claude.requests[-1].body)
    assert not Effect.objects.exists()


def test_tickets_history_and_status_are_within_reach(ask, claude, repo, tracker):
    as_list = {"summary": "list", "group_by": ""}
    claude.queue(
        uses_all(
            ("read_ticket", {"reference": "ENG-1"}),
            ("list_tickets", {"conditions": "priority=urgent", **as_list}),
            ("search_tickets", {"words": "login"}),
            ("list_tickets", {"conditions": "updated=30 days; estimate>=5", **as_list}),
            ("log", {"path": "shop", "days": 0}),
            ("list_files", {"folder": "shop"}),
            ("workspace_status", {"about": "queue"}),
            ("list_pulls", {"state": "open", "login": ""}),
        ),
        {"text": "Fine."},
    )
    ask("how are we doing?")
    *tickets, log, files, status, pulls = claude.requests[-1].results
    assert all("ENG-" in found for found in tickets)
    assert "Start the shop" in log
    assert files == "shop/auth.py\nshop/checkout.py"
    assert "Nothing is waiting" in status
    assert pulls == "The repo api is not on GitHub."


def test_why_ci_is_red_has_an_answer(ask, claude, hosted, origin):
    commit = origin.commit({"shop/auth.py": "broken", ".env": "A=hunter2"}, branch="fix")
    pull = hosted.add_pull(head="fix", number=412)
    hosted.finish(hosted.add_run(sha=commit), "failure", log="NameError: broken")
    link = f"[the PR]({pull['html_url']})"
    claude.queue(
        uses("read_pull", number=412), uses("checks", commit=commit), {"text": f"See {link}."}
    )
    assert link in ask("why is CI red on PR 412?")
    diff, checks = claude.requests[-1].results
    assert ("+broken" in diff, "hunter2" in diff) == (True, False)
    assert "NameError: broken" in checks


@pytest.mark.parametrize("failure", [refuses(), cut_off(), fails(529), fails(401), {"text": " "}])
def test_when_claude_fails_the_author_is_told_and_still_helped(ask, claude, repo, failure):
    claude.queue(failure)
    answer = ask("where is login?")
    assert "This is what I found without it." in answer
    assert "`shop/auth.py:6`" in answer


def test_a_loop_that_would_never_end_is_stopped(ask, claude, repo):
    again = uses("list_files", folder="")
    claude.respond = lambda asked: again if asked.may_use_tools else {"text": "So far, nothing."}
    assert ask("where is it all?").endswith("I stopped at my reading limit.")
    assert len(claude.requests) == LIMITS["answer"].turns


def test_the_daily_cap_stops_a_loop_midway(ask, claude, repo, workspace):
    workspace.daily_spend_cap = "0.10"
    workspace.save()
    claude.queue(uses_all(("list_files", {"folder": ""}), output_tokens=10_000))
    for _ in range(2):
        answer = ask("where is login?")
        assert answer.startswith("Today's spending cap for Claude is reached.")
        assert "`shop/auth.py:6`" in answer
    assert len(claude.requests) == 1


def test_claude_can_reach_all_that_the_built_in_answers_do(ask, claude, hosted, origin, deploy):
    commit = origin.commit({"shop/a.py": "vat = 1\n"}, message="Add VAT\n\nThe law asks for it.")
    hosted.comment(hosted.add_pull(head="fix", number=4), "Off by one", path="a.py", line=2)
    run, private = deploy("production"), deploy("staging", private=True)
    claude.queue(
        uses_all(
            ("find", {"words": "how long sessions last before a timeout"}),
            ("search_history", {"words": [], "added_or_removed": "vat"}),
            ("blame", {"path": "shop/a.py", "line": 0}),
            ("read_pull", {"number": 4}),
            ("resolve_trace", {"trace": 'File "/srv/shop/a.py", line 1'}),
            ("workspace_status", {"about": "deployments"}),
            ("read_run", {"number": run.pk}),
            ("read_run", {"number": private.pk}),
        ),
        {"text": "x" * 13_000},
    )
    assert ask("write my standup", "thread").split("\n")[0].endswith("x… (cut short)")
    expected = ["shop/auth.py:3", "The law", "Ana: 1", "cy (a.py:2): Off", "Add VAT", commit]
    expected += ['{"environment": "production"}', "asked for in private"]
    for words, result in zip(expected, claude.requests[-1].results, strict=True):
        assert words in result


def test_a_question_deleted_before_its_turn_is_not_sent(ask, chat, worker, claude):
    with patch.object(with_claude, "answer", side_effect=Crash):
        ask("is hunter2 still the password?")
    approvals.retract(chat.thread.messages.get())
    worker.drain(wait=60)
    assert not claude.requests and "before I got to it" in chat.replies[0]


def test_a_file_that_gets_no_room_is_named(ask, chat, claude):
    files = [{"kind": "file", "source": f"{name}.log", "text": name * 90_000} for name in "abc"]
    claude.queue({"text": "A leak."})
    ask("what causes this?", attachments=files)
    assert chat.replies[0] == "A leak."
    assert chat.replies[1].startswith("Not read: a.log (")
