"""HTTP for the clients that have no SDK: one pool, and one reading of what a failure means."""

from functools import cache
from typing import Any

import httpx2

from integrations.calls import call_to
from integrations.errors import OutcomeUnknown, Retryable, ServiceError

TIMEOUT = httpx2.Timeout(20, connect=5)
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)


@cache
def pool() -> httpx2.Client:
    return httpx2.Client(timeout=TIMEOUT, headers={"User-Agent": "Relay"})


def send(service: str, method: str, url: str, *, writes: bool, **options: Any) -> httpx2.Response:
    """Send once and return any answer below 500. `service` names the far side in errors."""
    interrupted: type[ServiceError] = OutcomeUnknown if writes else Retryable
    try:
        with call_to(service):
            response = pool().request(method, url, **options)
    except NEVER_SENT as error:
        raise Retryable(f"{service} could not be reached.") from error
    except httpx2.RequestError as error:
        raise interrupted(f"{service} did not answer.") from error
    if response.is_server_error:
        raise interrupted(f"{service} answered with error {response.status_code}.")
    return response
