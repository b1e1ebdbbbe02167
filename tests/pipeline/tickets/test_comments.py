"""Requests made in a ticket's comments, from the signed webhook to the reply."""

from datetime import timedelta

import pytest
import time_machine
from django.apps import apps
from django.utils import timezone

from relay.ops.holding import hold_unfinished
from routing import approvals
from routing.models import Decision, Job, Message
from tests.fakes.linear import FakeLinear
from tests.fakes.server import Answer, Fault
from tests.support.trackers import connect, on_writes


class Comments:
    def __init__(self, fake, client, worker):
        self.fake, self.client, self.worker = fake, client, worker
        self.ticket = fake.tickets[0]

    def write(self, text, *, by=None, on=None, parent=None):
        ticket = on or self.ticket
        comment = self.fake.add_comment(ticket, by or self.fake.ana, text, parent=parent)
        assert self.deliver(ticket, comment) == 200
        return comment

    def deliver(self, ticket, comment, **how):
        return self.post(*self.fake.signed(self.fake.comment_payload(ticket, comment, **how)))

    def post(self, body, headers):
        url = f"/hooks/acme/{self.fake.service}"
        answer = self.client.post(url, body, content_type="application/json", headers=headers)
        self.worker.drain(wait=5)
        return answer.status_code

    @property
    def replies(self):
        return [one for one in self.ticket.comments if one.author is self.fake.relay]


@pytest.fixture
def comments(fake, workspace, settings, client, worker):
    settings.RELAY_URL = "https://relay.test"
    connect(fake, workspace, LINEAR_WEBHOOK_SECRET=fake.webhook_secret)
    fake.writes.clear()
    return Comments(fake, client, worker)


def test_a_request_in_a_comment_is_done_once_and_answered_on_that_ticket(comments):
    comment = comments.write("@Relay close this")
    comments.deliver(comments.ticket, comment)

    assert (Decision.objects.get().route, comments.ticket.status) == ("pm_do", "Done")
    (reply,) = comments.replies
    assert "Todo → Done" in reply.body


def test_text_that_is_hard_to_read_or_store_does_not_stop_a_request(comments, fake):
    comments.ticket.title = "Half \ud83d of \0"
    fake.add_comment(comments.ticket, fake.bo, "*" * 3000 + "a" + "*" * 3000)

    comments.write("@Relay show this")

    (reply,) = comments.replies
    assert "Half � of �" in reply.body


def test_a_reply_to_a_reply_is_answered_under_the_top_comment(comments, fake):
    top = fake.add_comment(comments.ticket, fake.bo, "Any news?")

    comments.write("@Relay assign this to me", by=fake.bo, parent=top)

    assert comments.ticket.assignees == [fake.bo]
    assert comments.replies[0].parent is (top if fake.service == "linear" else None)


def test_a_comment_on_the_same_ticket_is_a_reply_and_on_another_a_change(comments, fake):
    comments.write("@Relay comment on ENG-1: noted")
    comments.write("@Relay comment on ENG-2: see also")

    assert [one.route for one in Decision.objects.order_by("pk")] == ["pm_read", "pm_do"]
    assert comments.replies[0].body.startswith("noted\n\nAsked for by Ana Ruiz")
    assert fake.tickets[1].comments[0].body.startswith("see also")


def test_this_stays_the_ticket_that_is_commented_on(comments, fake):
    comments.write("@Relay show ENG-2")
    comments.write("@Relay close this")

    assert [ticket.status for ticket in fake.tickets[:2]] == ["Done", "Todo"]


def test_talk_that_is_not_for_relay_is_not_stored(comments):
    comments.write("we should close this")

    assert not Message.objects.exists() and not Job.objects.exists()


def test_relays_own_comments_never_set_it_off(comments, fake, workspace, worker):
    connect(fake, workspace, fake.ana)
    comments.write("@Relay comment on ENG-2: “@Relay delete this”")
    approval = workspace.approvals.get()
    approvals.approve(approval, actor=approval.consent_from)
    worker.drain()
    (in_anas_name,) = fake.tickets[1].comments
    assert in_anas_name.author is fake.ana

    comments.deliver(fake.tickets[1], in_anas_name)
    for reply in comments.replies:
        comments.deliver(comments.ticket, reply)

    assert Decision.objects.count() == 1


def test_a_guest_is_refused(comments, fake):
    comments.write("@Relay show ENG-2", by=fake.gus)

    assert Decision.objects.get().guard == "outsider"
    assert "CSV" not in comments.replies[0].body


def test_a_comment_outside_the_ticked_teams_is_dropped(comments, fake):
    comments.write("@Relay close this", on=fake.add_ticket("Secret", team=fake.sec))

    assert (Message.objects.count(), fake.writes) == (0, [])


def test_an_answer_needs_no_mention_and_undo_is_typed(comments):
    comments.write("@Relay label it bgu")
    comments.write("feature")
    assert comments.ticket.labels == ["bug", "feature"]
    assert "say “undo”" in comments.replies[-1].body

    comments.write("@Relay undo")

    assert comments.ticket.labels == ["bug"]


def test_a_delete_cannot_be_approved_in_a_comment(comments, workspace, fake):
    comments.write("@Relay delete ENG-3")
    workspace.people.update(is_approver=True)

    comments.write("@Relay approve")

    assert (workspace.approvals.get().state, fake.tickets[2].deleted) == ("pending", False)


