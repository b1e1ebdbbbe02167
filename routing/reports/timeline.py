"""One decision in full: what was said around it, and its way through the router."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from routing.models import Decision, Message, Person, Reply
from routing.router import GUARDS, RULES, Route
from routing.understand.types import RELAY

CONTEXT_BEFORE, CONTEXT_AFTER = 15, 5


@dataclass(frozen=True)
class Viewer:
    person: Person
    revealed: bool = False  # An admin has asked to see private text, and that has been logged.

    def may_read(self, message: Message) -> bool:
        """Whether they may see the message's text, and all that derives from it."""
        owner_id = message.on_behalf_of_id or message.author_id
        return not message.private or self.revealed or self.person.pk == owner_id


@dataclass(frozen=True)
class ThreadLine:
    speaker: str
    at: datetime
    text: str
    hidden: bool
    erased: bool
    message: Message | None = None  # None for Relay's own.
    trouble: str = ""  # Why a reply is not in the thread.


@dataclass(frozen=True)
class Excerpt:
    earlier: list[ThreadLine]
    near: list[ThreadLine]  # The message and the one before it, each with its replies.
    later: list[ThreadLine]

    @property
    def has_hidden(self) -> bool:
        return any(line.hidden for line in (*self.earlier, *self.near, *self.later))


@dataclass(frozen=True)
class TimelineEntry:
    name: str
    condition: str
    state: str  # "passed", "fired", "outranked" or "unreached".
    result: str = ""


def thread_around(message: Message, viewer: Viewer) -> Excerpt:
    others = (
        message.thread.messages.exclude(pk=message.pk)
        .select_related("author")
        .prefetch_related("decisions")
    )
    newest_first = others.filter(sent_at__lte=message.sent_at).order_by("-sent_at", "-pk")
    before = list(newest_first[:CONTEXT_BEFORE])[::-1]
    after = list(others.filter(sent_at__gt=message.sent_at).order_by("sent_at")[:CONTEXT_AFTER])
    # What Relay wrote to one person alone is never part of the thread.
    posted = Reply.objects.filter(
        message__in=[*before, message, *after], recipient=None, part_of=None
    )
    replies = list(posted.order_by("pk"))

    def lines(messages: list[Message]) -> Iterator[ThreadLine]:
        for said in messages:
            yield _line(said, viewer, said.author.name, said.sent_at, said.text, message=said)
            for reply in (reply for reply in replies if reply.message_id == said.pk):
                trouble = "" if reply.state == Reply.State.DONE else reply.get_state_display()
                yield _line(said, viewer, RELAY, reply.created_at, reply.text, trouble=trouble)

    return Excerpt(*(list(lines(part)) for part in (before[:-1], [*before[-1:], message], after)))


def rule_steps(decision: Decision) -> list[TimelineEntry]:
    steps = []
    for rule in RULES if decision.is_request else ():
        state, result = "passed" if rule.number < (decision.rule or 0) else "unreached", ""
        if rule.number == decision.rule:
            state = "fired"
            result = next(branch.reason for branch in rule.branches if branch.when(decision.facts))
        steps.append(TimelineEntry(str(rule.number), rule.condition, state, result))
    return steps


def guard_steps(decision: Decision) -> list[TimelineEntry]:
    if not decision.is_request:
        return []
    route = Route(decision.route)

    def state(name: str, applies: bool) -> str:
        if route is Route.IGNORE:
            return "unreached"
        return "fired" if name == decision.guard else "outranked" if applies else "passed"

    return [
        TimelineEntry(
            guard.name, guard.reason, state(guard.name, guard.when(decision.facts, route))
        )
        for guard in GUARDS
    ]


def _line(
    source: Message, viewer: Viewer, speaker: str, at: datetime, text: str, **rest: Any
) -> ThreadLine:
    hidden = not (source.erased or viewer.may_read(source))
    return ThreadLine(speaker, at, "" if hidden else text, hidden, source.erased, **rest)
