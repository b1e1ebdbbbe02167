"""ClickUp, over version 2 of its API."""

from integrations.clickup.client import API_URL, Client
from integrations.clickup.tracker import ClickUpTracker, accounts

__all__ = ["API_URL", "ClickUpTracker", "Client", "accounts"]
