"""Checks of all that Relay depends on. Each problem comes with the way to mend it."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.db import Error, connection
from kombu.exceptions import OperationalError

from integrations.errors import ServiceError
from integrations.process import sandbox
from relay.celery import app
from relay.ops import database, health, rotation
from routing import understand
from routing.models import Connection, Job
from routing.services import registry


@dataclass(frozen=True)
class Finding:
    subject: str
    problem: str = ""
    essential: bool = True


def examine() -> Iterator[Finding]:
    stored = Finding(f"Database ({connection.vendor})", _database())
    yield stored
    yield Finding("Broker", _broker())
    yield Finding("Built-in model", _model())
    yield Finding("Git", "" if shutil.which("git") else "git is not on PATH. Install it.")
    yield Finding("Sandbox", _sandbox(), essential=False)
    if stored.problem:
        return
    yield Finding("Workers", _workers())
    yield Finding("Jobs", _failed_jobs(), essential=False)
    key = Finding("Encryption key", _key())
    yield key
    for link in () if key.problem else Connection.objects.select_related("workspace", "owner"):
        whose = f", {link.owner}'s own" if link.owner else ""
        yield Finding(
            f"{link} ({link.workspace.slug}{whose})", registry.get(link.service).probe(link)
        )


def _database() -> str:
    try:
        database.prepare()
    except Error as error:
        return f"{str(error).strip()} Check DATABASE_URL, or that RELAY_HOME can be written."
    return ""


def _broker() -> str:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except (OperationalError, OSError) as error:
        return f"{error} Start the broker, or correct CELERY_BROKER_URL."
    return ""


def _model() -> str:
    try:
        understand.warm_up()
    except ServiceError as error:
        return str(error)
    return ""


def _sandbox() -> str:
    problem = sandbox.problem()
    return problem and f"{problem} Until bubblewrap works, pull requests come without checks."


def _workers() -> str:
    stalled = ", ".join(health.stalled_queues())
    return (
        stalled and f"Jobs wait with no worker ({stalled}). Start `relay serve` or `relay worker`."
    )


def _failed_jobs() -> str:
    count = Job.objects.filter(state=Job.State.FAILED).count()
    return f"{count} set aside. An admin can look at them in Settings." if count else ""


def _key() -> str:
    try:
        for model, name in rotation.secret_fields():
            list(model._default_manager.values_list(name))
    except InvalidToken:
        where = "RELAY_ENCRYPTION_KEY" if settings.ENCRYPTION_KEYS else settings.ENCRYPTION_KEY_FILE
        return f"It does not open the stored credentials. Put the key that did back in {where}."
    return ""
