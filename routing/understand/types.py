"""What Understand is given and what it gives back. It only describes; it decides nothing."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Literal, Protocol

from pydantic import Field

from integrations.operations import Value
from routing.router import Intent
from routing.understand.old_operations import Operation
from routing.understand.vocabulary import Name as Name
from routing.understand.vocabulary import Vocabulary as Vocabulary

RELAY = "Relay"
NO_MODEL = "none"  # As the model's name, when code settled it and no model read the message.


@dataclass(frozen=True)
class Turn:
    author: str  # RELAY for Relay's own replies.
    text: str


class QuestionKind(StrEnum):
    """Where the answer to a question is to be found."""

    CODE = auto()
    HISTORY = auto()
    CI = auto()
    PULLS = auto()
    DEPLOYS = auto()
    RUNS = auto()
    APPROVALS = auto()
    TICKETS = auto()
    WORKSPACE = auto()  # Its repos, branches and status.
    ABILITIES = auto()  # About Relay itself.
    THREAD = auto()  # Summarise it, or draft something from it.
    GENERAL = auto()  # In none of these.


@dataclass(frozen=True, kw_only=True)
class ReaderInput:
    text: str  # Plain text as typed, with mentions as "@Relay" and "@Ana".
    author: str = ""
    addressed: bool = True
    thread: tuple[Turn, ...] = ()  # Earlier messages, oldest first.
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    # Relay's questions about `text`, each with the author's answer.
    clarifications: tuple[tuple[str, str], ...] = ()


class Understanding(Value):
    """Stored with the message as JSON."""

    version: Literal[1] = 1
    model: str  # Who read the message: "built-in", or a Claude model's id.
    intent: Intent
    confidence: float = Field(ge=0, le=1)
    to_relay: float = Field(default=1, ge=0, le=1)
    question: str = ""
    likeliest: tuple[Intent, ...] = ()  # What to offer when unsure, best first.
    needs_repo: bool = False
    repo: str = ""
    action: str = ""
    parameters: dict[str, str] = {}
    operations: tuple[Operation, ...] = ()
    # Do the author's own words state every change or run above? Code checks this, not a model.
    stated: bool = False
    tell: tuple[str, ...] = ()  # People whom the author asks Relay to tell.
    note: str = ""  # For the log, such as why Claude did not read it. Never quotes the message.


class Reader(Protocol):
    def read(self, request: ReaderInput) -> Understanding: ...
