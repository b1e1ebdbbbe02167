"""What Slack sends, over HTTP or a socket, as typed values."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import parse_qs

from pydantic import AliasChoices, AliasPath, Field, TypeAdapter, ValidationError
from slack_sdk.signature import SignatureVerifier

from integrations.slack.types import Id, Member, Message, OptionalId, Shape, Ts

_OBJECT = TypeAdapter(dict[str, Any])
_Printable = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Malformed(ValueError):
    """Not something that Slack would send. The message never quotes the payload."""


class Challenge(Shape):
    challenge: str


@dataclass(frozen=True, slots=True)
class Posted:
    """`channel_type` is empty in an `app_mention`. `shared` is with another company."""

    channel: str
    channel_type: str
    message: Message
    shared: bool = False


class Edited(Shape):
    """Also sent when only a link preview or a reply count changed."""

    channel: Id
    channel_type: str = ""
    message: Message


class Deleted(Shape):
    channel: Id
    ts: Ts = Field(validation_alias="deleted_ts")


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
    action_id: _Printable = Field(validation_alias=AliasPath("actions", 0, "action_id"))
    value: _Printable = Field(
        "",
        validation_alias=AliasChoices(
            AliasPath("actions", 0, "value"), AliasPath("actions", 0, "selected_option", "value")
        ),
    )
    clicked_ts: Ts = Field(validation_alias=AliasPath("actions", 0, "action_ts"))

    @property
    def action(self) -> str:
        """The `Button.action` that was tapped: empty for a button that only opens a page."""
        return self.action_id.rpartition("#")[0]


Event = Posted | Edited | Deleted | Revoked | Uninstalled | MemberChanged | ChannelMoved | Click


class _Place(Shape):
    channel: Id
    channel_type: OptionalId = ""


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
        if body.startswith(b"payload="):
            return _OBJECT.validate_json(parse_qs(body.decode(), True)["payload"][0])
        return _OBJECT.validate_json(body)
    except ValueError:
        raise Malformed("The body is not a JSON object.") from None


def parse(payload: dict[str, Any]) -> Event | Challenge | None:
    """None for all that Relay has no use for."""
    try:
        match payload:
            case {"type": "event_callback", "event": {"type": "message" | "app_mention"} as event}:
                return _message(dict(event), shared=payload.get("is_ext_shared_channel") is True)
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


def _message(event: dict[str, Any], *, shared: bool) -> Posted | Edited | Deleted | None:
    if event.get("subtype") == "message_deleted":
        return Deleted.model_validate(event)
    if event.get("subtype") == "message_changed":
        edit = Edited.model_validate(event)
        if edit.message.subtype == "tombstone":  # A deleted message that still has replies.
            return Deleted(channel=edit.channel, ts=edit.message.ts)
        return edit if edit.message.from_person else None
    place, message = _Place.model_validate(event), Message.model_validate(event)
    if not message.from_person:
        return None
    if message.edited_ts:  # Editing a mention sends `app_mention` again.
        return Edited(channel=place.channel, channel_type=place.channel_type, message=message)
    return Posted(place.channel, place.channel_type, message, shared)
