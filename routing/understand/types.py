"""What Understand is given and what it gives back. It only describes; it decides nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Literal, Protocol

from pydantic import Field

from integrations.chat import Attachment
from integrations.operations import Operation, Selection, Value
from routing.router import Intent
from routing.understand.vocabulary import Name as Name
from routing.understand.vocabulary import Vocabulary as Vocabulary

RELAY = "Relay"
SILENT = (Intent.IGNORE, Intent.CHIT_CHAT)
YES = "yes"  # In `clarifications`, however the author put it.


@dataclass(frozen=True)
class Turn:
    author: str  # RELAY for Relay's own replies.
    text: str  # The author's own words.
    attachments: tuple[Attachment, ...] = ()
    from_app: bool = False  # An alert or a form. `text` is all that it shows.
    # Of Relay's reply, the positions of the requests that are on a card or scheduled.
    waiting: frozenset[int] | None = None  # None if only its text is known.
    # The stored `Understanding`, which spares reading it again and holds the author's answers.
    understanding: Any = field(default=None, compare=False)
    message_id: int | None = field(default=None, compare=False)
    unread: bool = field(default=False, compare=False)  # It was a control, a refusal or an aside.

    @property
    def full_text(self) -> str:
        return "\n\n".join(filter(None, [self.text, *(one.labelled for one in self.attachments)]))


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
    in_a_ticket: bool = False  # Said in a ticket's comments, where "this" is that ticket.
    # From words to a line for each ticket that they may describe. It calls the tracker.
    find_tickets: Callable[[str], Sequence[str]] | None = None


class ParsedRequest(Value):
    """One request of a message. Ticket work that stands together is one request."""

    intent: Intent
    confidence: float = Field(ge=0, le=1)
    text: str = ""  # Its part of the message, with its background. Empty: the whole message.
    question: str = ""
    about: tuple[Selection, ...] = ()  # The tickets that `question` is about.
    cannot: str = ""  # If Relay has no way to do it, the sentence that says so.
    likeliest: tuple[Intent, ...] = ()  # What to offer when unsure, best first.
    question_kind: QuestionKind | None = None
    needs_repo: bool = False
    repo: str = ""
    action: str = ""
    parameters: dict[str, str] = {}
    operations: tuple[Operation, ...] = ()
    # Do the author's own words state every change or run above? Code checks this, not a model.
    stated: bool = False
    amends: bool = False  # It takes the place of the author's last proposal.
    mistaken: tuple[str, ...] = ()  # Tickets that their last message had changed by mistake.
    wait: str = ""  # The words of the time or condition that it is to wait for.
    tell: tuple[str, ...] = ()  # People whom the author asks Relay to tell.
    answers: dict[str, str] = {}  # What Relay asked about -> the author's answer.
    clarifications: tuple[tuple[str, str], ...] = ()  # Questions with answers in free words.


class CallOff(Value):
    """Words that may take earlier work back. The dialogue step knows what is waiting."""

    text: str
    names: tuple[str, ...] = ()  # Of tickets, actions, repos and choices.
    outright: bool = False  # "Cancel" or "call off", rather than "don't" or "never mind".
    of_a_run: bool = False  # If no such run waits, the words are a request about a ticket.


class Understanding(Value):
    """Stored with the message as JSON."""

    version: Literal[2] = 2
    model: str  # Who read the message: "built-in", or a Claude model's id.
    to_relay: float = Field(default=1, ge=0, le=1)
    requests: tuple[ParsedRequest, ...] = Field(min_length=1)
    not_done: tuple[str, ...] = ()  # The author's words that belong to none of the requests.
    call_offs: tuple[CallOff, ...] = ()
    amended: int | None = None  # The message whose waiting requests these ones amend.
    note: str = ""  # For the log, such as why Claude did not read it. Never quotes the message.


class Reader(Protocol):
    def read(self, request: ReaderInput) -> Understanding: ...
