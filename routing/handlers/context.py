"""A request as handlers see it, and what matching finds out about it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal, Self

from django.db.models import Q, QuerySet

from integrations.chat import Attachment, Button
from integrations.operations import Value
from routing import jobs
from routing.approvals import Proposal
from routing.approvals.waits import Wait
from routing.conversations import removed_words, replies, scope
from routing.models import Decision, Job, Message, Mode, Person, Reply, Repo, Thread, Workspace
from routing.understand.types import RELAY, ParsedRequest, Turn, Understanding

CONTEXT_MESSAGES = 30
# From further back in a long thread: how it began, and its first alerts, traces and files.
OPENING_MESSAGES = 5
EVIDENCE_MESSAGES = 15
DIRECT_MESSAGES = 4
FENCE = "```"
PAUSE_SECONDS = 10
END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)


class Choice(Value):
    label: str  # Unlike every other choice's.
    value: str


class Question(Value):
    text: str  # Markdown.
    # The answer comes back in `context.answers[about]`. With no `about`, none is awaited.
    about: str = ""
    choices: tuple[Choice, ...] = ()
    free_text: bool = False  # Words that are none of the choices are taken as typed.
    yes_is_first: bool = False  # The text suggests the first choice.


class ShownChange(Value):
    ticket: str  # "new1" for the first that the request creates.
    field: str
    to: str


class ShownRun(Value):
    action: str
    repo: str | None
    parameters: dict[str, str]


class Match(Value):
    """What code found for the names in a request. Stored with the message."""

    version: Literal[1] = 1
    question: Question | None = None  # What to ask if the route is `clarify`.
    proposal: Proposal | None = None
    repo_id: int | None = None
    repo: str = ""
    ticket: str = ""  # Becomes the thread's "it".
    action: str = ""  # Set only when its parameters are valid too.
    action_allowed: bool = True
    action_needs_approval: bool = False
    changes: int = 0
    deletes: int = 0
    stated: bool | None = None  # Overrules the request's.
    wait: Wait | None = None

    # What `relay route` prints.
    changes_shown: tuple[ShownChange, ...] = ()
    run: ShownRun | None = None
    tickets: tuple[str, ...] = ()  # The keys that a read would list.
    not_done: tuple[str, ...] = ()  # Words for each part that the reply says cannot be done.


@dataclass
class HandlerContext:
    """One request of a message. In a dry run the message, its thread and author are unsaved."""

    message: Message
    request: ParsedRequest
    turns: tuple[Turn, ...]
    position: int = 0

    @classmethod
    def of(cls, decision: Decision) -> Self:
        context = cls.at(decision.message, decision.position)
        context.decision = decision
        return context

    @classmethod
    def of_job(cls, job: Job) -> Self:
        """For a job that `enqueue` made."""
        assert job.message
        return cls.at(job.message, job.request_position)

    @classmethod
    def at(cls, message: Message, position: int) -> Self:
        requests = Understanding.model_validate(message.understanding).requests
        return cls(message, requests[position], turns(message), position)

    @property
    def workspace(self) -> Workspace:
        return self.message.workspace

    @property
    def thread(self) -> Thread:
        return self.message.thread

    @property
    def author(self) -> Person:
        return self.message.author

    @property
    def answers(self) -> dict[str, str]:
        return self.request.answers

    @property
    def original(self) -> Message:
        return self.message.original

    @property
    def text(self) -> str:
        """The request, with whatever its author added in answer to Relay's questions."""
        added = (said for _, said in self.request.clarifications)
        return "\n".join([self.request.text or self.original.text, *added])

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        """What came with the request beside its author's words. It is never a command."""
        asked = self.message.completes
        return (*(asked.attached if asked else ()), *self.message.attached)

    @cached_property
    def match(self) -> Match:
        return Match.model_validate((self.message.matches or [])[self.position])

    @cached_property
    def decision(self) -> Decision:
        return self.message.decisions.get(position=self.position)

    @cached_property
    def repo(self) -> Repo | None:
        repo_id = self.match.repo_id
        return self.workspace.repos.filter(pk=repo_id).first() if repo_id else None

    @property
    def replies(self) -> QuerySet[Reply]:
        """What has been said about this request."""
        return self.message.replies.filter(position=self.position).exclude(
            name__in=[replies.SHARED, replies.DELAYED]
        )

    def reply(
        self,
        text: str,
        *,
        name: str = "reply",
        buttons: Sequence[Button] = (),
        mentions: Iterable[Person] = (),
    ) -> Reply:
        """Reply in the thread, in Markdown. Under a name used before, edit that reply."""
        return replies.reply(
            self.message,
            text,
            name=name,
            position=self.position,
            buttons=buttons,
            mentions=mentions,
        )

    def enqueue(self, kind: str, *, key: str = "", subject: int = 0, **arguments: Any) -> None:
        """Queue work on this request. Later requests in the message wait for it."""
        jobs.enqueue(
            kind,
            workspace_id=self.workspace.pk,
            key=key,
            subject=subject,
            arguments={"position": self.position, **arguments},
            message=self.message,
        )

    def wait_while_paused(self) -> None:
        """Called by a job before it starts work."""
        if self.message.mode is Mode.PAUSED:
            raise jobs.Reschedule(PAUSE_SECONDS)


