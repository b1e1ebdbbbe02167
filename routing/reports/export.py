"""Decisions as JSON Lines and CSV, a batch at a time, however many there are."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import F

from routing.models import Workspace
from routing.models.decisions import FACT_NAMES
from routing.reports import listing

BATCH = 1000
VERDICT = ("id", "intent", "confidence", "route", "rule", "guard", "outcome", "to_relay", "model")
DETAILS = ("created_at", "threshold", "reason", "mode", "ticket", "action", "repo")
JOINED = {
    "author_name": F("author__name"),
    "channel_name": F("channel__name"),
    "url": F("message__url"),
    "private": F("message__private"),
    "erased": F("message__erased"),
    "text": listing.VISIBLE_TEXT,
}
COLUMNS = tuple(dict.fromkeys((*VERDICT, *DETAILS, *JOINED, *FACT_NAMES, "kind")))
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def history(workspace: Workspace) -> Iterator[str]:
    """Every decision, oldest first, for whoever runs the host. Private text is included."""
    rows = workspace.decisions.order_by("created_at", "pk").values_list(*VERDICT, "message__text")
    for row in rows.iterator(BATCH):
        record = dict(zip((*VERDICT, "text"), row, strict=True))
        yield json.dumps(record | _nulls(record))


def as_json_lines(found: listing.DecisionList) -> Iterator[str]:
    for records in _batches(found):
        yield "".join(f"{json.dumps(record)}\n" for record in records)


def as_csv(found: listing.DecisionList) -> Iterator[str]:
    yield "\N{BYTE ORDER MARK}" + _csv([COLUMNS])  # Without the mark, Excel misreads UTF-8.
    for records in _batches(found):
        yield _csv(map(inert, record.values()) for record in records)


def inert(cell: Any) -> Any:
    """The cell, such that a spreadsheet shows it and does not run it."""
    if isinstance(cell, str) and (cell[:1].isspace() or cell.startswith(FORMULA_SIGNS)):
        return f"'{cell}"
    return cell


def _batches(found: listing.DecisionList) -> Iterator[list[listing.Row]]:
    own_columns = [column for column in COLUMNS if column not in JOINED]
    for ids in found.batches(BATCH):
        yield [
            {column: row[column] for column in COLUMNS}
            | _nulls(row)
            | {"created_at": row["created_at"].isoformat()}
            for row in listing.in_order(ids, *own_columns, **JOINED)
        ]


def _nulls(row: listing.Row) -> listing.Row:
    return {name: row[name] or None for name in ("intent", "route", "guard", "model")}


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
