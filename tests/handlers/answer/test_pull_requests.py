import pytest


@pytest.fixture
def red(hosted, origin, ana):
    """The default branch and Ana's pull request both fail, each in its own way."""
    ana.github_login = "Ana-R"
    ana.save()
    hosted.finish(hosted.add_run(), "failure", log="test_reports broke")
    limits = origin.commit({"limits.py": "1"}, branch="ana/limits")
    hosted.add_pull(
        head="ana/limits", number=12, title="ENG-2 Rate limits", user={"login": "ana-r"}
    )
    hosted.finish(hosted.add_run(sha=limits), "failure", log="test_limits broke")
    retry = origin.commit({"retry.py": "1"}, branch="retry")
    asks_ana = {"user": {"login": "bo"}, "requested_reviewers": [{"login": "ana-r"}]}
    hosted.add_pull(head="retry", number=13, title="Retry posts", **asks_ana)
    hosted.finish(hosted.add_run(sha=retry), "success")


@pytest.mark.parametrize("kind", ["ci", "runs"])
@pytest.mark.parametrize("question", ["is our build ok", "did the latest build succeed?"])
def test_a_saved_action_that_passed_does_not_hide_red_ci(ask, chat, red, workspace, question, kind):
    workspace.actions.create(name="restart", kind="build", command=["true"])
    chat.say("run restart", understood={"intent": "run_action", "action": "restart"})
    answer = ask(question, kind)
    assert answer.startswith("**CI is failing** on `main` of `api`")
    assert ("test_reports broke" in answer, "restart" in answer) == (True, False)


@pytest.mark.parametrize(
    "question",
    [
        "what broke CI on my pull request",
        "why is my branch red?",
        "why did the tests fail on my branch",
        "is 12 green?",
        "is ana/limits green?",
        "why is the PR for ENG-2 failing?",
    ],
)
def test_the_default_branchs_failure_never_stands_in_for_another(ask, red, question):
    answer = ask(question, "ci")
    assert ("test_limits broke" in answer, "test_reports" in answer) == (True, False)


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("why is my PR red?", "I don't know your GitHub login."),
        ("is CI green on bo/gone?", "`api` has no branch `bo/gone`."),
        ("why is the PR red?", "Which pull request"),
        ("is PR 99 green?", "I could not look that up in `api`. There is no pull request 99"),
        ("can I ship, is CI green?", "**CI is failing** on `main`"),
    ],
)
def test_what_is_missing_is_said(ask, red, bo, question, opening):
    assert ask(question, "ci", by=bo).startswith(opening)


def test_a_follow_up_stays_with_its_pull_request(ask, red):
    ask("why is PR 12 red?", "ci")
    answer = ask("is it just flaky?", "ci")
    assert (answer.startswith("I can't judge"), "test_limits" in answer) == (True, True)
    assert ask("and 13?", "general").startswith("**CI passed**")


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("which PRs need my review?", [13]),
        ("anything waiting on me to review", [13]),
        ("list my open PRs", [12]),
        ("are my PRs waiting for review?", [12]),
        ("what are Ana's PRs?", [12]),
        ("any PRs about retries?", [13]),
        ("which PRs are red?", [12]),
        ("any green PRs?", [13]),
        ("which PRs are ready to merge?", []),
        ("what's the oldest open PR?", [12]),
        ("show me the open PRs", [12, 13]),
    ],
)
def test_pull_requests_are_narrowed_by_all_that_is_asked(ask, red, question, numbers):
    answer = ask(question, "pulls")
    assert [number for number in (12, 13) if f"/pull/{number}" in answer] == numbers
    assert "can't answer" not in answer


def test_a_pull_request_comes_with_its_files(ask, red):
    assert "It changes `retry.py`." in ask("what's in #13?", "pulls")


def test_my_pull_request_comes_with_what_was_asked_of_it(ask, red, hosted, bo):
    hosted.pulls[0].update(body="Five a minute.", mergeable=False)
    hosted.comment(hosted.pulls[0], "Name this better", path="limits.py", line=1, by="bo")
    assert "bo (limits.py:1): Name this better" in ask("what did Bo say on my PR?", "pulls")
    answer = ask("is my PR approved?", "pulls")
    assert all(part in answer for part in ("Nobody has approved", "conflicts", "Five a minute."))
    assert "conflicts" not in ask("has 13 been approved?", "approvals")
    assert "Retry posts" in ask("has 13 been approved?", "approvals")


def test_who_broke_ci_is_the_commits_since_it_passed(ask, hosted, origin):
    hosted.finish(hosted.add_run(), "success")
    assert ask("who broke the build?", "ci").startswith("**CI passed**")
    origin.commit({"a.py": ""}, message="Tidy up", author="Chen")
    hosted.finish(hosted.add_run(), "failure")
    since, commit = ask("how long has main been red?", "ci").splitlines()[:2]
    assert (since.startswith("CI last passed at"), "Tidy up (Chen" in commit) == (True, True)


@pytest.mark.parametrize("word", ["stale", "password", "worker", "broker"])
def test_a_word_that_resembles_a_neutral_one_still_counts(ask, red, word):
    assert ask(f"any {word} PRs?", "pulls").startswith("I can't answer that")


@pytest.mark.parametrize(
    ("question", "kind", "opening"),
    [
        ("could you tell me if the build is fixed", "ci", "**CI is failing**"),
        ("who opened 13", "tickets", "[\\#13 Retry posts]"),
        ("any PRs failing?", "ci", "**Open pull requests whose CI is failing"),
    ],
)
def test_a_question_that_plainly_names_its_source_gets_it(ask, red, question, kind, opening):
    assert ask(question, kind).startswith(opening)


