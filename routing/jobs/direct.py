"""Single-row writes for the queue's own bookkeeping, of which every message makes about ten.

The ORM takes several times longer to build such a statement than the database takes to run it.
"""

from typing import Any

from django.db import connections, models


def insert(*rows: models.Model) -> None:
    """Store new rows of one model, in one statement. They do not learn their ids."""
    database, meta = connections["default"], rows[0]._meta
    fields = meta.fields[1:]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    values = [
        field.get_db_prep_save(getattr(row, field.attname), database)
        for row in rows
        for field in fields
    ]
    _execute(f"INSERT INTO {meta.db_table} ({columns}) VALUES {marks}", values)


def update(row: models.Model, values: dict[str, Any], *, where: dict[str, Any]) -> bool:
    """Store these values, if the stored row still has those in `where`. `row` is left as it is."""
    columns, given = _prepare(row, values)
    tested, expected = _prepare(row, {"id": row.pk, **where})
    changes = ", ".join(f"{column} = %s" for column in columns)
    tests = " AND ".join(f"{column} = %s" for column in tested)
    return _execute(f"UPDATE {row._meta.db_table} SET {changes} WHERE {tests}", given + expected)


def _prepare(row: models.Model, values: dict[str, Any]) -> tuple[list[str], list[Any]]:
    database = connections["default"]
    fields: list[Any] = [row._meta.get_field(name) for name in values]
    return (
        [f'"{field.column}"' for field in fields],
        [
            field.get_db_prep_save(value, database)
            for field, value in zip(fields, values.values(), strict=True)
        ],
    )


def _execute(statement: str, values: list[Any]) -> bool:
    with connections["default"].cursor() as cursor:
        cursor.execute(statement, values)
        return bool(cursor.rowcount)