def turns(message: Message) -> tuple[Turn, ...]:
    """What was said in the thread before this message, from Relay's own store."""
    # While it is unhandled, every handled message counts as earlier, whatever its timestamp.
    until = message.sent_at if message.handled else END_OF_TIME
    return _turns(message, Message.objects.filter(thread=message.thread_id, sent_at__lte=until))


def turns_in_dm(message: Message) -> tuple[Turn, ...]:
    """What "it" or "make it urgent" can follow on from, where each message is its own thread."""
    recent = scope.conversation(message).order_by("-sent_at", "-pk")[:DIRECT_MESSAGES]
    retracted = dict(recent.values_list("pk", "retracted"))
    if not retracted or any(retracted.values()):  # Relay's replies may repeat those words.
        return ()
    return _turns(message, Message.objects.filter(pk__in=list(retracted)))


def _turns(message: Message, before: QuerySet[Message]) -> tuple[Turn, ...]:
    fields = ("text", "edited_text", "retracted", "attachments", "from_app", "author__name")
    rows = before.filter(handled=True).exclude(pk=message.pk).select_related("author", "completes")
    own = ("thread", "understanding", "matches")
    rows = rows.only(*fields, *own, *(f"completes__{name}" for name in fields[:3]))
    earlier = list(rows.order_by("-sent_at", "-pk")[:CONTEXT_MESSAGES])[::-1]
    if not earlier:
        return ()
    if len(earlier) == CONTEXT_MESSAGES:
        older = rows.exclude(pk__in=[row.pk for row in earlier]).order_by("sent_at", "pk")
        evidence = Q(from_app=True) | Q(text__contains=FENCE) | ~Q(attachments=[])
        opening = list(older[:OPENING_MESSAGES])
        later = older.filter(evidence).exclude(pk__in=[row.pk for row in opening])
        earlier[:0] = [*opening, *later[:EVIDENCE_MESSAGES]]
    posts = Reply.objects.filter(message__in=earlier, recipient=None).exclude(name=replies.DELAYED)
    replied = defaultdict(list)
    columns = ("message", "text", "name", "position", "part_of", "buttons")
    for post in posts.order_by("pk").only(*columns):
        replied[post.message_id].append(post)
    removals = list(removed_words.of_thread(message.thread_id)) if replied else []
    still_said = removed_words.still_said(earlier[-1]) if removals else set()
    found = []
    for row in earlier:
        if row.current_text or row.attachments or not row.retracted:
            author = _told_apart(row.author_id, row.author.name, message)
            # "Ask again" copies its request's words, which may have been taken back since.
            first = row.completes
            said = first if first and first.retracted and first.text == row.text else row
            # A reading can hold words that have since been edited or deleted.
            is_current = not removals and said.current_text == row.text
            found.append(
                Turn(
                    author,
                    said.current_text,
                    row.attached,
                    row.from_app,
                    understanding=row.understanding if is_current else None,
                    message_id=row.pk,
                    unread=row.matches == [],
                )
            )
        waiting = _waiting_positions(replied[row.pk])
        for text in (post.text for post in replied[row.pk] if not post.part_of_id):
            # A reply can repeat words that have since been taken out of the thread.
            words = removed_words.words_in(text) - still_said if removals else set()
            gone = removed_words.among(words, removals, row)
            shown = removed_words.masked(text, gone.__contains__) if gone else text
            found.append(Turn(RELAY, shown, waiting=waiting))
    return tuple(found)


def _waiting_positions(posts: Sequence[Reply]) -> frozenset[int]:
    return frozenset(
        post.position
        for post in posts
        if post.name != replies.SHARED
        and any(one["action"] in ("cancel", "wait.cancel") for one in post.buttons)
    )


def _told_apart(person_id: int, name: str, message: Message) -> str:
    """Turns carry only names, and someone can share theirs with Relay or with the author."""
    if person_id != message.author_id and name == message.author.name:
        return f"{name} (another person)"
    return f"{name} (a person)" if name == RELAY else name
