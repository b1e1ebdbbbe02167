import pytest

from integrations.errors import BadCredentials, NotFound, OutcomeUnknown, Permanent
from integrations.linear import AppLogin, LinearClient, LinearTracker
from integrations.tracker import Draft
from tests.fakes.linear import FakeLinear, failure
from tests.fakes.server import Answer, Fault
from tests.support.tracker_world import World


@pytest.fixture
def fake():
    with FakeLinear() as fake:
        fake.add_ticket("One")
        yield fake


def as_app(fake, login):
    return LinearTracker(LinearClient(login, url=fake.api_url), areas=[fake.eng.id])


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


def test_a_label_takes_the_place_of_the_other_one_of_its_group(fake, open_tracker):
    fake.eng.label_groups = {"bug": "Type", "feature": "Type"}
    fake.tickets[0].labels = ["bug", "needs design"]
    tracker = open_tracker(fake)
    before = tracker.get("ENG-1")
    bug, feature, _ = tracker.labels(before.team)

    after = tracker.update(before, before.replace(labels=(*before.labels, feature)))
    assert fake.tickets[0].labels == ["needs design", "feature"]

    tracker.update(after, before)
    assert fake.tickets[0].labels == ["needs design", "bug"]
    with pytest.raises(Permanent, match="bug and feature are in one group"):
        tracker.prepare_draft(Draft(team=before.team, title="Two", labels=(bug, feature)))


def test_what_a_team_does_not_use_is_refused_in_words(fake, open_tracker):
    fake.add_planning()
    fake.ops.estimates = False
    world = World(open_tracker(fake))
    ours, theirs = world.create(), world.create(team=world.ops)
    fake.writes.clear()

    for ticket, fields, reason in (
        (theirs, {"cycle": world.current}, "Operations does not use cycles"),
        (theirs, {"estimate": 3}, "Operations does not use estimates"),
        (theirs, {"project": world.checkout}, "Checkout is not a project of Operations"),
        (ours, {"estimate": 0.5}, "whole numbers"),
    ):
        with pytest.raises(Permanent, match=reason):
            world.change(ticket, **fields)
    assert fake.writes == []
