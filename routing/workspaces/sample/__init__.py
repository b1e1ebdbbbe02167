"""The sample workspace: two real git repos, five saved actions and the sample tracker."""

import re
import time
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import transaction
from filelock import FileLock

from integrations.git.command import Git
from routing import audit
from routing.models import SavedAction, Workspace
from routing.services.sample import add_sample
from routing.workspaces import repos

SLUG = "sample"
REPOS = {"api": ["backend"], "web": ["frontend", "storefront"]}
TASKS = "tools/tasks.py"

BRANCH = {"name": "branch", "pattern": r"[\w./-]+"}
ENVIRONMENT = {"name": "environment", "choices": ["staging", "production"], "default": "staging"}
VERSION = {"name": "version", "pattern": r"v?\d+\.\d+\.\d+|next", "default": "next"}


def create() -> Workspace:
    """Add whatever is missing, and leave alone what people have changed."""
    folder = settings.RELAY_HOME / SLUG
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        origins = {name: _make_origin(folder, name) for name in REPOS}
        workspace = _store(origins)
    for repo in workspace.repos.filter(url__in=map(str, origins.values())):
        repos.fresh_mirror(repo)
    return workspace


@transaction.atomic
def _store(origins: dict[str, Path]) -> Workspace:
    workspace, created = Workspace.objects.get_or_create(slug=SLUG, defaults={"name": "Sample"})
    if created:
        audit.record("workspace.created", workspace=workspace, actor=None, subject=workspace)
    add_sample(workspace)
    for name, origin in origins.items():
        details = {"url": str(origin), "aliases": REPOS[name], "may_be_private": True}
        check = {"check_command": ["python3", TASKS, "check"]}
        workspace.repos.get_or_create(name=name, defaults=details | check)

    # Only Relay's own sample code may be run on the host, not a repo that has taken its name.
    ours = {repo.url: repo for repo in workspace.repos.all()}
    api, web = (ours.get(str(origins[name])) for name in REPOS)
    for name, details in _actions().items() if api else ():
        action, created = SavedAction.objects.get_or_create(
            workspace=workspace, name=name, defaults={"kind": name, "repo": api, **details}
        )
        if created and web:
            action.other_repos.add(web)
    return workspace


def _actions() -> dict[str, dict[str, Any]]:
    def task(*arguments: str, parameters: list[Any], aliases: list[str]) -> dict[str, Any]:
        command = ["{python}", TASKS, *arguments]
        return {"command": command, "parameters": parameters, "aliases": aliases, "timeout": 120}

    return {
        "build": task("build", parameters=[BRANCH], aliases=[]),
        "check": task("check", parameters=[BRANCH], aliases=["checks", "test", "tests"]),
        "upload": task("upload", parameters=[BRANCH], aliases=[]),
        "ship": task("ship", "{environment}", parameters=[ENVIRONMENT, BRANCH], aliases=["deploy"]),
        "release": task("release", "{version}", parameters=[VERSION], aliases=[]),
    }


def _make_origin(folder: Path, name: str) -> Path:
    """A bare repo, which stands where a team would have GitHub."""
    origin = folder / f"{name}.git"
    if not origin.exists():
        with TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, origin.name)
            draft.mkdir()
            git = Git(draft)
            git("init", "--bare", "--quiet", "--template=", "--initial-branch=main")
            git("fast-import", "--quiet", stdin=_history(name).encode())
            draft.rename(origin)
    return origin


def _history(name: str) -> str:
    def read(part: str) -> str:
        return files(__name__).joinpath(f"{part}.history").read_text(encoding="utf-8")

    now = int(time.time())
    history = read(name).replace("@tasks@", read("tasks").replace("@project@", name))
    return re.sub(r"@(\d+) days ago@", lambda ago: f"{now - int(ago[1]) * 86400} +0000", history)
