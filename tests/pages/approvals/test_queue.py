import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from routing.models import Approval, Connection, Effect
from routing.models.tickets import SampleTicket
from routing.services.sample import add_sample

QUEUE = "/w/acme/approvals/"
HTMX = {"HX-Request": "true"}


def listed(response):
    return [int(pk) for pk in re.findall(r'id="row-(\d+)"', response.text)]


def poll_address(response):
    return unescape(re.search(r'hx-get="(/w/acme/approvals/\?[^"]+)"', response.text)[1])


@pytest.fixture
def decide(as_person, worker):
    def post(approval, person, do, **fields):
        url = f"{QUEUE}{approval.pk}/"
        response = as_person(person).post(url, {"do": do, **fields}, headers=HTMX)
        worker.drain()
        approval.refresh_from_db()
        return response.text

    return post


def test_the_oldest_is_first_and_says_who_where_why_and_what(as_person, bo, ask_to_delete):
    first, second = ask_to_delete("ENG-3"), ask_to_delete("ENG-4")

    page = as_person(bo).get(QUEUE)

    assert listed(page) == [first.pk, second.pk]
    for fact in "delete ENG-3", "Ana in Try", "A delete always waits", "old pricing page":
        assert fact in page.text
    assert 'title="Waiting">2<' in page.text


def test_it_names_the_account_that_would_make_the_change(as_person, workspace, bo, ask_to_delete):
    ask_to_delete()
    assert "<dd>Relay</dd>" in as_person(bo).get(QUEUE).text

    account = "Relay (relay@acme.test)"
    Connection.objects.create(workspace=workspace, service="linear", account=account)

    assert f"<dd>{account} in Linear</dd>" in as_person(bo).get(QUEUE).text


def test_approving_does_the_work_and_shows_the_result(as_person, bo, ask_to_delete, decide):
    approval = ask_to_delete()

    assert "Under way" in decide(approval, bo, "approve")

    page = as_person(bo).get(f"{QUEUE}{approval.pk}/").text
    assert "Approved by Bo" in page and "Relay replied" in page
    assert approval.decision.effects.get().state == "done"


def test_a_rejection_gives_its_reason_in_the_thread(bo, chat, ask_to_delete, decide):
    approval = ask_to_delete()

    assert "Rejected by Bo: still &lt;needed&gt;" in decide(
        approval, bo, "reject", reason="still <needed>"
    )
    assert "still" in chat.replies[-1] and not Effect.objects.exists()


def test_the_second_of_two_clicks_is_told_who_decided(bo, add_person, ask_to_delete, decide):
    approval = ask_to_delete()
    decide(approval, bo, "reject")

    told = decide(approval, add_person("Fay", is_approver=True), "approve")

    assert "This no longer waits. Rejected by Bo." in told
    assert approval.state == "rejected"


def test_an_author_can_cancel_but_not_approve(ana, bo, ask_to_delete, decide):
    approval = ask_to_delete()

    assert "Only these people can approve this: Bo" in decide(approval, ana, "approve")
    decide(approval, ana, "cancel")
    assert approval.state == "withdrawn"


def test_a_named_approver_needs_no_role_and_sees_only_theirs(
    as_person, add_person, ask_to_delete, decide
):
    eve, theirs, other = add_person("Eve"), ask_to_delete("ENG-3"), ask_to_delete("ENG-4")
    theirs.repo = eve.workspace.repos.create(name="api")
    theirs.save()
    theirs.repo.approvers.add(eve)

    assert listed(as_person(eve).get(QUEUE)) == [theirs.pk]
    assert as_person(eve).get(f"{QUEUE}{other.pk}/").status_code == 403
    decide(theirs, eve, "approve")
    assert theirs.state == "approved"


def test_what_needs_only_consent_is_for_that_person_alone(
    as_person, add_person, bo, root, ask_to_delete, decide
):
    eve, approval = add_person("Eve"), ask_to_delete()
    Approval.objects.update(needs_approver=False, consent_from=eve)

    for other in bo, root:
        assert listed(as_person(other).get(QUEUE)) == []
        assert as_person(other).post(f"{QUEUE}{approval.pk}/", {"do": "approve"}).status_code == 403
    assert "Eve, whose consent it needs" in as_person(eve).get(QUEUE).text
    decide(approval, eve, "approve")
    assert approval.state == "approved"


