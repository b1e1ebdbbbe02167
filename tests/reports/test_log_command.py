import io
import json

from django.core.management import call_command


def test_the_log_command_prints_each_decision_oldest_first(chat):
    first = chat.say("thanks", understood={"intent": "chit_chat"})
    chat.say("what is “this”?\nreally", understood={"intent": "question"}, outsider=True)

    call_command("log", workspace="acme", stdout=(out := io.StringIO()))

    lines = [json.loads(line) for line in out.getvalue().splitlines()]
    assert lines[0] == {
        "id": first.pk,
        "intent": "chit_chat",
        "confidence": 0.95,
        "route": "ignore",
        "rule": 1,
        "guard": None,
        "outcome": "silence",
        "to_relay": 1,
        "model": "test",
        "text": "thanks",
    }
    assert [(line["text"], line["guard"]) for line in lines[1:]] == [
        ("what is “this”?\nreally", "outsider")
    ]
