"""Linear, reached with a personal API key or as an OAuth app."""

from collections.abc import Mapping
from functools import partial

from django import forms
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from integrations import linear
from integrations.errors import Permanent
from integrations.linear import webhooks
from integrations.tracker import Account, CommentEvent, RemoteTracker
from routing.models import Connection
from routing.services.base import secret_field
from routing.services.trackers.base import RemoteTrackerService


class LinearKeyForm(forms.Form):
    key = secret_field("API key", "In Linear: Settings → Security & access → Personal API keys.")


class LinearAppForm(forms.Form):
    client_id = forms.CharField(label="Client ID", max_length=200)
    client_secret = secret_field("Client secret", "")


class LinearService(RemoteTrackerService):
    label = "Linear"
    purpose = "Tickets, and requests made in their comments."
    key_form = LinearKeyForm
    key_variable = "LINEAR_API_KEY"
    app_form = LinearAppForm
    app_steps = (
        "In Linear, open Settings → API and create an OAuth application named Relay, with client"
        " credentials switched on. An app has its own name and takes no seat."
    )
    signature_header = webhooks.SIGNATURE_HEADER
    webhook_steps = "In Linear, open Settings → API and add a webhook for Comments, with this URL:"

    def accounts(self, connection: Connection) -> list[Account]:
        return [linear.LinearTracker(_client(connection)).account()]

    def open(self, connection: Connection, account: Account, areas: list[str]) -> RemoteTracker:
        return linear.LinearTracker(_client(connection), areas=areas)

    def comment_events(self, body: bytes, relay: Account) -> list[CommentEvent]:
        return webhooks.comment_events(body, relay=relay, now=timezone.now())

    def secrets_from(self, variables: Mapping[str, str]) -> dict[str, str]:
        names = {"client_id": "LINEAR_CLIENT_ID", "client_secret": "LINEAR_CLIENT_SECRET"}
        if not any(map(variables.get, names.values())):
            names = {"key": self.key_variable}
        if not all(map(variables.get, names.values())):
            raise Permanent(
                "Set LINEAR_API_KEY, or both LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET."
            )
        return {name: variables[variable] for name, variable in names.items()}


def _client(connection: Connection) -> linear.LinearClient:
    secrets = connection.secrets
    login = secrets.get("key") or linear.AppLogin(
        secrets["client_id"],
        secrets["client_secret"],
        token=secrets.get("token", ""),
        keep=partial(_keep_token, connection),
    )
    return linear.LinearClient(login, url=settings.LINEAR_API_URL)


@transaction.atomic
def _keep_token(connection: Connection, token: str) -> None:
    connection.secrets["token"] = token
    stored = Connection.objects.select_for_update().filter(pk=connection.pk).first()
    if stored and stored.secrets.get("client_secret") == connection.secrets["client_secret"]:
        stored.secrets["token"] = token
        stored.save(update_fields=["secrets"])