def test_ci_answers_only_for_what_its_results_name(ask, red):
    assert ask("is test_reports failing?", "ci").startswith("**CI is failing**")
    for question in ("is the nightly job ok?", "is github down?", "did CI fail yesterday?"):
        assert ask(question, "ci").startswith("I can't answer that")


def test_a_missing_log_or_permission_does_not_sink_the_answer(ask, red, hosted, github):
    hosted.logs = dict.fromkeys(hosted.logs)
    github.withheld.add("statuses=read")
    answer = ask("is CI green?", "ci")
    assert all(part in answer for part in ("CI is failing", "No log.", "statuses=read"))
    assert ask("is PR 13 green?", "ci").startswith("**I can't tell**")


def test_without_github_the_answer_says_so(ask, repo):
    assert ask("is CI green?", "ci").endswith("The repo api is not on GitHub.")


@pytest.mark.parametrize(
    ("typed", "saved"),
    [(" @bo-o ", "bo-o"), ("https://github.com/Bo/", "Bo"), ("bo okafor", ""), ("", "")],
)
def test_a_member_gives_their_login_as_they_would_paste_it(client, ana, typed, saved):
    client.force_login(ana.user, backend="django.contrib.auth.backends.ModelBackend")
    assert "Your GitHub login" in client.get("/w/acme/me/").text
    response = client.post("/w/acme/me/github/", {"login": typed})
    ana.refresh_from_db()
    assert (ana.github_login, response.status_code) == (saved, 200 if typed and not saved else 302)


def test_a_standup_says_which_source_it_lacks(ask, red, ana):
    answer = ask("write up my standup", "thread")
    assert "No tracker is connected" in answer
    assert "/pull/12" in answer
    ana.github_login = ""
    ana.save()
    answer = ask("write up my standup", "thread")
    assert ("Pull requests are left out" in answer, "/pull/" in answer) == (True, False)


@pytest.mark.parametrize("question", ["do I have anything to review?", "which PRs need me?"])
def test_i_and_me_mean_the_asker_too(ask, red, question):
    answer = ask(question, "pulls")
    assert ("/pull/13" in answer, "/pull/12" in answer) == (True, False)


@pytest.mark.parametrize("question", ["how long does CI take?", "who runs the pipeline?"])
def test_when_ci_broke_is_no_answer_to_other_questions_about_its_past(ask, red, question):
    assert ask(question, "ci").startswith("I can't answer that")


@pytest.mark.parametrize("question", ["which PR fixed ENG-9?", "is there a PR for ENG-9?"])
def test_a_tickets_pull_request_is_found_after_its_merge(ask, red, hosted, origin, question):
    hosted.merge(hosted.add_pull(head="tz", number=9, title="ENG-9 Zones"), origin.commit({}))
    [line] = ask(question, "pulls").splitlines()[1:]
    assert ("/pull/9" in line, line.endswith(", merged")) == (True, True)
    assert ask("any open PR for ENG-9?", "pulls").startswith("I found no open pull requests")


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("which PRs are approved?", [12]),
        ("any PRs that aren't approved?", [13]),
        ("are my PRs approved?", [12]),
        ("which PRs have I reviewed?", [13]),
        ("which PRs has Ana approved?", []),
        ("any unreviewed PRs?", []),
    ],
)
def test_a_review_that_was_given_is_not_one_that_is_awaited(ask, red, hosted, question, numbers):
    for pull, login, state in [(12, "bo", "APPROVED"), (13, "ana-r", "COMMENTED")]:
        review = {"pull": pull, "user": {"login": login}, "state": state, "body": "Read it."}
        hosted.reviews.append({**review, "html_url": "https://github.test/review"})
    answer = ask(question, "pulls")
    assert [number for number in (12, 13) if f"/pull/{number}" in answer] == numbers
    assert "can't answer" not in answer


def test_the_diff_is_shown_only_to_someone_who_asks_what_changes(ask, red):
    assert "Its diff:\n\n```\nretry.py\n@@" in ask("what does PR 13 change?", "pulls")
    assert "Its diff" not in ask("is PR 13 approved?", "pulls")


@pytest.mark.parametrize(
    ("text", "kind", "said"),
    [
        ("has the coupon codes PR been merged?", "pulls", "is open"),
        ("is the coupon PR green?", "ci", "CI is failing"),
        ("is the vouchers branch passing?", "ci", "CI is failing"),
    ],
)
def test_a_pull_request_can_be_described_by_its_title_or_branch(
    ask, hosted, origin, text, kind, said
):
    origin.commit({"coupons.py": ""}, branch="bo/vouchers")
    hosted.add_pull(head="bo/vouchers", number=71, title="Accept coupon codes")
    hosted.add_pull(head="old", number=70, title="Plan coupon codes", state="closed")
    hosted.finish(hosted.add_run(branch="bo/vouchers"), "failure")
    answer = ask(text, kind)
    assert "#71" in answer and said in answer


def test_a_description_that_fits_two_pull_requests_picks_neither(ask, hosted):
    hosted.add_pull(head="one", number=71, title="Accept coupon codes")
    hosted.add_pull(head="two", number=72, title="Expire coupon codes")
    assert "Which pull request" in ask("is the coupon PR green?", "ci")
