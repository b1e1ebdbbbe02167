import re

from hypothesis import given
from hypothesis import strategies as st

from relay.pages.log.charts import HEIGHT, Column, chart

amounts = st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 10**7)), min_size=1, max_size=9)


@given(amounts=amounts, root_scale=st.booleans())
def test_each_bar_reads_off_the_axis_as_its_total(amounts, root_scale):
    columns = [Column("", [("a", a), ("b", b)]) for a, b in amounts]

    drawn = chart(columns, labels=[], root_scale=root_scale)

    heights = [0.0] * len(columns)
    for slot, height in re.findall(r"M(\d+)\S* \S+?v-([\d.]+)", "".join(drawn.shapes.values())):
        heights[int(slot)] += float(height)
    top, middle, _ = (int(tick.replace(",", "")) for tick in drawn.ticks)
    power = 2 if root_scale else 1
    assert middle == top * 0.5**power
    for column, height in zip(columns, heights, strict=True):
        assert column.total <= top
        assert abs(height - HEIGHT * (column.total / top) ** (1 / power)) < 0.02
