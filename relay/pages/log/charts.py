"""The geometry of a column chart. templates/log/chart.html draws it as SVG."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

HEIGHT = 100
GAP = 0.12  # On each side of a column, whose slot is 1 wide.


@dataclass(frozen=True)
class Column:
    title: str
    parts: Sequence[tuple[str, float]]  # A CSS class and its amount, from the bottom up.
    href: str = ""

    @property
    def total(self) -> float:
        return sum(amount for _, amount in self.parts)


@dataclass(frozen=True)
class Chart:
    columns: list[Column]
    shapes: dict[str, str]  # A CSS class -> the path of all its rectangles.
    ticks: list[str]  # At the top, half way up, and at the bottom.
    labels: Sequence[str]  # Spread evenly under it.


def chart(
    columns: Iterable[Column],
    *,
    labels: Sequence[str],
    tick: Callable[[float], str] = "{:,.0f}".format,
    min_top: float = 2,
    root_scale: bool = False,
) -> Chart:
    """With `root_scale`, heights go by the square root, so small columns show beside huge ones."""
    columns = list(columns)
    highest = max([min_top, *(column.total for column in columns)])
    top = 4 * _round_up(highest / 4) if root_scale else 2 * _round_up(highest / 2)
    shapes: dict[str, str] = {}
    for slot, column in enumerate(columns):
        share = column.total / top
        height, bottom = HEIGHT * (math.sqrt(share) if root_scale else share), float(HEIGHT)
        for name, amount in column.parts:
            if amount:
                part = height * amount / column.total
                rectangle = f"M{slot + GAP} {bottom:.2f}v-{part:.2f}h{1 - 2 * GAP}v{part:.2f}z"
                shapes[name] = shapes.get(name, "") + rectangle
                bottom -= part
    middle = top / 4 if root_scale else top / 2
    return Chart(columns, shapes, [tick(top), tick(middle), "0"], labels)


def _round_up(value: float) -> float:
    power = 10 ** math.floor(math.log10(value))
    steps = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if power >= 10 else (1, 2, 3, 4, 5, 6, 8, 10)
    return next(step * power for step in steps if step * power >= value)
