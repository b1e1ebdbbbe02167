"""The moment that words such as "tomorrow at 9" or "in 20 minutes" name."""

import re
from datetime import UTC, datetime, time, timedelta

from routing import dates

PARTS_OF_DAY = {
    "first thing": 9,
    "morning": 9,
    "noon": 12,
    "midday": 12,
    "lunchtime": 12,
    "after lunch": 14,
    "afternoon": 14,
    "end of day": 17,
    "end of the day": 17,
    "eod": 17,
    "evening": 18,
    "tonight": 20,
    "tonite": 20,
    "night": 20,
    "midnight": 24,
}
DEFAULT_HOUR = 9
MAX_WORDS = 30
LATEST_AFTERNOON_HOUR = 7  # "At 5" is in the afternoon, and "at 9" in the morning.

_FILLER = re.compile(
    r"\b(?:not (?:before|until|till?)|wait|give it|hold(?: off)?|schedule\w*"
    r"|and|then|at|on|in|for|after|around|about|by|come|until|till?|the|of(?= day)|from now|time"
    r"|my|sharp|o'?clock|later|only|but|like|say)\b|[,;@~]"
)
_COUNT = rf"\d+(?:\.\d+)?|half an?|{'|'.join(sorted(dates.COUNTS, key=len, reverse=True))}"
_SHORT_LENGTH = re.compile(
    rf"\b(?P<count>{_COUNT}) ?(?:more )?"
    r"(?P<unit>s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?)\b"
)
_CLOCK = re.compile(
    r"\b(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b\.?"
    r"|\b(?P<hour24>\d\d?):(?P<minute24>\d\d)\b|(?<=at )(?P<bare>\d\d?)\b(?![-/.]\d)"
)
_PART = re.compile(rf"\b(?:this )?({'|'.join(sorted(PARTS_OF_DAY, key=len, reverse=True))})\b")
_BESIDES = re.compile(
    r"(?:and |but )?(?:only )?(?:if|unless|once|provided|assuming|as \w+ as|when|while|after|before"
    r"|during|ahead of)\b",
    re.IGNORECASE,
)
_RELATIVE = re.compile(rf"(?:on |in |about )?(?:the|{_COUNT})\b(?![:.]\d| ?[ap]\.?m)", re.I)
_REMARK = re.compile(r"(?:when|while|after|before|during|ahead of)\b", re.IGNORECASE)


def split(words: str, now: datetime) -> tuple[str, str]:
    """The time and the clause beside it, as in "at 6 if CI is green". Either may be empty."""
    if moments(words, now):
        return words, ""
    if len(parts := words.split()) > MAX_WORDS:
        return "", words
    cuts = [(" ".join(parts[:at]), " ".join(parts[at:])) for at in range(1, len(parts))]
    # The longest time first, whichever end it is at.
    ways = [*reversed(cuts), *((after, before) for before, after in cuts)]
    for when, rest in ways:
        # "An hour after the deploy" and "the night before it" are counted from the other event.
        is_relative = _RELATIVE.match(when) and re.match(r"(?i)after|before|ahead", rest)
        if _BESIDES.match(rest) and not is_relative and moments(when, now):
            return when, rest.strip(" ,")
    return "", words


def is_a_remark(words: str, when: str, rest: str) -> bool:
    """Whether the clause only describes that hour, as in "at 6pm when traffic is low"."""
    has_hour = any(one.search(when.casefold()) for one in (_CLOCK, _PART, _SHORT_LENGTH))
    # In "after the demo at 3", the hour is the demo's.
    is_its_own = words.startswith(when) or rest.casefold().startswith("when")
    names_a_time = any(map(dates.WORD.fullmatch, rest.split())) or re.search(r"\d", rest)
    return bool(_REMARK.match(rest) and has_hour and is_its_own and not names_a_time)


def moments(words: str, now: datetime) -> list[datetime]:
    """Each moment that the words could mean, in `now`'s zone. None if a word is left unread."""
    text = " ".join(words.casefold().replace("’", "'").strip(" .!?").split())
    if re.search(r"\b(?:utc|gmt)\b", text):
        in_utc = moments(re.sub(r"\b(?:utc|gmt)\b", "", text), now.astimezone(UTC))
        return [moment.astimezone(now.tzinfo) for moment in in_utc]
    lengths = list(_SHORT_LENGTH.finditer(text))
    if lengths and not _rest(_SHORT_LENGTH.sub(" ", text)):
        # Counted in UTC, so that an hour is an hour on the night when the clocks change.
        later = now.astimezone(UTC) + sum(map(_length, lengths), timedelta())
        return [later.astimezone(now.tzinfo)]
    clock, parts = _CLOCK.search(text), _PART.findall(text)
    day_words = _rest(_PART.sub(" ", _CLOCK.sub(" ", text, count=1)))
    if (since_midnight := _time_of_day(clock, parts)) is None or not (clock or parts or day_words):
        return []
    days = dates.days(day_words, now.date()) if day_words else [now.date()]
    if not (clock or parts) and dates.length(day_words):  # "In two days" keeps the time of day.
        since_midnight = timedelta(hours=now.hour, minutes=now.minute)
    found = [datetime.combine(day, time(), now.tzinfo) + since_midnight for day in days]
    if not day_words and "this" not in text and found[0] <= now:
        found = [found[0] + dates.DAY]
    elif "this" not in text and dates.weekdays(day_words, now.date()) and found[-1] <= now:
        found = [found[-1] + dates.DAY * 7]  # "Monday at 9", on a Monday afternoon.
    # Through UTC, an hour that the clocks skip becomes the one that they show.
    return [moment.astimezone(UTC).astimezone(now.tzinfo) for moment in found]


def written(moment: datetime) -> str:
    return f"{dates.written(moment.date())} at {moment:%H:%M} {moment.tzname()}"


def _rest(text: str) -> str:
    return " ".join(_FILLER.sub(" ", text.replace("day after", "day_after")).split()).replace(
        "_", " "
    )


def _length(found: re.Match[str]) -> timedelta:
    said = found["count"]
    count = 0.5 if said.startswith("half") else dates.COUNTS.get(said) or float(said[:9])
    return timedelta(seconds=count * {"s": 1, "m": 60, "h": 3600}[found["unit"][0]])


def _time_of_day(clock: re.Match[str] | None, parts: list[str]) -> timedelta | None:
    usual = PARTS_OF_DAY[parts[-1]] if parts else DEFAULT_HOUR
    if clock is None:
        return timedelta(hours=usual)
    written_hour = clock["hour"] or clock["hour24"] or clock["bare"]
    hour, minute = int(written_hour), int(clock["minute"] or clock["minute24"] or 0)
    if hour > (12 if clock["half"] else 23) or minute > 59:
        return None
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    elif 0 < hour < 12 and not written_hour.startswith("0"):
        hour += 12 * (usual > 12 if parts else hour <= LATEST_AFTERNOON_HOUR)
    return timedelta(hours=hour, minutes=minute)
