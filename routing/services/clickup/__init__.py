"""ClickUp, reached with a personal API token."""

from django import forms
from django.conf import settings

from integrations import clickup
from integrations.clickup import webhooks
from integrations.tracker import Account, CommentEvent, RemoteTracker
from routing.models import Connection
from routing.services.base import secret_field
from routing.services.trackers.base import RemoteTrackerService
from routing.trackers import Config


class ClickUpKeyForm(forms.Form):
    key = secret_field("API token", "In ClickUp: Settings → Apps → API Token. It starts with pk_.")


class ClickUpService(RemoteTrackerService):
    label = "ClickUp"
    purpose = "Tasks, and requests made in their comments."
    may_repost = False  # It takes no idempotency key.
    team_noun = "list"
    area_noun = "space"
    max_areas = 30  # Finding their lists costs two calls each, of the hundred allowed in a minute.
    key_form = ClickUpKeyForm
    key_variable = "CLICKUP_API_TOKEN"
    signature_header = webhooks.SIGNATURE_HEADER

    def accounts(self, connection: Connection) -> list[Account]:
        return list(clickup.accounts(_client(connection)))

    def open(self, connection: Connection, account: Account, areas: list[str]) -> RemoteTracker:
        return clickup.ClickUpTracker(_client(connection), account, areas=areas)

    def comment_events(self, body: bytes, relay: Account) -> list[CommentEvent]:
        return webhooks.comment_events(body, relay=relay)

    def subscribe(self, connection: Connection, endpoint: str) -> tuple[str, str]:
        account = Config.of(connection).account
        hook = webhooks.subscribe(_client(connection), account, endpoint=endpoint)
        return hook.id, hook.secret

    def unsubscribe(self, connection: Connection, webhook_id: str) -> None:
        webhooks.unsubscribe(_client(connection), webhook_id)


def _client(connection: Connection) -> clickup.ClickUpClient:
    return clickup.ClickUpClient(connection.secrets["key"], url=settings.CLICKUP_API_URL)
