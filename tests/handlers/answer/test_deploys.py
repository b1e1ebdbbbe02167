import pytest


def test_staging_never_stands_in_for_production(ask, deploy):
    deploy("staging")
    answer = ask("when did we last deploy to prod, and who ran it?", "deploys")
    assert answer.startswith("I have no record of a finished deploy to production.")
    assert "staging" not in answer.lower()
    assert "deploy to qa." in ask("what's on qa?", "deploys")


def test_what_is_on_an_environment_is_its_last_good_deploy(ask, deploy, origin):
    live = deploy("production").commit
    later = origin.commit({"a.py": ""})
    deploy("staging")
    deploy("production", "ship")
    first, failed, source = ask("what's running in prod?", "deploys").split("\n\n")
    assert first.startswith(f"**Production** of `api` got `{live[:7]}`.")
    assert "asked for by Bo just now" in first
    assert (f"was to get `{later[:7]}`" in failed, "failed" in failed) == (True, True)
    assert source == "I know only of the deploys that I ran myself."
    assert ask("who deployed last?", "deploys").startswith("**Staging**")
    assert ask("and what about live?", "general").startswith("**Production**")


def test_a_rollbacks_own_commit_is_not_given_as_deployed(ask, deploy):
    commit = deploy("production").commit
    deploy("production", "rollback")
    answer = ask("what's on prod?", "deploys")
    assert ("rolled back to a commit that I don't know" in answer, commit[:7] in answer) == (
        True,
        False,
    )
    assert ask("is ENG-9 on prod?", "deploys").startswith("I can't tell whether")


@pytest.mark.parametrize("change", ["ENG-9", "PR 41", "{commit}"])
def test_whether_a_change_is_out_goes_by_the_deployed_commit(ask, deploy, origin, change):
    origin.commit({"a.py": ""}, message="ENG-90 Something else (#410)")
    deploy("production")
    commit = origin.commit({"b.py": ""}, message="ENG-9 Fix the clock (#41)")
    question = f"is {change.format(commit=commit)} in prod yet?"
    assert ask(question, "deploys").startswith("**No.**")
    deploy("production")
    assert ask(question, "deploys").startswith("**Yes.**")
    assert ask("has ENG-7 reached prod?", "deploys").startswith(
        "I found no merged commit for ENG-7"
    )


def test_what_would_go_out_is_what_the_environment_lacks(ask, deploy, origin):
    deploy("production")
    origin.commit({"a.py": ""}, message="Add coupons")
    deploy("staging")
    answer = ask("what would go out if we shipped to prod?", "deploys")
    assert answer.startswith("**Production** of `api` lacks 1 commit of `main`:")
    assert "Add coupons" in answer
    assert "is up to date with `main`" in ask("is staging up to date with main", "deploys")


def test_what_went_out_lately_is_deploys_and_then_commits(ask, deploy, origin):
    origin.commit({"a.py": ""}, message="Add coupons")
    answer = ask("what went out in the past 2 days", "deploys")
    assert (answer.startswith("I ran no deploy"), "Add coupons" in answer) == (True, True)
    deploy("canary")
    assert "**Canary**" in ask("what went out today", "deploys")


def test_a_deploy_that_waits_for_approval_is_its_status(ask, deploy, workspace):
    deploy("staging")
    workspace.actions.update(needs_approval=True)
    deploy("production")
    assert ask("how is the deploy going?", "deploys").startswith("**Waiting for approval**")
    assert "Waiting" not in ask("what's on staging?", "deploys")


def test_a_private_deploy_is_neither_described_nor_passed_over(ask, deploy, origin):
    old = deploy("production").commit
    new = origin.commit({"a.py": ""})
    deploy("production", private=True)
    answer = ask("what's on prod?", "deploys")
    assert ("in private" in answer, old[:7] in answer, new[:7] in answer) == (True, False, False)


def test_runs_are_narrowed_by_what_the_question_names(ask, deploy):
    deploy("staging")
    deploy("production", "ship")
    assert "ship" not in ask("how did the staging runs go?", "runs")
    assert "deploy" not in ask("which runs failed?", "runs")
    assert ask("did my runs finish?", "runs") == "I have no runs for Ana to show."


