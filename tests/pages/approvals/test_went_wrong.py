"""Whatever lands in Went wrong can be taken out again, and Retry is offered where it can work."""

from importlib import import_module

import pytest
from django.apps import apps

from integrations.errors import OutcomeUnknown
from integrations.sample import SampleTracker
from routing import approvals
from routing.conversations.buttons import Refused
from routing.handlers.context import Match
from routing.handlers.plan import drafting
from routing.handlers.plan.types import CannotPlan
from routing.models import Effect, Job, Message
from routing.models.actions import Run
from routing.services.sample import add_sample
from routing.workspaces import queue
from tests.pages.approvals.test_queue import HTMX, QUEUE, decide, listed, poll_address
from tests.support.repos import Origin

__all__ = ["decide"]

RETRY, CLOSE = 'value="retry"', 'value="close"'


@pytest.fixture
def page_of(as_person, bo):
    return lambda approval: as_person(bo).get(f"{QUEUE}{approval.pk}/", headers=HTMX).text


@pytest.fixture
def ship(workspace, chat, bo, tmp_path):
    """`ship(works=...)` has a run approved, and returns its approval."""
    to = {"name": "to", "choices": ["staging", "production"]}
    marker = tmp_path / "works"
    workspace.actions.create(
        name="ship", kind="ship", command=["test", "-e", str(marker)], parameters=[to]
    )

    def ship(to="staging", *, works):
        marker.touch() if works else marker.unlink(missing_ok=True)
        understood = {"intent": "run_action", "action": "ship", "parameters": {"to": to}}
        decision = chat.say(f"ship to {to}", understood=understood)
        chat.tap("Approve", by=bo)
        return decision.approvals.get()

    return ship


@pytest.fixture
def brief(workspace, chat, tmp_path):
    add_sample(workspace)
    origin = Origin(tmp_path / "api.git")
    origin.commit({"login.py": "def login(): ..."})
    workspace.repos.create(name="api", url=str(origin.path))
    decision = chat.say("fix the login in api", understood={"intent": "code_task", "repo": "api"})
    return decision.approvals.get()


@pytest.fixture
def failed_approval(ask_to_delete, decide, bo, worker, monkeypatch):
    """A delete whose answers were all lost, until Relay gave up."""

    def lose(*arguments):
        raise OutcomeUnknown("The answer was lost.")

    approval = ask_to_delete()
    with monkeypatch.context() as patch:
        patch.setattr(SampleTracker, "delete", lose)
        decide(approval, bo, "approve")
        worker.drain(wait=24 * 3600)
    assert Job.objects.filter(state="failed").exists()
    return approval


def test_a_second_delete_appears_without_a_reload_and_is_closed_with_a_note(
    as_person, bo, ask_to_delete, decide, page_of
):
    first, second, client = ask_to_delete("ENG-3 and ENG-7"), ask_to_delete(), as_person(bo)
    poll = poll_address(client.get(QUEUE, {"tab": "wrong"}))
    for approval in first, second:
        decide(approval, bo, "approve")

    assert listed(client.get(poll, headers=HTMX)) == [second.pk]
    assert '"Went wrong">1<' in client.get(f"{QUEUE}count/").text
    assert CLOSE in page_of(second) and RETRY not in page_of(second)
    assert "would fail in the same way" in decide(second, bo, "retry")
    assert "Only work that has failed" in decide(first, bo, "close")

    assert "Closed by Bo: Gone &lt;already&gt;" in decide(
        second, bo, "close", reason="Gone <already>"
    )
    assert not queue.gone_wrong(bo).exists()


def test_a_failed_run_links_to_its_output_and_is_retried_only_as_it_was_approved(
    workspace, bo, ship, page_of, decide
):
    approval = ship(works=False)
    assert RETRY in page_of(approval) and Run.objects.get().get_absolute_url() in page_of(approval)

    workspace.actions.update(command=["true"])

    assert RETRY not in page_of(approval) and "has been changed" in decide(approval, bo, "retry")
    decide(approval, bo, "close")
    assert Run.objects.count() == 1 and not queue.gone_wrong(bo).exists()
    with pytest.raises(Refused):
        approvals.retry(approval, actor=bo)


