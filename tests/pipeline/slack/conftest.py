import pytest

from routing import understand
from routing.models.tickets import SampleStore
from routing.services.sample import add_sample
from tests.fakes.slack import BEN
from tests.support.slack import person_of, slack

__all__ = ["slack"]


@pytest.fixture(autouse=True)
def status_of(workspace):
    """The status of a sample ticket, or None once it is deleted."""
    add_sample(workspace)

    def status(key):
        record = SampleStore(workspace.pk).find(key)
        return record.ticket.status.name if record and not record.deleted else None

    return status


@pytest.fixture
def approver(slack, workspace):
    return person_of(workspace, BEN, is_approver=True)


@pytest.fixture
def model_requests(monkeypatch):
    """All that the real model was given to read."""
    requests, read = [], understand.read

    def watched(workspace, request, **options):
        requests.append(request)
        return read(workspace, request, **options)

    monkeypatch.setattr(understand, "read", watched)
    return requests


@pytest.fixture
def talk(slack):
    """Says each of these in one thread, and returns Relay's last reply."""

    def talk(first, *more):
        ask = slack.say(first)
        for words in more:
            slack.say(words, thread=ask)
        return slack.replies(ask)[-1].text

    return talk
