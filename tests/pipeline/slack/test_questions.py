"""Questions that once got a false or foolish answer, from Slack's hook through the real model."""

from datetime import UTC, datetime, timedelta

import pytest

from routing.models import Approval
from routing.models.tickets import SampleStore, SampleTicket
from tests.fakes.clickup import FakeClickUp
from tests.fakes.slack import ANA, BEN
from tests.support.code import github, hosted, origin, repo
from tests.support.slack import person_of
from tests.support.trackers import connect, point_at

__all__ = ["github", "hosted", "origin", "repo"]

TRACE = """```Traceback (most recent call last):
  File "/srv/shop/shop/checkout.py", line 5, in tax
ZeroDivisionError: division by zero```"""
CODE_SEARCH = "Best matches"


@pytest.fixture(autouse=True)
def team(slack, workspace, approver, repo, hosted, origin):
    """CI is red on main and on Ana's pull request, and Ben's waits for her review."""
    person_of(workspace, ANA, github_login="ana")
    origin.git("tag", "v1.0", "main")
    last_month = datetime.now(UTC) - timedelta(days=30)
    origin.commit({"shop/hash.py": "bcrypt()\nrow_lock()\n"}, message="Hash well", when=last_month)
    reason = "Save without row_lock\n\nIt deadlocked."
    origin.commit({"shop/hash.py": "bcrypt()\n"}, message=reason, when=last_month)
    merged = origin.commit({"shop/coupons.py": "1\n"}, message="ENG-9 Add coupons (#5)")
    hosted.merge(hosted.add_pull(head="coupons", number=5, user={"login": "cy"}), merged)
    hosted.finish(hosted.add_run(), "failure", log="test_invoices broke")
    limits = origin.commit({"limits.py": "1"}, branch="ana/limits")
    hosted.add_pull(head="ana/limits", number=12, title="Rate limits")
    hosted.finish(hosted.add_run(sha=limits), "failure", log="test_limits broke")
    origin.commit({"retry.py": "1"}, branch="retry")
    for_ana = {"user": {"login": "ben"}, "requested_reviewers": [{"login": "ana"}]}
    hosted.add_pull(head="retry", number=13, title="Retry posts", **for_ana)
    environment = {"name": "environment", "choices": ["staging", "production"]}
    fields = {"repo": repo, "command": ["true"], "needs_approval": False}
    workspace.actions.create(name="deploy", kind="ship", parameters=[environment], **fields)
    workspace.actions.create(name="reindex", kind="build", **fields)


@pytest.fixture
def ask(slack, workspace):
    """Returns all that Relay said, as Markdown. `after` is what was said first in the thread."""

    def ask(text, *, after=""):
        thread = {"thread": slack.say(after, user=BEN)} if after else {}
        post = slack.say(f"@Relay {text}", **thread)
        assert slack.replies(thread.get("thread", post))
        replies = workspace.messages.order_by("pk").last().replies.order_by("pk")
        return "\n\n".join(reply.text for reply in replies)

    return ask


@pytest.mark.parametrize(
    "question", ["is our build passing", "did the latest build go through?", "is main red?"]
)
def test_a_run_that_succeeded_does_not_make_the_build_green(ask, workspace, question):
    ask("run reindex")
    assert workspace.runs.get().state == "succeeded"
    answer = ask(question)
    assert answer.startswith("**CI is failing** on `main`")
    assert ("test_invoices broke" in answer, "reindex" in answer) == (True, False)


def test_staging_is_not_the_last_production_deploy(ask):
    ask("deploy to staging")
    answer = ask("who did the most recent prod deploy, and when?")
    assert answer.startswith("I have no record of a finished deploy to production.")
    assert "Staging" not in answer
    assert "is up to date with `main`" in ask("is staging behind main?")


def test_a_ticket_is_in_production_only_once_its_commit_is(ask, origin):
    ask("deploy to production")
    origin.commit({"a.py": ""}, message="ENG-4 Round once")
    assert ask("has ENG-9 reached prod?").startswith("**Yes.**")
    assert ask("has ENG-4 reached prod?").startswith("**No.**")
    assert "ENG-4 Round once" in ask("what would go out if we deployed to prod now?")


def test_my_pull_request_is_not_main(ask):
    answer = ask("what's making CI fail on my pull request?")
    assert ("test_limits broke" in answer, "test_invoices" in answer) == (True, False)


def test_only_what_waits_for_my_review_is_listed(ask):
    answer = ask("which pull requests need my review?")
    assert ("Retry posts" in answer, "Rate limits" in answer) == (True, False)


