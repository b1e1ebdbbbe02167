"""Checks of all that Relay depends on. Each problem comes with the way to mend it."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.db import Error, connection
from kombu.exceptions import OperationalError

from integrations.errors import ServiceError
from integrations.process import sandbox
from relay.celery import app
from relay.ops import credentials, database, health
from routing import understand
from routing.models import Connection, Job
from routing.services import registry


@dataclass(frozen=True)
class Finding:
    subject: str
    problem: str = ""
    essential: bool = True


def examine() -> Iterator[Finding]:
    yield _check(f"Disk ({settings.RELAY_HOME})", health.disk_problem)
    stored = _check(f"Database ({connection.vendor})", _database)
    yield stored
    yield _check("Broker", _broker)
    yield _check("Built-in model", _model)
    yield Finding("Git", "" if shutil.which("git") else "git is not on PATH. Install it.")
    yield _check("Sandbox", _sandbox, essential=False)
    if stored.problem:
        return
    yield _check("Workers", _workers)
    yield _check("Jobs", _failed_jobs, essential=False)
    key = _check("Encryption key", _key)
    yield key
    for link in () if key.problem else Connection.objects.select_related("workspace", "owner"):
        whose = f", {link.owner}'s own" if link.owner else ""
        probe = partial(registry.get(link.service).probe, link)
        yield _check(f"{link} ({link.workspace.slug}{whose})", probe)


def _check(subject: str, find: Callable[[], str], *, essential: bool = True) -> Finding:
    """Any check can meet a full disk, and the others must still be made."""
    try:
        return Finding(subject, find(), essential)
    except (Error, OSError) as error:
        reason = str(error).strip().rstrip(".")
        advice = "Check DATABASE_URL, and that RELAY_HOME has room and can be written."
        return Finding(subject, f"{reason}. {advice}", essential)


def _database() -> str:
    database.migrate()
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
    credentials.make_key_if_unused()
    return credentials.key_problem()
