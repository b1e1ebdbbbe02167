"""A conversation in which Claude may call tools, within limits on turns, time and cost."""

from __future__ import annotations

import json
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from inspect import getdoc, signature
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from integrations.claude.client import Claude, Shape, parse
from integrations.errors import Permanent, Retryable, ServiceError

if TYPE_CHECKING:
    from anthropic.types import Message, MessageParam, ToolParam, ToolUseBlock

MAX_RESULT_CHARACTERS = 30_000
MAX_CALLS_PER_TURN = 12
WRAP_UP_SHARE = 0.8  # Of the time or the money; the rest is for the closing reply.
WRAP_UP = "You have no tool calls left. Reply now with what you have, and say what is unfinished."
PAUSES = (0.5, 2, 5)  # Seconds. Waiting this long beats paying for the whole conversation again.

# Offered to Claude under its own name, docstring and typed parameters. Claude is told the message
# of a ServiceError that it raises; any other exception ends the loop.
Tool = Callable[..., str]


class LimitReached(Permanent):
    """The loop used up its turns, time or money before Claude had a reply."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    turns: int
    seconds: float
    dollars: float


@dataclass(frozen=True)
class Image:
    name: str
    media_type: str
    data: bytes

    def blocks(self) -> list[dict[str, Any]]:
        source = {
            "type": "base64",
            "media_type": self.media_type,
            "data": b64encode(self.data).decode(),
        }
        label = json.dumps({"attached_image": self.name}, ensure_ascii=False)
        return [{"type": "text", "text": label}, {"type": "image", "source": source}]


@dataclass(frozen=True)
class _ToolDefinition:
    function: Tool

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def _input(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            name: (parameter.annotation, ...)
            for name, parameter in signature(self.function).parameters.items()
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def describe(self) -> ToolParam:
        """Never `strict`: that adds to the compiled grammar, and `call` checks the input anyway."""
        return {
            "name": self.name,
            "description": getdoc(self.function) or "",
            "input_schema": self._input.model_json_schema(),
        }

    def call(self, arguments: object) -> str:
        try:
            checked = self._input.model_validate(arguments)
        except ValidationError as error:
            wrong = dict.fromkeys(str(part) for each in error.errors() for part in each["loc"][:1])
            problem = f"The input does not fit this tool's schema: see {', '.join(wrong)}."
            raise Permanent(problem) from None
        return self.function(**dict(checked))


class ToolLoop:
    """`run` can be called again to go on with the same conversation, under the same limits.

    Messages are only ever appended: a thinking block is signed over all that came before it.
    """

    def __init__(
        self,
        claude: Claude,
        *,
        model: str,
        system: str,
        tools: Sequence[Tool],
        limits: Limits,
        max_tokens: int = 16_000,
        images: Sequence[Image] = (),
    ) -> None:
        self._images = images
        self._claude = claude
        self._tools = {tool.__name__: _ToolDefinition(tool) for tool in tools}
        self._limits = limits
        self._request: dict[str, Any] = {
            "model": model,
            "system": system,
            "effort": "medium",
            "max_tokens": max_tokens,
            "tools": [tool.describe() for tool in self._tools.values()],
            "cache_control": {"type": "ephemeral"},
        }
        self._messages: list[MessageParam] = []
        self._started = time.monotonic()
        self.results: list[str] = []  # All that the tools have shown Claude.
        self.turns = 0
        self.cost = Decimal(0)
        self.cut_short = False  # Claude was told to stop before it chose to.

    def run(self, prompt: str, shape: type[Shape]) -> Shape:
        content: list[Any] = [{"type": "text", "text": prompt}]
        if not self._messages:
            content += [block for image in self._images for block in image.blocks()]
        while True:
            self._stop_at_limit()
            if content:
                self.cut_short = self._nearly_spent()
                if self.cut_short:
                    content.append({"type": "text", "text": WRAP_UP})
                self._messages.append({"role": "user", "content": content})
            reply = self._take_turn(shape)
            calls = [block for block in reply.content if block.type == "tool_use"]
            if reply.stop_reason == "pause_turn":
                content = []
            elif reply.stop_reason != "tool_use" or not calls:
                return parse(reply, shape)
            elif self.cut_short:
                raise LimitReached("Claude reached its limits before it had finished.")
            else:
                content = [self._result(call, position) for position, call in enumerate(calls)]

    @property
    def _seconds_left(self) -> float:
        return self._limits.seconds - (time.monotonic() - self._started)

    def _nearly_spent(self) -> bool:
        return (
            self.turns + 1 >= self._limits.turns
            or self.cost >= self._limits.dollars * WRAP_UP_SHARE
            or self._seconds_left <= self._limits.seconds * (1 - WRAP_UP_SHARE)
        )

    def _stop_at_limit(self) -> None:
        limits = self._limits
        for reached, limit in (
            (self.turns >= limits.turns, f"{limits.turns} turns"),
            (self.cost >= limits.dollars, f"${limits.dollars:.2f}"),
            (self._seconds_left <= 0, f"{limits.seconds:g} seconds"),
        ):
            if reached:
                raise LimitReached(f"Claude reached its limit of {limit} before it had finished.")

    def _take_turn(self, shape: type[BaseModel]) -> Message:
        pauses = iter(PAUSES if self.turns else ())
        while True:
            try:
                reply, usage = self._claude.send(
                    shape,
                    messages=self._messages,
                    tool_choice={"type": "none" if self.cut_short else "auto"},
                    timeout=max(self._seconds_left, 0.001),
                    **self._request,
                )
            except Retryable as error:
                self._stop_at_limit()
                pause = next(pauses, None)
                if pause is None or (error.retry_after or 0) > PAUSES[-1]:
                    raise
                time.sleep(error.retry_after or pause)
            else:
                self.turns += 1
                self.cost += usage.cost
                self._messages.append(reply.to_param())
                return reply

    def _result(self, call: ToolUseBlock, position: int) -> dict[str, Any]:
        result = {"type": "tool_result", "tool_use_id": call.id}
        try:
            if call.name not in self._tools:
                raise Permanent("There is no such tool.")
            if position >= MAX_CALLS_PER_TURN or self._seconds_left <= 0:
                raise Permanent("Not run: too many calls at once.")
            text = self._tools[call.name].call(call.input)
        except ServiceError as error:
            return {**result, "content": str(error), "is_error": True}
        if len(text) > MAX_RESULT_CHARACTERS:
            text = text[:MAX_RESULT_CHARACTERS] + "\n[Cut here. Ask for a smaller part.]"
        self.results.append(text)
        return {**result, "content": text or "Nothing found."}
