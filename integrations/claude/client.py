"""Calls to Claude: one request each, metered, and never trusted until checked."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from integrations.claude.prices import Usage
from integrations.errors import BadCredentials, Permanent

if TYPE_CHECKING:
    from anthropic.types import Message, MessageParam

Shape = TypeVar("Shape", bound=BaseModel)
Effort = Literal["low", "medium", "high"]

API_URL = "https://api.anthropic.com"
NUL = re.compile(r"(\\\\)|\\u0000")  # As JSON spells it. PostgreSQL cannot store one.
USABLE_STOPS = {"end_turn", "stop_sequence", "tool_use", "pause_turn"}
OFF_SCHEMA = "Claude's reply did not have the form that was asked for."
UNUSABLE_STOPS = {
    "refusal": "Claude declined the request.",
    "max_tokens": "Claude's reply was cut off.",
    "model_context_window_exceeded": "The request was too long for Claude.",
}


class UnusableReply(Permanent):
    """Claude answered, and was paid, but refused, was cut off or missed the schema."""


class Claude:
    """`before_call` may raise to stop a call. `on_usage` hears of every reply, usable or not."""

    def __init__(
        self,
        *,
        api_key: str,
        base_url: str = API_URL,
        before_call: Callable[[], object] = lambda: None,
        on_usage: Callable[[Usage], object] = lambda usage: None,
    ) -> None:
        if not (api_key and api_key.isascii() and api_key.isprintable()):
            raise BadCredentials("That is not an Anthropic API key.")
        from integrations.claude import sdk

        self._api = sdk.Api(api_key, base_url)
        self.strict_schema = sdk.strict_schema
        self._before_call = before_call
        self._on_usage = on_usage

    def check(self, *models: str) -> None:
        """Raise unless the key works and can use each model. This costs nothing."""
        for model in models:
            if getattr(self._api.model(model), "lifecycle", "") == "retired":
                raise Permanent(f"Anthropic has retired the model {model}.")

    def ask(
        self,
        shape: type[Shape],
        *,
        model: str,
        system: str,
        prompt: str,
        effort: Effort = "low",
        max_tokens: int = 4096,
        timeout: float = 30,
    ) -> Shape:
        """One question, answered as `shape`. `system` is cached, so keep it the same each time."""
        reply, _ = self.send(
            shape,
            model=model,
            system=system,
            messages=[{"role": "user", "content": prompt}],
            effort=effort,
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
        self._before_call()
        reply = self._api.create(
            model=model,
            max_tokens=max_tokens,
            system=[{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
            messages=messages,
            output_config={
                "effort": effort,
                "format": {"type": "json_schema", "schema": self.strict_schema(shape)},
            },
            timeout=timeout,
            **options,
        )
        usage = _usage(reply, model)
        self._on_usage(usage)
        if reply.stop_reason not in USABLE_STOPS or not isinstance(reply.content, list):
            raise UnusableReply(UNUSABLE_STOPS.get(reply.stop_reason or "", OFF_SCHEMA))
        return reply, usage


def parse(reply: Message, shape: type[Shape]) -> Shape:
    if reply.stop_reason not in ("end_turn", "stop_sequence"):
        raise UnusableReply(OFF_SCHEMA)
    text = "".join(block.text for block in reply.content if block.type == "text")
    try:
        return shape.model_validate_json(NUL.sub(r"\1", text))
    except ValidationError:
        raise UnusableReply(OFF_SCHEMA) from None  # The cause quotes people's words.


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
        raise Permanent("The answer did not come from Claude's API.") from None