@pytest.mark.parametrize("do", ["approve", "reject"])
def test_a_decided_private_request_is_read_only_by_those_who_took_part(
    as_person, ana, bo, root, ask_to_delete, decide, do
):
    approval = ask_to_delete(private=True)
    url = f"{QUEUE}{approval.pk}/"
    assert "ENG-3" in as_person(root).get(url).text

    decide(approval, bo, do, reason="ENG-3 stays")

    assert all("ENG-3" in as_person(person).get(url).text for person in (ana, bo))
    page = as_person(root).get(url)
    assert listed(page) == [approval.pk] and "ENG-3" not in page.text


def test_rows_keep_their_places_while_the_page_is_open(as_person, bo, ask_to_delete, decide):
    client, first, second = as_person(bo), ask_to_delete("ENG-3"), ask_to_delete("ENG-4")
    poll = poll_address(client.get(QUEUE))
    assert client.get(poll, headers=HTMX).status_code == 204

    decide(first, bo, "approve")
    third = ask_to_delete("ENG-5")

    assert listed(client.get(poll, headers=HTMX)) == [first.pk, second.pk, third.pk]
    assert listed(client.get(QUEUE)) == [second.pk, third.pk]
    assert listed(client.get(QUEUE, {"tab": "history"})) == [first.pk]


def test_an_unknown_outcome_is_resolved_and_then_retried(
    as_person, bo, workspace, ask_to_delete, decide
):
    approval, client = ask_to_delete(), as_person(bo)
    decide(approval, bo, "approve")
    SampleTicket.objects.all().delete()
    add_sample(workspace)
    Effect.objects.update(state="unknown")
    wrong = client.get(QUEUE, {"tab": "wrong"})
    assert listed(wrong) == [approval.pk] and "It did not happen" in wrong.text
    assert "Only work that has failed" in decide(approval, bo, "retry")

    client.post(f"/w/acme/effects/{Effect.objects.get().pk}/resolve/", {"happened": "no"})
    decide(approval, bo, "retry")

    assert Effect.objects.get().state == "done"
    assert listed(client.get(QUEUE, {"tab": "wrong"})) == []


def test_approved_work_says_that_it_waits_while_paused(bo, workspace, ask_to_delete, decide):
    approval = ask_to_delete()
    workspace.mode = "paused"
    workspace.save()

    assert "Relay is paused here" in decide(approval, bo, "approve")
    assert not Effect.objects.exists()


@pytest.mark.parametrize(
    "query", ["tab=nope", "page=-1", "page=x", "since=x", "since=0001-01-01T00:00%2B23:00"]
)
def test_a_mangled_address_still_shows_the_queue(as_person, bo, ask_to_delete, query):
    approval = ask_to_delete()

    assert listed(as_person(bo).get(f"{QUEUE}?{query}")) == [approval.pk]


@pytest.mark.parametrize("tab", ["waiting", "history"])
def test_queries_do_not_grow_with_the_rows(as_person, bo, ask_to_delete, decide, tab):
    def queries_with(*tickets):
        for approval in map(ask_to_delete, tickets):
            if tab == "history":
                decide(approval, bo, "approve")
        client = as_person(bo)
        with CaptureQueriesContext(connection) as queries:
            client.get(QUEUE, {"tab": tab})
        return len(queries)

    assert queries_with("ENG-3") == queries_with("ENG-4", "ENG-5", "ENG-6")


def test_scheduled_work_has_a_tab_and_is_called_off_for_good(
    as_person, workspace, bo, chat, decide, worker
):
    workspace.actions.create(name="check", kind="check", command=["true"])
    understood = {"intent": "run_action", "action": "check", "wait": "in 2 hours"}
    approval = chat.say("run check in 2 hours", understood=understood).approvals.get()
    chat.tap("Confirm")
    client = as_person(bo)

    page = client.get(QUEUE, {"tab": "scheduled"})
    assert listed(page) == [approval.pk] and 'role="status">Scheduled<' in page.text
    assert "working on it" not in page.text + as_person(chat.author).get("/w/acme/try/").text
    assert 'role="status">Called off<' in decide(approval, bo, "call_off")

    assert "Only work that has failed" in decide(approval, chat.author, "retry")
    worker.drain(wait=3 * 3600)
    assert not workspace.runs.exists()
    assert [listed(client.get(QUEUE, {"tab": tab})) for tab in ("scheduled", "wrong")] == [[], []]
