"""What all calls to GitHub share: addresses, headers, pages and the meaning of each refusal."""

import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx2

from integrations import http
from integrations.errors import BadCredentials, NotFound, Permanent, Retryable, ServiceError
from integrations.github.types import Json

DEFAULT_API_URL = "https://api.github.com"
API_VERSION = "2026-03-10"
SLUG = re.compile(r"[\w-]+/(?!\.\.?\Z)[\w.-]+", re.ASCII)
TOKEN = re.compile(r"[\w.-]+", re.ASCII)
SECONDARY_LIMIT_WAIT = 60


class RequestDeclined(Permanent):
    """GitHub understood the request and declined it."""

    def __init__(self, reason: str, *, status: int) -> None:
        super().__init__(f"GitHub refused: {reason}")
        self.status = status

    def says(self, words: str) -> bool:
        return words in str(self).lower()


def web_url_of(api_url: str) -> str:
    """api.github.com serves github.com, and HOST/api/v3 serves HOST."""
    api = urlsplit(api_url)
    return (
        f"{api.scheme}://{api.netloc if api.path.strip('/') else api.netloc.removeprefix('api.')}"
    )


def slug_of(clone_url: str, api_url: str = DEFAULT_API_URL) -> str:
    """The "owner/name" in a repository's address, or nothing if it is hosted elsewhere."""
    url = urlsplit(clone_url)
    slug = url.path.strip("/").removesuffix(".git")
    same_host = url.netloc.lower().removeprefix("www.") == urlsplit(web_url_of(api_url)).netloc
    return slug if same_host and SLUG.fullmatch(slug) else ""


def repo_path(slug: str) -> str:
    if not SLUG.fullmatch(slug):
        raise Permanent("A GitHub repository is written as owner/name.")
    return f"/repos/{slug}"


class GitHubApi:
    def __init__(self, token: str, api_url: str = DEFAULT_API_URL) -> None:
        if not TOKEN.fullmatch(token):
            raise BadCredentials("That is not a GitHub token. Paste the token alone.")
        self.token = token
        self.api_url = api_url.rstrip("/")
        self.web_url = web_url_of(api_url)

    def call(
        self,
        method: str,
        path: str,
        *,
        accept: str = "application/vnd.github+json",
        follow_redirects: bool = True,  # A renamed repository redirects.
        **options: Any,
    ) -> httpx2.Response:
        response = http.send(
            "GitHub",
            method,
            self.api_url + path,
            writes=method != "GET",
            follow_redirects=follow_redirects,
            headers={
                "Authorization": f"Bearer {self.token}",
                "Accept": accept,
                "X-GitHub-Api-Version": API_VERSION,
            },
            **options,
        )
        if response.is_client_error:
            raise _error(response)
        return response

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, params=query).json()

    def each(self, path: str, *, under: str = "", **query: Any) -> Iterator[Json]:
        """Every item of a list, fetching a page only when it is needed."""
        page = 1
        while True:
            response = self.call("GET", path, params={**query, "per_page": 100, "page": page})
            yield from response.json()[under] if under else response.json()
            if "next" not in response.links:
                return
            page += 1


def _error(response: httpx2.Response) -> ServiceError:
    status, headers, reason = response.status_code, response.headers, _reason(response)
    if status == 401:
        return BadCredentials("GitHub does not accept the token. It may have expired.")
    if status == 404:
        return NotFound("GitHub has no such thing, or the token cannot see it.")
    if status in (403, 429) and (wait := _wait(response, reason)):
        return Retryable("GitHub's rate limit was reached.", retry_after=wait)
    if status == 403 and (needed := headers.get("X-Accepted-GitHub-Permissions")):
        reason += f". The token needs the permission {needed}."
    return RequestDeclined(reason, status=status)


def _wait(response: httpx2.Response, reason: str) -> float | None:
    headers = response.headers
    if headers.get("Retry-After", "").isdecimal():
        return max(1, int(headers["Retry-After"]))
    if headers.get("X-RateLimit-Remaining") == "0":
        return max(1, int(headers.get("X-RateLimit-Reset", 0)) - time.time())
    if response.status_code == 429 or "rate limit" in reason.lower():
        return SECONDARY_LIMIT_WAIT
    return None


def _reason(response: httpx2.Response) -> str:
    try:
        body = response.json()
    except ValueError:
        return f"error {response.status_code}"
    details = [_detail(error) for error in body.get("errors", ())]
    return "; ".join(details) or body.get("message", f"error {response.status_code}")


def _detail(error: str | Json) -> str:
    if isinstance(error, str):
        return error
    return error.get("message") or f"{error.get('field')} is {error.get('code')}"
