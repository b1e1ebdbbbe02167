"""`relay connect linear` and `relay connect clickup`."""

from collections.abc import Mapping, Sequence

from integrations.errors import Permanent
from integrations.tracker import Area
from routing.models import Service, Workspace
from routing.trackers import Config
from routing.workspaces.trackers import comments, connecting
from routing.workspaces.trackers.connecting import CheckedAccount

KEYS = {"linear": "LINEAR_API_KEY", "clickup": "CLICKUP_API_TOKEN"}
AREAS = {"linear": "LINEAR_TEAMS", "clickup": "CLICKUP_SPACES"}
YES = ("1", "yes", "true", "on")


def connect_from_environment(
    workspace: Workspace, service: str, environment: Mapping[str, str]
) -> str:
    def read(name: str) -> str:
        return environment.get(name, "").strip()

    secrets = {"key": read(KEYS[service])}
    app = {"client_id": read("LINEAR_CLIENT_ID"), "client_secret": read("LINEAR_CLIENT_SECRET")}
    if service == Service.LINEAR and any(app.values()):
        secrets = app
    if not all(secrets.values()):
        other = ", or both LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET" * (service == Service.LINEAR)
        raise Permanent(f"Set {KEYS[service]}{other}.")
    wanted = read("CLICKUP_WORKSPACE") if service == Service.CLICKUP else ""
    checked = _one_workspace(connecting.inspect(service, secrets), wanted)
    listed = read(AREAS[service])
    areas = _areas(checked.areas, listed, variable=AREAS[service]) if listed else None
    confirmation = f"{service.upper()}_ACCOUNT_IS_RELAY"

    if checked.account.member.is_app or read(confirmation).lower() in YES:
        connection = connecting.connect_for_workspace(workspace, checked, areas=areas, actor=None)
        whose = f"Connected {connection} for everyone. Changes will carry the name {checked.name}."
        secret = read("LINEAR_WEBHOOK_SECRET")
        if secret if service == Service.LINEAR else comments.hook_url(connection):
            comments.turn_on(connection, secret=secret, actor=None)
            whose += "\nRelay takes requests from comments that mention it."
    else:
        connection = connecting.connect_for_person(workspace, checked, areas=areas, actor=None)
        whose = (
            f"Changes made with this key carry the name {checked.name}, so it is kept as their own"
            " connection: it serves only them, and each change waits for their consent.\n"
            f"If the account is Relay's own, run this again with {confirmation}=yes."
        )
    names = ", ".join(area.name for area in Config.of(connection).areas) or "nothing yet"
    how = (
        f"Its owner chooses where, under Your connections or with {AREAS[service]}."
        if connection.owner
        else f"{AREAS[service]} chooses others."
    )
    return f"{whose}\nOpen to Relay: {names}. {how}"


def _one_workspace(candidates: Sequence[CheckedAccount], wanted: str) -> CheckedAccount:
    if len(candidates) == 1 and not wanted:
        return candidates[0]
    for checked in candidates:
        organization = checked.account.organization
        if wanted.casefold() in (organization.id, organization.name.casefold()):
            return checked
    names = ", ".join(checked.account.organization.name for checked in candidates)
    raise Permanent(f"Set CLICKUP_WORKSPACE to a Workspace that this token opens: {names}.")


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