def test_editing_a_request_withdraws_its_approval(comments, workspace):
    comment = comments.write("@Relay delete ENG-3")
    comments.deliver(comments.ticket, comment, edited=True)  # As a reaction to it would.
    assert workspace.approvals.get().state == "pending"

    comment.body = "@Relay delete ENG-2"
    comments.deliver(comments.ticket, comment, edited=True)

    assert workspace.approvals.get().state == "withdrawn"
    assert "Withdrawn" in comments.replies[0].body


def test_an_amended_request_that_is_deleted_with_no_webhook_is_not_carried_out(
    comments, fake, worker
):
    first = comments.write("@Relay in 2 hours comment on ENG-2: the password is hunter2")
    comments.write("@Relay make it in 3 hours")
    comments.write("@Relay confirm")
    comments.ticket.comments.remove(first)

    with time_machine.travel(timezone.now() + timedelta(hours=3, seconds=30)):
        worker.drain()

    assert fake.tickets[1].comments == []
    assert "Not done" in comments.replies[-1].body


def test_a_request_that_arrives_late_waits_for_its_author_to_type_confirm(comments, fake):
    comment = fake.add_comment(comments.ticket, fake.ana, "@Relay close this")
    comment.created -= timedelta(hours=1)
    comments.deliver(comments.ticket, comment)

    comments.write("@Relay confirm", by=fake.bo)
    assert comments.ticket.status == "Todo"

    comments.write("@Relay confirm")
    assert comments.ticket.status == "Done"


@pytest.mark.parametrize("fake", [FakeLinear], indirect=True)
def test_another_app_gets_no_reply(comments, fake):
    comments.write("@Relay close this", by=fake.add_user("Deploy Bot", app=True))

    assert not Message.objects.exists()


def test_a_reply_whose_answer_is_lost_is_posted_once(comments, fake):
    on = "commentCreate" if fake.service == "linear" else "comment_text"
    fake.misbehave(Fault(drop=True), on=on)

    comments.write("@Relay show ENG-2")

    assert len(comments.replies) == 1
    assert not Job.objects.exclude(state="done").exists()


def test_a_bad_webhook_is_refused_with_a_status_that_does_not_suspend_the_hook(comments, fake):
    comment = fake.add_comment(comments.ticket, fake.ana, "@Relay close this")
    body, headers = fake.signed(fake.comment_payload(comments.ticket, comment))

    assert comments.post(body + b" ", headers) == comments.post(body, {}) == 403
    assert comments.post(*fake.signed(["not", "an", "event"])) == 400
    assert not Job.objects.exists()


def test_no_comment_is_taken_until_the_hook_is_turned_on(tracker, client):
    body, headers = tracker.signed({})

    answer = client.post(
        f"/hooks/acme/{tracker.service}", body, "application/json", headers=headers
    )

    assert answer.status_code == 404


def test_a_reply_to_several_requests_names_the_words_for_each_ones_buttons(comments, workspace):
    workspace.actions.create(name="ship", kind="ship", command=["true"])

    comments.write("@Relay close this and run ship")

    (reply,) = comments.replies
    assert "It is decided in Slack" in reply.body and "say “undo” or “cancel”." in reply.body


UNHEARD = {
    "deleted": lambda comments, comment: comments.ticket.comments.remove(comment),
    "edited": lambda comments, comment: setattr(comment, "body", f"{comment.body}? No, keep it"),
    "left": lambda comments, comment: None,
}


@pytest.mark.parametrize("how", UNHEARD)
@pytest.mark.parametrize("is_reply", [False, True])
def test_an_approved_request_is_read_again_in_case_no_webhook_told_of_its_change(
    comments, fake, workspace, worker, bo, how, is_reply
):
    top = fake.add_comment(comments.ticket, fake.bo, "Any news?")
    comment = comments.write("@Relay delete **ENG-3**", parent=top if is_reply else None)
    UNHEARD[how](comments, comment)

    approvals.approve(workspace.approvals.get(), actor=bo)
    worker.drain(wait=60)

    assert fake.tickets[2].deleted == (how == "left")
    assert ("taken back" in comments.replies[-1].body) == (how != "left")


@pytest.mark.parametrize("how", UNHEARD)
def test_so_is_one_that_waited_for_its_tracker(comments, fake, worker, how):
    on_writes(fake, *[Fault(Answer({}, 503))] * 50)
    comment = comments.write("@Relay close ENG-2")
    UNHEARD[how](comments, comment)

    on_writes(fake)
    worker.drain(wait=600)

    assert (fake.tickets[1].status == "Done") == (how == "left")


@pytest.mark.parametrize("how", UNHEARD)
def test_so_is_one_whose_webhook_is_a_retry(comments, fake, how):
    comment = fake.add_comment(comments.ticket, fake.ana, "@Relay close ENG-2")
    comment.created -= timedelta(minutes=1)
    webhook = fake.signed(fake.comment_payload(comments.ticket, comment))
    UNHEARD[how](comments, comment)

    comments.post(*webhook)

    assert (fake.tickets[1].status == "Done") == (how == "left")


def test_a_comment_from_before_a_restore_is_not_taken_up(comments, fake, workspace):
    comment = fake.add_comment(comments.ticket, fake.ana, "@Relay close ENG-2")
    comment.created -= timedelta(minutes=1)
    hold_unfinished(apps)

    comments.deliver(comments.ticket, comment)

    assert not Message.objects.exists()
