from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing import dates
from routing.handlers.answer import topics
from routing.understand.types import QuestionKind

NOW = datetime(2027, 1, 6, 9, 30, tzinfo=ZoneInfo("Asia/Tokyo"))  # A Wednesday.
QUESTIONS = {
    QuestionKind.CODE: [
        "where is the approval queue implemented?",
        "how does the build work?",
        "what does checkout_total do?",
        "how do we check for pull requests?",
        "where is the password changed?",
        "is there any code that needs approval from a manager?",
        "do we have tests for failed checks?",
        "why does the pipeline fail on empty carts?",
        "what happens when the password is changed?",
    ],
    QuestionKind.HISTORY: [
        "What changed today?",
        "@Relay tell @Ana what’s changed in api since Monday",
        "whats new in web",
        "show the latest commits",
        "who last touched auth.py?",
        "what did we ship this week?",
    ],
    QuestionKind.APPROVALS: [
        "what's waiting for approval?",
        "any pending approvals",
        "what is pending?",
    ],
    QuestionKind.RUNS: [
        "did the build pass?",
        "recent runs",
        "when did we last deploy?",
        "build status",
    ],
    QuestionKind.CI: ["why is CI red on PR 412?", "is CI green?"],
    QuestionKind.PULLS: [
        "any open PRs?",
        "what's the state of pull request 3",
        "why is #412 failing?",
    ],
    QuestionKind.WORKSPACE: [
        "what branches are there?",
        "what's the latest release?",
        "@Relay status",
    ],
}


@pytest.mark.parametrize("topic", QUESTIONS)
def test_questions_are_sorted_by_topic(topic):
    assert [question for question in QUESTIONS[topic] if topics.of(question) is not topic] == []


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("TODAY", "01-06 00:00", None),
        ("yesterday’s commits", "01-05 00:00", "01-06 00:00"),
        ("since yesterday", "01-05 00:00", None),
        ("this week", "01-04 00:00", None),
        ("last week", "12-28 00:00", "01-04 00:00"),
        ("in the last week", "12-30 09:30", None),
        ("in the past 3 days", "01-03 09:30", None),
        ("on friday", "01-01 00:00", "01-02 00:00"),
        ("since Dec 20th", "12-20 00:00", None),
        ("since 2026/12/20", "12-20 00:00", None),
        ("in the last 48h", "01-04 09:30", None),
        ("two days ago", "01-04 00:00", "01-05 00:00"),
        ("over the weekend", "01-02 00:00", "01-04 00:00"),
        ("in December", "12-01 00:00", "01-01 00:00"),
        ("between Monday and Tuesday", "01-04 00:00", "01-06 00:00"),
        ("from Tuesday to Friday", "12-29 00:00", "01-02 00:00"),
        ("on 4 January", "01-04 00:00", "01-05 00:00"),
    ],
)
def test_a_period_is_read_in_the_authors_time_zone(words, since, until):
    period = dates.past_period(f"what changed {words}?", now=NOW)
    assert f"{period.since:%m-%d %R}" == since
    assert (period.until and f"{period.until:%m-%d %R}") == until
    assert period.since.tzinfo == NOW.tzinfo
    assert period.since < NOW


WORDS = ["since", "last", "the", "0", "999", "feb", "30", "2027-13-45", "month", "monday", "days"]
WORDS += ["from", "to", "ago", "in", "december", "weekend", "today"]


@given(st.lists(st.sampled_from(WORDS), max_size=6))
def test_a_period_never_ends_before_it_begins(words):
    period = dates.past_period(" ".join(words), now=NOW)
    assert period is None or period.until is None or period.since < period.until
