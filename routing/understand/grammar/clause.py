"""One command within a message."""

from dataclasses import dataclass, field

from routing.understand.old_operations import Operation


@dataclass(frozen=True, kw_only=True)
class Clause:
    end: int
    operations: tuple[Operation, ...] = ()
    action: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    repo: str = ""
    tell: tuple[str, ...] = ()
    literal: bool = True  # False when some of its words could be read another way.
    ambiguous: bool = False  # It could as well be about code: "delete it".
    taken_back: bool = False
