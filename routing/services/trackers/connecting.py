"""Checking a credential, and storing it under the name that its changes will carry."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction

from integrations.errors import Permanent, ServiceError
from integrations.tracker import Account, Area
from routing import approvals, clients
from routing.models import Approval, Connection, Person, Workspace
from routing.services import registry
from routing.services.trackers import comments, names, people
from routing.trackers import Config


@dataclass(frozen=True)
class CheckedAccount:
    """A credential that works, with whose it is and what it can see."""

    service: str
    secrets: Mapping[str, str]
    account: Account
    areas: tuple[Area, ...]

    @property
    def name(self) -> str:
        member = self.account.member
        return (
            f"{member.name} ({member.email})"
            if member.email and not self.account.member.is_app
            else member.name
        )


def inspect(service: str, secrets: Mapping[str, str]) -> list[CheckedAccount]:
    """One for each of the service's workspaces that the credential opens."""
    secrets = {name: secret.strip() for name, secret in secrets.items()}
    if not all(secret.isascii() and secret.isprintable() for secret in secrets.values()):
        raise Permanent("That holds characters that no key has. Please copy it again.")
    trial = Connection(service=service, secrets=secrets)
    tracker = registry.remote_trackers()[service]
    if not (accounts := tracker.accounts(trial)):
        raise Permanent(f"That {tracker.label} account belongs to no Workspace.")
    return [
        CheckedAccount(service, secrets, account, tracker.open(trial, account, []).areas())
        for account in accounts
    ]


@transaction.atomic
def connect_for_workspace(
    workspace: Workspace,
    checked: CheckedAccount,
    *,
    areas: Collection[str] | None,
    actor: Person | None,
) -> Connection:
    """For an app, or an account that an admin has confirmed is Relay's own."""
    person = people.known_person(workspace, checked.service, checked.account.member)
    if person and person.connections.filter(service=checked.service, account=checked.name).exists():
        # Until it was confirmed as Relay's own, the same key was stored as a person's.
        disconnect(person.connections.get(service=checked.service), actor=actor)
    return _store(workspace, checked, areas=areas, owner=None, actor=actor)


@transaction.atomic
def connect_for_person(
    workspace: Workspace,
    checked: CheckedAccount,
    *,
    areas: Collection[str] | None,
    actor: Person | None,
    claimed_by: Person | None = None,
) -> Connection:
    """Store a key as its maker's own. `claimed_by` says that the account is theirs."""
    member, shared = checked.account.member, clients.find(workspace, checked.service)
    if checked.account.member.is_app or (
        shared and Config.of(shared).account.member.id == member.id
    ):
        raise Permanent("That is Relay's own account, not a person's.")
    if shared and Config.of(shared).account.organization.id != checked.account.organization.id:
        raise Permanent(f"That key is not for {Config.of(shared).account.organization.name}.")
    if claimed_by:
        theirs = workspace.identities.filter(source=checked.service, external_id=member.id)
        people.take_over(theirs, claimed_by)
    owner = people.person_for(workspace, checked.service, member, otherwise=claimed_by)
    if claimed_by and owner != claimed_by:
        raise Permanent(f"That key is {owner}'s. Relay uses a key only for the person who made it.")
    return _store(workspace, checked, areas=areas, owner=owner, actor=actor)


def check_again(connection: Connection) -> CheckedAccount:
    """What a stored credential can see now."""
    areas = registry.remote_trackers()[connection.service].client(connection).areas()
    return CheckedAccount(
        connection.service, connection.secrets, Config.of(connection).account, areas
    )


def tick(
    connection: Connection, checked: CheckedAccount, *, areas: Collection[str], actor: Person
) -> None:
    _store(connection.workspace, checked, areas=areas, owner=connection.owner, actor=actor)


def disconnect(connection: Connection, *, actor: Person | None) -> None:
    """Remove a connection, and withdraw the waiting requests that were to use it."""
    with suppress(ServiceError):  # A revoked token must not keep anyone from leaving.
        comments.unsubscribe(connection)
    with transaction.atomic():
        for approval in connection.workspace.approvals.filter(state=Approval.State.PENDING):
            steps = (
                approval.payload.get("steps", ()) if approval.decision.intent == "pm_action" else ()
            )
            if any(step["connection_id"] == connection.pk for step in steps):
                approvals.withdraw(approval, actor=actor, reason=f"{connection} was disconnected.")
        clients.remove(connection, actor=actor)


def check(connection: Connection) -> None:
    visible = {area.id for area in check_again(connection).areas}
    ticked = Config.of(connection).areas
    if not any(area.id in visible for area in ticked):
        raise Permanent(
            f"Relay can use nothing in {connection}, as no team or space that it sees is ticked."
        )
    comments.revive(connection)


def _store(
    workspace: Workspace,
    checked: CheckedAccount,
    *,
    areas: Collection[str] | None,
    owner: Person | None,
    actor: Person | None,
) -> Connection:
    """With no `areas`, what was ticked stays. A person's new key opens nothing until they tick."""
    secrets, webhook_id = dict(checked.secrets), ""
    usual = [] if owner else [area.id for area in checked.areas if not area.private]
    earlier = clients.find(workspace, checked.service, owner=owner)
    if earlier and Config.of(earlier).account.organization.id == checked.account.organization.id:
        usual = [area.id for area in Config.of(earlier).areas]
        # A new key must not cut off the webhook that is set up.
        webhook_id = Config.of(earlier).webhook_id
        if comments.SECRET in earlier.secrets:
            secrets.setdefault(comments.SECRET, earlier.secrets[comments.SECRET])
    ticked = tuple(area for area in checked.areas if area.id in (usual if areas is None else areas))
    service = registry.remote_trackers()[checked.service]
    if service.max_areas and len(ticked) > service.max_areas:
        limit = f"{service.max_areas} {service.label} {service.area_noun}s"
        raise Permanent(f"Relay can use at most {limit}. Please choose fewer.")
    config = Config(account=checked.account, areas=ticked, webhook_id=webhook_id)
    connection = clients.store(
        workspace,
        checked.service,
        actor=actor,
        owner=owner,
        secrets=secrets,
        account=checked.name[:200],
        config=config.model_dump(mode="json"),
    )
    if actor:  # `relay connect` has no actor, and fetches them itself.
        names.refresh_soon(connection)
    return connection
