"""A replay, arranged for the page."""

from collections import Counter
from typing import Any

from relay.pages.log.charts import Chart, Column, chart
from routing.reports.replay import BINS, Behaviour, Move, Replay
from routing.router import GUARDS, RULES

NAMES = {
    Behaviour.ACTS: "Goes ahead",
    Behaviour.ASKS: "Asks",
    Behaviour.SILENT: "Stays silent",
    Behaviour.REFUSES: "Refuses",
}
WOULD = {
    Behaviour.ACTS: "would go ahead",
    Behaviour.ASKS: "would get a question",
    Behaviour.SILENT: "would get silence",
    Behaviour.REFUSES: "would be refused",
}
INSTEAD = {
    Behaviour.ACTS: "going ahead",
    Behaviour.ASKS: "a question",
    Behaviour.SILENT: "silence",
    Behaviour.REFUSES: "a refusal",
}


def arrange(replay: Replay) -> dict[str, Any]:
    moves, changes = replay.moves, replay.changes
    before, after = _totals(moves, 0), _totals(moves, 1)
    return {
        "replay": replay,
        "total": moves.total(),
        "changed": changes.total(),
        "unmoved": replay.between - changes.total(),
        "changes": [
            {"count": count, "to": new, "words": f"{WOULD[new]} instead of {INSTEAD[old]}"}
            for (old, new), count in changes.most_common()
        ],
        "totals": [
            {"kind": kind, "name": name, "count": after[kind], "by": after[kind] - before[kind]}
            for kind, name in NAMES.items()
            if before[kind] or after[kind] or kind is not Behaviour.REFUSES
        ],
        "histogram": _histogram(replay),
        "rules": [(rule, replay.rules[rule.number]) for rule in RULES],
        "guards": [(guard, replay.guards[guard.name]) for guard in GUARDS],
    }


def _totals(moves: Counter[Move], side: int) -> Counter[Behaviour]:
    totals: Counter[Behaviour] = Counter()
    for move, count in moves.items():
        totals[move[side]] += count
    return totals


def _histogram(replay: Replay) -> Chart:
    columns = (_column(index, moves) for index, moves in enumerate(replay.bins))
    labels = ["0", "0.2", "0.4", "0.6", "0.8", "1"]
    return chart(columns, labels=labels, min_top=4, root_scale=True)


def _column(index: int, moves: Counter[Move]) -> Column:
    totals = _totals(moves, 1)
    same = [(kind.value, moves[kind, kind]) for kind in NAMES]
    changed = [(f"{kind} changed", totals[kind] - moves[kind, kind]) for kind in NAMES]
    counts = (f"{name}: {totals[kind]:,}" for kind, name in NAMES.items() if totals[kind])
    title = "\n".join([f"Confidence {index / BINS:.2f} to {(index + 1) / BINS:.2f}", *counts])
    return Column(title, changed + same)
