"""Requests that wait: for a time, an earlier run, green checks or a merge."""

from routing.handlers.waits.checking import when_due, why_too_late
from routing.handlers.waits.listing import describe_scheduled
from routing.handlers.waits.matching import match

__all__ = ["describe_scheduled", "match", "when_due", "why_too_late"]
