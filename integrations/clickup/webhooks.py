"""Registers and reads ClickUp's webhooks. Only people's comments are of interest."""

import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict

from integrations.clickup.client import ClickUpClient
from integrations.clickup.descriptions import MARK
from integrations.json_body import parse_json
from integrations.tracker import Account, CommentEvent, Named

SIGNATURE_HEADER = "X-Signature"
POSTED, EDITED = "taskCommentPosted", "taskCommentUpdated"


@dataclass(frozen=True)
class Webhook:
    id: str
    secret: str = field(repr=False)


class _Json(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _User(_Json):
    id: str
    username: str | None = None


class _Part(_Json):
    type: str | None = None
    text: str | None = None
    user: _User | None = None


class _Comment(_Json):
    id: str
    date: AwareDatetime | None = None
    text_content: str = ""
    comment: list[_Part] = []


class _Item(_Json):
    user: _User
    comment: _Comment | None = None


class _Envelope(_Json):
    event: str


class _CommentPayload(_Json):
    task_id: str
    history_items: list[_Item] = []


def subscribe(client: ClickUpClient, account: Account, *, endpoint: str) -> Webhook:
    """Make sure that a working hook sends comments to `endpoint`. ClickUp suspends failing ones."""
    path = ("team", account.organization.id, "webhook")
    hooks = [hook for hook in client.get(*path)["webhooks"] if hook["endpoint"] == endpoint]
    if not hooks:
        body = {"endpoint": endpoint, "events": [POSTED, EDITED]}
        hooks = [client.write("POST", *path, body=body)["webhook"]]
    elif hooks[0]["health"]["status"] == "suspended":
        # Here `events` is one string, and "*" is the only value that ClickUp documents for it.
        revived = {"endpoint": endpoint, "events": "*", "status": "active"}
        client.write("PUT", "webhook", hooks[0]["id"], body=revived)
    return Webhook(hooks[0]["id"], hooks[0]["secret"])


def unsubscribe(client: ClickUpClient, webhook_id: str) -> None:
    client.write("DELETE", "webhook", webhook_id)


def comment_events(body: bytes, *, relay: Account) -> list[CommentEvent]:
    """Raise ValueError for a body that is malformed."""
    data = parse_json(body)
    event = _Envelope.model_validate(data).event
    if event not in (POSTED, EDITED):
        return []
    payload = _CommentPayload.model_validate(data)
    events = []
    for item in payload.history_items:
        if item.comment is None or item.user.id == relay.member.id:
            continue
        text, mentions_relay = _text(item.comment, relay)
        if MARK.search(text):  # Relay wrote it with a person's own token.
            continue
        events.append(
            CommentEvent(
                id=item.comment.id,
                ticket_id=payload.task_id,
                author=Named(id=item.user.id, name=item.user.username or "Someone"),
                text=text.strip(),
                mentions_relay=mentions_relay,
                happening="posted" if event == POSTED else "edited",
                created=item.comment.date,
            )
        )
    return events


def text_of(fetched: dict[str, Any], relay: Account) -> str:
    """The words of a comment from the REST API, as its webhook gives them."""
    comment = _Comment.model_validate(fetched | {"text_content": fetched["comment_text"]})
    return _text(comment, relay)[0].strip()


def _text(comment: _Comment, relay: Account) -> tuple[str, bool]:
    tagged = [part.user and part.type == "tag" and part.user.id for part in comment.comment]
    if relay.member.id in tagged:
        parts = zip(comment.comment, tagged, strict=True)
        texts = ("@Relay" if user == relay.member.id else part.text or "" for part, user in parts)
        return "".join(texts), True
    typed = rf"(?<![\w@])@(?:{re.escape(relay.member.name)}|relay)(?![\w-]|\.\w)"
    text, mentions = re.subn(typed, "@Relay", comment.text_content, flags=re.IGNORECASE)
    return text, mentions > 0
