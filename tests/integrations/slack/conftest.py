import pytest

from integrations.slack.client import SlackClient
from tests.fakes.slack import FakeSlack


@pytest.fixture
def slack():
    with FakeSlack(rate_limits=False, echo=False) as fake:
        yield fake


@pytest.fixture
def bot(slack):
    return SlackClient(slack.bot_token, base_url=slack.api_url)