def test_a_failed_deploy_is_superseded_by_a_later_one_to_the_same_place(bo, ship, page_of):
    staging, production = ship(works=False), ship("production", works=False)
    ship(works=False)
    assert RETRY in page_of(staging)

    ship(works=True)

    assert "Superseded" in page_of(staging) and RETRY not in page_of(staging)
    assert RETRY in page_of(production)
    with pytest.raises(Refused, match="a retry would undo"):
        approvals.retry(staging, actor=bo)


def test_a_retry_that_is_overtaken_while_it_waits_does_not_start(bo, ship, worker):
    old = ship(works=False)
    approvals.retry(old, actor=bo)
    held = Job.objects.filter(kind="approval.execute", state="waiting")
    held.update(run_at=old.expires_at, key="held")
    ship(works=True)

    worker.drain(wait=4 * 24 * 3600)

    assert old.decision.runs.latest("pk").summary.startswith("It is superseded")


def test_it_happened_makes_it_done_everywhere(
    as_person, workspace, bo, chat, worker, failed_approval
):
    assert "could not finish" in str(chat.replies)

    as_person(bo).post(f"/w/acme/effects/{Effect.objects.get().pk}/resolve/", {"happened": "yes"})
    worker.drain()

    assert approvals.progress(failed_approval) == "done" and not queue.gone_wrong(bo).exists()
    assert "could not finish" not in str(chat.replies)
    assert "Bo checked: it happened" in str(chat.replies)
    assert not workspace.notices.filter(dismissed=False).exists()


def test_closing_also_empties_the_jobs_page(as_person, bo, decide, failed_approval):
    assert "Only work that has failed" in decide(failed_approval, bo, "close")
    as_person(bo).post(f"/w/acme/effects/{Effect.objects.get().pk}/resolve/", {"happened": "no"})

    decide(failed_approval, bo, "close")

    assert not queue.gone_wrong(bo).exists() and not Job.objects.filter(state="failed").exists()


def test_a_discarded_job_never_passes_for_done(as_person, bo, chen, ask_to_delete):
    approval = ask_to_delete()
    approvals.approve(approval, actor=bo)
    job = Job.objects.get(kind="approval.execute")
    Job.objects.filter(pk=job.pk).update(state="failed")
    assert list(queue.gone_wrong(bo)) == [approval]

    as_person(chen).post(f"/w/acme/settings/jobs/{job.pk}/retry/", {"discard": ""})

    assert approvals.progress(approval) == "failed" and not Job.objects.filter(pk=job.pk).exists()


def test_of_several_requests_only_the_one_that_failed_went_wrong(workspace, bo, chat, worker):
    for name, program in ("build", "true"), ("ship", "false"), ("release", "true"):
        workspace.actions.create(name=name, kind="ship", command=[program])
    requests = [{"intent": "run_action", "action": name} for name in ("build", "ship", "release")]
    chat.say("build, ship and release", understood=requests)
    three = list(workspace.approvals.order_by("pk"))
    for approval in three:
        approvals.approve(approval, actor=bo)
    worker.drain(wait=60)

    assert [approvals.progress(one) for one in three] == ["done", "failed", "skipped"]
    assert list(queue.gone_wrong(bo)) == [three[1]]
    Message.objects.update(cancelled=True)
    assert not queue.gone_wrong(bo).exists()


def test_a_brief_with_nowhere_to_go_any_more_has_failed(workspace, bo, brief, decide, page_of):
    workspace.channels.update(default_team="OPS")

    decide(brief, bo, "approve")

    assert approvals.progress(brief) == "failed" and "I filed nothing" in page_of(brief)
    assert list(queue.gone_wrong(bo)) == [brief]


def test_a_question_in_answer_to_ask_for_changes_is_shown(bo, brief, decide, page_of, monkeypatch):
    def ask(*arguments, **options):
        raise CannotPlan("Which cookie do you mean?")

    monkeypatch.setattr(drafting, "_propose", ask)

    decide(brief, bo, "revise", reason="Keep the cookie")

    assert "Which cookie do you mean?" in page_of(brief)


def test_a_plan_stored_with_a_copy_of_its_approvers_is_given_its_repo(workspace, bo, brief, decide):
    message = brief.decision.message
    message.matches[0]["proposal"] = {"title": "A", "payload": {}, "approver_ids": [bo.pk]}
    message.save()
    workspace.approvals.update(repo=None)

    import_module("routing.migrations.0010_plans_name_their_repo").upgrade(apps, None)

    message.refresh_from_db()
    assert Match.model_validate(message.matches[0]).proposal.title == "A"
    assert workspace.approvals.get().repo.name == "api"
