"""One zip file with every table, as JSON Lines, and the files that only RELAY_HOME has."""

import json
import tempfile
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from pydantic import BaseModel, Field

from routing.models.fields import Secrets, SecretsField, encryption_keys

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"
# The rest of RELAY_HOME is the database, keys, and copies that Relay makes again when needed.
KEPT_FOLDERS = ("sample",)


class Manifest(BaseModel):
    format: int
    migrations: list[tuple[str, str]] = Field(min_length=1)
    home: str
    encryption_keys: list[str]


def stored_models(registry: Apps) -> list[type[models.Model]]:
    every = registry.get_models(include_auto_created=True)
    return [model for model in every if model._meta.managed and not model._meta.proxy]


def table_file(model: type[models.Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"


def write(path: Path) -> None:
    """Back up to `path`, which appears only once it is whole, and only its owner can read."""
    manifest = Manifest(
        format=FORMAT,
        migrations=MigrationLoader(connection).graph.leaf_nodes(),
        home=str(settings.RELAY_HOME),
        # A key that comes from the environment is left out of the backup.
        encryption_keys=[] if settings.ENCRYPTION_KEYS else encryption_keys(),
    )
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "backup")
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json())
            with _snapshot():
                for model in stored_models(apps):
                    _write_table(archive, model)
            for name in KEPT_FOLDERS:
                for file in (settings.RELAY_HOME / name).rglob("*"):
                    archive.write(file, f"{FILES}{file.relative_to(settings.RELAY_HOME)}")
        draft.replace(path)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read all tables as of one moment, and hold up no writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _write_table(archive: ZipFile, model: type[models.Model]) -> None:
    columns = [field.attname for field in model._meta.fields if not field.generated]
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator()
    with archive.open(table_file(model), "w", force_zip64=True) as file:
        file.write(f"{json.dumps(columns)}\n".encode())
        for row in rows:
            values = [_encrypted(value) if isinstance(value, Secrets) else value for value in row]
            file.write(f"{json.dumps(values, default=_as_text)}\n".encode())


def _encrypted(secrets: Secrets) -> str:
    return SecretsField().get_prep_value(secrets)


def _as_text(value: object) -> str:
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
