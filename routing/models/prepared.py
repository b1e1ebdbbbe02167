"""Queries that every message makes, built once.

The ORM takes several times longer to build a small query than the database takes to run it.
"""

from collections.abc import Callable
from copy import copy
from datetime import datetime
from functools import cache
from inspect import signature
from typing import Any, TypeVar

from django.db import connections, models

Row = TypeVar("Row")


class _Slot(models.Expression):
    """Stands for an argument, in the query and then among its parameters."""

    def __init__(self, position: int) -> None:
        super().__init__(output_field=models.Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: Callable[..., "models.QuerySet[Any, Row]"]) -> Callable[..., list[Row]]:
    """Turn a function that builds a query into one that gives its rows.

    `build` runs once, on stand-ins, so it may only compare columns with its arguments. Those are
    ids, text or times, and never None.
    """

    @cache
    def compiled() -> tuple[Any, Any, str, tuple[Any, ...]]:
        rows = build(*map(_Slot, range(len(signature(build).parameters))))
        compiler = rows.query.get_compiler("default")
        sql, parameters = compiler.as_sql()
        return rows, compiler, sql, parameters

    def fetch(*arguments: int | str | datetime) -> list[Row]:
        template, compiler, sql, parameters = compiled()
        database = connections["default"]
        given = [
            database.ops.adapt_datetimefield_value(one) if isinstance(one, datetime) else one
            for one in arguments
        ]
        values = [given[one.position] if isinstance(one, _Slot) else one for one in parameters]
        compiler = copy(compiler)
        compiler.connection, compiler.as_sql = database, lambda: (sql, values)
        query = copy(template.query)
        query.get_compiler = lambda *unused, **options: compiler
        rows = type(template)(template.model, query, using="default")
        rows._fields = template._fields
        return list(template._iterable_class(rows))

    return fetch
