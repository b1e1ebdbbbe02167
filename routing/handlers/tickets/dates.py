"""Days as people write them. Each function returns every reading, so that doubt can be seen."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

Span = tuple[date | None, date | None]

LONGEST = 60
DAY = timedelta(1)
FRIDAY = 4
JUST_PASSED = timedelta(14)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_OFFSETS = {"yesterday": -1, "tomorrow": 1, "tmr": 1, "tmrw": 1} | dict.fromkeys(
    ("today", "tonight", "eod", "end of day"), 0
)
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4}
_IN = re.compile(rf"in (\d{{1,3}}|{'|'.join(_COUNTS)}) (day|week|month)s?")
_PERIOD = re.compile(r"(end of )?(this |next )?(week|month)")
_NUMERIC = re.compile(r"\d{1,2}[-/.]\d{1,2}(?:[-/.]\d{2,4})?")
_LEAP_YEARS = (
    datetime.combine(date(2096, 1, 1), time()),
    datetime.combine(date(2092, 3, 2), time()),
)


def days(words: str, today: date) -> list[date]:
    """The days that a due date could mean. A week or a month is several."""
    text = _tidy(words).removeprefix("by ")
    if text in _OFFSETS:
        return [today + DAY * _OFFSETS[text]]
    if later := _IN.fullmatch(text):
        count = _COUNTS.get(later[1]) or int(later[1])
        units = {"day": relativedelta(days=1), "week": relativedelta(weeks=1)}
        return [today + units.get(later[2], relativedelta(months=1)) * count]
    if period := _PERIOD.fullmatch(text):
        first, last = _period(period, today)
        if period[3] == "week":
            friday = first + DAY * FRIDAY
            last = friday if friday >= today else last
        return [last] if period[1] else sorted({max(first, today), last})
    # On 2 January, "31 December" may well be the day that has just gone.
    starts = (today, today - JUST_PASSED)
    dated = {day for start in starts for day in _dates(text, earliest=start, today=today)}
    return weekdays(text, today) or sorted(dated)


def spans(words: str, today: date) -> list[Span]:
    """The first and last days that a filter could mean."""
    text = _tidy(words)
    if text in ("overdue", "late", "past due"):
        return [(None, today - DAY)]
    relation, _, rest = text.partition(" ")
    if relation not in ("before", "by", "until", "after"):
        relation, rest = "on", text
    if (period := _PERIOD.fullmatch(rest)) and not period[1]:
        found = [_period(period, today)]
    else:  # A filter may well look back.
        dated = _dates(rest, earliest=today - relativedelta(months=6), today=today)
        found = [(day, day) for day in dated or days(rest, today)]
    match relation:
        case "before":
            return [(None, first - DAY) for first, _ in found]
        case "after":
            return [(last + DAY, None) for _, last in found]
        case "on":
            return list(found)
    return [(None, last) for _, last in found]


def written(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


def _tidy(words: str) -> str:
    kept = (
        word for word in words.casefold().strip(" .!?\"'“”").split() if word not in ("the", "on")
    )
    text = " ".join(kept).removeprefix("due ")
    return {"eow": "end of week", "eom": "end of month"}.get(text, text)


def _period(period: re.Match[str], today: date) -> tuple[date, date]:
    if period[3] == "week":
        first, length = today - DAY * today.weekday(), relativedelta(weeks=1)
    else:
        first, length = today.replace(day=1), relativedelta(months=1)
    if period[2] == "next ":
        first += length
    return first, first + length - DAY


def weekdays(words: str, today: date) -> list[date]:
    which, _, name = _tidy(words).rpartition(" ")
    numbers = [n for n, day in enumerate(_WEEKDAYS) if len(name) >= 3 and day.startswith(name)]
    if not numbers or which not in ("", "this", "next"):
        return []
    coming = today + DAY * ((numbers[0] - today.weekday()) % 7)
    if which != "next" or numbers[0] < today.weekday():
        return [coming]
    # On a Tuesday, people disagree about which day "next Friday" is.
    return [day for day in (coming, coming + DAY * 7) if day != today]


def _dates(text: str, *, earliest: date, today: date) -> list[date]:
    if len(text) > LONGEST or text.startswith("in ") or not re.search(r"\d", text):
        return []
    found = set()
    for day_first in (False, True) if _NUMERIC.fullmatch(text) else (False,):
        with suppress(ValueError, ArithmeticError, StopIteration):
            # Whatever comes out the same under two defaults was written.
            one, other = (
                parser.parse(text, default=default, dayfirst=day_first, ignoretz=True).date()
                for default in _LEAP_YEARS
            )
            if one == other:
                found.add(one)
            elif one.day == other.day and one.year != other.year:
                month = one.month if one.month == other.month else None
                found.add(_next(one.day, month, earliest if month else today))
    return sorted(day for day in found if abs(day.year - today.year) < 50)


def _next(day: int, month: int | None, earliest: date) -> date:
    candidates = (earliest + DAY * offset for offset in range(366 * 4))
    return next(one for one in candidates if one.day == day and month in (None, one.month))
