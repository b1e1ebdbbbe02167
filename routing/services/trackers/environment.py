"""`relay connect` for a tracker. Its variables start with the tracker's name."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from integrations.errors import Permanent
from integrations.tracker import Area
from routing.models import Workspace
from routing.services import registry
from routing.services.trackers import comments, connecting, names
from routing.services.trackers.connecting import CheckedAccount
from routing.trackers import Config

YES = ("1", "yes", "true", "on")


def connect(workspace: Workspace, name: str, variables: Mapping[str, str]) -> str:
    service, prefix = registry.remote_trackers()[name], name.upper()
    given = defaultdict(str, {variable: value.strip() for variable, value in variables.items()})
    candidates = connecting.inspect(name, service.secrets_from(given))
    checked = _one_workspace(candidates, given, variable=f"{prefix}_WORKSPACE")
    listed = given[service.areas_variable]
    areas = _areas(checked.areas, listed, variable=service.areas_variable) if listed else None
    confirmation = f"{prefix}_ACCOUNT_IS_RELAY"

    if checked.account.member.is_app or given[confirmation].lower() in YES:
        connection = connecting.connect_for_workspace(workspace, checked, areas=areas, actor=None)
        whose = f"Connected {connection} for everyone. Changes will carry the name {checked.name}."
        secret = given[f"{prefix}_WEBHOOK_SECRET"]
        if secret if service.webhook_steps else comments.hook_url(connection):
            comments.turn_on(connection, secret=secret, actor=None)
            whose += "\nRelay takes requests from comments that mention it."
    else:
        connection = connecting.connect_for_person(workspace, checked, areas=areas, actor=None)
        whose = (
            f"Changes made with this key carry the name {checked.name}, so it is kept as their own"
            " connection: it serves only them, and each change waits for their consent.\n"
            f"If the account is Relay's own, run this again with {confirmation}=yes."
        )
    names.refresh(connection)  # No worker may be running, and `relay route` needs them.
    opened = ", ".join(area.name for area in Config.of(connection).areas) or "nothing yet"
    how = (
        f"Its owner chooses where, under Your connections or with {service.areas_variable}."
        if connection.owner
        else f"{service.areas_variable} chooses others."
    )
    return f"{whose}\nOpen to Relay: {opened}. {how}"


def _one_workspace(
    candidates: Sequence[CheckedAccount], given: Mapping[str, str], *, variable: str
) -> CheckedAccount:
    wanted = given[variable]
    if len(candidates) == 1 and not wanted:
        return candidates[0]
    for checked in candidates:
        organization = checked.account.organization
        if wanted.casefold() in (organization.id, organization.name.casefold()):
            return checked
    choices = ", ".join(checked.account.organization.name for checked in candidates)
    raise Permanent(f"Set {variable} to a Workspace that this token opens: {choices}.")


def _areas(areas: Sequence[Area], listed: str, *, variable: str) -> list[str]:
    chosen = []
    for name in filter(None, map(str.strip, listed.replace(";", ",").split(","))):
        fitting = [
            area.id
            for area in areas
            if name.casefold() in (area.key.casefold(), area.name.casefold(), area.id)
        ]
        if len(fitting) != 1:
            known = ", ".join(f"{area.name} ({area.key or area.id})" for area in areas)
            raise Permanent(f"In {variable}, “{name}” must name exactly one of: {known}.")
        chosen += fitting
    return chosen
