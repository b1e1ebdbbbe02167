"""What a reader hands to the assembly: each part of a message, with the words for each role."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from integrations.operations import ChangeMode, Ranking, Summary, Test
from integrations.ticket_fields import FIELDS
from routing.understand.assembly import english
from routing.understand.tagging.labels import Kind, Unsupported
from routing.understand.tagging.types import Phrase
from routing.understand.tagging.words import Form, NameType, Word
from routing.understand.types import QuestionKind

NO_WORDS = Phrase(words=(), text="")
# These stand beside the table's fields until operations are made of them.
COMMENT, DELETED, CHILD = "comment", "deleted", "child"
ACTING = (Kind.CHANGE, Kind.CREATE, Kind.UNDO, Kind.RUN)
REQUESTS = (*ACTING, Kind.READ, Kind.CODE_TASK, Kind.QUESTION, Kind.ASKED_ABOUT, Kind.CANNOT)
BRANCH = "branch"
RELATION_FIELDS = frozenset({"parent", "blocked_by", "blocks", "related", "duplicate_of"})
FIELD_WORDS = {word: field.name for field in FIELDS.values() for word in field.words} | {
    **dict.fromkeys(("assign", "reassign", "assignment"), "assignee"),
    **dict.fromkeys(("who", "whom", "person", "people"), "assignee"),
    **dict.fromkeys(("rename", "retitle"), "title"),
    **dict.fromkeys(("comment", "note"), COMMENT),
    **dict.fromkeys(("due", "date", "reschedule"), "due"),
    **dict.fromkeys(("prioritize", "prioritise", "priorities"), "priority"),
    **dict.fromkeys(("move", "statuses"), "status"),
}

_FILE = re.compile(r"\.[a-z]{1,4}$")


@dataclass(frozen=True)
class NewValue:
    """A new value for a field."""

    field: str
    mode: ChangeMode = "set"
    words: Phrase = NO_WORDS
    implied: str = ""  # The value, where a verb such as "close" stands for it.


@dataclass(frozen=True)
class Criterion:
    """What the tickets have to fit."""

    field: str
    test: Test = "is"
    words: Phrase = NO_WORDS
    implied: tuple[str, ...] = ()
    negated: bool = False
    alternative: bool = False  # To the one before: "bugs or chores".


@dataclass(kw_only=True, eq=False)
class ParsedClause:
    kind: Kind
    said: Phrase
    confidence: float = 1
    complete: bool = False  # The reader has filled it in from the rest of the talk already.
    guessed: bool = False  # Any step may set this, and none clears it.
    unplaced: list[str] = field(default_factory=list)  # Words that ask for what is not done.
    loose: list[Word] = field(default_factory=list)  # Those with no role.
    repeats: bool = False  # "ditto", "again"
    corrects: bool = False  # "sorry, I meant"
    unwanted: list[Phrase] = field(default_factory=list)  # "Low" in "high, not low".
    spared: set[str] = field(default_factory=set)  # Fields and actions: "don't touch the priority".
    amends: bool = False  # It stands in for the proposal above it.
    mistaken: list[str] = field(default_factory=list)  # Tickets that it was wrong to change.
    wait: str = ""
    tell: list[str] = field(default_factory=list)

    targets: list[Phrase] = field(default_factory=list)
    excepted: list[Phrase] = field(default_factory=list)
    with_children: bool = False
    criteria: list[Criterion] = field(default_factory=list)
    new_values: list[NewValue] = field(default_factory=list)
    summary: Summary = "list"
    group_by: str = ""
    ranking: Ranking | None = None

    actions: list[Phrase] = field(default_factory=list)
    repos: list[Phrase] = field(default_factory=list)
    parameters: list[tuple[str, Phrase]] = field(default_factory=list)  # A name may be empty.

    asked: bool = False  # A read that is put as a question.
    question_kind: QuestionKind | None = None
    unsupported: Unsupported | None = None
    question: str = ""  # What the reader has to ask the author.

    @property
    def names_tickets(self) -> bool:
        return bool(self.targets or self.criteria or self.excepted)

    @property
    def names_keys(self) -> bool:
        return any(target.names(NameType.TICKET) for target in self.targets)

    @property
    def own_words(self) -> str:
        """Without the mention of Relay and the "and" that it opens with."""
        words = self.said.words
        skipped = english.AND | english.COURTESY | {"then"}
        own = (w for w in words if Form.BLOCK in w.forms or not english.is_mark(w))
        first = next((word for word in own if word.spelling not in skipped), None)
        return (
            self.said.text[first.start - words[0].start :].rstrip(" ,.;")
            if first
            else self.said.text
        )

    def says(self, spellings: Iterable[str]) -> bool:
        return not spellings_of(self.said).isdisjoint(spellings)


def spellings_of(phrase: Phrase) -> set[str]:
    return {word.spelling for word in phrase.words}


def phrase_of(word: Word) -> Phrase:
    return Phrase(words=(word,), text=word.text)


def names_in(words: Iterable[Word], name_type: NameType) -> list[str]:
    return Phrase(words=tuple(words), text="").names(name_type)


def fields_named(words: Iterable[Word]) -> set[str]:
    return {FIELD_WORDS[word.spelling] for word in words if word.spelling in FIELD_WORDS}


def branches_in(said: Sequence[Word]) -> list[str]:
    near = {
        at + step for at, word in enumerate(said) if word.spelling == BRANCH for step in (-1, 1, 2)
    }
    return list(
        dict.fromkeys(
            word.text
            for at, word in enumerate(said)
            if word.names.keys() == {NameType.PATH}
            and (at in near or "/" in word.text)
            and not _FILE.search(word.text)
            and word.spelling != "and/or"
        )
    )
