"""Linear, over its GraphQL API."""

from integrations.linear.client import API_URL, AppLogin, LinearClient
from integrations.linear.tracker import LinearTracker
from integrations.tracker.shapes import TicketShapes

SHAPES = TicketShapes(link=r"linear\.app/[\w-]+/issue")

__all__ = ["API_URL", "SHAPES", "AppLogin", "LinearClient", "LinearTracker"]
