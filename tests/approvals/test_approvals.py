from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection

from integrations.errors import Permanent
from routing import approvals
from routing.approvals import Progress, Proposal
from routing.conversations.buttons import Refused
from routing.handlers import tickets
from routing.handlers.context import Match
from routing.models import Approval, AuditEvent, Message, Mode
from routing.pipeline import running
from routing.router import Route
from routing.services import trying
from routing.workspaces import members


@pytest.fixture
def done(monkeypatch):
    """The payloads that reached a handler."""
    payloads = []
    for route in (Route.PM_DO, Route.PM_WRITE):
        monkeypatch.setitem(
            running.HANDLERS, route, lambda context, payload, approval: payloads.append(payload)
        )
    return payloads


@pytest.fixture
def ask(chat, done, monkeypatch):
    def ask(name="A", *, by=None, stated=True, changes=0, deletes=1, **proposed):
        proposal = Proposal(title=name, payload={"name": name}, **proposed)
        match = Match(proposal=proposal, changes=changes, deletes=deletes)
        monkeypatch.setattr(tickets, "match", lambda context: match)
        decision = chat.say(name, by=by, understood={"intent": "pm_action", "stated": stated})
        return decision.approvals.get()

    return ask


def test_work_waits_for_an_approver_and_runs_once(ask, chat, bo, done, worker):
    approval = ask()
    assert (done, chat.labels) == ([], ["Approve", "Reject", "Cancel"])
    assert chat.tap("Approve", by=bo) == ""
    with pytest.raises(Refused, match="Approved by Bo"):
        approvals.approve(approval, actor=bo)
    worker.drain()
    assert done == [{"name": "A"}]
    assert (chat.labels, chat.replies) == ([], ["**A**\n\nApproved by Bo."])
    assert approvals.progress(approval) is Progress.DONE


def test_with_no_approver_nothing_is_approved(ask, chat, chen, done):
    approval = ask()
    assert "Nobody here can approve" in chat.tap("Approve", by=chen)
    assert "Nobody here can approve" in chat.tap("Reject", by=chen)
    approval.refresh_from_db()
    assert (approval.state, done) == ("pending", [])
    assert AuditEvent.objects.filter(name="approval.refused", actor=chen).count() == 2


@pytest.mark.parametrize("loss", [{"is_approver": False}, {"is_active": False}])
def test_rights_are_checked_at_the_click(ask, workspace, bo, loss):
    approval = ask()
    workspace.people.filter(pk=bo.pk).update(**loss)
    with pytest.raises(Refused):
        approvals.approve(approval, actor=bo)


def test_a_lone_approver_may_approve_their_own_request(ask, chat, bo, done):
    ask(by=bo)
    chat.tap("Approve", by=bo)
    assert done


def test_with_two_approvers_it_takes_the_other(ask, chat, bo, add_person, done):
    emil = add_person("Emil", is_approver=True)
    ask(by=bo)
    assert chat.tap("Approve", by=bo) == "Your own request needs a second person: Emil."
    chat.tap("Approve", by=emil)
    assert done


def test_a_repos_approvers_at_the_click_take_the_place_of_the_role(ask, chat, bo, chen, dara, done):
    repo = bo.workspace.repos.create(name="api")
    repo.approvers.add(chen)
    ask(repo_id=repo.pk)
    repo.approvers.set([dara])
    for person in bo, chen:
        assert chat.tap("Approve", by=person) == "Only these people can approve this: Dara."
    chat.tap("Approve", by=dara)
    assert done


def test_once_a_repos_last_approver_is_removed_the_role_decides(ask, chat, bo, chen, dara, done):
    repo = bo.workspace.repos.create(name="api")
    repo.approvers.add(dara)
    ask(repo_id=repo.pk)
    members.remove(dara, actor=chen)
    chat.tap("Approve", by=bo)
    assert done


def test_consent_is_enough_for_a_plain_change_and_nobody_else_can_give_it(ask, chat, ana, bo, done):
    ask(changes=1, deletes=0, credential_owner_id=ana.pk)
    assert chat.tap("Approve", by=bo) == "Only Ana can decide this."
    chat.tap("Approve", by=ana)
    assert done


@pytest.mark.parametrize("work", [{"deletes": 1}, {"changes": 11, "deletes": 0}])
@pytest.mark.parametrize("order", [1, -1])
def test_a_delete_or_bulk_in_a_persons_name_needs_both(ask, chat, ana, bo, done, work, order):
    ask(credential_owner_id=ana.pk, **work)
    first, second = [ana, bo][::order]
    chat.tap("Approve", by=first)
    assert chat.tap("Approve", by=first)
    assert not done
    chat.tap("Approve", by=second)
    assert len(done) == 1


