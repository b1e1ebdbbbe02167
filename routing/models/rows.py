from collections.abc import Iterable
from typing import TypeVar

Row = TypeVar("Row")


def one_or_none(rows: Iterable[Row]) -> Row | None:
    """For a query that fits one row at most. It is quicker than `first()`, which also sorts."""
    return next(iter(rows), None)
