"""The two runners that end within one job: a command, and a signed webhook."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

from django.db import DatabaseError, connection
from django.db.models import Q

from integrations import process, webhook
from integrations.errors import NotFound, Permanent
from routing.conversations.text import clean
from routing.handlers.actions import runs
from routing.models import Repo
from routing.models.actions import SIGNING_SECRET, WEBHOOK_URL, Run, SavedAction
from routing.workspaces import repos
from routing.workspaces.actions.parameters import BRANCH, fill_command

CHECKOUT_SECONDS = 600


class Watching(TypedDict):
    timeout: float
    secrets: list[str]
    cancelled: Callable[[], bool]
    on_output: Callable[[str], None]


def run_command(run: Run, action: SavedAction) -> None:
    with TemporaryDirectory(prefix="relay-run-", ignore_cleanup_errors=True) as scratch:
        home, work = Path(scratch, "home"), Path(scratch, "work")
        home.mkdir()
        work.mkdir()
        values, commit = dict(run.parameters), ""
        if run.repo:
            values[BRANCH], commit = _check_out(run.repo, values.get(BRANCH, ""), work)
        environment = {
            **_path(),
            "HOME": str(home),
            "RELAY_RUN": str(run.pk),
            "RELAY_COMMIT": commit,
            **action.secrets,
        }
        if runs.start(run, action, commit=commit):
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


def _check_out(repo: Repo, branch: str, folder: Path) -> tuple[str, str]:
    """Clone Relay's mirror into the folder. Returns the branch and its commit."""
    mirror = repos.fresh_mirror(repo)
    branch = branch or mirror.default_branch
    # Never a commit's id, which could name Relay's own work without naming its branch.
    commit = mirror.find(f"refs/heads/{branch}") or mirror.find(f"refs/tags/{branch}")
    if not commit:
        raise NotFound(f"{repo} has no branch or tag called {branch}.")
    for step in (
        ["clone", "--quiet", "--shared", "--no-checkout", str(mirror.directory), "."],
        ["remote", "set-url", "origin", repo.url],
        ["checkout", "--quiet", "--detach", commit],
    ):
        if not process.run(["git", *step], cwd=folder, env=_path(), timeout=CHECKOUT_SECONDS).ok:
            raise Permanent(f"{repo} could not be checked out: git {step[0]} failed.")
    return branch, commit


def _path() -> dict[str, str]:
    return {"PATH": os.environ.get("PATH", os.defpath)}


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

    secrets = list(action.secrets.values())
    return Watching(
        timeout=action.timeout, secrets=secrets, cancelled=cancelled, on_output=on_output
    )
