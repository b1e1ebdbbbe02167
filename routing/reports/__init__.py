"""Reading the log, and erasing its old text."""

from routing.reports import retention

__all__ = ["retention"]
