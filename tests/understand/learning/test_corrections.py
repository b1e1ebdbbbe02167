import pytest

from routing.conversations import buttons
from routing.models import Workspace
from routing.models.learning import Correction
from routing.router import Intent
from routing.understand.learning import corrections

UNSURE = {"intent": "question", "confidence": 0.3}


@pytest.fixture
def decision(chat):
    return chat.say("the login page again", understood=UNSURE)


def tap_wrong(chat, decision, label, *, by):
    buttons.press(by, "wrong", str(decision.message_id))
    return chat.tap(label, by=by)


def test_wrong_on_a_reply_proposes_a_correction_and_starts_nothing(chat, decision, ana, workspace):
    chat.tap("Wrong?")
    chat.tap("A code change")

    correction = Correction.objects.get()
    assert (correction.intent, correction.state, correction.made_by) == (
        "code_task",
        "proposed",
        ana,
    )
    assert "An approver will look at it" in chat.replies[-1]
    assert (chat.cards[-1].buttons, workspace.decisions.count()) == ([], 1)


def test_wrong_after_a_question_corrects_the_request_and_not_the_answer(chat, decision):
    chat.tap("Answer a question")

    chat.tap("Wrong?")
    chat.tap("A code change")

    assert Correction.objects.get().decision == decision


def test_an_approvers_own_correction_is_accepted_and_logged(chat, decision, bo):
    tap_wrong(chat, decision, "That was right", by=bo)

    correction = Correction.objects.get()
    assert (correction.state, correction.confirms) == ("accepted", True)
    assert decision.audit_events.get(name="correction.made").actor == bo


def test_a_member_cannot_overwrite_what_an_approver_said(chat, decision, ana, bo):
    tap_wrong(chat, decision, "A code change", by=bo)

    told = tap_wrong(chat, decision, "Small talk", by=ana)

    assert "already" in told
    assert Correction.objects.get().intent == "code_task"


def test_only_an_admin_or_approver_reviews(decision, ana, dara, bo):
    correction = corrections.correct(decision, intent=Intent.CODE_TASK, actor=ana)

    for person in (ana, dara):
        with pytest.raises(buttons.Refused):
            corrections.review(correction, intent="code_task", accept=True, actor=person)
    corrections.review(correction, intent="code_task", accept=True, actor=bo)

    assert Correction.objects.get().state == "accepted"


def test_a_proposal_changed_since_it_was_shown_is_not_accepted(decision, ana, bo):
    shown = corrections.correct(decision, intent=Intent.CODE_TASK, actor=ana)
    corrections.correct(decision, intent=Intent.RUN_ACTION, actor=ana)

    with pytest.raises(buttons.Refused, match="changed"):
        corrections.review(shown, intent="code_task", accept=True, actor=bo)


@pytest.mark.parametrize("value", ["{}:delete_everything", "{}", "x:question", "999999:question"])
def test_a_button_with_a_bad_value_records_nothing(decision, bo, value):
    assert buttons.press(bo, "meant", value.format(decision.message_id)) == buttons.GONE
    assert not Correction.objects.exists()


def test_another_workspaces_admin_cannot_correct(decision):
    stranger = Workspace.objects.create(slug="other", name="Other").people.create(
        name="Eve", is_admin=True
    )

    assert buttons.press(stranger, "meant", f"{decision.message_id}:ignore") == buttons.GONE
    assert not Correction.objects.exists()
