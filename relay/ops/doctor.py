"""Checks of all that Relay depends on. Each problem comes with the way to mend it."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from kombu.exceptions import OperationalError

from integrations.process import sandbox
from relay.celery import app
from relay.ops import credentials, database, health
from routing import understand
from routing.models import Job, Workspace
from routing.services import registry
from routing.services.live_check import CheckStatus, Finding, LiveOptions
from routing.workspaces import live_checks

# Ubuntu sets it to 1 since 24.04, and from 25.04 also loads the profile that exempts bubblewrap.
NAMESPACES_RESTRICTED = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_FIX = (
    "AppArmor blocks it, as Ubuntu 24.04 does by default. Allow it with `sudo apt install"
    " apparmor-profiles && sudo install -m 644"
    " /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ &&"
    " sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`."
)
NO_WORKSPACE = (
    "There is none, so no connection was checked. Unless this Relay is new, set RELAY_HOME or"
    " DATABASE_URL as the server has it."
)


def examine(*, slug: str = "", live: LiveOptions | None = None) -> Iterator[Finding]:
    """With `live`, each workspace's connections and repos are used as real work would use them."""
    yield _check("Disk" if live else f"Disk ({settings.RELAY_HOME})", health.disk_problem)
    stored = _check(f"Database ({connection.vendor})", _database)
    yield stored
    yield _check("Broker", _broker)
    yield _check("Built-in model", _model)
    yield _check("Git", lambda: "" if shutil.which("git") else "git is not on PATH. Install it.")
    yield _check("Sandbox", _sandbox, essential=False)
    if not stored.passed:
        return
    yield _check("Workers", _workers)
    yield _check("Jobs", _failed_jobs, essential=False)
    key = _check("Encryption key", _key)
    yield key
    workspaces = Workspace.objects.filter(**{"slug__iexact": slug} if slug else {})
    if slug and not workspaces:
        yield Finding(f"Workspace {slug}", CheckStatus.FAILED, "There is none of that name.")
    elif not workspaces:
        verdict = CheckStatus.FAILED if live else CheckStatus.WARNING
        yield Finding("Workspaces", verdict, NO_WORKSPACE)
    for workspace in workspaces.order_by("slug") if key.passed else ():
        yield from _connections(workspace, live)


def _connections(workspace: Workspace, live: LiveOptions | None) -> Iterator[Finding]:
    links = workspace.connections.select_related("owner")
    if live:
        yield from live_checks.examine(workspace, live)
        links = links.exclude(owner=None)
    for link in links:
        owner = "a member" if live else link.owner  # A live report is made to be shared.
        whose = f", {owner}'s own" if link.owner else ""
        probe = partial(registry.get(link.service).probe, link)
        yield _check(f"{link} ({workspace.slug}{whose})", probe)


def _check(subject: str, find: Callable[[], str], *, essential: bool = True) -> Finding:
    """Any check can meet a full disk, and the others must still be made."""
    try:
        problem = find()
    except (Error, OSError) as error:
        reason = str(error).strip().rstrip(".")
        problem = f"{reason}. Check DATABASE_URL, and that RELAY_HOME has room and can be written."
    failed = CheckStatus.FAILED if essential else CheckStatus.WARNING
    return Finding(subject, failed if problem else CheckStatus.OK, problem)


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
    except Exception as error:  # The model's runtime has no common class of error.
        return f"It cannot be loaded: {error} Install Relay again."
    return ""


def _sandbox() -> str:
    problem = sandbox.problem()
    restricted = NAMESPACES_RESTRICTED.exists() and NAMESPACES_RESTRICTED.read_text().strip() == "1"
    if problem and restricted and shutil.which("bwrap"):
        problem = f"{problem.rstrip('.')}. {APPARMOR_FIX}"
    return problem and f"{problem} Until bubblewrap works, pull requests come without checks."


def _workers() -> str:
    stalled = ", ".join(health.stalled_queues())
    return (
        stalled and f"Jobs wait with no worker ({stalled}). Start `relay serve` or `relay worker`."
    )


def _failed_jobs() -> str:
    count = Job.objects.filter(state=Job.State.FAILED).count()
    return f"{count} failed. An admin can look at them in Settings." if count else ""


def _key() -> str:
    credentials.make_key_if_unused()
    return credentials.key_problem()
