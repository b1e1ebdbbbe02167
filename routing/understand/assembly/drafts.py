"""A request while its clauses are still being gathered or amended."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from integrations.operations import FieldChange, Operation, Selection
from routing.understand.assembly.clauses import NO_WORDS, ParsedClause
from routing.understand.assembly.edits import Edit, edits_in, new_in
from routing.understand.assembly.runs import WantedRun
from routing.understand.tagging.labels import Kind
from routing.understand.types import ParsedRequest


@dataclass
class RequestDraft:
    clauses: list[ParsedClause]
    new: list[list[FieldChange]] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)
    run: WantedRun | None = None
    question: str = ""
    about: list[Selection] = field(default_factory=list)
    wait: str = ""
    answers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, request: ParsedRequest, shown: Sequence[str]) -> Self:
        """`shown` are the tickets on its card."""
        kind = Kind.RUN if request.action else Kind.CHANGE
        clause = ParsedClause(kind=kind, said=NO_WORDS, confidence=request.confidence, amends=True)
        run = (
            WantedRun(request.action, request.repo, request.parameters) if request.action else None
        )
        edits = _with_keys(edits_in([request]), shown)
        return cls(
            [clause], new_in(request), edits, run=run, wait=request.wait, answers=request.answers
        )

    @property
    def kind(self) -> Kind:
        return self.clauses[0].kind

    @property
    def changes_tickets(self) -> bool:
        return self.kind in (Kind.CHANGE, Kind.CREATE) and not self.question


def _with_keys(edits: list[Edit], shown: Sequence[str]) -> list[Edit]:
    """Tickets that were only described are, by now, those that the card shows in their places."""
    wanted = list(dict.fromkeys(tickets for tickets, _ in edits))
    if len(wanted) != len(shown):
        return edits
    keys = {tickets: (key,) for tickets, key in zip(wanted, shown, strict=True)}
    if not all(tickets.one or tickets.keys == own for tickets, own in keys.items()):
        return edits
    return [(Selection(keys=keys[tickets]), change) for tickets, change in edits]
