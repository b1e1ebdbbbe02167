"""Bringing a backup back, into either kind of database: all of it, or nothing."""

import json
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Value
from django.db.models.functions import Replace
from django.test import override_settings

from relay.ops import backup, credentials, database, holding
from routing.models import Repo, User, Workspace
from routing.models.fields import encryption_keys
from routing.reports import search

BATCH = 1000
# What reading a file that was cut, corrupted or edited can raise.
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError),
    *(LookupError, TypeError, ValueError, RecursionError, OverflowError),
    *(ValidationError, IntegrityError, DataError),
)


class CannotRestore(Exception):
    pass


def restore(path: Path) -> None:
    try:
        with ZipFile(path) as archive:
            manifest = _manifest(archive)
            _require_empty()
            with _undone_on_failure():
                _unpack_files(archive)
                _load_tables(archive, manifest)
                database.migrate()
                holding.end_waits()
    except DAMAGE as error:
        raise CannotRestore(f"{path} is damaged, or is not a Relay backup.") from error
    except InvalidToken as error:
        advice = "Set RELAY_ENCRYPTION_KEY to the key of the Relay that made this backup."
        raise CannotRestore(advice) from error


def _manifest(archive: ZipFile) -> backup.Manifest:
    fields = json.loads(archive.read(backup.MANIFEST))
    if fields["format"] > backup.FORMAT:
        raise CannotRestore("This Relay cannot read that backup's format. Upgrade Relay first.")
    manifest = backup.Manifest.model_validate(fields)
    if not all(node in MigrationLoader(None).graph for node in manifest.migrations):
        raise CannotRestore("A newer Relay made this backup. Upgrade Relay first.")
    return manifest


def _require_empty() -> None:
    tables = connection.introspection.table_names()
    for model in (User, Workspace):
        if model._meta.db_table in tables and model._base_manager.exists():
            raise CannotRestore(
                "This database is in use. Restore into a new RELAY_HOME or an empty database."
            )


@contextmanager
def _undone_on_failure() -> Iterator[None]:
    """Start with no tables and no files, and go back to that after any failure."""
    database.drop_tables()  # They may be newer than the backup's.
    with tempfile.TemporaryDirectory(dir=settings.RELAY_HOME) as aside:
        folders = {settings.RELAY_HOME / name: Path(aside, name) for name in backup.KEPT_FOLDERS}
        for folder, kept in folders.items():
            if folder.exists():
                folder.rename(kept)
        try:
            yield
        except BaseException:
            for folder, kept in folders.items():
                shutil.rmtree(folder, ignore_errors=True)
                if kept.exists():
                    kept.rename(folder)
            database.drop_tables()
            raise


def _unpack_files(archive: ZipFile) -> None:
    for member in archive.infolist():
        if member.filename.startswith(tuple(f"{backup.FILES}{n}/" for n in backup.KEPT_FOLDERS)):
            member.filename = member.filename.removeprefix(backup.FILES)
            archive.extract(member, settings.RELAY_HOME)


def _load_tables(archive: ZipFile, manifest: backup.Manifest) -> None:
    """Into tables as they were at the backup, which can then be migrated like any others."""
    executor = MigrationExecutor(connection)
    executor.migrate(manifest.migrations)
    search.restore_triggers()
    apps = executor.loader.project_state(manifest.migrations).apps
    credentials.make_key_if_unused()
    all_keys = " ".join([*encryption_keys(), *manifest.encryption_keys])
    # One transaction, so that no worker ever sees the unfinished work as ready.
    with override_settings(ENCRYPTION_KEYS=all_keys), transaction.atomic():
        stored = backup.stored_models(apps)
        for model in stored:
            _load_table(archive, model)
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), stored):
                cursor.execute(statement)
        _move_local_repos(apps, old_home=manifest.home)
        holding.hold_unfinished(apps)


def _load_table(archive: ZipFile, model: type[models.Model]) -> None:
    """With SQL, since the ORM would give new values to fields such as `auto_now` ones."""
    target = connections["default"]
    quote = target.ops.quote_name
    table, by_name = quote(model._meta.db_table), {f.attname: f for f in model._meta.fields}
    with archive.open(backup.table_file(model)) as lines, target.cursor() as cursor:
        fields = [by_name[name] for name in json.loads(lines.readline())]
        columns = ", ".join(quote(str(field.column)) for field in fields)
        insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
        rows = (
            [
                field.get_db_prep_save(field.to_python(value), target)
                for field, value in zip(fields, json.loads(line), strict=True)
            ]
            for line in lines
        )
        cursor.execute(f"DELETE FROM {table}")  # A migration may have added rows.
        while batch := list(islice(rows, BATCH)):
            cursor.executemany(insert, batch)


def _move_local_repos(apps: Any, *, old_home: str) -> None:
    repos = apps.get_model(Repo._meta.label).objects.filter(url__startswith=f"{old_home}/")
    repos.update(url=Replace("url", Value(old_home), Value(str(settings.RELAY_HOME))))