def test_the_runs_page_shows_what_is_deployed(deploy, client, chen):
    commit = deploy("production").commit
    deploy("staging", private=True)
    client.force_login(chen.user, backend="django.contrib.auth.backends.ModelBackend")
    deployed = client.get("/w/acme/runs/").text.partition("All runs")[0]
    assert all(part in deployed for part in ("production of api", commit[:12], "in private"))
    assert "staging" not in deployed


def test_a_change_can_be_described_by_its_commits_words(ask, deploy, origin):
    deploy("production")
    origin.commit({"b.py": ""}, message="Fix the timezone of logs")
    assert ask("is the timezone fix on prod?", "deploys").startswith("**No.**")


def test_a_person_or_a_short_name_narrows_it(ask, deploy):
    deploy("staging")
    assert ask("did I deploy today?", "deploys").startswith("I ran no deploy for Ana today.")
    assert "Staging" in ask("what did Bo deploy?", "deploys")
    assert ask("last prod deploy?", "runs") == "I have no runs of deploy with production to show."


@pytest.mark.parametrize("kind", ["deploys", "runs", "ci", "pulls", "history"])
def test_a_word_that_cannot_be_used_leaves_the_question_unanswered(ask, deploy, hosted, kind):
    deploy("staging")
    answer = ask("what's the latest for Frankfurt?", kind)
    assert answer.startswith("I can't answer that: I found nothing for `Frankfurt` in ")
    assert "\n" not in answer


@pytest.mark.parametrize(
    "question",
    [
        "whats on staging? the customer demo is at three",
        "customer demo at three, what's on staging",
        "what's on staging because marketing wants screenshots",
        "waht is deplyoed on staging lol",
    ],
)
def test_background_and_slips_do_not_stop_an_answer(ask, deploy, question):
    deploy("staging")
    assert ask(question, "deploys").startswith("**Staging** of `api` got")


@pytest.mark.parametrize(
    "question", ["in Frankfurt, what's on staging?", "what was on staging before the outage?"]
)
def test_a_condition_is_not_taken_for_background(ask, deploy, question):
    deploy("staging")
    assert ask(question, "deploys").startswith("I can't answer that")


def test_a_stray_word_in_a_commit_is_no_reason_to_say_yes(ask, deploy, origin):
    origin.commit({"a.py": ""}, message="Keep the same branch healthy on holiday")
    deploy("production")
    for question in ("is my branch on prod?", "is prod on the same commit?", "is prod on holiday"):
        assert "Yes" not in ask(question, "deploys")


def test_a_branch_a_version_or_the_askers_pull_request_is_a_change(
    ask, deploy, hosted, origin, ana
):
    ana.github_login = "ana"
    ana.save()
    origin.git("tag", "v1.0", "main")
    deploy("production")
    hosted.merge(hosted.add_pull(head="ana/tax", number=7), origin.commit({"a.py": ""}))
    origin.git("branch", "ana/tax", "main")
    assert ask("is 1.0 on prod?", "deploys").startswith("**Yes.**")
    assert ask("is ana/tax on prod?", "deploys").startswith("**No.**")
    assert "lacks this for \\#7" in ask("is my change on prod?", "deploys")


def test_a_deploy_is_not_given_as_a_rollback(ask, deploy):
    deploy("production")
    assert ask("when did we last roll back?", "deploys").startswith("I ran no rollback.")
    deploy("staging", "rollback")
    assert ask("any rollbacks?", "deploys").startswith("**Rollbacks (1)**\n- **Staging**")


def test_two_environments_are_compared_with_each_other(ask, deploy, origin):
    deploy("production")
    origin.commit({"a.py": ""}, message="Add coupons")
    deploy("staging")
    origin.commit({"b.py": ""}, message="Add gift cards")
    answer = ask("what's the diff between staging and prod?", "deploys")
    assert "**Production** of `api` lacks 1 commit of staging:" in answer
    assert ("Add coupons" in answer, "gift cards" in answer) == (True, False)


