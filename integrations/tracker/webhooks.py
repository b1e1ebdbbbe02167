"""What the trackers' comment webhooks share."""

import hmac
from datetime import datetime
from typing import Literal

from integrations.operations import Value
from integrations.tracker.values import Named


class CommentEvent(Value):
    """A comment, as a tracker's webhook reports it."""

    id: str
    ticket_id: str
    parent_id: str = ""
    author: Named
    text: str  # With mentions of Relay's account written as "@Relay".
    mentions_relay: bool
    happening: Literal["posted", "edited", "deleted"] = "posted"
    created: datetime | None = None


def is_signed(body: bytes, *, signature: str, secret: str) -> bool:
    """Both trackers sign a webhook with the hex HMAC-SHA256 of its body."""
    expected = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return bool(secret) and hmac.compare_digest(expected.encode(), signature.encode())
