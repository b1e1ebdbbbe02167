"""Adding and removing repos, and keeping Relay's mirrors of them fresh."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.utils import timezone

from integrations.code_index import CodeIndex, meaning
from integrations.errors import Permanent, Retryable, ServiceError
from integrations.git import Mirror, Remote
from integrations.git.mirror import TRANSFER_SECONDS
from integrations.github import SLUG, slug_of
from integrations.process import sandbox
from routing import audit, jobs
from routing.conversations.buttons import Refused
from routing.models import Channel, Job, Person, Repo, SavedAction
from routing.services import github


def save_repo(
    repo: Repo,
    *,
    actor: Person | None,
    superuser: bool,
    approvers: Iterable[Person] | None = None,
    channels: Iterable[Channel] | None = None,
) -> None:
    """`channels` are those whose default it is. Raises ValidationError, by field."""
    stored = Repo.objects.filter(pk=repo.pk).first() or Repo()
    before = _settings(repo)
    _check_address(repo, stored, superuser=superuser)
    _check_names(repo)
    _check_dependencies(repo, stored, superuser=superuser)
    repo.full_clean()
    with transaction.atomic():
        # Checking the address takes a moment, in which someone else may have saved.
        Repo.objects.select_for_update().filter(pk=repo.pk).first()
        if _settings(repo) != before:
            raise ValidationError({NON_FIELD_ERRORS: "Someone has just changed this repo. Reload."})
        repo.save()
        if approvers is not None:
            repo.approvers.set(approvers)
        if channels is not None:
            repo.channel_set.set(channels)
        audit.record(
            "repo.changed" if stored.pk else "repo.added",
            workspace=repo.workspace,
            actor=actor,
            subject=repo,
            before=before,
            after=_settings(repo),
        )
        request_refresh(repo)


@transaction.atomic
def remove_repo(repo: Repo, *, actor: Person | None) -> None:
    """Raises Refused while saved actions depend on it."""
    if names := ", ".join(sorted(map(str, repo.actions.all()))):
        raise Refused(f"Remove or change these saved actions first: {names}.")
    audit.record(
        "repo.removed", workspace=repo.workspace, actor=actor, subject=repo, before=_settings(repo)
    )
    directory = _directory(repo)
    repo.delete()
    transaction.on_commit(lambda: shutil.rmtree(directory, ignore_errors=True))


def mirror(repo: Repo) -> Mirror:
    """This machine's mirror as it stands, which may never have been fetched."""
    on_github = bool(slug_of(repo.url, settings.GITHUB_API_URL))
    client = github.client(repo.workspace) if on_github else None  # No other host gets the token.
    remote = Remote(
        repo.url,
        token=client.token if client else "",
        public_only=not (repo.may_be_private or on_github or repo.url.startswith("/")),
    )
    return Mirror(_directory(repo), remote)


def fresh_mirror(repo: Repo, *, timeout: float = TRANSFER_SECONDS) -> Mirror:
    """Fetch now, and record how it went. Raises ServiceError."""
    row = Repo.objects.filter(pk=repo.pk, url=repo.url)
    try:
        fresh = mirror(repo)
        fresh.refresh(timeout=timeout)
    except ServiceError as error:
        row.update(fetch_error=str(error))
        raise
    row.update(fetch_error="", fetched_at=timezone.now(), default_branch=fresh.default_branch)
    return fresh


def code_index(mirror: Mirror) -> CodeIndex:
    """It lies inside the mirror, and so goes when the mirror does."""
    return CodeIndex(mirror.directory / "relay-index")


def refresh_and_index(repo: Repo) -> None:
    fresh = fresh_mirror(repo)
    code_index(fresh).update(fresh.at())
    meaning.download()


def request_refresh(repo: Repo) -> None:
    key = f"repo.refresh:{repo.pk}"
    if not Job.objects.filter(key=key, state=Job.State.WAITING).exists():
        jobs.enqueue("repo.refresh", workspace_id=repo.workspace_id, key=key, subject=repo.pk)


def refresh(job: Job) -> None:
    if repo := Repo.objects.filter(pk=job.subject).first():
        with suppress(ServiceError):  # Settings shows it, and the next round tries again.
            refresh_and_index(repo)


