import pytest

from routing.conversations import replies
from routing.reports.retention import erase_old_text
from routing.reports.timeline import guard_steps, rule_steps
from routing.services.sample import add_sample
from tests.reports.test_retention import age


def url(decision, action=""):
    return f"/w/acme/log/{decision.pk}/{action}"


@pytest.fixture
def private(workspace, chat, bo):
    """A private request whose word is in its text, operations, approval, effect and replies."""
    add_sample(workspace)
    operations = [
        {"kind": "comment", "tickets": {"keys": ["ENG-1"]}, "body": "walrus"},
        {"kind": "delete_ticket", "tickets": {"keys": ["ENG-2"]}},
    ]
    understood = {"intent": "pm_action", "operations": operations}
    decision = chat.say("say walrus, delete ENG-2", understood=understood, private=True)
    chat.tap("Approve", by=bo)
    return decision


def test_the_story_marks_each_rule_passed_and_the_guard_that_won(decide):
    decision = decide(intent="pm_action", changes=11, late=True)

    rules, guards = rule_steps(decision), guard_steps(decision)

    assert [step.state for step in rules] == ["passed"] * 7 + ["fired"]
    assert rules[-1].result.startswith("A plain change")
    assert {step.name: step.state for step in guards if step.state != "passed"} == {
        "bulk": "fired",
        "overheard": "outranked",
    }
    assert [step.state for step in rule_steps(decide(confidence=0.1))[3:5]] == [
        "fired",
        "unreached",
    ]


def test_the_page_keeps_the_threshold_of_the_time_and_adds_up_the_cost(
    workspace, as_person, dara, decide
):
    decision = decide(confidence=0.597)
    workspace.threshold = 0.25
    workspace.save()
    for cost in ("0.001", "0.002"):
        decision.message.model_calls.create(
            workspace=workspace, input_tokens=700, output_tokens=1, cost=cost
        )

    page = as_person(dara).get(url(decision)).text

    assert "Threshold at the time: 0.60" in page
    assert "<strong>0.59</strong>" in page
    assert "$0.0030" in page
    assert "1,400 tokens in" in page


def test_private_text_shows_only_to_its_author(as_person, private, ana, bo, chen, dara):
    assert as_person(ana).get(url(private)).text.count("walrus") >= 4
    for person in (bo, chen, dara):
        page = as_person(person).get(url(private)).text
        assert "pm_write" in page
        assert "walrus" not in page


def test_operations_are_shown_in_words(as_person, private, ana):
    page = as_person(ana).get(url(private)).text

    assert "keys: ENG-2" in page and "&#x27;keys" not in page


def test_each_reveal_is_logged_and_lasts_for_one_view(as_person, private, chen, dara):
    admin = as_person(chen)
    assert as_person(dara).post(url(private, "reveal/")).status_code == 403

    assert "walrus" in admin.post(url(private, "reveal/"), follow=True).text

    assert "walrus" not in admin.get(url(private)).text
    assert private.audit_events.get(name="text.revealed").actor == chen


def test_a_private_neighbour_and_a_dm_stay_off_a_public_page(as_person, decide, dara, ana):
    public = decide("hello")
    replies.reply(decide("walrus", thread=public.message.thread, private=True).message, "walrus")
    public.message.replies.create(workspace=ana.workspace, recipient=ana, text="walrus")

    page = as_person(dara).get(url(public)).text

    assert page.count("Private message") == 2
    assert "walrus" not in page


def test_what_came_through_an_own_connection_is_its_owners_to_read(as_person, decide, ana, bo):
    decision = decide("walrus", private=True)
    decision.message.on_behalf_of = bo
    decision.message.save()

    assert "walrus" in as_person(bo).get(url(decision)).text
    assert "walrus" not in as_person(ana).get(url(decision)).text


def test_a_refused_author_sees_no_ticket_data(as_person, workspace, chat, ana, dara):
    add_sample(workspace)
    understood = {
        "intent": "pm_action",
        "operations": [{"kind": "delete_ticket", "tickets": {"keys": ["ENG-1"]}}],
    }
    decision = chat.say("delete ENG-1", understood=understood, outsider=True)

    assert "and not done" in as_person(dara).get(url(decision)).text
    assert "and not done" not in as_person(ana).get(url(decision)).text


def test_an_approver_opens_only_what_was_put_before_approvers(as_person, decide, private, bo):
    assert as_person(bo).get(url(private)).status_code == 200
    assert as_person(bo).get(url(decide())).status_code == 403


def test_the_page_outlives_its_text(as_person, private, ana):
    age(91)
    erase_old_text()

    page = as_person(ana).get(url(private)).text

    assert "Text erased" in page
    assert "A delete always waits for approval." in page


def test_a_flag_reaches_the_admins_once_and_is_resolved(workspace, as_person, decide, dara, chen):
    decision, support, admin = decide(), as_person(dara), as_person(chen)
    assert "required" in support.post(url(decision, "flag/"), {"note": " "}).text

    for _ in range(2):
        support.post(url(decision, "flag/"), {"note": "Odd: xoxb-1234567890-abc"})

    assert decision.flags.get().note == "Odd: [secret removed]"
    assert f"Dara flagged decision {decision.pk}" in admin.get("/w/acme/log/").text
    assert "Resolved by Chen" in admin.post(url(decision, "resolve/"), follow=True).text
    assert not workspace.notices.filter(dismissed=False).exists()