def test_only_the_author_confirms(ask, chat, bo, done):
    ask(changes=1, deletes=0, stated=False)
    assert chat.labels == ["Confirm", "Cancel"]
    assert chat.tap("Confirm", by=bo) == "Only Ana can decide this."
    chat.tap("Confirm")
    assert done


def test_only_the_author_cancels(ask, chat, bo):
    ask()
    assert chat.tap("Cancel", by=bo) == "Only Ana can cancel this."
    chat.tap("Cancel")
    assert chat.replies[0].endswith("Withdrawn by Ana.")


def test_an_expired_request_never_runs_and_a_later_one_runs_as_stored(ask, bo, worker, done):
    first = ask("A")
    worker.pass_time(days=4)
    with pytest.raises(Refused, match="Expired"):  # Even before its timer has fired.
        approvals.approve(first, actor=bo)
    approvals.approve(ask("B"), actor=bo)
    worker.drain()
    assert done == [{"name": "B"}]


def test_after_expiry_the_author_asks_again_with_one_tap(ask, chat, bo, worker):
    ask()
    worker.drain(wait=4 * 24 * 3600)
    assert chat.tap("Ask again", by=bo) == "Only Ana can ask for this again."
    chat.tap("Ask again")
    chat.tap("Ask again")
    assert list(Approval.objects.order_by("pk").values_list("state", flat=True)) == [
        "expired",
        "pending",
    ]


def test_editing_the_request_withdraws_its_approval(ask, chat, bo, worker):
    approval = ask()
    approvals.retract(approval.decision.message)
    with pytest.raises(Refused, match="edited or deleted"):
        approvals.approve(approval, actor=bo)


def test_pausing_holds_approved_work(ask, chat, bo, workspace, worker, done):
    ask()
    type(workspace).objects.update(mode=Mode.PAUSED)
    chat.tap("Approve", by=bo)
    worker.drain(wait=600)
    assert not done
    type(workspace).objects.update(mode=Mode.LIVE)
    worker.drain(wait=20)
    assert len(done) == 1


def test_failed_work_is_reported_and_an_approver_can_retry_it(ask, chat, ana, bo, worker, done):
    def fail(context, payload, approval):
        running.HANDLERS[Route.PM_WRITE] = running.HANDLERS[Route.PM_DO]
        raise Permanent("The tracker said no.")

    approval = ask()
    running.HANDLERS[Route.PM_WRITE] = fail
    chat.tap("Approve", by=bo)
    assert chat.replies[-1] == "I could not finish that. The tracker said no."
    with pytest.raises(Refused):
        approvals.retry(approval, actor=ana)
    approvals.retry(approval, actor=bo)
    with pytest.raises(Refused):
        approvals.retry(approval, actor=bo)
    worker.drain()
    assert len(done) == 1


@pytest.mark.django_db(transaction=True)
def test_of_many_clicks_at_once_one_wins(ask, bo, worker, done):
    def click(decide, pk):
        won = False
        with suppress(Refused):
            decide(Approval.objects.get(pk=pk), actor=bo)
            won = True
        connection.close()
        return won

    for _ in range(5):
        approval, clicks = ask(), [approvals.approve, approvals.reject] * 2
        with ThreadPoolExecutor(4) as pool:
            assert sum(pool.map(click, clicks, [approval.pk] * 4)) == 1
    worker.drain()
    assert len(done) == Approval.objects.filter(state="approved").count()


def test_a_superuser_approves_without_the_role_but_is_no_second_person(ask, chat, chen, bo, done):
    chen.user.is_superuser = True
    chen.user.save()
    ask(by=chen)
    assert chat.tap("Approve", by=chen) == "Only these people can approve this: Bo."
    ask("B")
    chat.tap("Approve", by=chen)
    assert done == [{"name": "B"}]


def test_approving_withdraws_only_the_repeats_of_that_work(ask, chat, ana, bo, done, worker):
    first, *others = ask(), ask(), ask("B"), ask(credential_owner_id=ana.pk)
    approvals.approve(first, actor=bo)
    worker.drain()
    states = [Approval.objects.get(pk=one.pk).state for one in others]
    assert (states, len(done), len(chat.replies)) == (["withdrawn", "pending", "pending"], 1, 4)


def test_a_repeat_is_not_told_of_a_private_request(ask, chat, bo, workspace):
    secret = ask()
    Message.objects.update(private=True)
    chat.thread = trying.new_thread(chat.author)
    chat.thread.channel = workspace.channels.create(source="try", external_id="other")
    chat.thread.save()
    public = ask()
    approvals.approve(secret, actor=bo)
    assert Approval.objects.get(pk=public.pk).state == "pending"
