"""Adding, changing and removing saved actions, each with its audit entry."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q

from integrations import webhook
from integrations.errors import Permanent
from routing import audit
from routing.conversations.buttons import Refused
from routing.models import Channel, Person, Repo
from routing.models.actions import SIGNING_SECRET, WEBHOOK_URL, Run, SavedAction
from routing.workspaces.actions.parameters import MAX_PARAMETERS, Parameter, check_command

Runner = SavedAction.Runner

NEEDS_SUPERUSER = "Only a site superuser can change an action that reaches Relay's own host."
VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)
WORKFLOW = re.compile(r"\d+|[\w.-]+\.ya?ml", re.ASCII)
MIN_SECRET_LENGTH = 6
MIN_SIGNING_SECRET_LENGTH = 16


def spelling(name: str) -> str:
    """One spelling for all the ways in which people type a name."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


@transaction.atomic
def save_action(
    action: SavedAction,
    *,
    actor: Person | None,
    superuser: bool,
    people: Sequence[Person] = (),
    channels: Sequence[Channel] = (),
    other_repos: Sequence[Repo] = (),
) -> None:
    """Raises ValidationError by field, or PermissionDenied."""
    stored = SavedAction.objects.filter(pk=action.pk).first()
    if not superuser and (action.touches_host or (stored and stored.touches_host)):
        raise PermissionDenied(NEEDS_SUPERUSER)
    _validate(action, other_repos)
    action.limited_to_people, action.limited_to_channels = bool(people), bool(channels)
    with audit.tracking(action, "action.changed" if stored else "action.added", actor=actor):
        action.save()
        action.people.set(people)
        action.channels.set(channels)
        action.other_repos.set([repo for repo in other_repos if repo != action.repo])


@transaction.atomic
def remove_action(action: SavedAction, *, actor: Person | None) -> None:
    if run := action.runs.filter(Q(state__in=Run.ACTIVE) | Q(holds=True)).first():
        verb = "Resolve the unknown outcome of" if run.holds else "Cancel or wait for"
        raise Refused(f"{verb} run {run.pk} before you remove {action}.")
    with audit.tracking(action, "action.removed", actor=actor):
        action.delete()


def _validate(action: SavedAction, other_repos: Sequence[Repo]) -> None:
    action.clean_fields(exclude=["secrets"])
    checks: dict[str, Callable[[SavedAction], None]] = {
        "name": lambda action: _check_names(action, [action.name]),
        "aliases": lambda action: _check_names(action, action.aliases),
        "parameters": _check_parameters,
        **RUNNER_CHECKS[action.runner],
    }
    errors: dict[str, list[str]] = {}
    for field, check in checks.items():
        try:
            check(action)
        except ValidationError as error:
            errors[field] = error.messages
    if other_repos and not action.repo:
        errors["repo"] = ["Pick the repo to use when a request names none."]
    elif action.runner == Runner.GITHUB and not (
        action.repo and all(repo.github for repo in (action.repo, *other_repos))
    ):
        errors["repo"] = ["A workflow needs repos that are on GitHub."]
    if errors:
        raise ValidationError(errors)


def _check_names(action: SavedAction, names: Sequence[str]) -> None:
    others = action.workspace.actions.exclude(pk=action.pk)
    taken = {spelling(name): other for other in others for name in (other.name, *other.aliases)}
    for name in names:
        if not spelling(name):
            raise ValidationError("A name needs a letter or a digit.")
        if other := taken.get(spelling(name)):
            raise ValidationError(f"“{name}” already means the action {other}.")


def _check_parameters(action: SavedAction) -> None:
    parameters = Parameter.all(action.parameters)
    if len(parameters) > MAX_PARAMETERS:
        raise ValidationError(f"An action takes at most {MAX_PARAMETERS} parameters.")
    if len({parameter.name.lower() for parameter in parameters}) < len(parameters):
        raise ValidationError("Two parameters have the same name.")
    for parameter in parameters:
        parameter.check()


def _check_command(action: SavedAction) -> None:
    check_command(action.command, [parameter["name"] for parameter in action.parameters])


def _check_directory(action: SavedAction) -> None:
    folder = Path(action.directory)
    if action.directory and action.repo:
        raise ValidationError("Pick a repo or a folder, not both.")
    if action.directory and not (folder.is_absolute() and folder.is_dir()):
        raise ValidationError("That is not the full path of a folder on Relay's host.")


def _check_variables(action: SavedAction) -> None:
    for name, value in action.secrets.items():
        if not VARIABLE.fullmatch(name):
            raise ValidationError("A secret's name is letters, digits and _, as in DEPLOY_TOKEN.")
        if len(value.strip()) < MIN_SECRET_LENGTH:
            raise ValidationError(
                f"{name} is too short to mask: a secret needs {MIN_SECRET_LENGTH} characters."
                " Set a plain value in the command, as in: env MODE=1 make."
            )


def _check_workflow(action: SavedAction) -> None:
    if not WORKFLOW.fullmatch(action.workflow):
        raise ValidationError("Enter the workflow's file name, such as deploy.yml.")


def _check_webhook_url(action: SavedAction) -> None:
    try:
        webhook.parse_url(action.secrets.get(WEBHOOK_URL, ""), allow_private=action.allow_private)
    except Permanent as error:
        raise ValidationError(str(error)) from None


def _check_signing_secret(action: SavedAction) -> None:
    if len(action.secrets.get(SIGNING_SECRET, "")) < MIN_SIGNING_SECRET_LENGTH:
        raise ValidationError(f"Enter a secret of {MIN_SIGNING_SECRET_LENGTH} characters or more.")


RUNNER_CHECKS: dict[str, dict[str, Callable[[SavedAction], None]]] = {
    Runner.COMMAND: {
        "command": _check_command,
        "directory": _check_directory,
        "variables": _check_variables,
    },
    Runner.GITHUB: {"workflow": _check_workflow},
    Runner.WEBHOOK: {"webhook_url": _check_webhook_url, "signing_secret": _check_signing_secret},
}
