"""What Understand is given and what it gives back. It only describes; it decides nothing."""

from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import Field

from integrations.operations import Value
from routing.router import Intent
from routing.understand.old_operations import Operation

RELAY = "Relay"
NO_MODEL = "none"  # As the model's name, when code settled it and no model read the message.


@dataclass(frozen=True)
class Turn:
    author: str  # RELAY for Relay's own replies.
    text: str


@dataclass(frozen=True)
class Name:
    """A repo or saved action, by all that people call it."""

    name: str
    aliases: tuple[str, ...] = ()
    # Of a saved action: each parameter with its choices, which are empty for a pattern.
    parameters: tuple[tuple[str, tuple[str, ...]], ...] = ()


@dataclass(frozen=True)
class Vocabulary:
    repos: tuple[Name, ...] = ()
    actions: tuple[Name, ...] = ()
    people: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ReaderInput:
    text: str  # Plain text as typed, with mentions as "@Relay" and "@Ana".
    author: str = ""
    addressed: bool = True
    thread: tuple[Turn, ...] = ()  # Earlier messages, oldest first.
    vocabulary: Vocabulary = Vocabulary()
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