def maintain_mirrors() -> None:
    kept = set((settings.RELAY_HOME / "mirrors").glob("*.git"))
    repos = list(Repo.objects.all())
    for directory in kept - set(map(_directory, repos)):
        shutil.rmtree(directory, ignore_errors=True)
    for repo in repos:
        request_refresh(repo)


def _directory(repo: Repo) -> Path:
    """A new address gets a new mirror, so no object of the old one can be read through it."""
    address = sha256(repo.url.encode()).hexdigest()[:12]
    return settings.RELAY_HOME / "mirrors" / f"{repo.pk}-{address}.git"


def _settings(repo: Repo) -> dict[str, object]:
    if repo.pk is None:
        return {}
    values = audit.snapshot(repo) | {"default in": sorted(map(str, repo.channel_set.all()))}
    return {name: values[name] for name in values if name not in ("default branch", "fetch error")}


def _check_address(repo: Repo, stored: Repo, *, superuser: bool) -> None:
    repo.url, repo.github = _tidy(repo.url), repo.github.strip()
    with _as_error_of("url"):
        slug = slug_of(repo.url, settings.GITHUB_API_URL)
    if repo.url != stored.url:
        if stored.pk and not superuser and _runs_on_host(stored):
            why = "A saved command runs this repo's code, so only a site superuser can move it."
            raise ValidationError({"url": why})
        with _as_error_of("url"), suppress(Retryable):  # Each fetch looks the name up again.
            if not repo.url.startswith("/"):
                URLValidator(["https"], message="Enter an HTTPS URL or an absolute path.")(repo.url)
            Remote(repo.url, public_only=not (superuser or slug)).settings()
            if repo.url.startswith("/"):
                _check_folder(Path(repo.url))
        repo.may_be_private = superuser
        repo.default_branch, repo.fetched_at, repo.fetch_error = "", None, ""
        if stored.pk and repo.github == stored.github:
            repo.github = ""
    repo.github = slug or repo.github
    if repo.github and not SLUG.fullmatch(repo.github):
        raise ValidationError({"github": "Write it as owner/name."})


def _check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise Permanent("There is no such folder on Relay's host.")
    is_bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    if not (is_bare or (folder / ".git").exists()):
        raise Permanent("That folder is not a git repo. Give the one that holds .git.")


def _runs_on_host(repo: Repo) -> bool:
    return SavedAction.objects.using_repo(repo).filter(runner=SavedAction.Runner.COMMAND).exists()


def _tidy(url: str) -> str:
    """Take an address as people copy it: quoted, without a scheme, or from a page on GitHub."""
    url = url.strip(" \t\r\n<>\"'“”").rstrip("/")
    if url.startswith("git@"):
        url = url.removeprefix("git@").replace(":", "/", 1)
    if "://" not in url and "." in url.partition("/")[0].strip("."):
        url = f"https://{url}"
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.netloc.lower() in ("github.com", "www.github.com"):
            return "https://github.com" + "/".join(parts.path.split("/")[:3])
        if parts.scheme:
            return parts._replace(query="", fragment="").geturl()
    return url


def _check_names(repo: Repo) -> None:
    repo.name = repo.name.strip()
    repo.aliases = list(dict.fromkeys(filter(None, map(str.strip, repo.aliases))))
    taken = {
        name.casefold(): other
        for other in repo.workspace.repos.exclude(pk=repo.pk)
        for name in (other.name, *other.aliases)
    }
    for field, names in ("name", [repo.name]), ("aliases", repo.aliases):
        for name in names:
            if other := taken.get(name.casefold()):
                raise ValidationError({field: f"“{name}” already means the repo {other}."})


def _check_dependencies(repo: Repo, stored: Repo, *, superuser: bool) -> None:
    with _as_error_of("check_dependencies"):
        for folder in set(repo.check_dependencies) - set(stored.check_dependencies):
            if not superuser:
                raise Permanent("Only a site superuser can give checks a folder of the host.")
            sandbox.check_dependency(Path(folder), hidden=[settings.RELAY_HOME])


@contextmanager
def _as_error_of(field: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise ValidationError({field: error.messages}) from None
    except (Permanent, ValueError) as error:
        raise ValidationError({field: str(error)}) from None
