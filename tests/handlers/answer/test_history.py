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
    answer = ask(question)
    assert {subject for subject in SUBJECTS if subject in answer} == subjects
    assert "could not narrow" not in answer


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("who last changed billing.py?", "billing.py"),
        ("what did Zed change?", "Zed"),
        ("what changed last semester?", "semester"),
    ],
)
def test_what_could_not_narrow_it_is_said_first(ask, commits, question, word):
    assert ask(question).startswith(f"I could not narrow this by `{word}`.")


def test_one_commit_comes_with_its_files(ask, commits):
    assert ask(f"what changed in {commits[:12]}?").endswith("It changed `shop/checkout.py`.")


def test_the_latest_release_is_the_newest_tag(ask, commits):
    assert ask("what is the latest release?").endswith("newest first: `v1.1`, `v1.0`")


def test_ci_is_looked_up_on_the_branch_that_was_named(ask, commits, hosted, origin):
    hosted.finish(hosted.add_run(sha=origin.git("rev-parse", "banner")), "failure", log="Boom")
    assert ("Boom" in ask("is CI green on banner?"), "Boom" in ask("is CI green?")) == (True, False)
