"""A request while its clauses are still being gathered or amended."""

from dataclasses import dataclass, field
from typing import Self

from integrations.operations import FieldChange, Operation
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
    wait: str = ""

    @classmethod
    def of(cls, request: ParsedRequest) -> Self:
        kind = Kind.RUN if request.action else Kind.CHANGE
        clause = ParsedClause(kind=kind, said=NO_WORDS, confidence=request.confidence, amends=True)
        run = (
            WantedRun(request.action, request.repo, request.parameters) if request.action else None
        )
        return cls([clause], new_in(request), edits_in([request]), run=run, wait=request.wait)

    @property
    def kind(self) -> Kind:
        return self.clauses[0].kind

    @property
    def changes_tickets(self) -> bool:
        return self.kind in (Kind.CHANGE, Kind.CREATE) and not self.question
