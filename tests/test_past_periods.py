from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing import dates

NOW = datetime(2027, 1, 6, 9, 30, tzinfo=ZoneInfo("Asia/Tokyo"))  # A Wednesday.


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
