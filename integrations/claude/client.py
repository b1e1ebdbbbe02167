"""Calls to Claude: one request each, metered, and never trusted until checked."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from integrations.claude.errors import (
    NOT_THE_API,
    ConnectionRefused,
    NoReply,
    UnusableReply,
)
from integrations.claude.prices import (
    CHARACTERS_PER_TOKEN,
    OUTPUT_TOKENS_PER_SECOND,
    TOKENS_PER_IMAGE,
    Usage,
)
from integrations.errors import BadCredentials, Permanent, ServiceError

if TYPE_CHECKING:
    from anthropic.types import Message, MessageParam

Shape = TypeVar("Shape", bound=BaseModel)
Effort = Literal["low", "medium"]

NUL = re.compile(r"(\\\\)|\\u0000")  # As JSON spells it. PostgreSQL cannot store one.
IMAGE_DATA = re.compile(r'"data": "[\w+/=]*"')
USABLE_STOPS = {"end_turn", "stop_sequence", "tool_use", "pause_turn"}
OFF_SCHEMA = "Claude's reply did not have the form that was asked for."
UNUSABLE_STOPS = {
    "refusal": "Claude declined the request.",
    "max_tokens": "Claude's reply was cut off.",
    "model_context_window_exceeded": "The request was too long for Claude.",
}
MODELS_WITHOUT_EFFORT = ("claude-haiku-4-5",)
MAX_UNSTREAMED_TOKENS = 4096
TRIAL = "This is a test of the connection. Reply with the shortest JSON that fits the schema."
MAX_COMPILE_SECONDS = 200  # Anthropic gives up on a schema after three minutes.


class Claude:
    """`before_call` may raise to stop a call. `on_usage` hears of every call that may be billed,
    and `on_failure` of every call that gets no reply.
    """

    def __init__(
        self,
        *,
        api_key: str,
        workspace_id: str = "",
        base_url: str,
        before_call: Callable[[type[BaseModel]], object] = lambda shape: None,
        on_usage: Callable[[Usage], object] = lambda usage: None,
        on_failure: Callable[[ServiceError], object] = lambda error: None,
    ) -> None:
        if not (api_key and api_key.isascii() and api_key.isprintable()):
            raise BadCredentials("That is not an Anthropic API key.")
        if not re.fullmatch(r"[\w-]*", workspace_id, re.ASCII):
            raise BadCredentials("That is not an Anthropic workspace ID. One starts with wrkspc_.")
        from integrations.claude import sdk

        self._api = sdk.AnthropicApi(api_key, base_url, workspace_id)
        self._schema = sdk.reply_schema
        self._before_call = before_call
        self._on_usage = on_usage
        self._on_failure = on_failure

    def check(self, *models: str) -> None:
        """Raise unless the key works and can use each model. This costs nothing."""
        for model in models:
            described = self._api.model(model)
            if not getattr(described, "id", None):
                raise Permanent(NOT_THE_API)
            if getattr(described, "lifecycle", "") == "retired":
                raise ConnectionRefused(f"Anthropic has retired the model {model}.")

    def try_shape(self, shape: type[BaseModel], *, model: str) -> None:
        """Raise unless the model can reply as `shape`. Anthropic then has its schema compiled."""
        reply, _ = self.send(
            shape,
            model=model,
            system=TRIAL,
            messages=[{"role": "user", "content": "Reply now."}],
            effort="low",
            max_tokens=MAX_UNSTREAMED_TOKENS,
            timeout=MAX_COMPILE_SECONDS,
        )
        try:  # The reply's values are made up, so only its form is checked.
            fits = json.loads(_text(reply)).keys() == self._schema(shape)["properties"].keys()
            shape.model_validate_json(_text(reply))
        except ValidationError as error:
            kinds = [problem["type"] for problem in error.errors()]
            fits = fits and not any(kind.endswith(("missing", "_type")) for kind in kinds)
        except (ValueError, AttributeError):
            fits = False
        if not fits:
            raise UnusableReply(OFF_SCHEMA)

    def ask(
        self,
        shape: type[Shape],
        *,
        model: str,
        system: str,
        prompt: str,
        max_tokens: int = MAX_UNSTREAMED_TOKENS,
        timeout: float = 30,
    ) -> Shape:
        """One question, answered as `shape`. `system` is cached, so keep it the same each time."""
        reply, _ = self.send(
            shape,
            model=model,
            system=system,
            messages=[{"role": "user", "content": prompt}],
            effort="low",
            max_tokens=max_tokens,
            timeout=timeout,
        )
        return parse(reply, shape)

    def send(
        self,
        shape: type[BaseModel],
        *,
        model: str,
        system: str,
        messages: list[MessageParam],
        effort: Effort,
        max_tokens: int,
        timeout: float,
        **options: Any,
    ) -> tuple[Message, Usage]:
        """One turn of a conversation whose last reply will be a `shape`."""
        self._before_call(shape)
        output: dict[str, Any] = {"format": {"type": "json_schema", "schema": self._schema(shape)}}
        if not model.startswith(MODELS_WITHOUT_EFFORT):
            output["effort"] = effort
        request: dict[str, Any] = options | {
            "model": model,
            "max_tokens": max_tokens,
            "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
            "messages": messages,
            "output_config": output,
            "timeout": timeout,
        }
        began, parts = time.monotonic(), list["Message"]()
        try:
            if max_tokens <= MAX_UNSTREAMED_TOKENS:
                reply = self._api.create(**request)
            else:
                reply = self._api.stream(on_broken=parts.append, **request)
        except ServiceError as error:
            if parts:
                self._on_usage(replace(_usage(parts[0], model), estimated=True))
            elif isinstance(error, NoReply):
                self._on_usage(_estimate(request, seconds=time.monotonic() - began))
            self._on_failure(error)
            raise
        usage = _usage(reply, model)
        self._on_usage(usage)
        if reply.stop_reason not in USABLE_STOPS or not isinstance(reply.content, list):
            raise UnusableReply(UNUSABLE_STOPS.get(reply.stop_reason or "", OFF_SCHEMA))
        return reply, usage


def parse(reply: Message, shape: type[Shape]) -> Shape:
    if reply.stop_reason not in ("end_turn", "stop_sequence"):
        raise UnusableReply(OFF_SCHEMA)
    try:
        return shape.model_validate_json(NUL.sub(r"\1", _text(reply)))
    except ValidationError:
        raise UnusableReply(OFF_SCHEMA) from None  # The cause quotes people's words.


def _text(reply: Message) -> str:
    return "".join(block.text for block in reply.content if block.type == "text")


def _estimate(request: dict[str, Any], *, seconds: float) -> Usage:
    """What a call with no reply may have cost: all of its prompt, and writing all that time."""
    sent, images = IMAGE_DATA.subn("", json.dumps(request, ensure_ascii=False, default=str))
    return Usage(
        model=request["model"],
        input_tokens=int(len(sent.encode()) / CHARACTERS_PER_TOKEN) + images * TOKENS_PER_IMAGE,
        output_tokens=min(request["max_tokens"], int(seconds * OUTPUT_TOKENS_PER_SECOND)),
        estimated=True,
    )


def _usage(reply: Message, model: str) -> Usage:
    try:  # The SDK validates nothing, and a proxy can answer 200 with any page.
        return Usage(
            model=model,
            input_tokens=int(reply.usage.input_tokens),
            output_tokens=int(reply.usage.output_tokens),
            cache_write_tokens=reply.usage.cache_creation_input_tokens or 0,
            cache_read_tokens=reply.usage.cache_read_input_tokens or 0,
        )
    except (AttributeError, TypeError, ValueError):
        raise Permanent(NOT_THE_API) from None
