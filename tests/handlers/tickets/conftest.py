import pytest

from routing.models.tickets import SampleStore
from routing.services.sample import add_sample
from tests.support.code import claude
from tests.support.slack import slack
from tests.support.trackers import fake, tracker

__all__ = ["claude", "fake", "slack", "tracker"]


@pytest.fixture
def sample(workspace):
    """Gives a sample ticket as it is stored now, or None once it is deleted."""
    add_sample(workspace)

    def ticket(key):
        record = SampleStore(workspace.pk).find(key)
        return record.ticket.replace(updated=None) if record and not record.deleted else None

    return ticket


@pytest.fixture
def do(chat):
    """Asks for these operations in one request."""

    def do(*operations, by=None, text="@Relay go", **fields):
        understood = {"intent": "pm_action", "operations": operations}
        return chat.say(text, understood=understood, by=by, **fields)

    return do