def test_only_what_i_may_approve_waits_for_me(ask):
    ask("delete ENG-3")
    assert ask("is anything waiting on my approval?") == "Nothing is waiting for your approval."


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("sum this thread up for me", "I can't summarise or draft without Claude."),
        ("write a postmortem from this thread", "I can't summarise or draft without Claude."),
        ("what have I missed in #support", "I can't summarise or draft without Claude."),
        ("please merge 13", "I can't merge"),
        ("can you merge pull requests?", "I can't merge"),
        ("could you review PR 13", "I can't review that. Claude is not connected."),
        ("how do I deploy?", "Say “run deploy”."),
        ("print lines 6-7 of shop/auth.py", "[shop/auth.py:6-7]"),
        ("when did we move to bcrypt", "Going by messages and diffs"),
        ("what changed since v1.0", "**3 commits in `api` since `v1.0`**"),
        ("who knows the checkout code best", "Ana (100%)"),
        ("who is on call tonight", ("I have no source for that.", "I can't page anyone")),
        ("what does PR 13 do", "[\\#13 Retry posts]"),
    ],
)
def test_what_is_not_about_code_gets_no_search_and_no_plan(ask, workspace, question, opening):
    answer = ask(question)
    assert answer.startswith(opening)
    assert CODE_SEARCH not in answer
    assert not (Approval.objects.exists() or workspace.runs.exists())


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("is there a ticket already for the checkout total being wrong?", "ENG-4 ", "ENG-1 "),
        ("what still needs triage?", "ENG-3 ", "ENG-1 "),
        ("how's the dark theme ticket doing?", "ENG-7 ", "ENG-1 "),
        ("which tickets did we finish in the last 60 days?", "ENG-18 ", "ENG-1 "),
        ("who has the most open tickets?", "Bo: ", "ENG-18"),
        ("what has Dara finished?", "ENG-18 ", "ENG-19 "),
        ("what's planned for this cycle?", "ENG-2 ", "ENG-3 "),
        ("how far along is the Checkout project?", " done**", "ENG-1 "),
        ("how many points are in this sprint?", " points** in all", "ENG-3 "),
        ("what should I work on first?", "ENG-1 ", "ENG-4 "),
    ],
)
def test_the_tracker_answers_for_the_teams_work(ask, question, right, wrong):
    answer = ask(question)
    assert (right in answer, wrong in answer, CODE_SEARCH in answer) == (True, False, False)


def test_what_production_has_is_not_in_the_code(ask, origin):
    ask("deploy to production")
    answer = ask("what's running in production at the moment?")
    assert answer.startswith(f"**Production** of `api` got [{origin.git('rev-parse', 'main')[:7]}]")


def test_whether_a_failure_is_flaky_is_not_guessed(ask):
    answer = ask("do you think it's just flaky?", after="@Relay why is PR 12 failing?")
    assert answer.startswith("I can't judge whether that is flaky")
    assert ("test_limits broke" in answer, "test_invoices" in answer) == (True, False)


def test_a_screenshot_is_said_to_be_unread(slack):
    picture = slack.upload("graph.png", b"\x89PNG\r\n\x1a\n", "image/png")
    [reply] = slack.replies(slack.say("@Relay what does this look like to you?", files=[picture]))
    assert ("Not read: graph.png" in reply.text, "README" in reply.text) == (True, False)


def test_it_is_the_ticket_that_was_just_filed(slack, workspace):
    post = slack.say('@Relay create a ticket "Invoices go out twice"')
    slack.say("@Relay link it to ENG-2", thread=post)
    store = SampleStore(workspace.pk)
    assert [one.key for one in store.find("ENG-21").ticket.related] == ["ENG-2"]


def test_why_something_went_is_in_its_commit(ask):
    assert "It deadlocked." in ask("why did we stop using row_lock?")


def test_a_trace_in_the_thread_is_what_this_means(ask):
    answer = ask("what could be behind this?", after=f"from the web logs {TRACE}")
    assert answer.splitlines()[1].startswith("- [shop/checkout.py:5]")


def test_a_trace_points_at_the_ticket_about_it(ask):
    assert "This may be" not in ask(f"what's causing this? {TRACE}")
    trace = TRACE.replace("ZeroDivisionError: division by zero", "ValueError: total off by a cent")
    assert "This may be ENG-4 " in ask(f"what's causing this? {trace}")


@pytest.mark.parametrize(("file", "touched"), [("coupons", True), ("checkout", False)])
def test_a_follow_up_narrows_what_went_out(ask, file, touched):
    answer = ask(f"did any of them touch {file}?", after="@Relay what shipped in the last 12 hours")
    place = f"to `shop/{file}.py` in `api` in the last 12 hours"
    assert answer.startswith(f"**1 commit {place}" if touched else f"No commits {place}")


def test_a_standup_is_written_from_the_tracker_and_pull_requests(ask):
    ask("close ENG-6")
    done, under_way, blocked, pulls = ask("write my standup").split("\n\n")[1:]
    assert ("ENG-6" in done, "ENG-1 " in under_way, "ENG-4" in under_way) == (True, True, False)
    assert blocked.endswith("nothing")
    assert ("Rate limits" in pulls, "Retry posts" in pulls) == (True, False)


