"""The pipeline up to the guards, for `relay route`. It stores nothing and does nothing."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from routing import router
from routing.conversations.text import calls_relay, clean
from routing.handlers.context import CONTEXT_MESSAGES, HandlerContext
from routing.models import Channel, Message, Person, Source, Thread, Workspace
from routing.pipeline import reading
from routing.pipeline.judging import judge
from routing.router import Facts, Intent, Verdict
from routing.understand.types import RELAY, Turn


class GivenFacts(BaseModel):
    # A misspelt fact must not pass for a false one.
    model_config = ConfigDict(strict=True, extra="forbid")

    intent: Intent
    confidence: float = Field(ge=0, le=1)
    threshold: float | None = Field(default=None, ge=0, le=1)
    addressed: bool = True
    in_thread: bool = False
    clarifying_question: bool = False
    needs_repo: bool = False
    repo_matched: bool = False
    action_matched: bool = False
    own_connection: bool = False
    operations: list[Literal["read", "reply", "change", "delete"]] = []


class GivenTurn(BaseModel):
    author: str = "Someone"
    text: str


class Line(BaseModel):
    model_config = ConfigDict(strict=True)

    text: str | None = None
    author: str | None = None
    addressed: bool | None = None
    thread: list[GivenTurn] | None = None
    facts: GivenFacts | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.text is None) == (self.facts is None):
            raise ValueError('give either "text" or "facts"')
        return self


def route(workspace: Workspace, line: Line) -> dict[str, Any]:
    if line.facts:
        return _route_facts(workspace, line.facts)
    message = _unsaved_message(workspace, line)
    turns = tuple(
        Turn(RELAY if turn.author.casefold() == "relay" else turn.author, clean(turn.text))
        for turn in (line.thread or [])[-CONTEXT_MESSAGES:]
    )
    names = reading.Names(workspace)
    understanding = reading.unread(message, turns) or reading.read(message, turns, names)
    judgement = judge(HandlerContext(message, understanding, turns), names)
    return _fields(judgement.facts, judgement.verdict) | {
        "to_relay": understanding.to_relay,
        "model": understanding.model,
    }


def _route_facts(workspace: Workspace, given: GivenFacts) -> dict[str, Any]:
    facts = Facts(
        **given.model_dump(exclude={"threshold", "operations"}),
        changes=given.operations.count("change"),
        deletes=given.operations.count("delete"),
    )
    threshold = workspace.threshold if given.threshold is None else given.threshold
    return _fields(facts, router.decide(facts, threshold))


def _unsaved_message(workspace: Workspace, line: Line) -> Message:
    text, name = clean(line.text or ""), clean(line.author or "Someone")
    author = workspace.people.filter(name=name).first() or Person(workspace=workspace, name=name)
    channel = Channel(workspace=workspace, source=Source.TRY)
    return Message(
        workspace=workspace,
        thread=Thread(workspace=workspace, channel=channel),
        author=author,
        text=text,
        addressed=calls_relay(text) if line.addressed is None else line.addressed,
    )


def _fields(facts: Facts, verdict: Verdict) -> dict[str, Any]:
    return {
        "intent": facts.intent,
        "confidence": facts.confidence,
        "route": verdict.route,
        "rule": verdict.rule,
        "guard": verdict.guard,
        "outcome": verdict.outcome,
    }
