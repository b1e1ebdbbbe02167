"""Reads the model-labelled examples that the heads are trained from."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from routing.router import Intent
from routing.understand.types import Name, Vocabulary

FOLDER = Path(__file__).parent / "examples"
PEOPLE = ("Ana", "Bo", "Jo", "Kai", "Lena", "Marco", "Noor", "Priya", "Sam", "Tom")
ACTIONS = ("build", "check", "upload", "ship", "release")
VOCABULARY = Vocabulary(
    repos=(Name("api"), Name("web")), actions=tuple(map(Name, ACTIONS)), people=PEOPLE
)


class Label(StrEnum):
    """The intents, with questions split in two, and three kinds that words alone cannot settle."""

    QUESTION_CODE = "question_code"
    QUESTION_OTHER = "question_other"
    CODE_TASK = "code_task"
    PM_ACTION = "pm_action"
    RUN_ACTION = "run_action"
    CHIT_CHAT = "chit_chat"
    IGNORE = "ignore"
    FOLLOW_UP = "follow_up"  # "try again", "no, the other one": it means what came before.
    FOREIGN = "foreign"
    ASIDE = "aside"  # "are you free at 3?": overheard, it is for a colleague.

    @cached_property
    def intent(self) -> Intent | None:
        return next((intent for intent in Intent if self.startswith(intent)), None)


@dataclass(frozen=True)
class Line:
    author: str
    addressee: str
    text: str


def lines_of(name: str) -> list[str]:
    lines = (FOLDER / f"{name}.txt").read_text("utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines]


def messages() -> list[tuple[str, Label]]:
    return [(text, label) for label in Label for text in lines_of(label)]


def conversations() -> list[list[Line]]:
    """Lines read "author > addressee: text", and an empty line ends a conversation."""
    found: list[list[Line]] = [[]]
    for line in lines_of("threads"):
        if line:
            people, text = line.split(": ", 1)
            author, addressee = people.split(" > ")
            found[-1].append(Line(author, addressee, text))
        else:
            found.append([])
    return found
