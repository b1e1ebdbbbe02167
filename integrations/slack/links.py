"""Links to Slack's messages and channels."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

_LINK = re.compile(
    r"slack(?:-gov)?\.com/(?:archives/(?P<channel>\w{1,30})(?:/p(?P<stamp>\d{16}))?"
    r"|client/\w{1,30}/(?P<open>\w{1,30})"
    r"(?:/thread/(?P<pane>\w{1,30})-(?P<root>\d{10}\.\d{6}))?)",
    re.IGNORECASE | re.ASCII,
)
_THREAD = re.compile(r"thread_ts=(\d{10}\.\d{6})", re.ASCII)


@dataclass(frozen=True)
class Link:
    channel: str
    ts: str  # Empty in a link to a whole channel.
    root_ts: str


def time_of(ts: str) -> datetime:
    """A message's `ts` is also the moment when it was posted."""
    return datetime.fromtimestamp(float(ts), UTC)


def message_id(channel: str, ts: str) -> str:
    """A `ts` alone is unique only within its channel."""
    return f"{channel}:{ts}"


def parse(text: str) -> Link | None:
    if not (found := _LINK.search(text)):
        return None
    stamp, in_thread = found["stamp"], _THREAD.search(text)
    ts = f"{stamp[:10]}.{stamp[10:]}" if stamp else found["root"] or ""
    channel = found["channel"] or found["pane"] or found["open"]
    return Link(channel.upper(), ts, in_thread[1] if in_thread else ts)
