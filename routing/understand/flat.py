"""What the grammar and the classifier give: one request, with who read it."""

import re
from importlib import import_module
from typing import Any, Protocol

from pydantic import Field

from routing.understand.grammar.create import asks_for_a_bug
from routing.understand.old_operations import Operation
from routing.understand.types import RELAY, ParsedRequest, ReaderInput, Understanding


class FlatReading(ParsedRequest):
    operations: tuple[Operation, ...] = ()  # type: ignore[assignment]
    model: str
    to_relay: float = Field(default=1, ge=0, le=1)
    note: str = ""

    def whole(self, words: ReaderInput) -> Understanding:
        fields = {name: getattr(self, name) for name in ParsedRequest.model_fields}
        operations = [new for old in self.operations for new in _converted(old, words)]
        lists = [one.kind for one in self.operations] == ["list_tickets"]
        if self.intent == "question" and lists and not re.search("approv|runn?", words.text):
            fields["question_kind"] = "tickets"
        request = ParsedRequest(**fields | {"operations": operations})
        return Understanding(
            model=self.model, to_relay=self.to_relay, note=self.note, requests=(request,)
        )


def _converted(old: Operation, words: ReaderInput) -> list[dict[str, Any]]:
    migration = import_module("routing.migrations.0011_operations_by_field")
    fields = old.model_dump(mode="json")
    if old.kind == "create_ticket" and asks_for_a_bug(words.text):
        fields["labels"].append("bug")
    operations: list[dict[str, Any]] = migration.converted(fields)
    said = [turn.text for turn in words.thread if turn.author == RELAY]
    if said and re.search(r"\b(?:them|these|those|both)\b", str(fields.get("ticket"))):
        keys = re.findall(r"^(?:-|\d+\.) \[?([\w-]+)", said[-1], re.MULTILINE)
        return [one | {"tickets": {"keys": keys}} for one in operations]
    return operations


class Reader(Protocol):
    def read(self, request: ReaderInput) -> FlatReading: ...
