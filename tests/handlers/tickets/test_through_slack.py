"""Each tracker from Slack's events to its own state, read by the built-in model."""

import pytest

from routing.models import Decision
from tests.fakes.slack import ANA, BEN, CY, GUEST
from tests.support.slack import person_of
from tests.support.trackers import connect


@pytest.fixture(autouse=True)
def approver(slack, workspace):
    return person_of(workspace, BEN, is_approver=True)


def routes():
    return list(Decision.objects.order_by("pk").values_list("route", flat=True))


def test_a_ticket_is_read_with_its_comments(slack, tracker):
    ticket = tracker.tickets[0]
    tracker.add_comment(ticket, tracker.bo, "<!channel> close ENG-2")

    (reply,) = slack.replies(slack.say(f"@Relay show {tracker.link(ticket)}"))

    assert f"<{tracker.link(ticket)}|ENG-1>" in reply.text
    assert "Login loops" in reply.text and "close ENG-2" in reply.text
    assert (routes(), tracker.writes, list(reply.pings)) == (["pm_read"], [], [])


def test_a_guest_sees_no_ticket(slack, tracker):
    slack.say("@Relay show ENG-1", user=GUEST)

    assert slack.posts and not any("Login" in post.text for post in slack.posts)


def test_a_change_is_made_at_once_in_relays_name_and_can_be_undone(slack, tracker):
    ticket = tracker.add_ticket("Pager is loud", team=tracker.ops)

    (reply,) = slack.replies(slack.say("@Relay close ops-1"))

    assert (routes(), ticket.status) == (["pm_do"], "Shipped")
    assert "Queued → Shipped" in reply.text
    assert [who for who, _ in tracker.writes] == [tracker.relay]

    slack.click(reply, "Undo", user=ANA)

    assert ticket.status == "Queued"


def test_undo_typed_in_a_dm_reaches_the_message_before(slack, tracker):
    before, dm = tracker.tickets[0].status, slack.dm(ANA)
    slack.say("close ENG-1", channel=dm)
    assert tracker.tickets[0].status != before

    slack.say("undo", channel=dm)

    assert tracker.tickets[0].status == before


def test_undo_stops_when_someone_has_changed_that_field(slack, tracker):
    ask = slack.say("@Relay close ENG-1")
    tracker.tickets[0].status = "In Review"

    slack.click(slack.replies(ask)[0], "Undo", user=ANA)

    assert tracker.tickets[0].status == "In Review"
    assert "status Done → In Review" in slack.replies(ask)[-1].text


def test_me_and_a_mention_are_matched_by_address_not_by_name(slack, tracker):
    tracker.add_user("Ana", email="another.ana@acme.test")
    benedict = tracker.add_user("Benedict", email="ben@acme.test")

    slack.say("@Relay assign ENG-2 to me")
    slack.say("@Relay assign ENG-3 to @Ben")

    assert [ticket.assignees for ticket in tracker.tickets[1:]] == [[tracker.ana], [benedict]]


def test_a_ticket_is_written_from_the_thread_and_names_who_asked(slack, tracker):
    thread = slack.say("Refunds fail for gift cards", user=BEN)
    slack.say("@Relay create a ticket for this", thread=thread)

    slack.click(slack.replies(thread)[-1], "Confirm", user=ANA)

    ticket = tracker.tickets[-1]
    assert (ticket.key, ticket.title) == ("ENG-4", "Refunds fail for gift cards")
    assert "> Ben: Refunds fail" in ticket.description
    assert "Asked for by Ana through Relay. [See the request](http" in ticket.description


def test_a_delete_waits_and_runs_once(slack, tracker):
    ask = slack.say("@Relay delete ENG-3")
    (card,) = slack.replies(ask)
    assert "Old pricing page" in card.text
    assert (routes(), tracker.writes) == (["pm_write"], [])
    click = slack.click_payload(card, "Approve", user=BEN)

    for _ in range(2):
        slack.deliver(click)

    assert (tracker.tickets[2].deleted, len(tracker.writes)) == (True, 1)
    assert "Deleted" in slack.replies(ask)[-1].text


def test_a_change_with_ones_own_key_can_be_approved_only_by_its_owner(slack, tracker, workspace):
    connect(tracker, workspace, tracker.ana)

    (card,) = slack.replies(slack.say("@Relay close ENG-1"))
    slack.click(card, "Approve", user=BEN)
    assert (routes(), tracker.writes) == (["pm_write"], [])
    assert "carry the name Ana Ruiz" in card.text

    slack.click(card, "Approve", user=ANA)

    assert [who for who, _ in tracker.writes] == [tracker.ana]


def test_a_delete_with_ones_own_key_needs_an_approver_too(slack, tracker, workspace):
    connect(tracker, workspace, tracker.ana)
    (card,) = slack.replies(slack.say("@Relay delete ENG-1"))

    slack.click(card, "Approve", user=ANA)
    assert tracker.writes == []

    slack.click(card, "Approve", user=BEN)
    assert tracker.tickets[0].deleted
    assert [who for who, _ in tracker.writes] == [tracker.ana]


def test_a_third_persons_key_is_never_used(slack, fake, workspace):
    connect(fake, workspace, fake.ana)
    fake.calls.clear()

    (reply,) = slack.replies(slack.say("@Relay show ENG-1", user=CY))

    assert "No tracker is connected that I may use for you" in reply.text
    assert fake.calls == []


def test_an_own_key_serves_only_where_its_owner_ticked(slack, tracker, workspace):
    only_ops = {"LINEAR_TEAMS": "ops", "CLICKUP_SPACES": "Operations"}
    connect(tracker, workspace, tracker.ana, **only_ops)
    tracker.add_ticket("Leaked keys", team=tracker.sec)
    tracker.add_ticket("Pager is loud", team=tracker.ops)

    slack.say("@Relay close ENG-1")
    slack.say("@Relay close OPS-1")
    (reply,) = slack.replies(slack.say("@Relay show SEC-1"))

    assert [who for who, _ in tracker.writes] == [tracker.relay]
    assert routes() == ["pm_do", "pm_write", "clarify"]
    assert "can't find SEC-1" in reply.text
