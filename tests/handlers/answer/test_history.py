from datetime import UTC, datetime, timedelta

import pytest

SUBJECTS = {"Start the shop", "Round the tax", "Add helpers", "Try a banner"}


@pytest.fixture
def commits(repo, origin):
    def ago(days):
        return datetime.now(UTC) - timedelta(days=days)

    origin.git("tag", "v1.0", "main")
    rounded = {"shop/checkout.py": "from shop.auth import login\n\n\ndef tax(price):\n    ...\n"}
    taxed = origin.commit(rounded, message="Round the tax", author="Priya Shah", when=ago(9))
    origin.git("tag", "v1.1", "main")
    origin.commit({"a/utils.py": "", "b/utils.py": ""}, message="Add helpers", author="Bob")
    origin.commit({"banner.js": ""}, message="Try a banner", branch="banner")
    return taxed


@pytest.mark.parametrize(
    ("question", "subjects"),
    [
        ("what changed since v1.0?", {"Round the tax", "Add helpers"}),
        ("what changed since 1.1?", {"Add helpers"}),
        ("what changed since the last release?", {"Add helpers"}),
        ("what changed between v1.1 and v1.0?", {"Round the tax"}),
        ("what's on the banner branch?", {"Try a banner"}),
        ("draft release notes for everything since v1.1", {"Add helpers"}),
        ("show the last 2 commits", {"Round the tax", "Add helpers"}),
        ("what did Priya change?", {"Round the tax"}),
        ("show Priya’s latest commits", {"Round the tax"}),
        ("what did Bo change?", set()),
        ("who changed utils.py?", {"Add helpers"}),
        ("who wrote the tax function?", {"Start the shop"}),
        ("what changed in the last 24h?", {"Add helpers"}),
        ("what changed 9 days ago?", {"Round the tax"}),
    ],
)
def test_history_is_narrowed_by_all_that_the_question_names(ask, commits, bo, question, subjects):
    answer = ask(question, "history")
    assert {subject for subject in SUBJECTS if subject in answer} == subjects
    assert "can't answer" not in answer


@pytest.mark.parametrize("name", ["billing.py", "Zed"])
def test_other_commits_never_stand_in_for_a_file_or_person_that_is_not_there(ask, commits, name):
    question = f"what did {name} change?" if name == "Zed" else f"who last changed {name}?"
    assert ask(question, "history") == f"I found no `{name}` in `api`."


def test_words_that_match_no_commit_bring_no_other_commits(ask, commits):
    answer = ask("what changed last semester?", "history")
    assert answer.startswith("I can't answer that: I found nothing for `semester`")
    assert not any(subject in answer for subject in SUBJECTS)


@pytest.mark.parametrize(
    ("question", "kind", "opening"),
    [
        (
            "what's new in v1.1?",
            "deploys",
            "**1 commit in `api` that `v1.1` has and `v1.0` has not",
        ),
        ("what's new in v7.7?", "history", "I found no `v7.7`"),
        ("show me commit 1234abc", "history", "I found no `1234abc`"),
        ("who's the expert on checkout?", "code", "Ana (80%), Priya Shah (20%)"),
        ("what's the newest tag?", "workspace", "**Branches of `api`**"),
        ("who signed up today?", "history", "I can't answer that"),
    ],
)
def test_versions_commits_and_experts_have_their_own_answers(ask, commits, question, kind, opening):
    assert ask(question, kind).startswith(opening)


def test_a_range_is_counted(ask, commits):
    assert ask("what's new since v1.0?", "history").startswith("**2 commits in `api` since `v1.0`")


def test_a_follow_up_keeps_the_period(ask, commits):
    ask("what landed in the last 24h?", "history")
    assert "Add helpers" in ask("did any of those touch utils?", "history")
    answer = ask("did any of them touch checkout?", "history")
    assert answer.startswith("No commits to `shop/checkout.py` in `api` in the last 24 hours.")


@pytest.fixture
def story(repo, origin):
    def commit(days, content, message, author="Ana"):
        when = datetime.now(UTC) - timedelta(days=days)
        origin.commit({"shop/hashing.py": content}, message=message, when=when, author=author)
        return f"{when:%F}"

    commit(30, "md5()\nrow_lock()\n", "Hash passwords")
    switched = commit(20, "scrypt()\nrow_lock()\n", "Use a stronger hash", "Priya")
    commit(10, "scrypt()\n", "Simplify saving\n\nLocks deadlocked on MySQL.")
    commit(5, "scrypt()\nscrypt()\nsalt()\n", "Hash twice", "Priya")
    return switched


def test_when_something_came_in_is_found_in_the_diffs(ask, story):
    best = ask("when did we move to scrypt", "history").splitlines()[1]
    assert best.endswith(f"Use a stronger hash (Priya, {story})")


def test_why_something_went_is_the_commits_own_reason(ask, story):
    assert "Locks deadlocked on MySQL." in ask("why did we drop row_lock?", "history")
    assert ask("why did we drop kafka?", "history").startswith(
        "No commit in `api` mentions `kafka`"
    )


def test_what_was_never_dropped_is_said_to_be_there(ask, story):
    assert ask("why did we drop scrypt?", "history").startswith(
        "`scrypt` is still in `shop/hashing.py`."
    )


def test_a_files_bare_name_is_the_whole_file_and_why_goes_on_from_it(ask, story):
    assert "Hash twice" in ask("when was hashing last changed?", "history").splitlines()[1]
    commit, _, reason = ask("why?", "code").splitlines()[1:4]
    assert ("Hash twice" in commit, reason) == (True, "Its message gives no further reason.")


def test_history_is_no_way_to_guess_a_secret_file(ask, story):
    assert ask("when did we add hunter2?", "history").startswith("No commit")


def test_who_knows_some_code_goes_by_blame(ask, story):
    assert ask("who knows the most about scrypt hashing?", "history").startswith("Priya (100%)")


def test_one_commit_comes_with_its_files(ask, commits):
    assert ask(f"what changed in {commits[:12]}?", "history").endswith(
        "It changed `shop/checkout.py`."
    )


def test_the_latest_release_is_the_newest_tag(ask, commits):
    assert ask("what is the latest release?", "workspace").endswith("newest first: `v1.1`, `v1.0`")


def test_ci_is_looked_up_on_the_branch_that_was_named(ask, commits, hosted, origin):
    hosted.finish(hosted.add_run(sha=origin.git("rev-parse", "banner")), "failure", log="Boom")
    assert ("Boom" in ask("is CI green on banner?", "ci"), "Boom" in ask("is CI green?", "ci")) == (
        True,
        False,
    )


def test_tickets_are_no_answer_to_what_was_merged(ask, commits, tracker):
    assert "Tickets updated" in ask("what happened in the last 30 days?", "history")
    assert "Tickets updated" not in ask("what got merged in the last 30 days?", "history")


def test_a_list_of_commits_is_not_passed_off_as_release_notes(ask, commits):
    answer = ask("write the release notes for v1.1", "history")
    assert answer.startswith("I can't write that without Claude.")
    assert "Round the tax" in answer


def test_words_that_are_a_files_path_mean_all_of_it(ask, repo, origin):
    origin.commit({"mail/transport.py": "def send_mail(): ...\n\n\n"}, message="Send mail")
    origin.commit({"mail/transport.py": "def send_mail(): ...\n\n\nX = 1\n"}, message="Add X")
    for question in ("who last edited the mail transport?", "what did they change?"):
        assert "Add X" in ask(question, "history").splitlines()[1]
