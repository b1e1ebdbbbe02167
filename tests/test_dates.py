from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing import dates

TUESDAY = date(2027, 1, 5)
DAYS = st.dates(date(2020, 1, 1), date(2060, 1, 1))


def jan(day):
    return date(2027, 1, day)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Friday", [jan(8)]),
        ("on fri.", [jan(8)]),
        ("by Thurs", [jan(7)]),
        ("tuesday", [jan(5)]),
        ("next tuesday", [jan(12)]),
        ("next monday", [jan(11)]),
        ("next friday", [jan(8), jan(15)]),
        ("next wednesday", [jan(13), jan(6)]),
        ("tomorrow", [jan(6)]),
        ("in two weeks", [jan(19)]),
        ("the end of the week", [jan(8)]),
        ("end of next month", [date(2027, 2, 28)]),
        ("next week", [jan(11), jan(15)]),
        ("Jan 15th", [jan(15)]),
        ("the 15th of January, 2027", [jan(15)]),
        ("2027/01/12", [jan(12)]),
        ("15.1.2027", [jan(15)]),
        ("the 4th", [date(2027, 2, 4)]),
        ("29 feb", [date(2028, 2, 29)]),
        ("3/4", [date(2027, 3, 4), date(2027, 4, 3)]),
        ("jan 1", [jan(1), date(2028, 1, 1)]),
        ("30 feb", []),
        ("march 2027", []),
        ("5pm", []),
        ("soon", []),
        ("eod friday", [jan(8)]),
        ("EOD", [jan(5)]),
        ("tmrw morning", [jan(6)]),
        ("the day after tomorrow", [jan(7)]),
        ("wednesday next week", [jan(13)]),
        ("a week from friday", [jan(15)]),
        ("3 days from now", [jan(8)]),
        ("in a couple of days", [jan(7)]),
        ("end of march", [date(2027, 3, 31)]),
        ("end of the quarter", [date(2027, 3, 31)]),
        ("early next week", [jan(11)]),
    ],
)
def test_a_day_has_every_reading_that_people_could_mean(words, expected):
    assert dates.days(words, TUESDAY) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("overdue", (None, jan(4))),
        ("this week", (jan(4), jan(10))),
        ("before friday", (None, jan(7))),
        ("by friday", (None, jan(8))),
        ("after jan 2", (jan(3), None)),
        ("today", (jan(5), jan(5))),
        ("in the next 3 days", (jan(5), jan(8))),
        ("last week", (date(2026, 12, 28), jan(3))),
    ],
)
def test_a_filter_spans_days(words, expected):
    assert dates.spans(words, TUESDAY) == [expected]


@given(DAYS, st.integers(-300, 3000))
def test_a_day_that_relay_wrote_reads_back(today, offset):
    day = today + timedelta(offset)

    assert dates.days(dates.written(day), today) == dates.days(str(day), today) == [day]


@given(st.text() | st.text("0123456789 -/.:janfebthpm", max_size=30), DAYS)
def test_any_words_give_few_readings_and_no_error(words, today):
    assert len(dates.days(words, today)) <= 3
    assert len(dates.spans(words, today)) <= 3