def test_the_teams_standup_has_each_ticket_once(ask):
    before, _, after = ask("draft the team's standup").partition("**Blocked**")
    assert ("ENG-5 " in before, "ENG-5 " in after) == (False, True)
    assert all(f"/pull/{number})" in after for number in (5, 12, 13))


def test_the_blocker_is_not_the_blocked_ticket(ask):
    answer = ask("who has the one that it's blocked by?", after="@Relay how is ENG-5 going?")
    assert answer.startswith("ENG-5 is blocked by ENG-14.\n\n- ENG-14 “")
    assert ("unassigned" in answer, "Dara" in answer) == (True, False)


def test_a_tickets_parent_is_not_its_children(ask):
    assert ask("which ticket is the parent of ENG-17?").startswith("ENG-17 is part of ENG-15.")


@pytest.mark.parametrize(
    "question", ["who has the one that it's blocked by?", "what's holding it up?"]
)
def test_a_blocker_that_only_a_comment_names_is_said_to_be_that(ask, question):
    assert "Comment" in ask('comment on ENG-4 "this needs ENG-8 first"')
    assert not Approval.objects.exists()
    answer = ask(question, after="@Relay how is ENG-4 going?")
    assert answer.startswith(
        "The tracker has no ticket that ENG-4 is blocked by. Its comments name"
    )
    assert "ENG-8 “" in answer


def test_a_ticket_that_is_not_filed_yet_has_no_key(slack):
    post = slack.say("exports take ages since Monday", user=BEN)
    slack.say("@Relay file a ticket for this", thread=post)
    slack.say("@Relay change the description", thread=post)
    assert slack.replies(post)[-1].text.startswith("The description of the new ticket “")


def test_a_relation_that_is_there_is_told_in_a_sentence(ask):
    assert "already blocked by ENG-14" in ask("mark ENG-5 as blocked by ENG-14")


def test_a_task_goes_to_the_tracker_and_the_list_that_are_named(slack, workspace, settings):
    with FakeClickUp() as clickup:
        point_at(clickup, settings)
        connect(clickup, workspace)
        post = slack.say("@Relay make a clickup task in operations to order a new router")
        if Approval.objects.exists():
            slack.click(slack.replies(post)[-1], "Confirm")
        assert [ticket.team for ticket in clickup.tickets] == [clickup.ops]


def test_fixing_a_ticket_files_no_second_one(slack):
    before = SampleTicket.objects.count()
    slack.click(slack.replies(slack.say("@Relay please fix ENG-1"))[-1], "Approve", user=BEN)
    assert SampleTicket.objects.count() == before
    assert "shop/auth.py" in str(SampleTicket.objects.get(key="ENG-1").record)


def test_a_revert_needs_no_model(ask):
    answer = ask("revert PR 5")
    assert answer.startswith("**Plan for api: Revert PR 5**")
    assert "`shop/coupons.py`" in answer


@pytest.mark.parametrize(
    ("text", "after", "key", "fields"),
    [
        ("relate it to ENG-2", "@Relay show ENG-7", "ENG-7", {"related": ["ENG-2"]}),
        (
            "asign eng-3 to me, set it to in progess",
            "",
            "ENG-3",
            {"assignees": ["Ana"], "status": "In Progress"},
        ),
        (
            "ENG-7 is a wontfix, close it with a comment that browsers do this now",
            "",
            "ENG-7",
            {"status": "Canceled"},
        ),
        (
            "file a ticket: avatars leak user ids. p1, bug, assign to chen",
            "",
            "ENG-21",
            {"title": "avatars leak user ids", "priority": "high", "labels": ["bug"]},
        ),
        (
            "add a task in operations to rotate the certificates, due mar 3, assign bo",
            "",
            "OPS-3",
            {"assignees": ["Bo"], "due": "03-03"},
        ),
    ],
)
def test_a_change_to_a_ticket_is_made_whole(slack, workspace, text, after, key, fields):
    thread = slack.say(after) if after else None
    post = slack.say(f"@Relay {text}", thread=thread)
    if Approval.objects.exists():
        slack.click(slack.replies(thread or post)[-1], "Confirm")
    ticket = SampleStore(workspace.pk).find(key).ticket
    held = {
        "title": ticket.title.lower(),
        "status": ticket.status.name,
        "priority": ticket.priority,
        "assignees": [one.name for one in ticket.assignees],
        "labels": [one.name for one in ticket.labels],
        "related": [one.key for one in ticket.related],
        "due": ticket.due and f"{ticket.due:%m-%d}",
    }
    assert {name: held[name] for name in fields} == fields
