import pytest

from routing.models import Approval, AuditEvent, Effect
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import ANA, BEN, CY, GUEST
from tests.support.slack import person_of


@pytest.fixture
def card(slack, approver):
    return slack.replies(slack.say("@Relay delete ENG-3"))[0]


def test_an_absent_approver_is_told_reminded_once_and_can_decide_in_the_dm(
    slack, worker, card, status_of
):
    worker.drain(wait=2 * 24 * 3600)
    told, reminder = slack.dms(BEN)

    slack.click(reminder, "Approve", user=BEN)

    assert status_of("ENG-3") is None
    for copy in (card, told, reminder):
        assert "Approved by Ben" in copy.text
        assert "Approve" not in copy.buttons


def test_a_card_links_to_the_console_only_once_it_has_an_address(slack, card, settings):
    settings.RELAY_URL = "https://relay.acme.test"

    later = slack.replies(slack.say("@Relay delete ENG-5"))[0]

    assert "Remove the old pricing page" in card.text
    assert "Open in Relay" not in card.buttons
    assert dict(later.choices())["Open in Relay"]["url"].startswith("https://relay.acme.test/w/")


@pytest.mark.parametrize("user", [ANA, CY, GUEST])
def test_anyone_else_is_refused_in_private_and_logged(slack, card, user):
    slack.click(card, "Approve", user=user)

    (refusal,) = slack.told_privately(user)
    assert (refusal.only_for, refusal.thread_ts) == (user, card.thread_ts)
    assert AuditEvent.objects.filter(name__endswith=".refused").count() == 1
    assert Approval.objects.get().state == "pending"


def test_with_no_approvers_nobody_can_approve(slack):
    card = slack.replies(slack.say("@Relay delete ENG-3"))[0]

    slack.click(card, "Approve")

    assert "Nobody here can approve" in slack.told_privately(ANA)[0].text
    assert AuditEvent.objects.filter(name="approval.refused").count() == 1
    assert Approval.objects.get().state == "pending"


@pytest.mark.parametrize("change", [{"deleted": True}, {"is_restricted": True}])
def test_rights_are_checked_with_slack_at_the_click(slack, card, change):
    slack.change_user(BEN, tell=False, **change)

    slack.click(card, "Approve", user=BEN)

    assert Approval.objects.get().state == "pending"


def test_of_two_taps_one_wins_and_the_other_sees_who_decided(slack, workspace, card):
    person_of(workspace, CY, is_approver=True)
    taps = [slack.click_payload(card, "Approve", user=user) for user in (BEN, CY, BEN)]

    for tap in taps:
        slack.deliver(tap)

    assert Effect.objects.count() == 1
    assert "Approved by Ben" in slack.told_privately(CY)[-1].text


def test_a_card_decided_on_the_web_shows_it_and_a_late_tap_runs_nothing(
    slack, client, worker, bo, card, status_of
):
    late_tap = slack.click_payload(card, "Approve", user=BEN)
    client.force_login(bo.user)

    page = f"/w/acme/approvals/{Approval.objects.get().pk}/"
    client.post(page, {"do": "reject", "reason": "Still needed"})
    worker.drain()
    assert "Rejected by Bo: Still needed" in card.text and "Approve" not in card.buttons
    slack.deliver(late_tap)

    assert "Rejected by Bo" in slack.ephemerals[-1].text
    assert status_of("ENG-3")


def test_an_expired_card_does_not_run_a_later_request(slack, worker, card, status_of):
    old_tap = slack.click_payload(card, "Approve", user=BEN)
    worker.drain(wait=4 * 24 * 3600)
    assert "Expired" in card.text and "Approve" not in card.buttons
    slack.say("@Relay delete ENG-5", thread=card)

    slack.deliver(old_tap)
    assert "Expired" in slack.ephemerals[-1].text
    slack.click(slack.replies(card)[1], "Approve", user=BEN)

    assert (status_of("ENG-3"), status_of("ENG-5")) == ("Backlog", None)


def test_the_requester_can_ask_again_with_one_tap_and_can_cancel(slack, worker, card):
    worker.drain(wait=4 * 24 * 3600)

    slack.click(card, "Ask again")
    again = slack.replies(card)[1]
    assert "Approve" in again.buttons
    slack.click(again, "Cancel")

    assert "Withdrawn by Ana" in again.text


def test_only_the_author_can_confirm(slack, approver, status_of):
    ask = slack.say("@Relay show ENG-4")
    slack.say("@Ana looks finished to me", user=BEN, thread=ask)
    slack.say("close it", thread=ask)
    card = slack.replies(ask)[-1]

    slack.click(card, "Confirm", user=BEN)
    assert status_of("ENG-4") == "In Progress"
    slack.click(card, "Confirm")
    assert status_of("ENG-4") == "Done"


def test_someone_not_on_an_actions_list_is_refused_with_the_reason(slack, workspace, approver):
    workspace.actions.create(name="release", kind="release").people.add(approver)

    (reply,) = slack.replies(slack.say("@Relay release"))

    assert "limited to other people" in reply.text


def test_a_refusal_that_cannot_be_shown_on_the_spot_comes_by_dm(slack, card):
    slack.misbehave(Fault(Answer({"ok": False, "error": "not_in_channel"})), on="postEphemeral")

    slack.click(card, "Approve", user=CY)

    assert "Ben" in slack.dms(CY)[0].text


def test_the_author_hears_of_a_rejection_and_of_an_expiry(slack, worker, approver):
    rejected = slack.say("@Relay delete ENG-3")
    cancelled = slack.say("@Relay delete ENG-4")
    slack.say("@Relay delete ENG-5")

    slack.click(slack.replies(rejected)[0], "Reject", user=BEN)
    slack.click(slack.replies(cancelled)[0], "Cancel")
    worker.pass_time(days=4)
    worker.drain()

    first, second = slack.dms(ANA)
    assert "ENG-3" in first.text and "Rejected by Ben" in first.text
    assert "ENG-5" in second.text and "Expired" in second.text


def test_an_approver_is_told_when_a_pause_holds_the_work(slack, workspace, approver):
    ask = slack.say("@Relay delete ENG-3")
    workspace.channels.update(mode="paused")

    slack.click(slack.replies(ask)[0], "Approve", user=BEN)

    assert "paused" in slack.told_privately(BEN)[-1].text
