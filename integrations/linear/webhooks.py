"""Reads Linear's webhooks. Only people's comments on issues are of interest."""

import re
from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from integrations.json_body import parse_json
from integrations.plain_text import as_text
from integrations.tracker import Account, CommentEvent, Named

SIGNATURE_HEADER = "Linear-Signature"
MAX_CLOCK_SKEW_MS = 60_000
# Linear retries after 1 minute, 1 hour and 6 hours, and a retry may keep the first timestamp.
# A replay within that time repeats a comment's id, so it is dropped as a duplicate.
MAX_AGE_MS = 8 * 3600 * 1000
HAPPENINGS: dict[str, Literal["posted", "edited", "deleted"]] = {
    "create": "posted",
    "update": "edited",
    "remove": "deleted",
}


class _Envelope(BaseModel):
    action: str
    type: str
    organization_id: str = Field(alias="organizationId")
    sent_at: int = Field(alias="webhookTimestamp")


class _Actor(BaseModel):
    name: str | None = None


class _Comment(BaseModel):
    id: str
    body: str
    created: AwareDatetime | None = Field(None, alias="createdAt")
    issue_id: str | None = Field(None, alias="issueId")
    user_id: str | None = Field(None, alias="userId")
    parent_id: str | None = Field(None, alias="parentId")


class _CommentPayload(BaseModel):
    actor: _Actor | None = None
    data: _Comment


def comment_events(body: bytes, *, relay: Account, now: datetime) -> list[CommentEvent]:
    """Raise ValueError for a body that is malformed or stale."""
    data = parse_json(body)
    envelope = _Envelope.model_validate(data)
    if not -MAX_CLOCK_SKEW_MS <= round(now.timestamp() * 1000) - envelope.sent_at <= MAX_AGE_MS:
        raise ValueError("The webhook's timestamp is too old, or in the future.")
    ours = envelope.organization_id == relay.organization.id
    if not ours or envelope.type != "Comment" or envelope.action not in HAPPENINGS:
        return []
    payload = _CommentPayload.model_validate(data)
    comment = payload.data
    if not comment.issue_id or not comment.user_id or comment.user_id == relay.member.id:
        return []
    text, mentions_relay = text_of(comment.body, relay)
    event = CommentEvent(
        id=comment.id,
        ticket_id=comment.issue_id,
        parent_id=comment.parent_id or "",
        author=Named(id=comment.user_id, name=(payload.actor and payload.actor.name) or "Someone"),
        text=text,
        mentions_relay=mentions_relay,
        happening=HAPPENINGS[envelope.action],
        created=comment.created,
    )
    return [event]


def text_of(body: str, relay: Account) -> tuple[str, bool]:
    """A comment's plain words, and whether they mention Relay."""
    text, mentions = _mention(relay.member.handle).subn("@Relay", as_text(body))
    return text, mentions > 0


def _mention(handle: str) -> re.Pattern[str]:
    """Linear lists no mentions. One reads "@handle", or is a link to the profile."""
    name = f"(?:{re.escape(handle)}|relay)"
    profile = rf"https://linear\.app/[\w-]+/profiles/{re.escape(handle)}"
    return re.compile(
        rf"(?<![\w@])(?:@?{name} \({profile}\)|{profile}|@{name})(?![\w-]|\.\w)", re.IGNORECASE
    )
