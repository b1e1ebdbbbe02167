"""All that touches the anthropic package, which is slow to import and so is loaded on first use."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message, ModelInfo
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from integrations.calls import call_to
from integrations.claude.errors import (
    NOT_THE_API,
    ConnectionRefused,
    KeyRefused,
    ModelRefused,
    NoReply,
    RequestRefused,
    TimedOut,
)
from integrations.claude.prices import CHARACTERS_PER_TOKEN
from integrations.errors import Permanent, Retryable, ServiceError

CONNECT_SECONDS = 5
MAX_IDLE_SECONDS = 300
MAX_SAID_CHARACTERS = 500
MIN_QUOTE_CHARACTERS = 20
NOT_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
# Only the error's wording tells these apart from any other 400.
NO_FUNDS = re.compile(r"credit balance|usage limit|spend(ing)?[ _]limit", re.I)
BAD_SCHEMA = re.compile(r"schema is too complex|grammar|output_config", re.I)
QUOTED = re.compile(r"""(?<=['"`])[^'"`]+(?=['"`])""")


class _AllRequired(GenerateJsonSchema):
    """Each optional property doubles part of the grammar that Anthropic compiles from a schema.

    A dozen have been seen to fail after three minutes, well inside the documented limits.
    """

    def field_is_required(self, field: Any, total: bool) -> bool:
        return True

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])


@cache
def reply_schema(shape: type[BaseModel]) -> dict[str, Any]:
    return anthropic.transform_schema(shape.model_json_schema(schema_generator=_AllRequired))


class AnthropicApi:
    def __init__(self, api_key: str, base_url: str, workspace_id: str) -> None:
        self._api_key = api_key
        # The SDK's own retries sleep for as long as the server asks, holding a worker.
        self._sdk = anthropic.Anthropic(
            api_key=api_key,
            base_url=base_url,
            default_headers={"anthropic-workspace-id": workspace_id} if workspace_id else None,
            max_retries=0,
            open_telemetry=False,
            http_client=_pool(),
        )

    def model(self, model: str) -> ModelInfo:
        with self._own_errors({"model": model}):
            return self._sdk.models.retrieve(model, timeout=_timeout(20))

    def create(self, *, timeout: float, **request: Any) -> Message:
        with self._own_errors(request):
            return self._sdk.messages.create(timeout=_timeout(timeout), **request)

    def stream(
        self, *, timeout: float, on_broken: Callable[[Message], object], **request: Any
    ) -> Message:
        """For long replies: proxies drop a connection that stays silent for minutes.

        `on_broken` is given what had arrived of a reply that broke off, since that is billed too.
        """
        deadline = time.monotonic() + timeout
        with (
            self._own_errors(request),
            self._sdk.messages.stream(timeout=_timeout(timeout), **request) as events,
        ):
            response = events.response
            if "event-stream" not in response.headers.get("content-type", ""):
                # Some gateways answer in one piece whatever was asked.
                return Message.model_construct(**json.loads(response.read()))
            response.stream = _Timed(response.stream, deadline)
            reply = None
            try:
                for event in events:
                    if event.type == "message_start":
                        reply = events.current_message_snapshot
                    elif event.type == "message_stop":
                        reply = None
                        return events.get_final_message()
                raise NoReply("Claude's reply broke off.")
            finally:
                if reply:  # A broken stream lacks the output count, which comes last.
                    length = sum(len(block.to_json(indent=None)) for block in reply.content)
                    reply.usage.output_tokens += int(length / CHARACTERS_PER_TOKEN)
                    on_broken(reply)

    @contextmanager
    def _own_errors(self, request: dict[str, Any]) -> Iterator[None]:
        try:
            with call_to("Claude"):
                yield
        except (anthropic.APIConnectionError, httpx2.RequestError) as error:
            cause = error.__cause__ if isinstance(error, anthropic.APIError) else error
            if isinstance(cause, NOT_SENT):
                raise Retryable("Claude could not be reached.") from error
            if isinstance(cause, httpx2.TimeoutException):
                raise TimedOut("Claude did not answer in time.") from error
            raise NoReply("The connection to Claude broke off.") from error
        except anthropic.APIStatusError as error:
            said = str(error.api_message or "").replace(self._api_key, "…")
            said = " ".join(said.replace("\0", "").split())[:MAX_SAID_CHARACTERS]
            raise _meaning(error, said, request) from None  # The cause can quote the request.
        except (ValueError, TypeError):
            raise Permanent(NOT_THE_API) from None


class _Timed(httpx2.SyncByteStream):
    """Ends a stream at its deadline. Pings alone would keep it open, and the SDK hides those."""

    def __init__(self, chunks: Any, deadline: float) -> None:
        self._chunks, self._deadline = chunks, deadline

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._chunks:
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("Past the deadline.")
            yield chunk

    def close(self) -> None:
        self._chunks.close()


@cache
def _pool() -> anthropic.DefaultHttpxClient:
    return anthropic.DefaultHttpxClient()


def _timeout(seconds: float) -> httpx2.Timeout:
    return httpx2.Timeout(min(seconds, MAX_IDLE_SECONDS), connect=min(seconds, CONNECT_SECONDS))


def _meaning(error: anthropic.APIStatusError, said: str, request: dict[str, Any]) -> ServiceError:
    status, model = error.status_code, request["model"]
    if status == 401:
        return KeyRefused("Anthropic did not accept the API key.", said=said)
    if status == 403:
        return ConnectionRefused(f"Anthropic does not let this key use {model}.", said=said)
    if status == 404:
        return ModelRefused(f"Anthropic does not offer the model {model} to this key.", said=said)
    if status == 402 or NO_FUNDS.search(said if status == 400 else error.error_code or ""):
        problem = "The Anthropic account is out of credit or at its spending limit."
        return ConnectionRefused(problem, said=said)
    if status in (200, 408, 409, 429) or status >= 500:  # With 200, the error came in mid-stream.
        wait = error.response.headers.get("retry-after", "")
        return Retryable(
            f"Claude is busy ({error.type if status == 200 else f'error {status}'}).",
            retry_after=int(wait) if wait.isdecimal() else None,
        )
    if "anthropic-workspace-id" in said:
        return ConnectionRefused("This key needs the right Anthropic workspace ID.", said=said)
    said = _without_quotes(said, request)
    if BAD_SCHEMA.search(said):
        problem = f"Anthropic refused the form in which Relay asks {model} to reply."
        return ConnectionRefused(problem, said=said)
    problem = f"Anthropic refused the request (error {status}, id {error.request_id})."
    return RequestRefused(problem, said=said)


def _without_quotes(said: str, request: dict[str, Any]) -> str:
    """Admins are shown the message, and the request may be from someone's DM."""
    sent = " ".join(str(request.get("messages", "")).split())
    said = QUOTED.sub(lambda quote: "…" if quote[0] in sent else quote[0], said)
    starts = range(len(said) - MIN_QUOTE_CHARACTERS + 1)
    return "" if any(said[at : at + MIN_QUOTE_CHARACTERS] in sent for at in starts) else said
