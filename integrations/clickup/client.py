"""Sends requests to ClickUp, and says what each of its refusals means."""

import time
from typing import Any
from urllib.parse import quote

import httpx2

from integrations import http
from integrations.errors import (
    BadCredentials,
    NotFound,
    OutcomeUnknown,
    Permanent,
    Retryable,
    ServiceError,
)
from integrations.json_body import json_object

BAD_TOKEN = ("OAUTH_017", "OAUTH_019", "OAUTH_021", "OAUTH_025", "OAUTH_077")
MISTYPED_ID = "OAUTH_027"


class ClickUpClient:
    def __init__(self, token: str, *, url: str) -> None:
        self._url = url.rstrip("/")
        # ClickUp asks for the content type even where there is no body.
        self._headers = {"Authorization": token, "Content-Type": "application/json"}

    def get(self, *path: str, **query: Any) -> Any:
        return self._send("GET", path, params=query)

    def write(
        self, method: str, *path: str, body: dict[str, Any] | None = None, **query: Any
    ) -> Any:
        return self._send(method, path, json=body, params=query)

    def _send(self, method: str, path: tuple[str, ...], **options: Any) -> Any:
        # Only version 3 can move a task, and its paths all start with "workspaces".
        root = self._url.removesuffix("/v2") + "/v3" if path[0] == "workspaces" else self._url
        writes = method != "GET"
        # Dots are quoted too: a tag named ".." must not turn its removal into the task's.
        address = "/".join(quote(part, safe="").replace(".", "%2E") for part in path)
        response = http.send(
            "ClickUp",
            method,
            f"{root}/{address}",
            writes=writes,
            headers=self._headers,
            **options,
        )
        if not response.is_success:
            raise self._refusal(response, path)
        body = json_object(response)
        if not body and response.text.strip() not in ("", "{}"):
            raise (OutcomeUnknown if writes else Retryable)("ClickUp's answer could not be read.")
        return body

    def _refusal(self, response: httpx2.Response, path: tuple[str, ...]) -> ServiceError:
        body, status = json_object(response), response.status_code
        if status == 429:
            reset = response.headers.get("X-RateLimit-Reset", "")
            wait = min(max(int(reset) - time.time(), 1), 60) if reset.isdecimal() else 60
            return Retryable("ClickUp's rate limit was reached.", retry_after=wait)
        if status == 401 and (body.get("ECODE") in BAD_TOKEN or path == ("user",)):
            return BadCredentials("ClickUp refused the token. It may have been revoked.")
        if status == 401 and body.get("ECODE") != MISTYPED_ID:
            self.get("user")  # A 401 alone proves nothing. This raises if the token is to blame.
        if status in (401, 404):
            return NotFound("ClickUp has no such item, or this account cannot see it.")
        return Permanent(f"ClickUp refused: {body.get('err') or response.reason_phrase}")
