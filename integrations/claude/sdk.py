"""All that touches the anthropic package, which is slow to import and so is loaded on first use."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import anthropic
from anthropic.types import Message, ModelInfo

from integrations.calls import call_to
from integrations.errors import BadCredentials, NotFound, Permanent, Retryable, ServiceError

strict_schema = anthropic.transform_schema


class Api:
    def __init__(self, api_key: str, base_url: str) -> None:
        # The SDK's own retries sleep for as long as the server asks, holding a worker.
        self._sdk = anthropic.Anthropic(
            api_key=api_key,
            base_url=base_url,
            max_retries=0,
            open_telemetry=False,
            http_client=_pool(),
        )

    def model(self, model: str) -> ModelInfo:
        with _own_errors(model):
            return self._sdk.models.retrieve(model, timeout=20)

    def create(self, *, model: str, **request: Any) -> Message:
        with _own_errors(model):
            return self._sdk.messages.create(model=model, **request)


@cache
def _pool() -> anthropic.DefaultHttpxClient:
    return anthropic.DefaultHttpxClient()


@contextmanager
def _own_errors(model: str) -> Iterator[None]:
    try:
        with call_to("Claude"):
            yield
    except anthropic.APITimeoutError as error:
        raise Retryable("Claude did not answer in time.") from error
    except anthropic.APIConnectionError as error:
        raise Retryable("Claude could not be reached.") from error
    except anthropic.APIStatusError as error:
        raise _meaning(error, model) from None  # Anthropic's message can quote the request.
    except ValueError:
        raise Permanent("The answer did not come from Claude's API.") from None


def _meaning(error: anthropic.APIStatusError, model: str) -> ServiceError:
    status = error.status_code
    if status == 401:
        return BadCredentials("Anthropic did not accept the API key.")
    if status == 404:
        return NotFound(f"Anthropic does not offer the model {model} to this key.")
    if status == 402 or "spend_limit" in (error.error_code or ""):
        return Permanent("The Anthropic account is out of credit or at its spending limit.")
    if status in (408, 409, 429) or status >= 500:
        wait = error.response.headers.get("retry-after", "")
        return Retryable(
            f"Claude is busy (error {status}).", retry_after=int(wait) if wait.isdecimal() else None
        )
    return Permanent(f"Anthropic refused the request (error {status}, id {error.request_id}).")
