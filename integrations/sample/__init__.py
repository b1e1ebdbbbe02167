"""A tracker of made-up tickets, for trying Relay before Linear or ClickUp is connected."""

from integrations.sample.records import SampleRecord, Store
from integrations.sample.tickets import add_starting_tickets, starting_records
from integrations.sample.tracker import SampleTracker

__all__ = ["SampleRecord", "SampleTracker", "Store", "add_starting_tickets", "starting_records"]
