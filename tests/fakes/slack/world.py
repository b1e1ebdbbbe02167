"""The people, channels and messages of the fake Slack workspace."""

import re
from dataclasses import dataclass, field
from html import unescape

TEAM, OTHER_TEAM, APP = "T0ACME", "T0OTHER", "A0RELAY"
BOT, BOT_ID = "U0RELAY", "B0RELAY"
ANA, BEN, CY = "U0ANA", "U0BEN", "W0CY"
GUEST, STRANGER, OTHER_BOT = "U0GUS", "U0XENA", "U0DEPLOY"
DEV, OPS, PRIVATE, SHARED, GROUP_DM = "C0DEV", "C0OPS", "G0LEADS", "C0SHARED", "G0GROUP"

HISTORY_SCOPES = {
    "channel": "channels:history",
    "group": "groups:history",
    "im": "im:history",
    "mpim": "mpim:history",
}
READ_SCOPES = {kind: scope.replace("history", "read") for kind, scope in HISTORY_SCOPES.items()}
USER_SCOPES = frozenset({"chat:write", *HISTORY_SCOPES.values(), *READ_SCOPES.values()})
NEWER_SCOPES = {"app_mentions:read", "files:read"}  # The first manifest had neither.
BOT_SCOPES = USER_SCOPES | {"im:write", "users:read", "users:read.email", *NEWER_SCOPES}


@dataclass
class Token:
    kind: str  # bot, user or app
    user: str
    scopes: set[str]
    team: str = TEAM
    revoked: bool = False


@dataclass
class Channel:
    id: str
    name: str
    kind: str  # As in an event's channel_type.
    members: set[str]
    shared: bool = False
    archived: bool = False

    def as_json(self, viewer):
        found = {
            "id": self.id,
            "is_im": self.kind == "im",
            "is_mpim": self.kind == "mpim",
            "is_ext_shared": self.shared,
            "is_archived": self.archived,
        }
        if self.kind == "im":
            return found | {"user": next(iter(self.members - {viewer}), viewer)}
        return found | {
            "name": self.name,
            "is_private": self.kind != "channel",
            "is_member": viewer in self.members,
        }


@dataclass(eq=False)
class Post:
    """A message by anyone. `raw` is its `text` field, exactly as on the wire."""

    channel: str
    ts: str
    user: str
    raw: str
    thread_ts: str = ""
    blocks: list = field(default_factory=list, repr=False)
    by_relay: bool = False
    only_for: str = ""  # Set on an ephemeral message.
    extra: dict = field(default_factory=dict, repr=False)
    earlier_texts: list[str] = field(default_factory=list, repr=False)
    deleted: bool = False

    @property
    def root_ts(self):
        return self.thread_ts or self.ts

    @property
    def mrkdwn(self):
        """The body, still escaped. Where there are blocks, Slack shows only those."""
        parts = [
            item["text"]
            for block in self.blocks
            if block["type"] != "actions"
            for item in block.get("elements") or [block["text"]]
        ]
        return "\n".join(parts) if self.blocks else self.raw

    @property
    def text(self):
        """The body with the escapes undone. Links and mentions keep their `<...>` form."""
        return unescape(self.mrkdwn)

    @property
    def pings(self):
        """All that this message notifies: user ids, and "channel", "here" and the like."""
        return set(re.findall(r"<[@!]([^>|]+)", f"{self.raw} {self.mrkdwn}"))

    @property
    def buttons(self):
        """The labels of the buttons and of the menus' options."""
        return [label for label, _ in self.choices()]

    def choices(self):
        for block in self.blocks:
            for element in block["elements"] if block["type"] == "actions" else ():
                action = {
                    "type": element["type"],
                    "block_id": block.get("block_id", "auto"),
                    "action_id": element["action_id"],
                }
                if element["type"] == "button":
                    given = {name: element[name] for name in ("value", "url") if name in element}
                    yield element["text"]["text"], action | given
                for option in element.get("options", ()):
                    yield option["text"]["text"], action | {"selected_option": option}

    def as_json(self):
        found = {"type": "message", "ts": self.ts, "user": self.user, "text": self.raw}
        if self.thread_ts:
            found["thread_ts"] = self.thread_ts
        if self.blocks:
            found["blocks"] = self.blocks
        if self.by_relay:
            found |= {"bot_id": BOT_ID, "app_id": APP, "bot_profile": {"name": "Relay"}}
        return found | self.extra


def user_json(user, name, **flags):
    return {
        "id": user,
        "team_id": TEAM,
        "name": name.lower(),
        "deleted": False,
        "is_bot": False,
        "is_restricted": False,
        "is_ultra_restricted": False,
        "tz": "UTC",
        "profile": {"real_name": name, "display_name": name, "email": f"{name.lower()}@acme.test"},
        **flags,
    }


def usual_users():
    users = [
        user_json(BOT, "Relay", is_bot=True),
        user_json(ANA, "Ana"),
        user_json(BEN, "Ben"),
        user_json(CY, "Cy"),
        user_json(GUEST, "Gus", is_restricted=True),
        user_json(STRANGER, "Xena", team_id=OTHER_TEAM),
        user_json(OTHER_BOT, "Deploybot", is_bot=True),
    ]
    return {user["id"]: user for user in users}


def usual_channels():
    staff = {BOT, ANA, BEN, CY}
    channels = [
        Channel(DEV, "dev", "channel", staff | {GUEST, OTHER_BOT}),
        Channel(OPS, "ops", "channel", set(staff)),
        Channel(PRIVATE, "leads", "group", {BOT, ANA, BEN}),
        Channel(SHARED, "partners", "channel", staff | {STRANGER}, shared=True),
        Channel(GROUP_DM, "mpdm-ana--ben--relay-1", "mpim", {BOT, ANA, BEN}),
    ]
    return {channel.id: channel for channel in channels}
