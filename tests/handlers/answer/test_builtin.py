import shutil
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest

from routing.handlers.codebase import finding
from routing.jobs import Queue
from routing.models import Job, Message
from routing.workspaces import repos
from tests.support.chat import Chat
from tests.support.operations import change, is_, listed
from tests.support.repos import Origin
from tests.support.worker import Crash

CODE_TASK = {"intent": "code_task"}


def test_code_hits_cite_the_commit_and_say_what_they_are(ask, repo, origin):
    answer = ask("@Relay where is the session timeout set in api?")
    lines = answer.splitlines()
    assert f"`api` at `{origin.git('rev-parse', '--short=7', 'main')}`" in lines[0]
    assert lines[1] == "- `shop/auth.py:3` `SESSION_TIMEOUT = 30`"
    assert "without Claude" in answer
    assert "hunter2" not in answer


def test_hits_are_links_where_the_repo_is_on_github(ask, hosted, origin):
    commit = origin.git("rev-parse", "main")
    assert f"({hosted.url}/blob/{commit}/shop/checkout.py#L4)" in ask("how is tax worked out?")


def test_with_nothing_to_search_for_the_readme_is_shown(ask, repo):
    assert ask("what do you think?").startswith("Without Claude I can only search.")
    assert "The syntax of a shop." in ask("what does the api repo do?")
    assert ask("which repos do you know?", "workspace") == "I can read `api`."


def test_an_answer_sees_what_was_pushed_a_moment_ago(ask, repo, origin):
    assert "Nothing in `api` matches `refund`" in ask("where is refund?")
    origin.commit({"shop/refunds.py": "def refund(): ..."})
    assert "`shop/refunds.py:1`" in ask("where is refund?")


def test_a_repo_out_of_reach_is_read_from_its_mirror_and_flagged(ask, repo, origin):
    ask("where is login?")
    shutil.rmtree(origin.path)
    answer = ask("where is login?")
    assert "`shop/auth.py:6`" in answer
    assert "may be out of date" in answer


def test_with_no_repo_named_all_are_read_and_a_broken_one_is_reported(ask, repo, tmp_path):
    Origin(tmp_path / "web.git").commit({"login.js": "function login() {}"})
    repo.workspace.repos.create(name="web", url=str(tmp_path / "web.git"))
    repo.workspace.repos.create(name="gone", url=str(tmp_path / "gone.git"))
    answer = ask("where is login?")
    assert all(part in answer for part in ("`login.js:1`", "`shop/auth.py:6`", "up in `gone`"))


def test_what_changed_today_comes_from_git_and_the_tracker(ask, chat, repo, origin, tracker):
    origin.commit({"a.py": ""}, message="Old news", when=datetime.now(UTC) - timedelta(days=2))
    origin.commit({"b.py": ""}, message="Fix *totals* <!channel>", author="Bo")
    close = change("ENG-4", "status", "done")
    chat.say("close ENG-4", understood={"intent": "pm_action", "operations": [close]})
    answer = ask("what changed today?", "history")
    assert r"Fix \*totals\* \<!channel\> (Bo, just now)" in answer
    assert "Old news" not in answer
    assert "ENG-4" in answer.partition("Tickets updated today")[2]


def test_a_quiet_day_shows_the_latest_commit(ask, repo):
    answer = ask("what changed today?", "history")
    assert answer.startswith("No commits in `api` today. The latest:")
    assert "Start the shop" in answer


def test_history_narrows_to_a_file_or_a_person(ask, repo, origin, bo):
    origin.commit({"shop/checkout.py": ""}, message="Empty the cart", author="Chen")
    origin.commit({"README.md": ""}, message="Trim the docs", author="Bo")
    by_file, by_person = (
        ask("who last changed checkout.py?", "history"),
        ask("what did Bo change?", "history"),
    )
    assert ("Empty the cart" in by_file, "Trim the docs" in by_file) == (True, False)
    assert ("Empty the cart" in by_person, "Trim the docs" in by_person) == (False, True)


def test_only_a_person_who_is_to_be_told_is_notified(ask, chat, repo, bo, chen):
    mentions = {"Bo": bo.pk, "Chen": chen.pk}
    told = {"tell": ["bo", "Dara"]}
    ask(
        "tell @Bo what changed today, as @Chen asked", "history", understood=told, mentions=mentions
    )
    assert chat.cards[-1].mentions == [bo.pk]


