"""What Slack sends, over HTTP or a socket, as typed values."""

import json
from typing import Any
from urllib.parse import parse_qs

from pydantic import AliasChoices, AliasPath, Field, ValidationError
from slack_sdk.signature import SignatureVerifier

from integrations.slack.types import Content, Id, Member, Message, OptionalId, Shape, Text, Ts

ECHO_KEY = "relay-live-check-"  # The key prefix of the live check's test post.


class Malformed(ValueError):
    """Not something that Slack would send. The message never quotes the payload."""


class Challenge(Shape):
    challenge: str


class Posted(Shape):
    """A person's or another app's message, new or edited.

    `channel_type` is empty in an `app_mention`. `shared` is with another company. `seen_by` is
    set when Slack sent it for a person's own token, in which case the bot may not be there.
    """

    channel: Id
    channel_type: OptionalId = ""
    message: Message
    shared: bool = False
    seen_by: OptionalId = ""


class Deleted(Shape):
    channel: Id
    ts: Ts = Field(validation_alias="deleted_ts")
    thread_ts: Ts | None = Field(None, validation_alias=AliasPath("previous_message", "thread_ts"))
    # Only for telling whether it was a request. They are not stored.
    channel_type: OptionalId = Field("", exclude=True)
    text: Text = Field("", validation_alias=AliasPath("previous_message", "text"), exclude=True)


class Echo(Shape):
    """The event for the live check's own post, which proves that events arrive."""

    ts: Ts


class Revoked(Shape):
    """User ids: of the people whose own tokens are gone, and of the bot if its token is."""

    people: tuple[Id, ...] = Field((), validation_alias=AliasPath("tokens", "oauth"))
    bots: tuple[Id, ...] = Field((), validation_alias=AliasPath("tokens", "bot"))


class Uninstalled(Shape):
    pass


class MemberChanged(Shape):
    member: Member = Field(validation_alias="user")


class ChannelMoved(Shape):
    """Sharing a private channel gives it a new id."""

    old_channel_id: Id
    new_channel_id: Id


class Click(Shape):
    user: Id = Field(validation_alias=AliasPath("user", "id"))
    channel: Id = Field(
        validation_alias=AliasChoices(
            AliasPath("container", "channel_id"), AliasPath("channel", "id")
        )
    )
    thread_ts: Ts | None = Field(None, validation_alias=AliasPath("message", "thread_ts"))
    card_ts: Ts | None = Field(None, validation_alias=AliasPath("container", "message_ts"))
    marker: Text = Field("", validation_alias=AliasPath("message", "blocks", 0, "block_id"))
    action_id: Text = Field(validation_alias=AliasPath("actions", 0, "action_id"))
    value: Text = Field(
        "",
        validation_alias=AliasChoices(
            AliasPath("actions", 0, "value"), AliasPath("actions", 0, "selected_option", "value")
        ),
    )

    @property
    def action(self) -> str:
        """The `Button.action` that was tapped: empty for a button that only opens a page."""
        return self.action_id.rpartition("#")[0]

    @property
    def card_key(self) -> str:
        """The key that the card was posted with, if Slack sent the card along."""
        return self.marker.rpartition(":")[0]


Event = Posted | Deleted | Echo | Revoked | Uninstalled | MemberChanged | ChannelMoved | Click


_SIMPLE: dict[str, type[Revoked | Uninstalled | MemberChanged | ChannelMoved]] = {
    "tokens_revoked": Revoked,
    "app_uninstalled": Uninstalled,
    "user_change": MemberChanged,
    "channel_id_changed": ChannelMoved,
}


def is_signed(body: bytes, *, secret: str, timestamp: str, signature: str) -> bool:
    """True if Slack signed this body in the last five minutes."""
    # The verifier raises on a blank secret and on a timestamp too long for a float.
    checkable = bool(secret.strip()) and len(timestamp) < 20
    return checkable and SignatureVerifier(secret).is_valid(body, timestamp, signature)


def payload_of(body: bytes) -> dict[str, Any]:
    """The JSON of an HTTP delivery. Events come bare; clicks, in a form field."""
    try:
        is_form = body.startswith(b"payload=")
        payload = json.loads(parse_qs(body.decode(), True)["payload"][0] if is_form else body)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise Malformed("The body is not a JSON object.")
    return payload


def parse(payload: dict[str, Any]) -> Event | Challenge | None:
    """None for all that Relay has no use for."""
    try:
        match payload:
            case {"type": "event_callback", "event": {"type": "message" | "app_mention"} as event}:
                return _message(dict(event), payload)
            case {"type": "event_callback", "event": {"type": str(kind)} as event}:
                return _SIMPLE[kind].model_validate(event) if kind in _SIMPLE else None
            case {"type": "block_actions"}:
                click = Click.model_validate(payload)
                return click if click.action else None
            case {"type": "url_verification"}:
                return Challenge.model_validate(payload)
    except ValidationError as error:
        raise Malformed(f"The payload is not a valid {error.title}.") from None
    return None


def teams_of(payload: dict[str, Any]) -> set[str]:
    """Every Slack workspace that the payload says it is for. In a shared channel they differ."""
    holders = [payload.get("team"), payload]
    if isinstance(authorizations := payload.get("authorizations"), list):
        holders += authorizations
    found = [item.get("team_id") or item.get("id") for item in holders if isinstance(item, dict)]
    return {team for team in found if isinstance(team, str)}


def _message(event: dict[str, Any], payload: dict[str, Any]) -> Posted | Deleted | Echo | None:
    if event.get("subtype") == "message_deleted":
        return Deleted.model_validate(event)
    changed = event.get("subtype") == "message_changed"
    posted = Posted.model_validate(
        {
            "channel": event.get("channel"),
            "channel_type": event.get("channel_type", ""),
            "message": event.get("message") if changed else event,
            "shared": payload.get("is_ext_shared_channel") is True,
            "seen_by": _seen_by(payload) if event["type"] == "message" else "",
        }
    )
    message = posted.message
    marks = (block.block_id for block in message.blocks or ())
    if message.from_app and any(mark.startswith(ECHO_KEY) for mark in marks):
        return Echo(ts=message.ts)
    if message.subtype == "tombstone":  # A deleted message that still has replies.
        return Deleted.model_validate(event | {"deleted_ts": message.ts})
    if changed and _lost_a_part(message, event.get("previous_message")):
        # Deleting a file, a forward or a preview does not mark the message as edited.
        message = message.model_copy(update={"edited_ts": Message.model_validate(event).ts})
        posted = posted.model_copy(update={"message": message})
    if changed and not message.edited_ts:  # Only a link preview or a reply count is new.
        return None
    is_relays = message.app_id is not None and message.app_id == payload.get("api_app_id")
    return posted if message.from_person or (message.from_app and not is_relays) else None


def _lost_a_part(message: Message, previous: object) -> bool:
    if not isinstance(previous, dict):
        return False
    before, now = Content.of(previous), message.content
    return (
        len(now.files) < len(before.files)
        or len(now.passages) < len(before.passages)
        or any(one.kind == "forward" and one not in now.passages for one in before.passages)
    )


def _seen_by(payload: dict[str, Any]) -> object:
    match payload:
        case {"authorizations": [{"is_bot": False, "user_id": user}, *_]}:
            return user
    return ""
