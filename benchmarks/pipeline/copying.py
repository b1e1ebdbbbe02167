"""Gives a home a long history in seconds, by copying the rows that its messages have left."""

import sqlite3
from contextlib import closing
from pathlib import Path

TABLES = ("thread", "message", "decision", "reply", "effect", "job")
SPAN = 100_000  # Of ids, for each copy. More than any of the tables holds.
IN_A_COPY = {
    **{name: f"{name} + n * {SPAN}" for name in ("id", "thread_id", "message_id", "decision_id")},
    **{
        name: f"datetime({name}, -n || ' minutes', '-1 hour')" for name in ("created_at", "sent_at")
    },
    "external_id": "external_id || n",
    "key": "lower(hex(randomblob(16)))",
}


def multiply(home: Path, times: int) -> None:
    with closing(sqlite3.connect(home / "relay.sqlite3", timeout=60)) as database, database:
        database.execute("CREATE TEMP TABLE copies (n)")
        database.executemany("INSERT INTO copies VALUES (?)", [(n,) for n in range(1, times)])
        for table in TABLES:
            columns = [row[1] for row in database.execute(f"PRAGMA table_info(routing_{table})")]
            values = ", ".join(IN_A_COPY.get(name, f'"{name}"') for name in columns)
            database.execute(
                f"INSERT INTO routing_{table} SELECT {values} FROM copies, routing_{table}"
            )
