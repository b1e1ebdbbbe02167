"""Turning requests from ticket comments on and off, and keeping their webhook alive."""

from contextlib import suppress

from django.conf import settings

from integrations.errors import NotFound, Permanent, ServiceError
from routing import clients, jobs
from routing.models import Connection, Job, Person
from routing.services import registry
from routing.trackers import Config

SECRET = "webhook_secret"
NEEDS_HTTPS = "Requests from comments need a public HTTPS address. Set RELAY_URL to it."


def hook_url(connection: Connection) -> str:
    """Where the tracker must send its webhooks, or "" if it could not reach Relay."""
    public = settings.RELAY_URL.startswith("https://")
    return (
        f"{settings.RELAY_URL}/hooks/{connection.workspace.slug}/{connection.service}"
        if public
        else ""
    )


def are_on(connection: Connection) -> bool:
    return SECRET in connection.secrets


def turn_on(connection: Connection, *, secret: str = "", actor: Person | None) -> None:
    """An admin who has made the webhook brings its `secret`. Otherwise Relay makes one."""
    service = registry.remote_trackers()[connection.service]
    if service.webhook_steps:
        _save(connection, secret=secret.strip(), webhook_id="", actor=actor)
        return
    if not (endpoint := hook_url(connection)):
        raise Permanent(NEEDS_HTTPS)
    webhook_id, secret = service.subscribe(connection, endpoint)
    if (webhook_id, secret) != (Config.of(connection).webhook_id, connection.secrets.get(SECRET)):
        _save(connection, secret=secret, webhook_id=webhook_id, actor=actor)


def turn_off(connection: Connection, *, actor: Person) -> None:
    unsubscribe(connection)
    _save(connection, secret="", webhook_id="", actor=actor)


def unsubscribe(connection: Connection) -> None:
    if webhook_id := Config.of(connection).webhook_id:
        with suppress(NotFound):
            registry.remote_trackers()[connection.service].unsubscribe(connection, webhook_id)


def revive(connection: Connection) -> None:
    """A tracker may suspend a webhook that has failed too often, and tell nobody."""
    if Config.of(connection).webhook_id and hook_url(connection):
        turn_on(connection, actor=None)


def watch_webhooks() -> None:
    for connection in Connection.objects.filter(service__in=registry.remote_trackers(), owner=None):
        if Config.of(connection).webhook_id:
            jobs.enqueue(
                "tracker.revive_webhook",
                workspace_id=connection.workspace_id,
                subject=connection.pk,
            )


def revive_queued(job: Job) -> None:
    for connection in Connection.objects.filter(pk=job.subject):
        try:
            revive(connection)
        except Permanent as error:
            clients.set_health(connection, problem=f"Its webhook could not be checked. {error}")
        except ServiceError:
            pass  # The next round tries again.


def _save(connection: Connection, *, secret: str, webhook_id: str, actor: Person | None) -> None:
    secrets = {**connection.secrets, SECRET: secret}
    clients.store(
        connection.workspace,
        connection.service,
        actor=actor,
        secrets={name: value for name, value in secrets.items() if value},
        account=connection.account,
        config=connection.config | {"webhook_id": webhook_id},
    )
