"""Slack's Web API. Each call is sent once, and a failure says whether it may be sent again."""

import logging
import ssl
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import URLError

from pydantic import ValidationError
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.web import SlackResponse

from integrations.calls import call_to
from integrations.errors import (
    BadCredentials,
    NotFound,
    OutcomeUnknown,
    Permanent,
    Retryable,
    ServiceError,
)
from integrations.slack import files
from integrations.slack.types import Channel, File, Member, Message, Shape, TokenOwner

TIMEOUT = 15
PAGE_SIZE = 200

BAD_TOKEN = {"not_authed", "invalid_auth", "token_revoked", "token_expired", "account_inactive"}
RATE_LIMITED = {"ratelimited", "rate_limited"}
MAY_HAVE_HAPPENED = {"fatal_error", "internal_error", "request_timeout"}
OUT_OF_SIGHT = {"not_in_channel", "user_not_in_channel", "user_not_visible"}
# Slack must not act on anything that Relay quotes.
INERT = {"parse": "none", "link_names": False}
# The SDK logs bodies, and failures that are raised here in any case.
_SILENT_LOGGER = logging.Logger("slack_sdk", logging.CRITICAL)

S = TypeVar("S", bound=Shape)


class SlackClient:
    """Speaks with one token: the bot's, a person's or the app's."""

    def __init__(
        self,
        token: str,
        *,
        base_url: str,
        on_bad_token: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_bad_token = on_bad_token
        self._web = WebClient(
            token,
            base_url=base_url,
            timeout=TIMEOUT,
            ssl=_tls() if base_url.startswith("https:") else None,
            logger=_SILENT_LOGGER,
            retry_handlers=[],  # The default one resends a post that may have arrived.
        )

    def identity(self) -> TokenOwner:
        answer = self._call("auth.test")
        granted = _header(answer, "x-oauth-scopes")
        scopes = None if granted is None else granted.replace(",", " ").split()
        return _read(TokenOwner, {**_body(answer), "scopes": scopes})

    def member(self, user: str) -> Member:
        return _read(Member, self._call("users.info", params={"user": user})["user"])

    def members(self, cursor: str = "") -> tuple[list[Member], str]:
        """One page of the directory, and the cursor of the next if there is one."""
        return self._page(Member, "users.list", "members", cursor)

    def channel(self, channel: str) -> Channel:
        answer = self._call("conversations.info", params={"channel": channel})
        return _read(Channel, answer["channel"])

    def channels(self, *, with_dms: bool = False) -> list[Channel]:
        """The channels that the token's owner is in."""
        types = "public_channel,private_channel" + (",im,mpim" if with_dms else "")
        found = self._pages(
            Channel, "users.conversations", "channels", types=types, exclude_archived=True
        )
        return list(found)

    def open_dm(self, user: str) -> str:
        answer = self._call("conversations.open", params={"users": user})
        return _read(Channel, answer["channel"]).id

    def messages(self, channel: str, *, thread_ts: str = "", oldest: str = "0") -> list[Message]:
        """What came after `oldest` in a thread, or at a channel's top level. Oldest first."""
        method = "conversations.replies" if thread_ts else "conversations.history"
        found = self._pages(
            Message, method, "messages", channel=channel, ts=thread_ts or None, oldest=oldest
        )
        # A thread's first message comes with every page, whatever `oldest` says.
        unique = {message.ts: message for message in found if message.ts > oldest}
        return [unique[ts] for ts in sorted(unique)]

    def file(self, file_id: str) -> File:
        return _read(File, self._call("files.info", params={"file": file_id})["file"])

    def download(self, url: str, *, max_bytes: int) -> bytes:
        """A file's content. The token goes only to Slack's own hosts."""
        return files.download(
            url, token=self._web.token or "", api_url=self._web.base_url, max_bytes=max_bytes
        )

    def post(self, channel: str, content: dict[str, Any], *, thread_ts: str = "") -> str:
        where = {"channel": channel, "thread_ts": thread_ts or None}
        quiet = {"unfurl_links": False, "unfurl_media": False, **INERT}
        answer = self._call("chat.postMessage", writes=True, json=where | quiet | content)
        return answer["ts"]

    def post_ephemeral(
        self, channel: str, content: dict[str, Any], *, user: str, thread_ts: str = ""
    ) -> str:
        where = {"channel": channel, "user": user, "thread_ts": thread_ts or None}
        answer = self._call("chat.postEphemeral", writes=True, json=where | INERT | content)
        return answer["message_ts"]

    def update(self, channel: str, ts: str, content: dict[str, Any]) -> None:
        """Safe to send twice, so an interrupted update is only `Retryable`."""
        self._call("chat.update", json={"channel": channel, "ts": ts} | INERT | content)

    def delete(self, channel: str, ts: str) -> None:
        """Safe to send twice."""
        with suppress(NotFound):
            self._call("chat.delete", json={"channel": channel, "ts": ts})

    def socket_url(self) -> str:
        """A single-use Socket Mode address. Needs the app-level token."""
        return self._call("apps.connections.open")["url"]

    def revoke(self) -> None:
        self._call("auth.revoke")

    def user_token(self, code: str, *, client_id: str, secret: str, redirect_uri: str) -> str:
        """Finish a person's OAuth trip."""
        answer = self._call(
            "oauth.v2.access",
            params={"code": code, "redirect_uri": redirect_uri},
            auth={"client_id": client_id, "client_secret": secret},
        )
        if token := (answer.get("authed_user") or {}).get("access_token"):
            return token
        raise Permanent("Slack gave no token for this person.")

    def _pages(self, shape: type[S], method: str, field: str, **params: Any) -> Iterator[S]:
        found, cursor = self._page(shape, method, field, "", **params)
        yield from found
        while cursor:
            found, cursor = self._page(shape, method, field, cursor, **params)
            yield from found

    def _page(
        self, shape: type[S], method: str, field: str, cursor: str, **params: Any
    ) -> tuple[list[S], str]:
        answer = self._call(method, params={**params, "limit": PAGE_SIZE, "cursor": cursor or None})
        found = []
        for item in answer[field] or ():
            with suppress(ValidationError):  # One odd entry must not hide the others.
                found.append(shape.model_validate(item))
        return found, (answer.get("response_metadata") or {}).get("next_cursor") or ""

    def _call(self, method: str, *, writes: bool = False, **request: Any) -> SlackResponse:
        interrupted: type[ServiceError] = OutcomeUnknown if writes else Retryable
        given = {
            part: {name: value for name, value in values.items() if value is not None}
            for part, values in request.items()
        }
        try:
            with call_to("Slack"):
                return self._web.api_call(method, **given)  # type: ignore[arg-type]
        except SlackApiError as error:
            meaning = _meaning(error.response, interrupted)
            if isinstance(meaning, BadCredentials):
                self._on_bad_token()
            # Not chained: the SDK's message quotes Slack's answer, which can quote people.
            raise meaning from None
        except URLError as error:  # urllib wraps only what fails before the request is out.
            raise Retryable("Slack could not be reached.") from error
        except (OSError, HTTPException) as error:
            raise interrupted("Slack did not answer.") from error


def _meaning(answer: SlackResponse, interrupted: type[ServiceError]) -> ServiceError:
    code = str(_body(answer).get("error"))
    if answer.status_code == 429 or code in RATE_LIMITED:
        wait = _header(answer, "retry-after") or ""
        seconds = int(wait) if wait.isdecimal() else None
        return Retryable("Slack asked Relay to slow down.", retry_after=seconds)
    if code == "service_unavailable":
        return Retryable("Slack is unavailable.")
    if answer.status_code >= 500 or code in MAY_HAVE_HAPPENED or not code.isidentifier():
        return interrupted("Slack had an error of its own.")
    if code in BAD_TOKEN:
        return BadCredentials(f"Slack does not accept the token ({code}).")
    if code == "missing_scope":
        return Permanent(f"The Slack token lacks the scope {answer.get('needed')}.")
    kind = NotFound if code.endswith("_not_found") or code in OUT_OF_SIGHT else Permanent
    return kind(f"Slack refused: {code}.")


def _read(shape: type[S], value: object) -> S:
    try:
        return shape.model_validate(value)
    except ValidationError:
        raise Retryable("Slack's answer could not be read.") from None


def _body(answer: SlackResponse) -> dict[str, Any]:
    return answer.data if isinstance(answer.data, dict) else {}


def _header(answer: SlackResponse, name: str) -> str | None:
    return next((value for key, value in answer.headers.items() if key.lower() == name), None)


@cache
def _tls() -> ssl.SSLContext:
    """Shared, because loading the root certificates costs more than a call."""
    return ssl.create_default_context()
