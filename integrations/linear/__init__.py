"""Linear, over its GraphQL API."""

from integrations.linear.client import API_URL, AppLogin, Client
from integrations.linear.tracker import LinearTracker

__all__ = ["API_URL", "AppLogin", "Client", "LinearTracker"]
