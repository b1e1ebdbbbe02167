"""Decisions as JSON Lines and CSV, a batch at a time, however many there are."""

import json
from collections.abc import Iterator
from typing import Any

from routing.models import Workspace

BATCH = 2000
VERDICT = ("id", "intent", "confidence", "route", "rule", "guard", "outcome", "to_relay", "model")

Record = dict[str, Any]


def history(workspace: Workspace) -> Iterator[str]:
    """Every decision, oldest first, for whoever runs the host. Private text is included."""
    rows = workspace.decisions.order_by("created_at", "pk").values_list(*VERDICT, "message__text")
    for row in rows.iterator(BATCH):
        record = dict(zip((*VERDICT, "text"), row, strict=True))
        yield json.dumps(record | {"guard": record["guard"] or None})
