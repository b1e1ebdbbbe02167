import pytest

from integrations.errors import BadCredentials, NotFound, OutcomeUnknown, Permanent
from integrations.linear import AppLogin, Client, LinearTracker
from tests.fakes.linear import FakeLinear, failure
from tests.fakes.server import Answer, Fault


@pytest.fixture
def fake():
    with FakeLinear() as fake:
        fake.add_ticket("One")
        yield fake


def as_app(fake, login):
    return LinearTracker(Client(login, url=fake.api_url), areas=[fake.eng.id])


def test_an_app_keeps_one_token_and_gets_another_when_it_expires(fake):
    kept = []
    tracker = as_app(fake, AppLogin(fake.client_id, fake.client_secret, keep=kept.append))
    assert tracker.account().member.is_app
    ticket = tracker.get("ENG-1")
    assert len(kept) == 1

    fake.app_tokens.clear()
    tracker.update(ticket, ticket.replace(title="Two"))

    assert len(set(kept)) == 2
    assert fake.writes == [(fake.app, "issueUpdate")]


def test_a_wrong_client_secret_is_refused(fake):
    with pytest.raises(BadCredentials, match="client id or secret"):
        as_app(fake, AppLogin(fake.client_id, "wrong")).account()


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        (
            failure("x", "FORBIDDEN", type="forbidden", userPresentableMessage="Read-only key."),
            Permanent,
            "Read-only key",
        ),
        (failure("x", "INTERNAL", type="internal error"), OutcomeUnknown, "failed"),
        (failure("x", "AUTHENTICATION_ERROR", status=400), BadCredentials, "credential"),
        (Answer({"data": {"issueUpdate": {"success": False}}}), Permanent, "did not accept"),
    ],
)
def test_the_body_decides_what_a_failure_means(fake, open_tracker, answer, error, message):
    tracker = open_tracker(fake)
    ticket = tracker.get("ENG-1")
    fake.misbehave(Fault(answer))

    with pytest.raises(error, match=message):
        tracker.update(ticket, ticket.replace(title="Two"))


def test_archiving_sends_nothing_that_could_trash_the_issue(fake, open_tracker):
    tracker = open_tracker(fake)
    ticket = tracker.get("ENG-1")

    tracker.update(ticket, ticket.replace(archived=True, description="", trashed=True))

    assert fake.writes == [(fake.relay, "issueArchive")]
    assert b"trash" not in fake.calls[-1].body


def test_a_link_to_another_companys_issue_is_not_ours(fake, open_tracker):
    with pytest.raises(NotFound):
        open_tracker(fake).get("https://linear.app/rival/issue/ENG-1/their-bug")
