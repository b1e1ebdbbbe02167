"""ClickUp, over version 2 of its API."""

from integrations.clickup.client import ClickUpClient
from integrations.clickup.tracker import ClickUpTracker, accounts
from integrations.tracker.shapes import TicketShapes

SHAPES = TicketShapes(
    link=r"app\.clickup\.com/t",
    # With no prefix, an id needs a letter that no commit's hash could have.
    id_in_text=(
        r"cu-[a-z0-9]{3,12}|#(?=\d*[a-z])(?=[a-z]*\d)[a-z0-9]{3,12}|86(?=\w*[g-z])[a-z0-9]{5,8}"
    ),
    # A hash seldom starts with 86 and has eight or nine characters.
    id_as_word=r"cu-(?=.*\d)[a-z\d]{3,12}|86(?=.*[a-z])(?:[a-z\d]{6,7}|(?=.*[g-z])\w{5,8})",
)

__all__ = ["SHAPES", "ClickUpClient", "ClickUpTracker", "accounts"]
