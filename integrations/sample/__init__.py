"""A tracker of made-up tickets, for trying Relay before Linear or ClickUp is connected."""

from integrations.sample.tickets import Record, starting_records
from integrations.sample.tracker import SampleTracker, Store

__all__ = ["Record", "SampleTracker", "Store", "starting_records"]
