"""Relay, in the test's own process, connected to a fake Slack over the Events API."""

import pytest
from django.core.cache import cache
from django.test import Client

from routing.services.slack import connecting as slack_app
from routing.services.slack.conversation import find_connection
from routing.services.slack.directory import Directory
from tests.fakes.slack import FakeSlack


def connect(slack, workspace, settings, *, then=lambda: None):
    """`then` runs after each event has been acknowledged."""

    def hook(body, headers):
        url = f"/hooks/{workspace.slug}/slack"
        answer = client.post(url, body, content_type=headers["Content-Type"], headers=headers)
        then()
        return answer.status_code

    client = Client(raise_request_exception=False)
    settings.SLACK_API_URL = slack.api_url
    cache.clear()
    slack_app.connect_from_environment(workspace, slack.env)
    slack.hook = hook


@pytest.fixture
def slack(workspace, worker, settings):
    """By the time `slack.say` or `slack.click` returns, the workers have done all that is due."""
    with FakeSlack(rate_limits=False) as fake:
        connect(fake, workspace, settings, then=worker.drain)
        yield fake


def person_of(workspace, user, **roles):
    """The person whom Relay knows this Slack user as, given these roles."""
    person = Directory(find_connection(workspace.pk)).look_up(user).person
    workspace.people.filter(pk=person.pk).update(**roles)
    person.refresh_from_db()
    return person
