"""The Web API of the fake Slack: tokens, scopes, rate limits, paging and the methods Relay uses."""

import base64
import math
import time
from collections import defaultdict, deque
from urllib.parse import parse_qsl

from tests.fakes.server import Answer, FakeServer
from tests.fakes.slack import blocks, world
from tests.fakes.slack.blocks import Refused
from tests.fakes.slack.sockets import SocketServer
from tests.fakes.slack.world import APP, BOT, BOT_ID, TEAM, Channel, Post, Token

# Calls allowed, and in how many seconds. Posts are counted per channel.
RATES = {
    "auth.revoke": (50, 60),
    "auth.test": (600, 60),
    "apps.connections.open": (20, 60),
    "chat.postMessage": (5, 5),
    "chat.postEphemeral": (100, 60),
    "chat.update": (50, 60),
    "chat.delete": (50, 60),
    "conversations.history": (50, 60),
    "conversations.info": (50, 60),
    "conversations.open": (50, 60),
    "conversations.replies": (50, 60),
    "files.info": (100, 60),
    "users.conversations": (50, 60),
    "users.info": (100, 60),
    "users.list": (20, 60),
}
KINDS = {"public_channel": "channel", "private_channel": "group", "im": "im", "mpim": "mpim"}


class SlackApi(FakeServer):
    bot_token = "xoxb-fake-bot"
    app_token = "xapp-1-A0RELAY-fake"
    signing_secret = "0123456789abcdef0123456789abcdef"
    client_id = "1111.2222"
    client_secret = "fake-client-secret"

    def __init__(self, *, rate_limits=True):
        super().__init__()
        self.api_url = f"{self.url}/api/"
        self.rate_limits = rate_limits
        self.page_size = 100  # Slack may send fewer than were asked for.
        self.users = world.usual_users()
        self.channels = world.usual_channels()
        self.tokens = {
            self.bot_token: Token("bot", BOT, set(world.BOT_SCOPES)),
            self.app_token: Token("app", "", {"connections:write"}),
        }
        self.posts = []  # All that Relay has posted for everyone to see, oldest first.
        self.ephemerals = []
        self.files = {}  # By id: Slack's description of the file, and its bytes.
        self.sockets = SocketServer()
        self._messages = {}
        self._threads = defaultdict(list)
        self._codes = {}
        self._recent = defaultdict(deque)
        self._last_microsecond = 0

    def __exit__(self, *exception):
        self.sockets.close()
        super().__exit__(*exception)

    def calls_to(self, method):
        return [call for call in self.calls if call.path == f"/api/{method}"]

    def new_ts(self):
        with self.lock:
            self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
            return "{}.{:06}".format(*divmod(self._last_microsecond, 1_000_000))

    def dm(self, user, other=BOT):
        """The id of the DM between two users."""
        name = "D" + "".join(sorted({user, other}))
        return self.channels.setdefault(name, Channel(name, "", "im", {user, other})).id

    def keep(self, post):
        with self.lock:
            self._messages[post.channel, post.ts] = post
            self._threads[post.channel, post.root_ts].append(post)
        return post

    def on_relay_post(self, post, previous):
        """Called after Relay posts, or updates a post that was `previous`."""

    def handle(self, call):
        if call.path.startswith("/files-pri/"):
            return self._download(call)
        assert call.method == "POST" and call.path.startswith("/api/")
        method = call.path.removeprefix("/api/")
        is_json = call.headers.get("Content-Type", "").startswith("application/json")
        given = call.json if is_json and call.body else dict(parse_qsl(call.body.decode()))
        authorization = call.headers.get("Authorization", "")
        try:
            if method == "oauth.v2.access":
                return Answer({"ok": True, **self._exchange(authorization, given)})
            if method not in RATES:
                raise Refused("unknown_method")
            token = self._token(authorization, method)
            if wait := self._wait(method, given):
                return Answer(Refused("ratelimited").body, 429, {"Retry-After": str(wait)})
            found = getattr(self, "_" + method.replace(".", "_").lower())(token, given)
        except Refused as refusal:
            return Answer(refusal.body)
        return Answer({"ok": True, **found}, headers={"x-oauth-scopes": ",".join(token.scopes)})

    def _download(self, call):
        token = self.tokens.get(call.headers.get("Authorization", "").removeprefix("Bearer "))
        if token is None or "files:read" not in token.scopes:
            return Answer("<html>Sign in to Acme</html>", headers={"Content-Type": "text/html"})
        found = self.files.get(call.path.split("/")[2])
        return Answer(found[1]) if found else Answer("", 404)

    def _files_info(self, token, given):
        _need(token, "files:read")
        if given["file"] not in self.files:
            raise Refused("file_not_found")
        return {"file": self.files[given["file"]][0]}

    def _token(self, authorization, method):
        token = self.tokens.get(authorization.removeprefix("Bearer "))
        if token is None:
            raise Refused("invalid_auth" if authorization else "not_authed")
        if token.revoked:
            raise Refused("token_revoked")
        if (token.kind == "app") != method.startswith("apps."):
            raise Refused("not_allowed_token_type")
        return token

    def _wait(self, method, given):
        if not self.rate_limits:
            return 0
        allowed, seconds = RATES[method]
        recent = self._recent[method, given.get("channel") if method == "chat.postMessage" else ""]
        now = time.monotonic()
        while recent and recent[0] <= now - seconds:
            recent.popleft()
        if len(recent) >= allowed:
            return math.ceil(recent[0] + seconds - now)
        recent.append(now)
        return 0

    def _channel(self, token, given, scopes=None, *, must_be_in=True):
        channel = self.channels.get(given.get("channel"))
        if channel is None or (channel.kind != "channel" and token.user not in channel.members):
            raise Refused("channel_not_found")
        _need(token, scopes[channel.kind] if scopes else "chat:write")
        if must_be_in and token.user not in channel.members:
            raise Refused("not_in_channel")
        return channel

    def _page(self, name, items, given):
        cursor = given.get("cursor", "at:0")
        if not cursor.startswith("at:"):
            raise Refused("invalid_cursor")
        start = int(cursor[3:])
        end = start + min(int(given.get("limit", 1000)), self.page_size)
        following = f"at:{end}" if end < len(items) else ""
        return {
            name: items[start:end],
            "has_more": bool(following),
            "response_metadata": {"next_cursor": following},
        }

    def _read(self, post):
        replies = self._threads[post.channel, post.ts][1:]
        counts = {"thread_ts": post.ts, "reply_count": len(replies)} if replies else {}
        counts |= {"latest_reply": replies[-1].ts} if replies else {}
        if post.deleted:
            return {"ts": post.ts, "subtype": "tombstone", "user": "USLACKBOT", **counts}
        return post.as_json() | counts

    def _compose(self, token, given):
        channel = self._channel(token, given)
        if channel.archived:
            raise Refused("is_archived")
        _check_content(given)
        thread_ts = given.get("thread_ts", "")
        parent = self._messages.get((channel.id, thread_ts))
        assert not (parent and parent.thread_ts), "thread_ts must be the thread's first message"
        text, content = given.get("text", "")[:40_000], given.get("blocks", [])
        return Post(channel.id, self.new_ts(), token.user, text, thread_ts, content, by_relay=True)

    def _auth_test(self, token, given):
        found = {"team_id": token.team, "team": "Acme", "url": "https://acme.slack.com/"}
        found |= {"user_id": token.user, "user": self.users[token.user]["name"]}
        return found | ({"bot_id": BOT_ID} if token.kind == "bot" else {})

    def _auth_revoke(self, token, given):
        token.revoked = True
        return {"revoked": True}

    def _apps_connections_open(self, token, given):
        _need(token, "connections:write")
        return {"url": self.sockets.new_url()}

    def _chat_postmessage(self, token, given):
        if given.get("channel") in self.users:
            given["channel"] = self.dm(given["channel"], token.user)
        post = self.keep(self._compose(token, given))
        self.posts.append(post)
        self.on_relay_post(post, None)
        return {"channel": post.channel, "ts": post.ts, "message": post.as_json()}

    def _chat_postephemeral(self, token, given):
        post = self._compose(token, given)
        if given["user"] not in self.channels[post.channel].members:
            raise Refused("user_not_in_channel")
        post.only_for = given["user"]
        self.ephemerals.append(post)
        return {"message_ts": post.ts}

    def _chat_update(self, token, given):
        post = self._messages.get((self._channel(token, given).id, given["ts"]))
        if post is None or post.deleted:
            raise Refused("message_not_found")
        if post.user != token.user:
            raise Refused("cant_update_message")
        if len(given.get("text", "").encode()) > 4000:
            raise Refused("msg_too_long")
        _check_content(given)
        previous = post.as_json()
        post.earlier_texts.append(post.text)
        post.raw, post.blocks = given.get("text", ""), given.get("blocks", post.blocks)
        self.on_relay_post(post, previous)
        return {"channel": post.channel, "ts": post.ts}

    def _chat_delete(self, token, given):
        post = self._messages.get((self._channel(token, given).id, given["ts"]))
        if post is None or post.deleted:
            raise Refused("message_not_found")
        if post.user != token.user:
            raise Refused("cant_delete_message")
        post.deleted = True
        return {"channel": post.channel, "ts": post.ts}

    def _conversations_replies(self, token, given):
        channel = self._channel(token, given, world.HISTORY_SCOPES)
        if not (thread := self._threads[channel.id, given["ts"]]):
            raise Refused("thread_not_found")
        oldest = given.get("oldest", "0")
        replies = [post.as_json() for post in thread[1:] if post.ts > oldest and not post.deleted]
        page = self._page("messages", replies, given)
        return page | {"messages": [self._read(thread[0]), *page["messages"]]}

    def _conversations_history(self, token, given):
        channel = self._channel(token, given, world.HISTORY_SCOPES)
        oldest = given.get("oldest", "0")
        top_level = [
            self._read(post)
            for post in reversed(self._messages.values())
            if post.channel == channel.id and not post.thread_ts and post.ts > oldest
        ]
        return self._page("messages", top_level, given)

    def _conversations_info(self, token, given):
        channel = self._channel(token, given, world.READ_SCOPES, must_be_in=False)
        return {"channel": channel.as_json(token.user)}

    def _conversations_open(self, token, given):
        _need(token, "im:write")
        if self._user(given["users"])["deleted"]:
            raise Refused("user_disabled")
        return {"channel": {"id": self.dm(given["users"], token.user)}}

    def _users_conversations(self, token, given):
        kinds = [KINDS[name] for name in given.get("types", "public_channel").split(",")]
        for kind in kinds:
            _need(token, world.READ_SCOPES[kind])
        joined = [
            channel.as_json(token.user)
            for channel in self.channels.values()
            if channel.kind in kinds and token.user in channel.members and not channel.archived
        ]
        return self._page("channels", joined, given)

    def _users_info(self, token, given):
        _need(token, "users:read")
        return {"user": self._user(given["user"])}

    def _users_list(self, token, given):
        _need(token, "users:read")
        if "limit" not in given:
            raise Refused("limit_required")
        ours = [user for user in self.users.values() if user["team_id"] == TEAM]
        return self._page("members", ours, given)

    def _user(self, user):
        if user not in self.users:
            raise Refused("user_not_found")
        return self.users[user]

    def _exchange(self, authorization, given):
        expected = base64.b64encode(f"{self.client_id}:{self.client_secret}".encode()).decode()
        if authorization != f"Basic {expected}":
            raise Refused("bad_client_secret")
        if given.get("code") not in self._codes:
            raise Refused("invalid_code")
        token, redirect_uri = self._codes.pop(given["code"])
        if given.get("redirect_uri") != redirect_uri:
            raise Refused("bad_redirect_uri")
        person = {"id": self.tokens[token].user, "token_type": "user", "access_token": token}
        return {"app_id": APP, "team": {"id": TEAM, "name": "Acme"}, "authed_user": person}


def _need(token, scope):
    if scope not in token.scopes:
        raise Refused("missing_scope", needed=scope)


def _check_content(given):
    if not (given.get("text") or given.get("blocks")):
        raise Refused("no_text")
    assert not given.get("link_names"), "a bare @channel would ping"
    blocks.check(given.get("blocks", []))