def test_a_finished_deploy_is_not_one_under_way(ask, deploy):
    deploy("production")
    assert ask("is anyone deploying?", "deploys").startswith("No deploy is under way.")


def test_a_rollback_is_not_the_last_deploy(ask, deploy):
    question = "who did the last prod deploy?"
    deploy("production", "rollback")
    assert ask(question, "deploys").startswith("I have no record of a finished deploy to prod")
    deploy("production")
    deploy("production", "rollback")
    last, now = ask(question, "deploys").split("\n\n")[:2]
    assert (" got " in last, " was rolled back " in now) == (True, True)


def test_a_named_change_does_not_excuse_other_words(ask, deploy, origin):
    origin.commit({"a.py": ""}, message="ENG-9 Fix zones")
    deploy("production")
    assert ask("is the ENG-9 timezone fix live on prod?", "deploys").startswith("**Yes.**")
    assert ask("was ENG-9 on prod before the outage?", "deploys").startswith("I can't answer")


@pytest.mark.parametrize("kind", ["deploys", "history"])
def test_a_release_is_not_answered_for_by_production(ask, deploy, origin, kind):
    origin.commit({"a.py": ""}, message="ENG-8 Round once")
    origin.git("tag", "v1.0", "main")
    origin.commit({"b.py": ""}, message="ENG-9 Fix zones (#41)")
    deploy("production")
    assert ask("did ENG-8 make it into 1.0?", kind).startswith("**Yes.** `v1.0` of `api` has")
    assert ask("is 41 in v1.0", kind).startswith("**No.** `v1.0` of `api` lacks")
    assert ask("is ENG-9 in v3.0?", kind) == "I found no `v3.0` in `api`."


def test_a_follow_up_keeps_the_change_that_was_described(ask, deploy, origin):
    deploy("production")
    origin.commit({"a.py": ""}, message="Add a rate limit")
    deploy("staging")
    assert ask("is the rate limit change on staging?", "deploys").startswith("**Yes.**")
    assert ask("what about prod?", "deploys").startswith("**No.**")
    assert "lacks 1 commit of `main`" in ask("does prod have what's on main?", "deploys")
    assert "lacks" not in ask("who deployed main to prod?", "deploys")


def test_a_ticket_that_only_its_pull_request_names_is_found(ask, deploy, hosted, origin):
    deploy("production")
    merged = origin.commit({"a.py": ""}, message="Round once")
    hosted.merge(hosted.add_pull(head="eng-4-rounding"), merged)
    deploy("staging")
    assert ask("is ENG-4 on staging?", "deploys").startswith("**Yes.**")
    assert ask("is ENG-4 on prod?", "deploys").startswith("**No.**")


def test_an_identifier_with_no_word_of_deploys_is_sought_in_the_code(ask, deploy, origin):
    origin.commit({"mail.py": "def send_digest():\n    pass\n"})
    deploy("production")
    assert "mail.py" in ask("where is send_digest used", "deploys")
    assert "mail.py" not in ask("is send_digest in prod", "deploys")


def test_where_the_deployed_commit_is_unknown_a_merged_change_is_still_named(ask, deploy, origin):
    origin.commit({"b.py": ""}, message="ENG-9 Fix the clock")
    deploy("production", "rollback")
    opening, commit = ask("is ENG-9 on prod?", "deploys").splitlines()[:2]
    assert opening.startswith("I can't tell whether") and opening.endswith(
        "`main` has this for it:"
    )
    assert "Fix the clock" in commit


def test_of_many_waiting_deploys_the_newest_are_listed_and_the_rest_counted(ask, chat, workspace):
    version = {"name": "version", "pattern": r"\d+"}
    workspace.actions.create(name="deploy", kind="ship", command=["true"], parameters=[version])
    for number in map(str, range(12)):
        asked = {"intent": "run_action", "action": "deploy", "parameters": {"version": number}}
        chat.say(f"deploy {number}", understood=asked)
    answer = ask("what's the status of the deploy?", "deploys")
    assert ("(version 11)" in answer, "- and 2 more" in answer) == (True, True)
