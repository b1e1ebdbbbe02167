"""What the grammar and the classifier give: one request, with who read it."""

from typing import Protocol

from pydantic import Field

from routing.understand.types import ParsedRequest, ReaderInput, Understanding


class FlatReading(ParsedRequest):
    model: str
    to_relay: float = Field(default=1, ge=0, le=1)
    note: str = ""

    def whole(self) -> Understanding:
        request = ParsedRequest(
            **{name: getattr(self, name) for name in ParsedRequest.model_fields}
        )
        return Understanding(
            model=self.model, to_relay=self.to_relay, note=self.note, requests=(request,)
        )


class Reader(Protocol):
    def read(self, request: ReaderInput) -> FlatReading: ...
