"""Connecting a workspace to its Slack app. Nothing is stored until Slack has accepted it."""

import re
from collections.abc import Iterable, Mapping

from django.db import transaction

from integrations.errors import BadCredentials, Permanent, Retryable
from integrations.slack.manifest import BOT_SCOPES, OPTIONAL_SCOPES, USER_SCOPES
from integrations.slack.types import TokenOwner
from routing import clients
from routing.models import Connection, Person, Service, Source, Workspace
from routing.services.slack.conversation import BOT_REVOKED, BROKEN_NOTICE, OWN_REVOKED, client_with

ENVIRONMENT = {
    "bot_token": "SLACK_BOT_TOKEN",
    "signing_secret": "SLACK_SIGNING_SECRET",
    "app_token": "SLACK_APP_TOKEN",
}
APP_TOKEN_REFUSED = (
    "Slack does not accept the app-level token. In the Slack app's settings, check that Socket Mode"
    " is on, make a token with the scope connections:write under Basic Information, and paste it"
    " into Settings → Connections → Slack."
)
# What a connection is taken to have until its scopes have been recorded.
FIRST_OPTIONAL_SCOPES = ("users:read.email",)
_KINDS = {"xoxb-": "a bot token", "xoxp-": "a person's own token", "xapp-": "an app-level token"}
_PASTED_WITH = " \t\r\n\u00a0\u200b\"'`“”‘’"


def connect(workspace: Workspace, given: Mapping[str, str], *, actor: Person | None) -> Connection:
    """`given` has a `bot_token`, and an `app_token` for Socket Mode or a `signing_secret`.

    With a `client_id` and `client_secret`, people can connect their own accounts by OAuth.
    """
    secrets = {name: secret for name, value in given.items() if (secret := tidy(value))}
    if "bot_token" not in secrets:
        raise Permanent("The bot token (SLACK_BOT_TOKEN) is missing.")
    if not secrets.keys() & {"app_token", "signing_secret"}:
        raise Permanent(
            "Relay needs the app-level token (SLACK_APP_TOKEN) for Socket Mode, or the signing"
            " secret (SLACK_SIGNING_SECRET) for the Events API."
        )
    if secrets.get("signing_secret", "").startswith(tuple(_KINDS)):
        raise Permanent("That is a token. The signing secret is under Basic Information.")
    identity = identify(secrets["bot_token"], own=False)
    if "app_token" in secrets:
        _check_app_token(secrets["app_token"])
        _require_unshared(workspace, identity)

    config = {
        "team_id": identity.team_id,
        "team": identity.team,
        "url": identity.url,
        "enterprise_id": identity.enterprise_id or "",
        "user": identity.user_id,
        **_details(secrets["bot_token"], identity),
    }
    with transaction.atomic():
        # It may be another Slack workspace, so who is a member has to be asked again.
        workspace.identities.filter(source=Source.SLACK).update(checked_at=None)
        workspace.notices.filter(key__startswith=BROKEN_NOTICE).delete()
        account = f"@{identity.user} in {identity.team}"
        return clients.store(
            workspace, Service.SLACK, actor=actor, secrets=secrets, account=account, config=config
        )


def connect_from_environment(workspace: Workspace, variables: Mapping[str, str]) -> str:
    earlier = clients.find(workspace, Service.SLACK)
    kept = earlier.secrets if earlier else {}
    given = {name: variables.get(variable, "") for name, variable in ENVIRONMENT.items()}
    connection = connect(workspace, {**kept, **given}, actor=None)
    transport = "Socket Mode" if uses_socket(connection) else f"/hooks/{workspace.slug}/slack"
    return (
        f"Connected Slack as {connection.account}; events come through {transport}."
        " In a channel, type /invite @Relay and then @Relay help."
    )


def check(connection: Connection) -> None:
    own = bool(connection.owner_id)
    try:
        if own:
            identify(connection.secrets["user_token"], own=True)
        else:
            refresh(connection)
    except BadCredentials:
        raise BadCredentials(OWN_REVOKED if own else BOT_REVOKED) from None
    if uses_socket(connection):
        _check_app_token(connection.secrets["app_token"])


def refresh(app: Connection) -> None:
    """An admin can rename the bot, or reinstall the app with more scopes, and keep its token."""
    token = app.secrets["bot_token"]
    details = _details(token, identify(token, own=False))
    with transaction.atomic():
        stored = Connection.objects.select_for_update().filter(pk=app.pk).first()
        if stored and stored.secrets["bot_token"] == token:
            app.config = stored.config = stored.config | details
            stored.save(update_fields=["config"])


def missing_scopes(app: Connection) -> dict[str, str]:
    """What reinstalling the app with the present manifest would add."""
    granted = app.config.get("scopes", FIRST_OPTIONAL_SCOPES)
    return {scope: use for scope, use in OPTIONAL_SCOPES.items() if scope not in granted}


def _details(token: str, identity: TokenOwner) -> dict[str, object]:
    granted = OPTIONAL_SCOPES if identity.scopes is None else identity.scopes
    return {"name": client_with(token).member(identity.user_id).name, "scopes": sorted(granted)}


def uses_socket(connection: Connection) -> bool:
    return "app_token" in connection.secrets


def tidy(pasted: str) -> str:
    secret = pasted.strip(_PASTED_WITH)
    if not re.fullmatch(r"[!-~]*", secret):
        raise Permanent("Slack's tokens and secrets have no spaces or accents. Copy it again.")
    return secret


def identify(token: str, *, own: bool) -> TokenOwner:
    """Ask Slack whose token this is, and refuse one of the wrong kind or with too few scopes."""
    _require_kind(token, "xoxp-" if own else "xoxb-")
    identity = client_with(token).identity()
    if bool(identity.bot_id) == own:
        raise Permanent(_wrong_kind("xoxb-", "xoxp-") if own else _wrong_kind("xoxp-", "xoxb-"))
    _require_scopes(identity, USER_SCOPES if own else BOT_SCOPES)
    return identity


def _require_kind(token: str, wanted: str) -> None:
    if token.startswith("xoxe"):
        raise Permanent("That token expires in 12 hours. Use a Slack app without token rotation.")
    if token[:5] in _KINDS.keys() - {wanted}:
        raise Permanent(_wrong_kind(token[:5], wanted))


def _wrong_kind(found: str, wanted: str) -> str:
    return f"That is {_KINDS[found]} ({found}…), where Relay needs {_KINDS[wanted]} ({wanted}…)."


def _require_scopes(identity: TokenOwner, needed: Iterable[str]) -> None:
    granted = identity.scopes
    if missing := [scope for scope in needed if granted is not None and scope not in granted]:
        raise Permanent(
            f"The token lacks these scopes: {', '.join(missing)}. Add them under OAuth &"
            " Permissions in the Slack app's settings, and install the app again."
        )


def _check_app_token(token: str) -> None:
    _require_kind(token, "xapp-")
    try:
        client_with(token).socket_url()
    except Retryable as error:
        if error.retry_after is None:  # Being told to slow down shows that the token is known.
            raise
    except Permanent:
        raise Permanent(APP_TOKEN_REFUSED) from None


def _require_unshared(workspace: Workspace, identity: TokenOwner) -> None:
    others = Connection.objects.filter(service=Service.SLACK, config__user=identity.user_id)
    if any(uses_socket(other) for other in others.exclude(workspace=workspace)):
        raise Permanent(
            "Another workspace here listens to this Slack app, and Slack would split the messages"
            " between the two. Create a Slack app for each."
        )
