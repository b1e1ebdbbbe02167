"""Dates as people write them. Weeks begin on Monday.

`days` and `spans` look ahead, for due dates, and give every reading so that doubt can be seen.
`past_period` looks back, for history. `length` reads an amount of time.
"""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

Span = tuple[date | None, date | None]

MAX_DATE_LENGTH = 60
DAY = timedelta(1)
FRIDAY, SATURDAY = 4, 5
JUST_PASSED = timedelta(14)

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = tuple(name.lower() for name in calendar.month_name[1:])
UNITS = {
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
COUNTS = {name: n for n, name in enumerate(_NUMBERS, 1)} | {
    **dict.fromkeys(("a couple of", "a couple", "couple of", "couple"), 2),
    **dict.fromkeys(("a few", "few"), 3),
    **dict.fromkeys(("a", "an", "another"), 1),
}
OFFSETS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}
_SHORT = {
    "eod": "end of day",
    "cob": "end of day",
    "eow": "end of week",
    "eom": "end of month",
    "eoq": "end of quarter",
    "eoy": "end of year",
    **dict.fromkeys(("tmr", "tmrw", "tmw", "tomorow", "tommorow", "tommorrow"), "tomorrow"),
    **dict.fromkeys(("wk", "wks"), "week"),
    "weds": "wednesday",
}

