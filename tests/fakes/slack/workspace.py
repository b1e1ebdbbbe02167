"""What people do in the fake Slack, and the events that Slack sends about it."""

import hashlib
import hmac
import html
import itertools
import json
import re
import time
import uuid
from collections import deque
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2

from tests.fakes.slack import world
from tests.fakes.slack.api import SlackApi
from tests.fakes.slack.world import ANA, APP, BOT, DEV, TEAM, Channel, Post, Token


class FakeSlack(SlackApi):
    """Events go to `hook` if it is set, and otherwise over Socket Mode.

    `hook` is a URL, or a function of a body and headers that returns the HTTP status.
    With `echo`, Relay's own posts come back as events, just ahead of the next thing a person does.
    """

    def __init__(self, *, rate_limits=True, echo=True):
        super().__init__(rate_limits=rate_limits)
        self.hook = None
        self.echo = echo
        self._echoes = deque()
        self._turns = itertools.count()

    @property
    def env(self):
        """What `relay connect slack` needs for the Events API."""
        return {
            "SLACK_API_URL": self.api_url,
            "SLACK_BOT_TOKEN": self.bot_token,
            "SLACK_SIGNING_SECRET": self.signing_secret,
        }

    @property
    def socket_env(self):
        return self.env | {"SLACK_APP_TOKEN": self.app_token}

    def add_user(self, name, **flags):
        """A new member of #dev. Flags are fields of Slack's user object."""
        user = f"U0{re.sub('[^A-Z0-9]', '', name.upper())}"
        self.users[user] = world.user_json(user, name, **flags)
        self.channels[DEV].members.add(user)
        return user

    def add_channel(self, name, *, kind="channel", members=None, shared=False):
        channel = f"C0{re.sub('[^A-Z0-9]', '', name.upper())}"
        members = set(members or self.channels[DEV].members)
        self.channels[channel] = Channel(channel, name, kind, members, shared)
        return channel

    def user_token(self, user, *, scopes=world.USER_SCOPES, team=TEAM):
        token = f"xoxp-{uuid.uuid4().hex}"
        self.tokens[token] = Token("user", user, set(scopes), team)
        return token

    def authorize(self, url, user):
        """Say yes on Slack's consent page. Returns the query that the browser comes back with."""
        asked = dict(parse_qsl(urlsplit(url).query))
        assert url.startswith("https://slack.com/oauth/v2/authorize?")
        assert asked["client_id"] == self.client_id
        assert asked["redirect_uri"].startswith("https://")
        code = uuid.uuid4().hex
        token = self.user_token(user, scopes=asked["user_scope"].split(","))
        self._codes[code] = (token, asked["redirect_uri"])
        return {"code": code, "state": asked["state"]}

    def write(self, text, *, user=ANA, channel=DEV, thread=None, wire=False, **extra):
        """Put a message in Slack and tell nobody. Type "@Relay" and "#dev" as a person would.

        With `wire`, the text is given as Slack sends it. `extra` holds blocks, files and the like.
        """
        if "files" in extra:
            extra.setdefault("subtype", "file_share")
        if self.users[user]["is_bot"]:
            extra |= {"bot_id": f"B{user}", "app_id": f"A{user}"}
        channel, thread_ts = (thread.channel, thread.root_ts) if thread else (channel, "")
        post = Post(
            channel,
            self.new_ts(),
            user,
            text if wire else self.encode(text),
            thread_ts,
            extra=extra,
        )
        return self.keep(post)

    def upload(self, name, content, mimetype="text/plain", **fields):
        """A file for a message's `files`."""
        content = content.encode() if isinstance(content, str) else content
        file_id = f"F{len(self.files):04}"
        file = {"id": file_id, "name": name, "mimetype": mimetype, "size": len(content)}
        file |= {"url_private": f"{self.url}/files-pri/{file_id}/download", **fields}
        self.files[file_id] = (file, content)
        return file

    def delete_file(self, post):
        previous = post.as_json()
        post.extra["files"] = [
            {"id": file["id"], "mode": "tombstone"} for file in post.extra["files"]
        ]
        self.tell(self._changed(post, previous))

    def remove_attachments(self, post):
        """Slack does not mark the message as edited."""
        previous = post.as_json()
        del post.extra["attachments"]
        self.tell(self._changed(post, previous))

    def forward(self, post):
        """An entry for a message's `attachments`."""
        shown = {"text": post.raw, "files": post.extra.get("files", [])}
        author = self.users[post.user]["profile"]["real_name"]
        return {"is_share": True, "author_name": author, "from_url": self.link_to(post), **shown}

    @contextmanager
    def holding_events(self):
        """What happens meanwhile does not reach Relay. Yields the list of its events."""
        held = []
        self.deliver = lambda payload, retry=0: held.append(payload) or True
        try:
            yield held
        finally:
            del self.deliver

    def link_to(self, post):
        url = f"https://acme.slack.com/archives/{post.channel}/p{post.ts.replace('.', '')}"
        return f"{url}?thread_ts={post.thread_ts}&cid={post.channel}" if post.thread_ts else url

    def invite_after(self, post):
        """Accept Slack's offer to invite Relay. The mention then comes only as `app_mention`."""
        self.channels[post.channel].members.add(BOT)
        self.tell(*(one for one in self.events_for(post) if one["event"]["type"] == "app_mention"))

    def say(self, text, **options):
        """Write a message and deliver its events. `thread` is any message of that thread."""
        post = self.write(text, **options)
        self.tell_of(post)
        return post

    def tell_of(self, post):
        self.tell(*self.events_for(post))

    def edit(self, post, text):
        previous = post.as_json()
        post.raw = self.encode(text)
        post.extra["edited"] = {"user": post.user, "ts": self.new_ts()}
        mentions = [e for e in self.events_for(post) if e["event"]["type"] == "app_mention"]
        self.tell(self._changed(post, previous), *mentions)

    def delete(self, post):
        post.deleted = True
        if len(self._threads[post.channel, post.ts]) > 1:
            self.tell(self._changed(post, post.as_json()))
        else:
            details = {"deleted_ts": post.ts, "previous_message": post.as_json()}
            self.tell(self._hidden(post, "message_deleted", details))

    def click(self, post, label, *, user=ANA):
        """Tap the button, or pick the menu's option, with this label."""
        self.tell(self.click_payload(post, label, user=user))

    def change_user(self, user, *, tell=True, **fields):
        self.users[user].update(fields)
        if tell:
            self.tell(self.envelope({"type": "user_change", "user": self.users[user]}))

    def revoke(self, token, *, tell=True):
        found = self.tokens[token]
        found.revoked = True
        if tell:
            tokens = {"bot" if found.kind == "bot" else "oauth": [found.user]}
            self.tell(self.envelope({"type": "tokens_revoked", "tokens": tokens}))

    def replies(self, post):
        """Relay's posts in this message's thread."""
        with self.lock:
            return [reply for reply in self._threads[post.channel, post.root_ts] if reply.by_relay]

    def dms(self, user):
        """Relay's posts in its DM with this user."""
        return [post for post in self.posts if post.channel == self.dm(user)]

    def told_privately(self, user):
        """The ephemeral messages and DMs that this user got."""
        seen = [post for post in self.ephemerals if post.only_for == user] + self.dms(user)
        return sorted(seen, key=lambda post: post.ts)

    def wait_for_reply(self, post, containing="", *, timeout=60):
        """The first reply after `post` that has these words. For a Relay in another process."""

        def found():
            later = (reply for reply in self.replies(post) if reply.ts > post.ts)
            return next((reply for reply in later if containing in reply.text), None)

        return self.wait_for(found, timeout=timeout)

    def wait_for(self, condition, *, timeout=60):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up; last posts: {self.posts[-3:]}"
            time.sleep(0.01)
        return result

    def encode(self, text):
        """What Slack makes of typed text."""
        names = {f"@{u['profile']['real_name']}": f"<@{u['id']}>" for u in self.users.values()}
        names |= {f"#{c.name}": f"<#{c.id}>" for c in self.channels.values() if c.name}
        names |= {f"@{name}": f"<!{name}>" for name in ("here", "channel", "everyone")}

        def convert(word):
            if not word[0].startswith("http"):
                return names.get(word[0], word[0])
            label = word[0].partition("//")[2]
            if len(label) > 40 and "/" in label[:30]:
                return f"<{word[0]}|{label[:30]}…>"
            return f"<{word[0]}|{label}>" if "/" in label else f"<{word[0]}>"

        escaped = html.escape(text, quote=False)
        return re.sub(r"https?://\S*[^\s.,?!)]|(?<!\w)[@#]\w+", convert, escaped)

    def events_for(self, post):
        """The `message` event and, for a mention, the `app_mention`. None if no token sees it."""
        channel = self.channels[post.channel]
        event = post.as_json() | {"channel": channel.id, "event_ts": post.ts}
        event["team"] = self.users[post.user]["team_id"]
        events = [event | {"channel_type": channel.kind}] if self._watchers(channel) else []
        hears = "app_mentions:read" in self.tokens[self.bot_token].scopes
        if hears and f"<@{BOT}>" in post.raw and BOT in channel.members and channel.kind != "im":
            events.append(event | {"type": "app_mention"})
        return [self.envelope(event, channel) for event in events]

    def click_payload(self, post, label, *, user=ANA):
        actions = dict(post.choices())
        assert label in actions, f"no {label!r} among {post.buttons} on {post.text!r}"
        return {
            "type": "block_actions",
            "api_app_id": APP,
            "team": {"id": TEAM},
            "user": {"id": user, "team_id": self.users[user]["team_id"]},
            "channel": {"id": post.channel},
            "container": {"type": "message", "channel_id": post.channel, "message_ts": post.ts},
            "message": post.as_json(),
            "trigger_id": uuid.uuid4().hex,
            "actions": [actions[label] | {"action_ts": self.new_ts()}],
        }

    def envelope(self, event, channel=None):
        payload = {
            "type": "event_callback",
            "team_id": TEAM,
            "api_app_id": APP,
            "event_id": f"Ev{uuid.uuid4().hex[:12].upper()}",
            "event_time": int(time.time()),
            "event": event,
        }
        if channel:
            # Slack names only one of the installations that can see the event.
            watchers = self._watchers(channel) or [BOT]
            shown = watchers[next(self._turns) % len(watchers)]
            authorization = {"team_id": TEAM, "user_id": shown, "is_bot": shown == BOT}
            payload |= {"authorizations": [authorization], "is_ext_shared_channel": channel.shared}
        return payload

    def signed(self, payload, *, retry=0, age=0):
        """The body and headers of a delivery over HTTP. Bytes are signed as they are."""
        body, content_type = payload, "application/json"
        if isinstance(payload, dict):
            body = json.dumps(payload).encode()
            if payload.get("type") == "block_actions":
                body = urlencode({"payload": body}).encode()
                content_type = "application/x-www-form-urlencoded"
        now = int(time.time()) - age
        digest = hmac.new(self.signing_secret.encode(), b"v0:%d:%b" % (now, body), hashlib.sha256)
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": str(now),
            "X-Slack-Signature": f"v0={digest.hexdigest()}",
        }
        if retry:
            headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": "http_timeout"}
        return body, headers

    def deliver(self, payload, *, retry=0):
        """Send one payload, and say whether Relay acknowledged it."""
        if self.hook is None:
            return self.sockets.send(payload, retry=retry)
        body, headers = self.signed(payload, retry=retry)
        if callable(self.hook):
            return self.hook(body, headers) == 200
        try:
            # Plain HTTP on loopback: loading root certificates for each event would only be slow.
            return httpx2.post(self.hook, content=body, headers=headers, verify=False).is_success
        except httpx2.TransportError:
            return False

    def on_relay_post(self, post, previous):
        if self.echo:
            self._echoes += [self._changed(post, previous)] if previous else self.events_for(post)

    def tell(self, *payloads):
        while self._echoes:
            self.deliver(self._echoes.popleft())
        for payload in payloads:
            assert self.deliver(payload), "Relay did not acknowledge the event"

    def _watchers(self, channel):
        live = {token.user for token in self.tokens.values() if not token.revoked}
        return sorted(live & channel.members)

    def _changed(self, post, previous):
        details = {"message": self._read(post), "previous_message": previous}
        return self._hidden(post, "message_changed", details)

    def _hidden(self, post, subtype, details):
        channel, ts = self.channels[post.channel], self.new_ts()
        event = {"type": "message", "subtype": subtype, "hidden": True, "ts": ts, "event_ts": ts}
        place = {"channel": channel.id, "channel_type": channel.kind}
        return self.envelope(event | place | details, channel)
