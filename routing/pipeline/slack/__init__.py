"""Slack events and clicks, on their way into the pipeline."""

from routing.pipeline.slack import accounts, catch_up, clicks, edits, messages

__all__ = ["accounts", "catch_up", "clicks", "edits", "messages"]
