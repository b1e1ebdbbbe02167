"""No id is used twice, since buttons and links that carry ids outlive the rows they name.

A restore forgets the rows made after its backup. Numbering then jumps to a value taken from the
clock, which is past any id that those rows, or the rows after an earlier restore, can have had.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from django.apps import apps
from django.db import connection

EPOCH = datetime(2020, 1, 1, tzinfo=UTC)
MAX_ROWS_PER_SECOND = 100  # In one table, on average between two restores.


def last_id_before(restored_at: datetime) -> int:
    return int((restored_at - EPOCH).total_seconds() * MAX_ROWS_PER_SECOND)


def skip_to(last_id: int) -> None:
    """Give all new rows a higher id than this."""
    existing = connection.introspection.table_names()
    for model in apps.get_app_config("routing").get_models():
        table = model._meta.db_table
        if table in existing and model._meta.auto_field:
            _raise_counter(table, last_id)


@contextmanager
def keeping_counters() -> Iterator[None]:
    """Altering a table on SQLite sets its counter back to its highest remaining id."""
    counters = []
    if connection.vendor == "sqlite" and connection.introspection.table_names():
        with connection.cursor() as cursor:
            counters = cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    try:
        yield
    finally:
        for table, last_id in counters:
            _raise_counter(table, last_id)


def _raise_counter(table: str, last_id: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sequence = "pg_get_serial_sequence(%s, 'id')"
            raised = f"SELECT setval({sequence}, greatest(nextval({sequence}), %s))"
            cursor.execute(raised, [table, table, last_id])
            return
        raised = "UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s"
        if not cursor.execute(raised, [last_id, table]).rowcount:
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last_id])
