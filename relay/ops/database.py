"""Bring the database up to date, once, however many processes start together."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from relay.ops import credentials

MIGRATION_LOCK = int.from_bytes(b"relay")


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def prepare() -> None:
    with _migration_lock():
        credentials.make_key_if_unused()
        if problem := credentials.key_problem():
            raise ImproperlyConfigured(problem)
    migrate()


def migrate() -> None:
    with _migration_lock():
        if not is_current():
            call_command("migrate", verbosity=0, interactive=False)


def drop_tables() -> None:
    """All that Relay's migrations have made, in whichever version."""
    with _migration_lock(), connection.schema_editor() as editor:
        if "routing_search" in connection.introspection.table_names():
            import_module("routing.migrations.0002_search").drop(None, editor)
        ours = {"django_migrations", *connection.introspection.django_table_names()}
        for table in connection.introspection.table_names():
            if table in ours or table.startswith("routing_"):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.RELAY_HOME / "migrate.lock"):
            if not (path := Path(connection.settings_dict["NAME"])).exists():
                path.touch(mode=0o600)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
