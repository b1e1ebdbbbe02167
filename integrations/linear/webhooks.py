"""Reads Linear's webhooks. Only people's comments on issues are of interest."""

import re
from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from integrations.plain_text import as_text
from integrations.tracker import Account, CommentEvent, Named

SIGNATURE_HEADER = "Linear-Signature"
REPLAY_WINDOW_MS = 60_000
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
    envelope = _Envelope.model_validate_json(body)
    if abs(round(now.timestamp() * 1000) - envelope.sent_at) > REPLAY_WINDOW_MS:
        raise ValueError("The webhook's timestamp is more than a minute off.")
    ours = envelope.organization_id == relay.organization.id
    if not ours or envelope.type != "Comment" or envelope.action not in HAPPENINGS:
        return []
    payload = _CommentPayload.model_validate_json(body)
    comment = payload.data
    if not comment.issue_id or not comment.user_id or comment.user_id == relay.member.id:
        return []
    text, mentions = _mention(relay.member.handle).subn("@Relay", as_text(comment.body))
    event = CommentEvent(
        id=comment.id,
        ticket_id=comment.issue_id,
        parent_id=comment.parent_id or "",
        author=Named(id=comment.user_id, name=(payload.actor and payload.actor.name) or "Someone"),
        text=text,
        mentions_relay=mentions > 0,
        happening=HAPPENINGS[envelope.action],
        created=comment.created,
    )
    return [event]


def _mention(handle: str) -> re.Pattern[str]:
    """Linear lists no mentions. One reads "@handle", or is a link to the profile."""
    name = f"(?:{re.escape(handle)}|relay)"
    profile = rf"https://linear\.app/[\w-]+/profiles/{re.escape(handle)}"
    return re.compile(
        rf"(?<![\w@])(?:@?{name} \({profile}\)|{profile}|@{name})(?![\w-]|\.\w)", re.IGNORECASE
    )