_COUNT = rf"\d{{1,3}}|{'|'.join(COUNTS)}"
_LENGTH = rf"(?:(?P<count>{_COUNT}) ?)?(?:more )?(?P<unit>{'|'.join(UNITS)})s?\b"
_CALENDAR = re.compile(
    r"(?P<edge>(?:end|start|beginning) of |early |late )?(?P<which>this |next |last )?"
    rf"(?P<unit>week|month|quarter|year|{'|'.join(MONTHS)})"
)
_MONTH = rf"(?:{'|'.join(name[:3] for name in MONTHS)})[a-z]*\.?"
_DAY_NUMBER = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?"
    rf"|(?:{_MONTH} {_DAY_NUMBER}|{_DAY_NUMBER} {_MONTH})(?:,? \d{{4}})?"
)
_NUMERIC = re.compile(r"\d{1,2}[-/.]\d{1,2}(?:[-/.]\d{2,4})?")
_TIME_OF_DAY = re.compile(
    r"\b(?:end of day|morning|afternoon|evening|night|noon|(?:at )?\d\d?(?::\d\d)? ?[ap]m)\b"
)
# The words that periods are made of.
WORD = re.compile(
    rf"(?:{'|'.join([*WEEKDAYS, *MONTHS, *UNITS, *COUNTS, *OFFSETS])}|weekend)s?|{_DAY_NUMBER}"
    rf"|{'|'.join(name[:3] for name in MONTHS)}|\d{{4}}|\d+(?:h|hrs?|d)|last|past|since|ago"
    r"|morning|afternoon|until",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Period:
    words: str  # To end a sentence with.
    since: datetime
    until: datetime | None = None


def written(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


def length(words: str) -> relativedelta | None:
    """The first amount of time in the words: "two weeks", "3d"."""
    found = re.search(rf"\b{_LENGTH}", _spelled_out(words))
    return _length(found) if found else None


def days(words: str, today: date) -> list[date]:
    """The days that a due date could mean. A week or a month is its first and last."""
    text = re.sub(r"^(?:by|until|till|to|for) ", "", _tidy(words))
    if len(text) > MAX_DATE_LENGTH:
        return []
    if text in OFFSETS:
        return [today + DAY * OFFSETS[text]]
    ahead = re.fullmatch(rf"(?:in |within |\+)?{_LENGTH}(?: time| out| from (?P<start>.+))?", text)
    if ahead and ahead["count"]:
        starts = [today] if ahead["start"] in (None, "now") else days(ahead["start"], today)
        return [start + _whole_days(_length(ahead)) for start in starts]
    if period := _CALENDAR.fullmatch(text):
        first, last = _calendar_period(period, today)
        if period["unit"] == "week" and (friday := first + DAY * FRIDAY) >= today:
            last = friday
        if period["edge"]:
            return [last if period["edge"].startswith(("end", "late")) else max(first, today)]
        return sorted({max(first, today), last})
    # On 2 January, "31 December" may well be the day that has just gone.
    starts = [today, today - JUST_PASSED]
    dated = {day for start in starts for day in _dates(text, earliest=start, today=today)}
    return weekdays(text, today) or sorted(dated)


def weekdays(words: str, today: date) -> list[date]:
    found = re.fullmatch(
        r"(this |next |(?:this )?coming )?(next week )?([a-z]{3,})(?: (?:of )?(this|next) week)?",
        _tidy(words),
    )
    numbers = [n for n, day in enumerate(WEEKDAYS) if found and day.startswith(found[3])]
    if not (found and numbers):
        return []
    if found[2] or found[4] == "next":
        return [today + DAY * (7 - today.weekday() + numbers[0])]
    coming = today + DAY * ((numbers[0] - today.weekday()) % 7)
    if found[1] != "next " or numbers[0] < today.weekday():
        return [coming]
    # On a Tuesday, people disagree about which day "next Friday" is.
    days = [day for day in (coming, coming + DAY * 7) if day != today]
    return days[::-1] if coming == today + DAY else days  # The likelier first.


def spans(words: str, today: date) -> list[Span]:
    """The first and last days that a filter on due dates could mean."""
    text = _tidy(words)
    if text in ("overdue", "late", "past due"):
        return [(None, today - DAY)]
    if text == "soon":
        return [(today, today + DAY * 7)]
    if ahead := re.fullmatch(rf"(?:(?:in|within|over) (?:next|coming) |within ){_LENGTH}", text):
        return [(today, today + _whole_days(_length(ahead)))]
    if (ahead := re.fullmatch(rf"(?:next|coming) {_LENGTH}", text)) and ahead["count"]:
        return [(today, today + _whole_days(_length(ahead)))]
    relation, _, rest = text.partition(" ")
    if relation not in ("before", "by", "until", "after"):
        relation, rest = "on", text
    if (period := _CALENDAR.fullmatch(rest.removeprefix("in "))) and not period["edge"]:
        found = [_calendar_period(period, today)]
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


def past_period(text: str, *, now: datetime) -> Period | None:
    """The stretch of time that a sentence looks back on. Days begin in `now`'s time zone."""
    text = _spelled_out(text)
    if ends := re.search(r"\b(?:between|from) (.{3,30}?) (?:and|to|until) (.{3,30})", text):
        first, last = _past(ends[1], now), _past(ends[2], now)
        if first and last:
            if first.since > last.since:  # "Friday to Monday", asked on a Saturday.
                first = _past(ends[1], last.since) or first
            if first.since <= last.since:
                words = " to ".join(end.words.removeprefix("on ") for end in (first, last))
                return Period(f"from {words}", first.since, last.until)
    return _past(text, now)


def _past(text: str, now: datetime) -> Period | None:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    span = re.search(rf"(?:last|past) {_LENGTH}", text)
    # "Last week" is a week of the calendar, and "the last week" is seven days.
    if span and (
        span["count"]
        or span["unit"] in ("hour", "day", "fortnight")
        or re.search("(the last|past) ", text)
    ):
        return Period(f"in the {span[0]}", now - _length(span))
    if ago := re.search(rf"(since )?\b{_LENGTH} ago\b", text):
        return _on_or_since(today - _whole_days(_length(ago)), since=bool(ago[1]))
    for period in _named_periods(today):
        words = period.words.removeprefix("on ")
        if found := re.search(rf"\b(since (?:last )?)?{words.lower()}(?:s|['’]s)?\b", text):
            return Period(f"since {words}", period.since) if found[1] else period
    if found := re.search(rf"\b(since )?({_DATE})\b", text):
        with suppress(ValueError, OverflowError):
            day = parser.parse(found[2], default=today)
            if day > now and not re.search(r"\d{4}", found[2]):
                day = day.replace(year=day.year - 1)
            return _on_or_since(day, since=bool(found[1]))
    if found := re.search(rf"\b(in|since) ({'|'.join(MONTHS)})\b(?! \d)", text):
        month = MONTHS.index(found[2]) + 1
        start = today.replace(year=now.year - (month > now.month), month=month, day=1)
        end = start + UNITS["month"] if found[1] == "in" else None
        return Period(f"{found[1]} {start:%B %Y}", start, end)
    return None


def _named_periods(today: datetime) -> list[Period]:
    def latest(weekday: int) -> datetime:
        return today - DAY * ((today.weekday() - weekday) % 7)

    starts = {
        unit: datetime.combine(_start_of(unit, today.date()), time(), today.tzinfo)
        for unit in ("week", "month", "quarter", "year")
    }
    return [
        Period("on the weekend", latest(SATURDAY), latest(SATURDAY) + DAY * 2),
        Period("yesterday", today - DAY, today),
        *(Period(f"last {unit}", start - UNITS[unit], start) for unit, start in starts.items()),
        *(Period(words, today) for words in ("today", "this morning", "this afternoon")),
        *(Period(f"this {unit}", start) for unit, start in starts.items()),
        *(
            Period(f"on {day.title()}", latest(n), latest(n) + DAY)
            for n, day in enumerate(WEEKDAYS)
        ),
    ]


def _on_or_since(day: datetime, *, since: bool) -> Period:
    return Period(f"since {day:%F}", day) if since else Period(f"on {day:%F}", day, day + DAY)


def _spelled_out(words: str) -> str:
    text = " ".join(_SHORT.get(word, word) for word in words.casefold().split())
    for short, unit in (("h|hrs?", "hours"), ("d", "days"), ("w|wks?", "weeks")):
        text = re.sub(rf"(?<=\d) ?(?:{short})\b", f" {unit}", text)
    return text


def _tidy(words: str) -> str:
    text = _spelled_out(words.strip(" .,!?\"'“”"))
    kept = [word for word in _TIME_OF_DAY.sub("", text).split() if word not in ("the", "on", "due")]
    if "end of day" in text and kept in ([], ["by"]):
        return "today"
    return " ".join(kept)


def _length(found: re.Match[str]) -> relativedelta:
    return UNITS[found["unit"]] * (COUNTS.get(found["count"]) or int(found["count"] or 1))


def _whole_days(amount: relativedelta) -> relativedelta:
    return relativedelta(years=amount.years, months=amount.months, days=amount.days)


def _start_of(unit: str, today: date) -> date:
    if unit == "week":
        return today - DAY * today.weekday()
    months = {"month": 1, "quarter": 3, "year": 12}[unit]
    return today.replace(month=today.month - (today.month - 1) % months, day=1)


def _calendar_period(period: re.Match[str], today: date) -> tuple[date, date]:
    unit = period["unit"]
    if unit in MONTHS:
        month = MONTHS.index(unit) + 1
        unit, first = "month", date(today.year + (month < today.month), month, 1)
    else:
        step = {"next ": 1, "last ": -1}.get(period["which"], 0)
        first = _start_of(unit, today) + UNITS[unit] * step
    return first, first + UNITS[unit] - DAY


def _dates(text: str, *, earliest: date, today: date) -> list[date]:
    if len(text) > MAX_DATE_LENGTH or text.startswith("in ") or not re.search(r"\d", text):
        return []
    found = set()
    for day_first in (False, True) if _NUMERIC.fullmatch(text) else (False,):
        with suppress(ValueError, ArithmeticError, StopIteration):
            # A part that is the same under two different defaults was written by the author.
            # Both are in leap years, so that 29 February can be read.
            one, other = (
                parser.parse(
                    text,
                    default=datetime.combine(default, time()),
                    dayfirst=day_first,
                    ignoretz=True,
                ).date()
                for default in (date(2096, 1, 1), date(2092, 3, 2))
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
