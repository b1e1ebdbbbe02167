"""Slack's messages, people and channels, reduced to what Relay reads."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from integrations.json_body import UNSTORABLE
from integrations.slack import content
from integrations.slack.links import time_of

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_]{1,32}$")]
OptionalId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_]{0,32}$")]
# A message's id within its channel. It stays a string: a float would lose its last digits.
Ts = Annotated[str, Field(pattern=r"^[0-9]{1,10}\.[0-9]{1,9}$")]
Text = Annotated[str, AfterValidator(lambda text: UNSTORABLE.sub("", text))]

SYSTEM_USERS = ("USLACKBOT", "USLACK")
SPOKEN_SUBTYPES = frozenset({"", "file_share", "thread_broadcast", "me_message"})


def ts_of(moment: datetime) -> str:
    return f"{moment.timestamp():.6f}"


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)


class Block(Shape):
    block_id: str = ""


class File(Shape):
    id: OptionalId = ""
    name: Text = Field("a file", validation_alias=AliasChoices("name", "title"))
    mimetype: Text = ""
    mode: Text = ""
    size: int = 0
    original_w: int = 0
    original_h: int = 0
    preview: Text = ""
    url_private: Text = ""
    file_access: Text = ""
    original: str = ""  # The id of the forwarded message that has it.

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        is_object = isinstance(given, dict)
        return {k: v for k, v in given.items() if v is not None} if is_object else given


class Passage(Shape):
    """Words in a message that are not its author's own."""

    kind: Literal["forward", "quote", "table", "app", "struck"]
    text: Text
    source: Text = ""
    original: str = ""  # The id of the message that a forward shows.


class Content(Shape):
    """What a person sees in a message. The texts still have Slack's references and escapes."""

    words: Text = ""
    passages: tuple[Passage, ...] = ()
    files: tuple[File, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.passages or self.files)

    @classmethod
    def of(cls, message: dict[str, Any]) -> "Content":
        from_app = bool(message.get("bot_id") or message.get("app_id"))
        words, pieces = content.read(message, from_app=from_app)
        files = []
        for file in content.files(message):
            try:
                files.append(File.model_validate(file))
            except ValidationError:  # It is still to be named as unread.
                files.append(File())
        return cls(
            words=words,
            passages=tuple(Passage.model_validate(piece._asdict()) for piece in pieces),
            files=tuple(file for file in files if file.mode != "tombstone"),
        )


class Message(Shape):
    ts: Ts
    thread_ts: Ts | None = None
    subtype: str = ""
    user: OptionalId = ""
    username: str = Field(
        "", validation_alias=AliasChoices("username", AliasPath("bot_profile", "name"))
    )
    bot_id: str | None = None
    app_id: str | None = None
    edited_ts: Ts | None = Field(None, validation_alias=AliasPath("edited", "ts"))
    latest_reply: Ts | None = None
    blocks: tuple[Block, ...] | None = None
    content: Content = Content()

    @model_validator(mode="before")
    @classmethod
    def _with_content(cls, given: Any) -> Any:
        is_raw = isinstance(given, dict) and "content" not in given
        return {**given, "content": Content.of(given)} if is_raw else given

    @property
    def root_ts(self) -> str:
        return self.thread_ts or self.ts

    @property
    def from_app(self) -> bool:
        """True also of what an app posts through a person's token."""
        return bool(self.bot_id or self.app_id) or self.user in SYSTEM_USERS

    @property
    def from_person(self) -> bool:
        return bool(self.user) and not self.from_app and self.subtype in SPOKEN_SUBTYPES

    @property
    def sent_at(self) -> datetime:
        return time_of(self.ts)


class Member(Shape):
    id: Id
    team_id: Text = ""
    enterprise_id: Text = Field("", validation_alias=AliasPath("enterprise_user", "enterprise_id"))
    handle: Text = Field("", validation_alias="name")
    real_name: Text = Field("", validation_alias=AliasPath("profile", "real_name"))
    display_name: Text = Field("", validation_alias=AliasPath("profile", "display_name"))
    email: Text | None = Field(None, validation_alias=AliasPath("profile", "email"))
    tz: Text | None = None
    deleted: bool = False
    is_bot: bool = False
    is_restricted: bool = False
    is_ultra_restricted: bool = False
    is_stranger: bool = False
    is_email_confirmed: bool = True

    @property
    def name(self) -> str:
        return self.display_name or self.real_name or self.handle or self.id

    def is_full_member(self, *, team_id: str, enterprise_id: str = "") -> bool:
        """Colleagues in a sibling workspace of the same Enterprise Grid count."""
        ours = self.team_id == team_id or "" != enterprise_id == self.enterprise_id
        guest = self.is_restricted or self.is_ultra_restricted or self.is_stranger
        return ours and not (guest or self.deleted or self.is_bot or self.id in SYSTEM_USERS)


class Channel(Shape):
    id: Id
    name: str = ""
    is_private: bool = False
    is_im: bool = False
    is_mpim: bool = False
    is_ext_shared: bool = False
    is_member: bool = True  # Slack leaves it out for DMs.

    @property
    def type(self) -> str:
        """As in an event's `channel_type`."""
        if self.is_im or self.is_mpim:
            return "im" if self.is_im else "mpim"
        return "group" if self.is_private else "channel"


class TokenOwner(Shape):
    """Whose token this is. `scopes` is None where Slack did not say."""

    team_id: Id
    team: str = ""
    url: str = ""
    enterprise_id: str | None = None
    user_id: Id
    user: str = ""
    bot_id: str | None = None
    scopes: frozenset[str] | None = None
