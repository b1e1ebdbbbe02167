"""Full-text search of messages, over the index that the `0002_search` migration makes."""

import re
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from routing.models import Decision

MAX_TERMS = 12
# PostgreSQL looks among this many of the newest messages before it turns to the GIN index.
MAX_SCANNED = 5000
MERGE_PAGES = 200

_TERM = re.compile(r'["“”„]([^"“”„]*)["“”„]|(\S+)')
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")


def terms(text: str) -> list[str]:
    """The phrases that must all occur. Only words are left, so nothing typed is query syntax."""
    phrases = (" ".join(_WORD.findall(quoted or bare)) for quoted, bare in _TERM.findall(text))
    return list(dict.fromkeys(filter(None, phrases)))


def find(
    decisions: QuerySet[Decision], phrases: list[str], *, past: int, newer: bool, limit: int
) -> list[int]:
    """Ids of the matching messages among these decisions, nearest to message `past` first."""
    if not phrases:
        return []
    find_in = _find_in_sqlite if connection.vendor == "sqlite" else _find_in_postgresql
    return find_in(decisions, phrases, past, newer, limit)


def purge() -> None:
    """Rid the index of removed words. FTS5 only marks them until its segments are merged."""
    if connection.vendor != "sqlite":
        return
    pages = -MERGE_PAGES  # A negative number starts a merge of every segment.
    while True:
        with transaction.atomic():
            before = connection.connection.total_changes
            _run("INSERT INTO routing_search (routing_search, rank) VALUES ('merge', %s)", [pages])
            if connection.connection.total_changes - before < 2:
                return
        pages = MERGE_PAGES


def _find_in_sqlite(
    decisions: QuerySet[Decision], phrases: list[str], past: int, newer: bool, limit: int
) -> list[int]:
    # FTS5 yields its hits in order, so even the commonest word reads only a page of them.
    wanted, values = _has_decision(decisions, "routing_search.rowid")
    beyond, order = (">", "ASC") if newer else ("<", "DESC")
    return _run(
        f"SELECT rowid FROM routing_search WHERE routing_search MATCH %s AND rowid {beyond} %s"
        f" AND {wanted} ORDER BY rowid {order} LIMIT %s",
        [" ".join(f'"{phrase}"' for phrase in phrases), past, *values, limit],
    )


def _find_in_postgresql(
    decisions: QuerySet[Decision], phrases: list[str], past: int, newer: bool, limit: int
) -> list[int]:
    # GIN yields its hits in no order. A common word fills a page from the nearest messages sooner
    # than GIN lists it, and the planner cannot be trusted to tell such a word from a rare one.
    wanted, values = _has_decision(decisions, "hits.message_id")
    beyond, order = (">", "ASC") if newer else ("<", "DESC")
    query = " && ".join(["phraseto_tsquery('routing_words', routing_plain(%s))"] * len(phrases))
    rest = f"SELECT * FROM routing_search WHERE message_id {beyond} %s"
    nearest = f"{rest} ORDER BY message_id {order} LIMIT {MAX_SCANNED}"
    for source, fence in (nearest, ""), (rest, "MATERIALIZED"):
        found = _run(
            f"WITH hits AS {fence}"
            f" (SELECT message_id FROM ({source}) AS searched WHERE words @@ ({query}))"
            f" SELECT message_id FROM hits WHERE {wanted} ORDER BY message_id {order} LIMIT %s",
            [past, *phrases, *values, limit],
        )
        if len(found) == limit:
            break
    return found


def _has_decision(decisions: QuerySet[Decision], column: str) -> tuple[str, tuple[Any, ...]]:
    one = decisions.order_by().filter(message=RawSQL(column, ())).values("pk")
    sql, values = one.query.sql_with_params()
    return f"EXISTS ({sql})", values


def _run(sql: str, values: list[Any]) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return [row[0] for row in cursor.fetchall()] if cursor.description else []


def restore_triggers(**unused: Any) -> None:
    """SQLite drops a table's triggers whenever a migration alters the table."""
    if connection.vendor != "sqlite":
        return
    add = (
        "INSERT INTO routing_search (rowid, text)"
        " SELECT new.id, new.text WHERE NOT new.private AND new.text <> '';"
    )
    remove = (
        "INSERT INTO routing_search (routing_search, rowid, text)"
        " SELECT 'delete', old.id, old.text WHERE NOT old.private AND old.text <> '';"
    )
    triggers = {
        "insert": f"AFTER INSERT ON routing_message BEGIN {add} END",
        "delete": f"AFTER DELETE ON routing_message BEGIN {remove} END",
        "update": f"AFTER UPDATE OF text, private ON routing_message BEGIN {remove} {add} END",
    }
    with connection.cursor() as cursor:
        if "routing_search" in connection.introspection.table_names(cursor):
            for event, body in triggers.items():
                cursor.execute(f"CREATE TRIGGER IF NOT EXISTS routing_search_{event} {body}")
