from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing.handlers.waits import events, times
from routing.handlers.waits.events import Event

BERLIN = ZoneInfo("Europe/Berlin")
THURSDAY = datetime(2027, 3, 25, 11, 10, tzinfo=BERLIN)  # The clocks go forward on Sunday.


@pytest.mark.parametrize(
    ("words", "moment"),
    [
        ("at 5", "25 17:00 CET"),
        ("at 4.30PM", "25 16:30 CET"),
        ("at 9", "26 09:00 CET"),
        ("at 06:15", "26 06:15 CET"),
        ("not before 14:00 UTC", "25 15:00 CET"),
        ("on Friday", "26 09:00 CET"),
        ("thursday 9am", "01 09:00 CEST"),
        ("this thursday 9am", "25 09:00 CET"),
        ("after lunch, say 1:30pm", "25 13:30 CET"),
        ("tomorrow afternoon", "26 14:00 CET"),
        ("first thing tmrw", "26 09:00 CET"),
        ("tonight at 11", "25 23:00 CET"),
        ("at midnight", "26 00:00 CET"),
        ("end of day", "25 17:00 CET"),
        ("in half an hour", "25 11:40 CET"),
        ("wait 1h 20 mins and then", "25 12:30 CET"),
        ("in two days", "27 11:10 CET"),
        ("the day after tomorrow at noon", "27 12:00 CET"),
        ("for monday 8am", "29 08:00 CEST"),
        ("sunday at 02:30", "28 03:30 CEST"),
        ("in 72 hours", "28 12:10 CEST"),
        ("on 30 March at 7pm", "30 19:00 CEST"),
    ],
)
def test_a_time_is_read_in_the_authors_zone(words, moment):
    assert f"{times.moments(words, THURSDAY)[0]:%d %H:%M %Z}" == moment


@pytest.mark.parametrize(
    "words", ["later", "at 5pm PST", "after the standup", "at 25:00", "friday if Bo agrees", ""]
)
def test_words_that_are_not_all_read_are_no_time(words):
    assert times.moments(words, THURSDAY) == []


@given(st.datetimes(datetime(2027, 1, 1), datetime(2028, 1, 1)), st.integers(1, 9000))  # noqa: DTZ001
def test_a_delay_is_that_long_whatever_the_clocks_do(start, minutes):
    now = start.replace(tzinfo=UTC)
    (moment,) = times.moments(f"in {minutes} minutes", now.astimezone(BERLIN))
    assert moment.astimezone(UTC) - now == timedelta(minutes=minutes)


@pytest.mark.parametrize(
    ("words", "after_a_run", "event"),
    [
        ("if they pass", True, Event("run")),
        ("when that’s done", True, Event("run")),
        ("if they pass", False, None),
        ("once CI passes", True, Event("checks")),
        ("when main is green", False, Event("checks", branch="main")),
        ("once the checks on fix/Login-2 pass", False, Event("checks", branch="fix/Login-2")),
        ("when CI is green on web #7", False, Event("checks", pull=7, about_a_pull=True)),
        ("once 412 lands", False, Event("merge", pull=412, about_a_pull=True)),
        ("after https://github.com/a/b/pull/9 merges", False, Event("merge", "a/b", 9, "", True)),
        ("on merge of web#7", False, Event("merge", pull=7, about_a_pull=True)),
        ("the moment PR 7 will be merged", False, Event("merge", pull=7, about_a_pull=True)),
        ("if it builds", True, Event("run")),
        ("provided nothing breaks", True, Event("run")),
        ("if the tests don't fail", True, Event("run")),
        ("if the tests fail", True, None),
        ("if anything breaks", True, None),
        ("if CI isn't green", False, None),
        ("unless it passes", True, None),
        ("once Bo is done", True, None),
        ("if the lag comes back", True, None),
        ("once CI passes and PR 3 is merged", False, None),
    ],
)
def test_an_event_is_one_of_three_or_none(words, after_a_run, event):
    assert events.read(words, names=["web", "ship"], after_a_run=after_a_run) == event


def test_it_is_the_pull_request_that_was_just_named():
    event = events.read("once it passes", names=[], after_a_run=False, after_a_pull=True)

    assert event == Event("checks", about_a_pull=True)


@pytest.mark.parametrize(
    ("words", "when", "is_a_remark"),
    [
        ("at 7pm when the office is empty", "at 7pm", True),
        ("tomorrow morning, before people log in", "tomorrow morning,", True),
        ("when things are calm at 22:00", "at 22:00", True),
        ("at 7pm if Bo agrees", "at 7pm", False),
        ("on friday when Bo is back", "on friday", False),
        ("before the demo at 3", "at 3", False),
        ("at 7pm after the launch on monday", "at 7pm", False),
        ("two hours after the launch", "", False),
        ("the night before the launch", "", False),
        ("at 5pm PST when it is calm", "", False),
    ],
)
def test_a_clause_beside_a_time_is_set_apart(words, when, is_a_remark):
    found, rest = times.split(words, THURSDAY)
    assert (found, times.is_a_remark(words, found, rest)) == (when, is_a_remark)
