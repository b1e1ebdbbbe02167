"""The stretch of time that a question is about."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil import parser

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
HOURS = {"hour": 1, "day": 24, "week": 24 * 7, "month": 24 * 30}
NUMBERS = {"a": 1, "one": 1, "two": 2, "couple of": 2, "three": 3, "few": 3, "four": 4, "five": 5}
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|(?:{MONTH} {DAY}|{DAY} {MONTH})(?:,? \d{{4}})?"
SPAN = rf"(?:last|past) (?:(\d{{1,3}}|{'|'.join(NUMBERS)}) ?)?({'|'.join(HOURS)})s?\b"
AGO = rf"(since )?\b(\d{{1,3}}|{'|'.join(NUMBERS)}) (day|week)s? ago\b"
MONTHS = [name.lower() for name in calendar.month_name[1:]]
# The words that periods are made of.
WORD = re.compile(
    rf"(?:{'|'.join([*WEEKDAYS, *MONTHS, *HOURS, *NUMBERS])}|today|yesterday|weekend)s?|{DAY}"
    rf"|{'|'.join(name[:3] for name in MONTHS)}|\d{{4}}|\d+(?:h|hrs?|d)|last|past|since|ago|couple"
    r"|morning|afternoon|until",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Period:
    words: str  # To end a sentence with.
    since: datetime
    until: datetime | None = None


def find(text: str, *, now: datetime) -> Period | None:
    """Days begin at midnight in `now`'s time zone, and weeks on Monday."""
    text = " ".join(text.lower().split())
    if ends := re.search(r"\b(?:between|from) (.{3,30}?) (?:and|to|until) (.{3,30})", text):
        first, last = _single(ends[1], now), _single(ends[2], now)
        if first and last:
            if first.since > last.since:  # "Friday to Monday", asked on a Saturday.
                first = _single(ends[1], last.since) or first
            if first.since <= last.since:
                words = " to ".join(end.words.removeprefix("on ") for end in (first, last))
                return Period(f"from {words}", first.since, last.until)
    return _single(text, now)


def _single(text: str, now: datetime) -> Period | None:
    text = re.sub(r"(?<=\d) ?(?:h|hrs?)\b", " hours", re.sub(r"(?<=\d)d\b", " days", text))
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    monday = today - timedelta(days=today.weekday())
    first = today.replace(day=1)
    month_before = (first - timedelta(days=1)).replace(day=1)

    span = re.search(SPAN, text)
    if span and (span[1] or span[2] in ("hour", "day") or re.search("(the last|past) ", text)):
        count = NUMBERS.get(span[1]) or int(span[1] or 1)
        return Period(f"in the {span[0]}", now - timedelta(hours=count * HOURS[span[2]]))
    if ago := re.search(AGO, text):
        day = today - timedelta(hours=(NUMBERS.get(ago[2]) or int(ago[2])) * HOURS[ago[3]])
        return Period(f"since {day:%F}", day) if ago[1] else _day(f"{day:%F}", day)

    saturday = today - timedelta(days=(today.weekday() - 5) % 7)
    named = [
        Period("on the weekend", saturday, saturday + timedelta(days=2)),
        Period("yesterday", today - timedelta(days=1), today),
        Period("last week", monday - timedelta(weeks=1), monday),
        Period("last month", month_before, first),
        *(Period(words, today) for words in ("today", "this morning", "this afternoon")),
        Period("this week", monday),
        Period("this month", first),
        *(
            _day(name.title(), today - timedelta(days=(today.weekday() - number) % 7))
            for number, name in enumerate(WEEKDAYS)
        ),
    ]
    for period in named:
        words = period.words.removeprefix("on ")
        if found := re.search(rf"\b(since (?:last )?)?{words.lower()}(?:s|['’]s)?\b", text):
            return Period(f"since {words}", period.since) if found[1] else period
    if found := re.search(rf"\b(since )?({DATE})\b", text):
        with suppress(ValueError, OverflowError):
            day = parser.parse(found[2], default=today)
            if day > now and not re.search(r"\d{4}", found[2]):
                day = day.replace(year=day.year - 1)
            return Period(f"since {day:%F}", day) if found[1] else _day(f"{day:%F}", day)
    if found := re.search(rf"\b(in|since) ({'|'.join(MONTHS)})\b(?! \d)", text):
        month = MONTHS.index(found[2]) + 1
        start = first.replace(year=now.year - (month > now.month), month=month)
        end = (start + timedelta(days=31)).replace(day=1) if found[1] == "in" else None
        return Period(f"{found[1]} {start:%B %Y}", start, end)
    return None


def _day(name: str, midnight: datetime) -> Period:
    return Period(f"on {name}", midnight, midnight + timedelta(days=1))
