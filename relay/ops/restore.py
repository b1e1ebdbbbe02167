"""Bringing a backup back, into either kind of database, with unfinished work held."""

import json
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Value
from django.db.models.functions import Replace
from django.test import override_settings
from django.utils import timezone

from relay.ops import backup, database
from routing.conversations.notices import notify_admins
from routing.models import Approval, Effect, Job, Repo, User, Workspace
from routing.models.fields import encryption_keys

BATCH = 1000
HELD = "Held by a restore: it may have been done after the backup was made."


class CannotRestore(Exception):
    pass


def restore(path: Path) -> None:
    with ZipFile(path) as archive:
        manifest = _manifest(archive)
        _require_empty()
        # The tables are loaded as they were at the backup, and then migrated like any others.
        executor, then = MigrationExecutor(connection), list(map(tuple, manifest["migrations"]))
        if not all(node in executor.loader.graph for node in then):
            raise CannotRestore("A newer Relay made this backup. Upgrade Relay first.")
        executor.migrate(then)
        then_apps = executor.loader.project_state(then).apps
        stored = [
            model
            for model in then_apps.get_models(include_auto_created=True)
            if backup.table_file(model) in archive.namelist()
        ]
        all_keys = " ".join([*encryption_keys(), *manifest["encryption_keys"]])
        with override_settings(ENCRYPTION_KEYS=all_keys), transaction.atomic():
            _load(archive, stored)
            _hold_unfinished(then_apps)
        _unpack_files(archive)
    database.prepare()
    _move_local_repos(old_home=manifest["home"])
    for workspace in Workspace.objects.all():
        notify_admins(
            workspace,
            "Relay was restored from a backup. Work that was unfinished then is held, and"
            " approvals that were waiting are withdrawn: they may have been done since.",
            key=f"restored:{timezone.now().isoformat()}",
            path="settings/jobs/",
            in_slack=False,
        )


def _manifest(archive: ZipFile) -> dict[str, Any]:
    if backup.MANIFEST not in archive.namelist():
        raise CannotRestore("This file is not a Relay backup.")
    manifest = json.loads(archive.read(backup.MANIFEST))
    if manifest.get("format") != backup.FORMAT:
        raise CannotRestore("This Relay cannot read that backup's format. Upgrade Relay first.")
    return manifest


def _require_empty() -> None:
    tables = connection.introspection.table_names()
    for model in (User, Workspace):
        if model._meta.db_table in tables and model._base_manager.exists():
            raise CannotRestore(
                "This database is in use. Restore into a new RELAY_HOME or an empty database."
            )


def _load(archive: ZipFile, stored: list[type[models.Model]]) -> None:
    database = connections["default"]
    quote = database.ops.quote_name
    with database.cursor() as cursor:
        for model in stored:  # Django fills a few tables of its own when it migrates.
            cursor.execute(f"DELETE FROM {quote(model._meta.db_table)}")
        for model in stored:
            with archive.open(backup.table_file(model)) as lines:
                by_name = {field.attname: field for field in model._meta.fields}
                fields = [by_name[name] for name in json.loads(next(lines))]
                columns = ", ".join(quote(str(field.column)) for field in fields)
                insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns})"
                insert += f" VALUES ({', '.join(['%s'] * len(fields))})"
                rows = (
                    [
                        field.get_db_prep_save(field.to_python(value), database)
                        for field, value in zip(fields, json.loads(line), strict=True)
                    ]
                    for line in lines
                )
                while batch := list(islice(rows, BATCH)):
                    cursor.executemany(insert, batch)
        for statement in database.ops.sequence_reset_sql(no_style(), stored):
            cursor.execute(statement)


def _hold_unfinished(apps: Any) -> None:
    """In the transaction that loads them, so that no worker ever sees them as ready."""
    jobs, effects, approvals = (
        apps.get_model(model._meta.label).objects for model in (Job, Effect, Approval)
    )
    unfinished = jobs.filter(state__in=[Job.State.WAITING, Job.State.RUNNING])
    unfinished.filter(kind__in=["approval.remind", "approval.expire"]).delete()
    unfinished.update(state=Job.State.FAILED, error=HELD, lease="", lease_until=None)
    effects.filter(state__in=[Effect.State.PENDING, Effect.State.SENDING]).update(
        state=Effect.State.UNKNOWN, error=HELD
    )
    approvals.filter(state=Approval.State.PENDING).update(
        state=Approval.State.WITHDRAWN, reason=HELD, decided_at=timezone.now()
    )


def _unpack_files(archive: ZipFile) -> None:
    for member in archive.infolist():
        if member.filename.startswith(backup.FILES):
            member.filename = member.filename.removeprefix(backup.FILES)
            archive.extract(member, settings.RELAY_HOME)


def _move_local_repos(*, old_home: str) -> None:
    Repo.objects.filter(url__startswith=f"{old_home}/").update(
        url=Replace("url", Value(old_home), Value(str(settings.RELAY_HOME)))
    )
