"""Downloading the files that people attach. Each refusal is worded to follow a file's name."""

import httpx2

from integrations import http
from integrations.calls import call_to
from integrations.errors import Permanent, Retryable

HOSTS = ("files.slack.com", "files.slack-gov.com")
NO_ACCESS = "Slack did not let me open it; an admin can add the scope files:read"


def download(url: str, *, token: str, api_url: str, max_bytes: int) -> bytes:
    if not _is_slacks(url, api_url):
        raise Permanent("it is kept outside Slack")
    try:
        # No redirect is followed: it would lead to the sign-in page, or away from Slack.
        headers = {"Authorization": f"Bearer {token}"}
        with call_to("Slack"), http.pool().stream("GET", url, headers=headers) as answer:
            _check(answer)
            content = b""
            for chunk in answer.iter_bytes():
                content += chunk
                if len(content) > max_bytes:
                    raise Permanent(too_large(max_bytes))
            return content
    except httpx2.RequestError as error:
        raise Retryable("Slack did not send it") from error


def too_large(max_bytes: int) -> str:
    return f"it is larger than {max_bytes // 1000:,} KB"


def _is_slacks(url: str, api_url: str) -> bool:
    try:
        given, api = httpx2.URL(url), httpx2.URL(api_url)
    except httpx2.InvalidURL:
        return False
    origins = [("https", host, None) for host in HOSTS] + [(api.scheme, api.host, api.port)]
    return (given.scheme, given.host, given.port) in origins


def _check(answer: httpx2.Response) -> None:
    if answer.is_server_error or answer.status_code == 429:
        raise Retryable("Slack did not send it")
    if answer.status_code in (404, 410):
        raise Permanent("it is no longer in Slack")
    # Without the scope, the answer can be the sign-in page, with status 200.
    if not answer.is_success or answer.headers.get("Content-Type", "").startswith("text/html"):
        raise Permanent(NO_ACCESS)
