"""Linear, over its GraphQL API."""

from integrations.linear.client import AppLogin, LinearClient
from integrations.linear.tracker import LinearTracker
from integrations.tracker.shapes import TicketShapes

SHAPES = TicketShapes(link=r"linear\.app/[\w-]+/issue")

__all__ = ["SHAPES", "AppLogin", "LinearClient", "LinearTracker"]