def test_a_ticket_comes_with_its_own_commits(ask, repo, origin, tracker):
    origin.commit({"a.py": ""}, message="Work on ENG-1")
    origin.commit({"b.py": ""}, message="Work on ENG-12")
    repos.fresh_mirror(repo)
    answer = ask("what’s the status of eng-1?", "tickets")
    assert all(part in answer for part in ("ENG-1 “", "sample tracker", "Work on ENG-1 "))
    assert "ENG-12" not in answer
    assert "can't find ENG-999" in ask("is ENG-999 done?", "tickets")
    assert "can't find" not in ask("where do we decode UTF-8?")


def test_a_question_about_a_list_of_tickets_gets_the_list(ask, tracker):
    listing = listed(is_("priority", "urgent"))
    answer = ask("anything urgent?", "tickets", understood={"operations": [listing]})
    assert "urgent priority" in answer
    assert "low priority" not in answer


def test_the_queue_is_listed_but_not_what_was_asked_in_private(ask, ana, worker, repo, tracker):
    assert ask("what's waiting for approval?", "approvals") == "Nothing is waiting for approval."
    elsewhere = Chat(ana, worker)
    elsewhere.thread.channel = ana.workspace.channels.create(source="try", external_id="other")
    elsewhere.thread.save()
    elsewhere.say("fix the login loop", understood=CODE_TASK)
    elsewhere.say("remove the secret discount", understood=CODE_TASK, private=True)
    answer = ask("what's waiting for approval?", "approvals")
    assert ("(2)" in answer, "login loop" in answer, "discount" in answer) == (True, True, False)

    ana.workspace.channels.update(open_for_reads=True)
    assert "login loop" not in ask("what's waiting for approval?", "approvals", outsider=True)


def test_recent_runs_say_how_they_ended(ask, chat, workspace):
    assert ask("did the last build pass?", "runs") == "I have no runs to show."
    workspace.actions.create(name="build", kind="build", command=["false"])
    chat.say("run build", understood={"intent": "run_action", "action": "build"})
    assert "build: failed, asked for by Ana" in ask("did the last build pass?", "runs")


def test_a_red_pull_request_shows_the_end_of_the_failed_log(ask, hosted):
    pull = hosted.add_pull(head="fix", number=412)
    log = f"token ghp_{'a' * 36}\nAssertionError: 1 != 2"
    hosted.finish(hosted.add_run(sha=pull["head"]["sha"]), "failure", log=log)
    answer = ask("why is CI red on PR 412?", "ci")
    assert "AssertionError: 1 != 2" in answer
    assert "ghp_" not in answer
    assert "412" in ask("which PRs are open?", "pulls")


@pytest.mark.parametrize(
    "text", ["?", "where is it", "`\n` --help -e", "where is " + "word " * 5000, "PR 1", "İİ ẞ 😀"]
)
def test_every_question_gets_one_reply(ask, repo, text):
    assert ask(text)
    assert Message.objects.get().replies.get().name == "reply"


def test_open_pull_requests_are_not_given_as_merged(ask, hosted):
    hosted.add_pull(head="fix", number=412)
    assert ask("which PRs were merged?", "pulls") == "I found no merged pull requests in `api`."


def test_a_file_that_is_named_is_shown_unless_it_is_secret(ask, repo):
    assert ask("what does shop/auth.py do?").startswith("`shop/auth.py:1-7` of `api`")
    assert ask("what's in .env?").startswith("`.env`: That file may hold secrets")


def test_a_missing_ticket_is_named_beside_one_that_was_found(ask, tracker):
    assert "I can't find ENG-999 in" in ask(
        "what's the status of ENG-4 and ENG-999, in UTF-8?", "tickets"
    )


def test_no_fetch_holds_up_the_queue_that_decides_messages(chat, repo):
    repos.fresh_mirror(repo)
    with patch.object(repos, "fresh_mirror", side_effect=Crash):
        chat.say("where is login?", understood={"intent": "question"})
    unfinished = Job.objects.filter(message__isnull=False).exclude(state=Job.State.DONE)
    assert [job.queue for job in unfinished] == [Queue.ANSWER]


def test_a_repo_too_large_to_index_at_once_is_searched_meanwhile(ask, repo, monkeypatch):
    monkeypatch.setattr(finding, "MAX_BYTES_INDEXED_AT_ONCE", 10)
    first, second = ask("where is login?"), ask("where is login?")
    assert ("`shop/auth.py:6`" in first, "still indexing" in first) == (True, True)
    assert ("`shop/auth.py:6`" in second, "still indexing" in second) == (True, False)
