"""The migration that fills in `edited_text` and `from_app` for messages stored without them."""

from importlib import import_module

from django.apps import apps

from routing.conversations import inbox
from routing.models import Message

migration = import_module("routing.migrations.0013_message_attachments")


def test_edited_talk_keeps_its_words_and_an_edited_request_does_not(chat, ana):
    chat.say("help with hunter2", understood={"intent": "question", "confidence": 0.1})
    chat.say("nice one", understood={"intent": "chit_chat"})
    inbox.store(chat.thread, external_id="talk", author=ana, text="only context", handled=True)
    inbox.store(chat.thread, external_id="unread", author=ana, text="not read yet")
    Message.objects.update(retracted=True)

    migration.fill_new_fields(apps, None)

    now = [message.current_text for message in Message.objects.order_by("pk")]
    assert now == ["", "nice one", "only context", ""]


def test_what_apps_wrote_is_known_by_their_slack_ids(chat, workspace):
    authors = [("slack", "B01"), ("slack", "A01"), ("slack", "U0B"), ("linear", "B02")]
    for source, external_id in authors:
        person = workspace.people.create(name=external_id)
        person.identities.create(workspace=workspace, source=source, external_id=external_id)
        inbox.store(chat.thread, external_id=external_id, author=person, text="hi", handled=True)

    migration.fill_new_fields(apps, None)

    by_apps = Message.objects.filter(from_app=True).values_list("external_id", flat=True)
    assert set(by_apps) == {"B01", "A01"}
