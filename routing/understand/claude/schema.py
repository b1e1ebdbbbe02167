"""The one form in which Claude answers.

Every property is required and none is a union, since the API refuses a schema with many of either.
"""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from integrations.operations import ChangeMode, Summary, Test
from integrations.ticket_fields import FIELDS, FILTERS
from routing.understand.assembly.clauses import COMMENT, DELETED
from routing.understand.tagging.labels import Unsupported
from routing.understand.types import QuestionKind

if TYPE_CHECKING:
    ChangedField = str
    FilteredField = str
    Topic = str
else:
    ChangedField = StrEnum("ChangedField", [*FIELDS, COMMENT, DELETED])
    FilteredField = StrEnum("FilteredField", list(FILTERS))
    Topic = StrEnum("Topic", ["none", *map(str, QuestionKind), *map(str, Unsupported)])

RequestKind = Literal[
    "change", "create", "read", "undo", "run", "code_task", "question", "cannot",
    "forbidden", "reported", "hypothetical", "chit_chat", "aside",
]  # fmt: skip
# The API may return an enum's value in other capitals.
_lowered = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class WantedChange(BaseModel):
    field: Annotated[ChangedField, _lowered]
    mode: Annotated[ChangeMode, _lowered]
    value: str


class WantedCondition(BaseModel):
    field: Annotated[FilteredField, _lowered]
    test: Annotated[Test, _lowered]
    values: list[str]
    negated: bool


class WantedParameter(BaseModel):
    name: str
    value: str


class WantedRequest(BaseModel):
    quote: str
    kind: Annotated[RequestKind, _lowered]
    topic: Annotated[Topic, _lowered]
    tickets: list[str]
    conditions: list[WantedCondition]
    except_tickets: list[str]
    changes: list[WantedChange]
    summary: Annotated[Summary, _lowered]
    group_by: str
    action: str
    repo: str
    parameters: list[WantedParameter]
    wait: str
    tell: list[str]
    question: str
    confidence: float = Field(ge=0, le=1, strict=True)


class Reading(BaseModel):
    to_relay: float = Field(ge=0, le=1, strict=True)
    requests: list[WantedRequest]
