"""What the dialogue step is given, and the five things that a message can be."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

from routing.dialogue.controls import Command
from routing.handlers.context import Question
from routing.understand.types import RELAY, Turn


@dataclass(frozen=True, kw_only=True)
class PendingQuestion:
    id: int
    message_id: int
    question: Question
    aliases: Mapping[str, Collection[str]] = field(default_factory=dict)  # By a choice's value.


@dataclass(frozen=True, kw_only=True)
class WaitingCard:
    """An approval in the conversation that waits, or has expired."""

    id: int
    message_id: int
    own: bool  # The author of the new message asked for it.
    expired: bool = False
    confirmable: bool = False  # It needs only its author's tap.
    is_plan: bool = False


@dataclass(frozen=True, kw_only=True)
class WaitingWork:
    """One of the author's requests that is on a card, scheduled or under way."""

    message_id: int
    position: int | None = None  # None for all of the message.
    words: str  # The author's, and those of its card.
    action: str = ""
    here: bool = True  # In this conversation.


@dataclass(frozen=True, kw_only=True)
class Situation:
    """A message, and the state of its conversation."""

    text: str
    author: str
    addressed: bool
    turns: tuple[Turn, ...] = ()
    mentions: Collection[str] = ()
    direct: bool = False  # In a DM with Relay.
    to_colleague: bool = False  # Written to a person whom Relay listens for.
    late: bool = False
    from_app: bool = False
    tapped: bool = False  # It stands for a tap on one of a question's choices.
    understood: bool = False  # It stands for a tap, such as Undo, that says what is wanted.
    withdrawn: bool = False
    muted: bool = False
    live: bool = True  # Not paused, nor only watching.
    uninvited: bool = False  # Relay has not spoken in the thread.
    max_length: int
    max_per_minute: int
    sent_this_minute: int = 0

    questions: tuple[PendingQuestion, ...] = ()  # Those that Relay last put to the author.
    cards: tuple[WaitingCard, ...] = ()  # Oldest first.
    # Messages, by id. The first two are the last that got a reply and were no control.
    last_answered: int | None = None
    own_last_answered: int | None = None
    own_unfinished: int | None = None  # The author's newest that Relay is still working on.
    own_unanswered: int | None = None  # Their newest that has not had its answer yet.
    own_last_work: int | None = None  # Their newest that asked for a change or a run.
    waiting: tuple[WaitingWork, ...] = ()  # No plans.

    @property
    def is_for_relay(self) -> bool:
        """Whether it is addressed, or nobody but the author has spoken since Relay did."""
        since = takewhile(lambda turn: turn.author != RELAY, reversed(self.turns))
        follows = all(turn.author == self.author or turn.from_app for turn in since)
        in_thread = bool(self.turns or self.own_unfinished)
        return self.addressed or (in_thread and follows and not self.to_colleague)


@dataclass(frozen=True, kw_only=True)
class BaseMove:
    addressed: bool = True  # An answer or a control can be addressed without a mention.
    closes: tuple[int, ...] = ()  # Open questions, by id.


@dataclass(frozen=True, kw_only=True)
class NewRequest(BaseMove):
    changes_plan: bool = False  # In the words that a plan's card offers.
    replaces: int | None = None  # The message that it corrects.


@dataclass(frozen=True, kw_only=True)
class Answer(BaseMove):
    """With a `value` it settles the question. With only `words`, those are read with the request.

    With neither, the author has turned down a suggestion, and is asked again.
    """

    to: PendingQuestion
    value: str = ""
    words: str = ""
    may_be_request: bool = False  # Only a model can tell. `is_new_request` then decides.


@dataclass(frozen=True, kw_only=True)
class Control(BaseMove):
    command: Command
    target: int = 0  # An approval's id, or for CANCEL a message's.
    works: tuple[WaitingWork, ...] = ()  # What to cancel, if not just all of that message.


@dataclass(frozen=True, kw_only=True)
class Refusal(BaseMove):
    """Relay does not read it. The author is told why if it was addressed."""

    reason: str


@dataclass(frozen=True, kw_only=True)
class Aside(BaseMove):
    addressed: bool = False
    reason: str


Move = NewRequest | Answer | Control | Refusal | Aside
