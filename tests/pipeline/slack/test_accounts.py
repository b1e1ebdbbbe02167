import itertools

import pytest

from routing.models import Decision
from routing.pipeline.slack import accounts
from routing.services import registry
from routing.services.slack.conversation import find_connection
from routing.services.slack.directory import Directory
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import ANA, BEN, CY, DEV, GUEST, SHARED, STRANGER
from tests.support.slack import person_of

TITLE = "Checkout total"


@pytest.mark.parametrize(("user", "channel"), [(GUEST, DEV), (STRANGER, SHARED), (ANA, SHARED)])
def test_outsiders_get_no_ticket_data_until_the_channel_is_opened_for_reads(
    slack, workspace, status_of, user, channel
):
    refused = slack.say("@Relay show ENG-4", user=user, channel=channel)
    workspace.channels.update(open_for_reads=True)
    read = slack.say("@Relay show ENG-4", user=user, channel=channel)
    slack.say("@Relay close ENG-4", user=user, channel=channel)

    assert TITLE not in slack.replies(refused)[0].text
    assert TITLE in slack.replies(read)[0].text
    assert status_of("ENG-4") != "Done"
    assert [d.guard for d in Decision.objects.order_by("pk")] == ["outsider", "", "outsider"]


def test_a_channel_counts_as_shared_from_its_first_shared_event(slack):
    slack.say("@Relay show ENG-4")
    slack.channels[DEV].shared = True

    assert TITLE not in slack.replies(slack.say("@Relay show ENG-4"))[0].text


@pytest.mark.parametrize("method", ["users.info", "conversations.info"])
def test_a_look_up_that_keeps_failing_refuses_that_request_only(slack, worker, method):
    slack.misbehave(Fault(Answer("", 503)), on=method, times=4)

    first = slack.say("@Relay show ENG-4")
    worker.drain(wait=20)
    second = slack.say("@Relay show ENG-4")

    assert "full members" in slack.replies(first)[0].text
    assert TITLE in slack.replies(second)[0].text


def test_people_and_channels_are_looked_up_once(slack):
    slack.calls.clear()
    for _ in range(3):
        slack.say("@Relay show ENG-4")

    assert len(slack.calls_to("users.info")) == len(slack.calls_to("conversations.info")) == 1


@pytest.mark.parametrize("event_arrives", [True, False])
def test_deactivation_ends_a_persons_rights(slack, worker, approver, event_arrives):
    slack.change_user(BEN, deleted=True, tell=event_arrives)
    if not event_arrives:
        accounts.review_directories()
        worker.drain()
    approver.refresh_from_db()
    assert (approver.is_active, approver.is_approver) == (False, False)

    slack.change_user(BEN, deleted=False)
    approver.refresh_from_db()
    assert (approver.is_active, approver.is_approver) == (True, False)


def test_someone_whom_an_admin_switched_off_stays_off(slack, workspace, approver):
    workspace.people.update(is_active=False)

    slack.change_user(BEN, tz="Europe/Oslo")

    assert TITLE not in slack.replies(slack.say("@Relay show ENG-4", user=BEN))[0].text


@pytest.mark.parametrize("how", ["event", "uninstall", "next call"])
def test_a_revoked_token_shows_as_broken_with_the_way_to_mend_it(slack, workspace, how):
    request = slack.events_for(slack.write("@Relay show ENG-4"))[0]

    slack.revoke(slack.bot_token, tell=how == "event")
    if how != "event":
        slack.deliver(
            request if how == "next call" else slack.envelope({"type": "app_uninstalled"})
        )

    connection = workspace.connections.get(service="slack")
    assert "install it again" in connection.problem
    assert registry.get("slack").probe(connection) == connection.problem
    assert workspace.notices.filter(text=connection.problem).count() == 1


def test_only_an_address_that_slack_has_confirmed_is_kept(slack, approver):
    assert approver.identities.get().email == "ben@acme.test"

    slack.change_user(BEN, is_email_confirmed=False)

    assert approver.identities.get().email == ""


def test_a_directory_that_outlasts_the_rate_limit_is_read_to_its_end(slack, workspace, worker):
    for number in range(5000):
        last = slack.add_user(f"Person {number}")
    leaver = person_of(workspace, last, is_approver=True)
    slack.change_user(last, deleted=True, tell=False)
    pages, slow_down = itertools.count(1), Fault(Answer("", 429, {"Retry-After": "60"}))
    slack.choose_fault = lambda call: (
        slow_down if call.path.endswith("users.list") and next(pages) % 21 == 0 else None
    )

    accounts.review_directories()
    worker.drain(wait=600)

    leaver.refresh_from_db()
    assert not leaver.is_approver
    pages = itertools.count(1)
    directory = Directory(find_connection(workspace.pk))
    tries = [directory.full_members() for _ in range(4)]
    assert [is_whole for _, is_whole in tries] == [False, False, True, True]
    assert len(tries[-1][0]) == 4999 + len([ANA, BEN, CY])
