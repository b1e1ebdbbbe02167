"""The two runners that end within one job: a command, and a signed webhook."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypedDict
from urllib.parse import urlsplit

from django.db import DatabaseError, connection
from django.db.models import Q

from integrations import process, webhook
from routing.conversations.text import clean
from routing.handlers.actions import commits, runs
from routing.models.actions import SIGNING_SECRET, WEBHOOK_URL, Run, SavedAction
from routing.workspaces.actions.parameters import BRANCH, fill_command

MIN_KEY_LENGTH = 16  # A part of an address that is this long may be the key to it.


class Watching(TypedDict):
    timeout: float
    secrets: list[str]
    cancelled: Callable[[], bool]
    on_output: Callable[[str], None]


def run_command(run: Run, action: SavedAction) -> None:
    with process.scratch_folder() as scratch:
        home, work = scratch / "home", scratch / "work"
        home.mkdir()
        work.mkdir()
        values = dict(run.parameters)
        if run.repo:
            mirror = commits.check_out(run.repo, run.commit, work)
            values.setdefault(BRANCH, mirror.default_branch)
        environment = {
            **commits.host_path(),
            "HOME": str(home),
            "PYTHONUNBUFFERED": "1",  # Into a pipe, Python holds its output back until it exits.
            "RELAY_RUN": str(run.pk),
            "RELAY_COMMIT": run.commit,
            **action.secrets,
        }
        if runs.start(run, action):
            argv = fill_command(action.command, values)
            folder = Path(action.directory or work)
            result = process.run(argv, cwd=folder, env=environment, **_watching(run, action))
            runs.finish(run, result)


def call_webhook(run: Run, action: SavedAction) -> None:
    payload = {
        "version": 1,
        "run": run.pk,
        "workspace": run.workspace.slug,
        "action": run.name,
        "kind": action.kind,
        "repo": run.repo.name if run.repo else None,
        "parameters": run.parameters,
        "requested_by": run.decision.author.name,
    }
    address, secret = action.secrets[WEBHOOK_URL], action.secrets[SIGNING_SECRET]
    if runs.start(run, action):
        result = webhook.send(
            address,
            payload,
            secret=secret,
            delivery=f"{run.effect.key}-{run.pk}",
            allow_private=action.allow_private,
            watch=process.Watch(**_watching(run, action)),
        )
        runs.finish(run, result)


def _watching(run: Run, action: SavedAction) -> Watching:
    """A database that is down for a moment is no reason to stop a release halfway."""
    row = Run.objects.filter(pk=run.pk)

    def cancelled() -> bool:
        try:
            return not row.filter(
                Q(state=Run.State.RUNNING) | Q(holds=True), cancelled_at=None
            ).exists()
        except DatabaseError:
            connection.close_if_unusable_or_obsolete()
            return False

    def on_output(text: str) -> None:
        with suppress(DatabaseError):
            row.update(output=clean(text))

    # A receiver may repeat only the path of its address, as in "Cannot POST /hooks/KEY".
    address = urlsplit(action.secrets.get(WEBHOOK_URL, ""))
    parts = [address.path, *re.split("[/&=]", f"{address.path}/{address.query}")]
    secrets = [*action.secrets.values(), *(part for part in parts if len(part) >= MIN_KEY_LENGTH)]
    return Watching(
        timeout=action.timeout, secrets=secrets, cancelled=cancelled, on_output=on_output
    )
