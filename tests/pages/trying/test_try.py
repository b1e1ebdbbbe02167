import pytest

from routing.models import Message
from routing.services.sample import add_sample

TRY = "/w/acme/try/"
HTMX = {"HX-Request": "true"}


def test_a_message_goes_through_the_pipeline_and_shows_its_decision(
    as_person, ana, workspace, worker
):
    add_sample(workspace)
    client = as_person(ana)

    assert "working on it" in client.post(TRY, {"text": "show ENG-3"}, headers=HTMX).text
    worker.drain()

    page = client.get(TRY).text
    assert "old pricing page" in page and "pm_read" in page and "Rule 8" in page


def test_a_form_sent_twice_is_one_message_unless_its_words_changed(as_person, ana):
    for text in "close ENG-4", "close ENG-4", "close ENG-5":
        as_person(ana).post(TRY, {"text": text, "key": "a" * 32})

    assert Message.objects.count() == 2


@pytest.mark.parametrize(
    ("text", "error"),
    [("  ", "Type a message"), ("x" * 40_001, "at most 40000"), ("a\0", "Null")],
    ids=["blank", "long", "null"],
)
def test_a_message_that_cannot_be_sent_is_explained(as_person, ana, text, error):
    response = as_person(ana).post(TRY, {"text": text}, headers=HTMX)

    assert error in response.text and "HX-Trigger" not in response
    assert not Message.objects.exists()


def test_a_silence_is_shown_with_its_reason(as_person, ana, chat):
    chat.say("<b>thanks</b>", understood={"intent": "chit_chat"})

    page = as_person(ana).get(TRY).text

    assert "Relay says nothing." in page and "asks nothing of Relay" in page
    assert "<b>thanks" not in page


def test_each_person_has_their_own_thread_and_can_start_another(as_person, ana, bo, chat):
    chat.say("good morning", understood={"intent": "chit_chat"})

    assert "good morning" not in as_person(bo).get(TRY).text
    assert "good morning" not in as_person(ana).post(f"{TRY}new/", follow=True).text


def test_a_button_works_only_where_it_is_offered_and_with_the_right(
    as_person, ana, bo, ask_to_delete
):
    approval = ask_to_delete()

    def tap(person, action):
        form = {"action": action, "value": approval.pk}
        return as_person(person).post(f"{TRY}tap/", form, headers=HTMX).text

    assert "no longer does anything" in tap(bo, "approve")
    assert "Only these people can approve" in tap(ana, "approve")
    assert "Withdrawn by Ana" in tap(ana, "cancel")
