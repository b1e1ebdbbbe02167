"""A question as the answers read it: its kind, its words, and the question that it follows."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from integrations.chat import code, plain
from integrations.errors import ServiceError
from routing import dates
from routing.conversations.text import without_call
from routing.handlers.answer import wording
from routing.handlers.codebase import loops, terms
from routing.handlers.context import HandlerContext
from routing.models import Decision, Person, Repo
from routing.router import Route
from routing.understand.types import QuestionKind

MAX_CHARACTERS = 500
MAX_REPOS = 5
MAX_FOLLOW_UPS = 5
# Not the "me" of "show me", nor the "I" of "can I see".
MINE = re.compile(
    r"\b(?:my|mine)\b|\b(?:for|on|by|from|to|needs?) me\b"
    r"|\bi (?:\w+ ){0,2}(?:review|approv|open|push|merg)|\b(?:do|have) i (?:\w+ )?(?:have|got)\b",
    re.IGNORECASE,
)

Detail = TypeVar("Detail")


class Unanswerable(Exception):
    """A source can make nothing of some of the question's words. Its text tells the author."""

    def __init__(self, words: Iterable[str], source: str, example: str) -> None:
        self.words = list(words)
        self.finding = f"I found nothing for {', '.join(map(code, self.words))} in {source}"
        super().__init__(
            f"I can't answer that: {self.finding}. I can answer questions such as “{example}”"
        )


@dataclass(frozen=True)
class Asked:
    context: HandlerContext

    @cached_property
    def text(self) -> str:
        return self.context.text[:MAX_CHARACTERS]

    @cached_property
    def kind(self) -> QuestionKind:
        kind = _kind_of(self.context)
        says_little = kind is QuestionKind.GENERAL or not terms.of(without_call(self.text))
        if wording.GOES_ON.match(without_call(self.text)) and says_little and self.earlier:
            return _kind_of(self.earlier[0])
        return kind

    @property
    def points_back(self) -> bool:
        return wording.points_back(self.text)

    @cached_property
    def earlier(self) -> list[HandlerContext]:
        """The questions in the thread that this one goes on from, the latest first."""
        message, found = self.context.message, list[HandlerContext]()
        if message.pk and self.points_back:
            before = Decision.objects.filter(
                message__thread=message.thread_id, message__lt=message.pk, route=Route.ANSWER
            )
            for decision in before.select_related("message").order_by("-pk")[:MAX_FOLLOW_UPS]:
                if decision.message.erased:
                    break
                found.append(HandlerContext.of(decision))
                if not wording.points_back(found[-1].text[:MAX_CHARACTERS]):
                    break
        return found

    @property
    def texts(self) -> list[str]:
        return [self.text, *(context.text[:MAX_CHARACTERS] for context in self.earlier)]

    @cached_property
    def repos(self) -> list[Repo]:
        """The matched repo; or every repo, where there are few."""
        if self.context.repo:
            return [self.context.repo]
        every = list(self.context.workspace.repos.order_by("name")[: MAX_REPOS + 1])
        return every if len(every) <= MAX_REPOS else []

    @cached_property
    def period(self) -> dates.Period | None:
        now = loops.now_for(self.context)
        if self.says("last night|overnight"):
            dawn = now.replace(hour=6, minute=0, second=0, microsecond=0)
            return dates.Period("last night", dawn - dates.DAY / 2, dawn)
        return self.detail(lambda text: dates.past_period(text, now=now))

    @property
    def is_mine(self) -> bool:
        return bool(MINE.search(self.text))

    def detail(self, read: Callable[[str], Detail]) -> Detail | None:
        """What `read` finds in this question, or else in those that it goes on from."""
        return next(filter(None, map(read, self.texts)), None)

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.text.replace("’", "'"), re.IGNORECASE))

    def unused(self, known: str, *used: str) -> list[str]:
        """The question's words that are neither in the pattern `known` nor in the `used` names."""
        taken = {word for name in used for word in re.findall(r"\w+", name.casefold())}
        question = re.sub(r"(?i)\bmost recent", "recent", wording.question_in(self.text))
        return [
            word
            for word in terms.of_text(self.context, self.repos, question).values()
            if not wording.is_known(word, known)
            and taken.isdisjoint({word.casefold(), f"{word.casefold()}s", word.casefold()[:-1]})
            and not (self.period and (dates.WORD.fullmatch(word) or word.lower().endswith("night")))
        ]

    def person_in(self, text: str) -> Person | None:
        """The one member whom the text names. Whoever is only to be told does not count."""
        words = set(re.findall(r"\w+", text.casefold()))
        words -= {
            name.lstrip("@").casefold().partition(" ")[0] for name in self.context.request.tell
        }
        named = [
            person
            for person in self.context.workspace.people.filter(is_active=True)
            if (first := person.name.casefold().partition(" ")[0]) in words
            and re.search(
                rf"(?:@|\b(?:by|from|for|on|did|has|does) ){re.escape(first)}\b(?!/)"
                rf"|\b{re.escape(first)}['’]s\b",
                text.casefold(),
            )
        ]
        in_full = [person for person in named if person.name.casefold() in text.casefold()]
        return (in_full or named)[0] if len(in_full or named) == 1 else None

    def in_each_repo(self, part: Callable[[Repo], str], repos: list[Repo] | None = None) -> str:
        """One repo that cannot be read does not cost the answer about the others."""
        parts, unanswerable = [], None
        for repo in repos or self.repos:
            try:
                parts.append(part(repo))
            except Unanswerable as error:
                unanswerable = error
            except ServiceError as error:
                parts.append(f"I could not look that up in {code(repo.name)}. {plain(str(error))}")
        if parts:
            return joined(dict.fromkeys(parts))
        if unanswerable:
            raise unanswerable
        if self.context.workspace.repos.exists():
            return "Name a repo, and I'll look in it."
        return "No repo is set up yet. An admin can add one in Settings → Repos."


def from_tracker(part: Callable[[], str]) -> str:
    try:
        return part()
    except ServiceError as error:
        return f"I could not read the tracker. {plain(str(error))}"


def joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _kind_of(context: HandlerContext) -> QuestionKind:
    """It has none where the author, not the model, said that it is a question."""
    return context.request.question_kind or QuestionKind.CODE
