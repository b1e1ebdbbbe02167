"""The peer: Bolt's Django adapter, storing each event in the same table of the same database."""

import logging
import os
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import path
from slack_bolt import App
from slack_bolt.adapter.django import SlackRequestHandler
from slack_sdk import WebClient

settings.MIDDLEWARE = []  # It gets no work that Relay's hook does not have.
settings.ROOT_URLCONF = __name__
logging.disable(logging.WARNING)
application = get_wsgi_application()

app = App(
    client=WebClient(os.environ["SLACK_BOT_TOKEN"], base_url=os.environ["SLACK_API_URL"]),
    signing_secret=os.environ["SLACK_SIGNING_SECRET"],
    process_before_response=True,  # Store first, then acknowledge.
)


@app.event("message")
def store(event: dict[str, Any]) -> None:
    from routing.models import Job

    key = f"{event['channel']}:{event['ts']}"
    Job.objects.create(workspace_id=1, kind="bolt", queue="decide", key=key, arguments=event)


handler = SlackRequestHandler(app)
urlpatterns = [path("hooks/sample/slack", handler.handle)]
