import re

import pytest

from relay.pages.trying import turns
from routing.models import Message, Person
from routing.services import trying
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
    as_person, ana, bo, chat, ask_to_delete
):
    value = ask_to_delete() and chat.cards[-1].buttons[0]["value"]

    def tap(person, action, thread=chat.thread):
        form = {"action": action, "value": value}
        return as_person(person).post(f"{TRY}{thread.pk}/tap/", form, headers=HTMX)

    assert tap(bo, "approve").status_code == 404
    assert "no longer does anything" in tap(bo, "approve", trying.new_thread(bo)).text
    assert "Only these people can approve" in tap(ana, "approve").text
    assert "Withdrawn by Ana" in tap(ana, "cancel").text


def test_approve_is_shown_only_to_someone_who_may(as_person, ana, bo, ask_to_delete):
    ask_to_delete()

    def offered():
        return re.findall(r'name="action" value="(\w+)"', as_person(ana).get(TRY).text)

    assert offered() == ["cancel", "wrong"]
    Person.objects.update(is_approver=True)
    assert offered() == ["cancel", "wrong"]  # It takes a second person.
    Person.objects.filter(pk=bo.pk).update(is_approver=False)
    assert offered() == ["approve", "reject", "cancel", "wrong"]


def test_an_earlier_thread_can_be_found_read_to_its_start_and_gone_on_with(
    as_person, ana, chat, monkeypatch
):
    monkeypatch.setattr(turns, "MAX_TURNS", 2)
    for text in "one apple", "two pears", "three plums":
        chat.say(text, understood={"intent": "chit_chat"})
    client, address = as_person(ana), f"{TRY}{chat.thread.pk}/"
    client.post(f"{TRY}new/")

    assert f'href="{address}">one apple' in client.get(f"{TRY}threads/").text
    latest = client.get(address).text
    earlier = client.get(re.search(r'href="([^"]+)">Earlier messages', latest)[1]).text
    assert "one apple" not in latest and "one apple" in earlier and "Latest messages" in earlier
    client.post(address, {"text": "four figs"})
    assert chat.thread.messages.count() == 4


def test_a_person_sees_how_each_of_their_own_requests_ended(
    as_person, workspace, ana, bo, chat, ask_to_delete
):
    for name, program in ("build", "true"), ("check", "false"):
        workspace.actions.create(name=name, kind="check", command=[program])
    parts = [{"intent": "run_action", "action": name, "text": name} for name in ("build", "check")]
    chat.say("build and check", understood=parts)
    chat.worker.drain(wait=30)
    ask_to_delete("ENG-3")
    chat.tap("Reject", by=bo)
    ask_to_delete("ENG-4")
    chat.say("hm", understood={"intent": "question", "confidence": 0.1})

    rows = as_person(ana).get("/w/acme/me/requests/").context["rows"]

    assert [(words, ending.label) for _, words, ending, _ in rows] == [
        ("hm", "Relay asked back"),
        ("delete ENG-4", "Waiting"),
        ("delete ENG-3", "Rejected"),
        ("check", "Failed"),
        ("build", "Done"),
    ]
    assert not as_person(bo).get("/w/acme/me/requests/").context["rows"]


def test_a_confidence_just_under_the_threshold_is_shown_and_found_as_one_value(
    as_person, workspace, ana, dara, chat
):
    workspace.threshold = 0.56
    workspace.save()
    decision = chat.say("hm", understood={"intent": "question", "confidence": 0.558})

    def found(value):
        bounds = {"min_confidence": value, "max_confidence": value}
        return as_person(dara).get("/w/acme/log/", bounds).context["count"]

    assert "at 0.55; asks below 0.56" in as_person(ana).get(TRY).text
    assert "<strong>0.55<" in as_person(ana).get(f"/w/acme/log/{decision.pk}/").text
    assert [found(value) for value in ("0.54", "0.55", "0.56")] == [0, 1, 0]
