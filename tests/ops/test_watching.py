import json
import logging
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from relay.ops.logs import JsonFormatter
from routing.conversations import inbox


def test_healthz_fails_while_work_waits_with_no_worker(client, chat, ana, worker):
    inbox.receive(chat.thread, external_id="1", author=ana, text="help", addressed=True)
    assert client.get("/healthz").status_code == 200
    worker.pass_time(minutes=2)
    response = client.get("/healthz")
    assert (response.status_code, response.text) == (503, "Workers have stalled: decide.")
    worker.drain()
    assert client.get("/healthz").status_code == 200


def test_metrics_are_behind_their_token(client, chat, settings):
    chat.say("help")
    chat.say("thanks", understood={"intent": "chit_chat"})
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "token"
    assert client.get("/metrics", headers={"Authorization": "Bearer no"}).status_code == 404
    text = client.get("/metrics", headers={"Authorization": "Bearer token"}).text
    samples = [one for family in text_string_to_metric_families(text) for one in family.samples]
    samples.sort(key=lambda one: one.labels["route"], reverse=True)
    assert [(one.name, one.labels, one.value) for one in samples] == [
        ("relay_decisions_total", {"workspace": "acme", "route": route}, 1)
        for route in ("none", "ignore")
    ]


def test_a_decision_is_logged_by_its_id_and_without_its_text(chat, caplog):
    decision = chat.say("thanks, zebra", understood={"intent": "chit_chat"})
    (line,) = (JsonFormatter().format(record) for record in caplog.records)
    assert json.loads(line)["decision"] == decision.pk
    assert "zebra" not in line


def test_an_error_is_logged_without_the_input_that_caused_it():
    try:
        int("zebra")
    except ValueError:
        record = logging.LogRecord("django", 40, "", 0, "Error: %s", ("/zebra",), sys.exc_info())
    line = JsonFormatter().format(record)
    assert json.loads(line)["error"] == "ValueError"
    assert "zebra" not in line


@pytest.mark.parametrize(
    ("path", "status"), [("/healthz", 200), ("/metrics", 404), ("/hooks/acme/slack", 405)]
)
def test_machines_may_call_over_http_by_any_name_and_browsers_may_not(
    client, db, settings, path, status
):
    settings.SECURE_SSL_REDIRECT = True
    assert client.get(path, headers={"Host": "relay.internal"}).status_code == status
    assert client.get("/login/", headers={"Host": "relay.internal"}, secure=True).status_code == 400
