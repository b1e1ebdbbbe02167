"""The pipeline up to the guards, for `relay route`. It stores nothing and does nothing."""

import re
from dataclasses import replace
from functools import cache, cached_property
from time import monotonic
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from integrations.code_index import meaning
from routing import dialogue, router, understand
from routing.conversations.text import calls_relay, clean
from routing.handlers.context import CONTEXT_MESSAGES, HandlerContext, Match
from routing.handlers.tickets import similarity
from routing.models import Channel, Message, Mode, Person, Source, Thread, Workspace
from routing.pipeline import matching, reading, situation
from routing.router import Facts, Intent, Outcome, Route, Verdict
from routing.understand import readers
from routing.understand.types import RELAY, Reader, Turn, Understanding

MAX_SNAPSHOT_SECONDS = 1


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


class Snapshot:
    """What reading needs of a workspace. Lines that come in quick succession can share one."""

    def __init__(self, workspace: Workspace) -> None:
        of_actions = (f"actions__{one}" for one in ("repo", "other_repos", "people", "channels"))
        related = ("repos", "connections", *of_actions)
        self.workspace = Workspace.objects.prefetch_related(*related).get(pk=workspace.pk)
        self.names = reading.Names(self.workspace)
        self._taken_at = monotonic()
        self.person = cache(self._person)

    @property
    def is_stale(self) -> bool:
        return monotonic() - self._taken_at > MAX_SNAPSHOT_SECONDS

    @cached_property
    def reader(self) -> Reader:
        return understand.reader_for(self.workspace)

    def _person(self, name: str) -> Person:
        known = self.workspace.people.filter(name=name).first()
        return known or Person(workspace=self.workspace, name=name)


def route(
    workspace: Workspace,
    line: Line,
    found: Understanding | None = None,
    *,
    snapshot: Snapshot | None = None,
) -> dict[str, Any]:
    """With `found`, the line is taken to have been read so, and no model is asked."""
    if line.facts:
        return _route_facts(workspace, line.facts)
    snapshot = snapshot or Snapshot(workspace)
    message, turns, names = _unsaved_message(snapshot, line), _turns(line), snapshot.names
    if found:
        message.thread.channel.mode = Mode.WATCH
    move = dialogue.interpret(situation.alone(message, turns))
    if not isinstance(move, dialogue.NewRequest):
        return _no_request(move)
    words = replace(reading.reader_input(message, turns, names), addressed=move.addressed)
    understanding = found or snapshot.reader.read(words)
    contexts = matching.match(message, understanding, turns, names)
    facts = matching.facts(contexts, workspace.threshold)
    verdicts = [router.decide(each, workspace.threshold) for each in facts]
    speaking = [
        context
        for context, verdict in zip(contexts, verdicts, strict=True)
        if verdict.outcome is not Outcome.SILENCE
    ]
    declined = [words for context in speaking for words in context.match.not_done]
    return _fields(facts[0], verdicts[0]) | {
        "to_relay": round(understanding.to_relay, 4),
        "model": understanding.model,
        "requests": _renumbered(list(map(_request, contexts, verdicts))),
        "not_done": [*declined, *understanding.not_done] if speaking else [],
    }


def read_with(reader: Reader, workspace: Workspace, line: Line) -> Understanding:
    snapshot = Snapshot(workspace)
    message = _unsaved_message(snapshot, line)
    return reader.read(reading.reader_input(message, _turns(line), snapshot.names))


def warm_up(workspace: Workspace) -> None:
    """Load all that a line may need, without calling any service."""
    understand.warm_up()
    meaning.download()  # A server does this in the background, and a dry run must match it.
    similarity.warm_up()
    for text in ("how does login work in the app?", "run the tests on main"):
        line = Line(text=text)
        route(workspace, line, read_with(readers.with_head(None), workspace, line))


def _turns(line: Line) -> tuple[Turn, ...]:
    return tuple(
        Turn(RELAY if turn.author.casefold() == "relay" else turn.author, clean(turn.text))
        for turn in (line.thread or [])[-CONTEXT_MESSAGES:]
    )


def _request(context: HandlerContext, verdict: Verdict) -> dict[str, Any]:
    goes_on = verdict.route not in (Route.IGNORE, Route.CLARIFY)
    match = context.match if goes_on else Match()
    return {
        "intent": context.request.intent,
        "route": verdict.route,
        "outcome": verdict.outcome,
        "changes": [change.model_dump() for change in match.changes_shown],
        "run": match.run and match.run.model_dump(),
        "tickets": list(match.tickets),
        "waits": bool(match.wait),
    }


def _renumbered(requests: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each request counts its new tickets from "new1", and the message counts them throughout."""
    names: dict[tuple[int, str], str] = {}
    for position, request in enumerate(requests):
        for change in request["changes"]:
            if re.fullmatch(r"new\d+", change["ticket"]):
                names.setdefault((position, change["ticket"]), f"new{len(names) + 1}")
        for change in request["changes"]:
            for column in ("ticket", "to"):
                change[column] = names.get((position, change[column]), change[column])
    return requests


def _no_request(move: dialogue.Move) -> dict[str, Any]:
    spoken = Outcome.REPLY if isinstance(move, dialogue.Control) else Outcome.REFUSE
    return dict.fromkeys(["intent", "confidence", "route", "rule", "guard", "model"]) | {
        "outcome": spoken if move.addressed else Outcome.SILENCE,
        "to_relay": float(move.addressed),
        "requests": [],
        "not_done": [],
    }


def _route_facts(workspace: Workspace, given: GivenFacts) -> dict[str, Any]:
    facts = Facts(
        **given.model_dump(exclude={"threshold", "operations"}),
        changes=given.operations.count("change"),
        deletes=given.operations.count("delete"),
    )
    threshold = workspace.threshold if given.threshold is None else given.threshold
    return _fields(facts, router.decide(facts, threshold))


def _unsaved_message(snapshot: Snapshot, line: Line) -> Message:
    text, name = clean(line.text or ""), clean(line.author or "Someone")
    workspace, author = snapshot.workspace, snapshot.person(name)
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
