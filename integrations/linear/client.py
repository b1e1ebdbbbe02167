"""Sends the operations in `operations/`, and says what each of Linear's refusals means."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import httpx2

from integrations import http
from integrations.errors import BadCredentials, NotFound, OutcomeUnknown, Permanent, Retryable
from integrations.json_body import json_object

SCOPES = "read,write,app:mentionable"  # Asking for other scopes later may void every token.


class AlreadyExists(Permanent):
    """A create was repeated with the same id."""


@dataclass
class AppLogin:
    """A Linear app's client credentials. `keep` stores each new token, for other processes."""

    client_id: str
    client_secret: str = field(repr=False)
    token: str = field(default="", repr=False)
    keep: Callable[[str], None] = lambda token: None


class LinearClient:
    def __init__(self, login: str | AppLogin, *, url: str) -> None:
        """`login` is a personal API key, or an app."""
        self._login = login
        self._root = url.rstrip("/").removesuffix("/graphql")

    def run(self, operation: str, **variables: Any) -> Any:
        """Return the operation's `data`."""
        login = self._login
        if isinstance(login, str):
            return self._send(operation, variables, login)
        try:
            if login.token:
                return self._send(operation, variables, f"Bearer {login.token}")
        except BadCredentials:
            pass  # App tokens last 30 days. The request was refused, so it is safe to send again.
        self._renew(login)
        return self._send(operation, variables, f"Bearer {login.token}")

    def nodes(self, operation: str, *path: str, **variables: Any) -> Iterator[Any]:
        """The nodes of the connection at `path`, fetching each page only when it is reached."""
        after = None
        while True:
            page = self.run(operation, **variables, after=after)
            for step in path:
                page = page[step]
            yield from page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def _send(self, operation: str, variables: dict[str, Any], authorization: str) -> Any:
        query = _document(operation)
        writes = query.startswith("mutation")
        response = http.send(
            "Linear",
            "POST",
            f"{self._root}/graphql",
            writes=writes,
            headers={"Authorization": authorization},
            json={"query": query, "operationName": operation, "variables": variables},
        )
        data = _data(response, writes=writes)
        if writes and not all(payload["success"] for payload in data.values()):
            raise Permanent("Linear did not accept the change.")
        return data

    def _renew(self, login: AppLogin) -> None:
        form = {
            "grant_type": "client_credentials",
            "scope": SCOPES,
            "client_id": login.client_id,
            "client_secret": login.client_secret,
        }
        response = http.send("Linear", "POST", f"{self._root}/oauth/token", writes=False, data=form)
        if response.status_code == 429:
            raise _rate_limit(response)
        if not (token := json_object(response).get("access_token")):
            raise BadCredentials(
                "Linear refused the app's client id or secret, or the app does not have client"
                " credentials switched on."
            )
        login.token = token
        login.keep(token)


@cache
def _document(operation: str) -> str:
    """The operation, followed by each fragment that it needs."""
    names, text = [operation], ""
    for name in names:
        text += (files(__package__) / "operations" / f"{name}.graphql").read_text("utf-8")
        names += sorted(set(re.findall(r"\.\.\.(\w+)", text)).difference(names))
    return text


def _data(response: httpx2.Response, *, writes: bool) -> Any:
    """The status says little: a 200 can hold errors, and the rate limit is a 400."""
    body = json_object(response)
    error = (body.get("errors") or [{}])[0]
    details = error.get("extensions") or {}
    message = error.get("message", "")
    if response.is_success and not error and body.get("data"):
        return body["data"]
    if details.get("code") == "RATELIMITED" or response.status_code == 429:
        raise _rate_limit(response)
    if details.get("code") == "AUTHENTICATION_ERROR" or response.status_code == 401:
        raise BadCredentials("Linear refused the credential. It may have been revoked.")
    if message.startswith("Entity not found"):
        raise NotFound(details.get("userPresentableMessage") or "Linear has no such item.")
    if message.startswith("conflict on insert"):
        raise AlreadyExists("Linear already has it.")
    refused = details.get("userError") or details.get("type") in _REFUSALS
    if refused or (response.is_client_error and details.get("type") not in _FAILURES):
        reason = details.get("userPresentableMessage") or message or response.reason_phrase
        raise Permanent(f"Linear refused: {reason}")
    raise (OutcomeUnknown if writes else Retryable)("Linear failed while it handled the request.")


_REFUSALS = ("invalid input", "forbidden", "feature not accessible", "usage limit exceeded")
_FAILURES = ("internal error", "lock timeout")


def _rate_limit(response: httpx2.Response) -> Retryable:
    headers = response.headers
    resets = [
        int(reset) / 1000 - time.time()
        for limit in ("Requests", "Complexity", "Endpoint-Requests")
        if headers.get(f"X-RateLimit-{limit}-Remaining") == "0"
        and (reset := headers.get(f"X-RateLimit-{limit}-Reset", "")).isdecimal()
    ]
    # The allowance refills steadily, so there is no need to wait until the hour is up.
    wait = min(max([1, *resets]), 60) if resets else None
    stated = headers.get("Retry-After", "")
    return Retryable(
        "Linear's rate limit was reached.", retry_after=int(stated) if stated.isdecimal() else wait
    )
