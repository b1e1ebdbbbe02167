"""What the first release stored still opens and finishes. It wrote first_release.json."""

import json
import re
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from pydantic import TypeAdapter

from integrations.operations import Operation
from routing.handlers.context import HandlerContext
from tests.support.operations import change, comment, create, delete, is_, listed, show

migration = import_module("routing.migrations.0011_operations_by_field")


@pytest.fixture
def stored(workspace, sample):
    text = Path(__file__).with_name("first_release.json").read_text()
    connection = f'"connection_id": {workspace.connections.get().pk}'
    return json.loads(re.sub(r'"connection_id": \d+', connection, text))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"kind": "get_ticket", "ticket": "it"}, [show("")]),
        ({"kind": "search_tickets", "query": "tax"}, [listed(is_("text", "tax"))]),
        (
            {"kind": "list_tickets", "filter": {"label": "bug", "due": ""}},
            [listed(is_("label", "bug"))],
        ),
        (
            {"kind": "create_ticket", "title": "A", "team": "", "labels": ["bug"]},
            [create("A", label="bug")],
        ),
        (
            {"kind": "set_status", "ticket": {"assignee": "me"}, "status": "done"},
            [change({"assignee": "me"}, "status", "done")],
        ),
        (
            {"kind": "set_due_date", "ticket": "A-1", "due": ""},
            [change("A-1", "due", mode="clear")],
        ),
        (
            {"kind": "set_assignee", "ticket": "A-1", "assignee": "Bo", "remove": "me"},
            [change("A-1", "assignee", "me", "remove"), change("A-1", "assignee", "Bo", "add")],
        ),
        (
            {"kind": "remove_label", "ticket": "", "label": "x"},
            [change("", "label", "x", "remove")],
        ),
        ({"kind": "restore_ticket", "ticket": "A-1"}, [change("A-1", "archived", mode="clear")]),
        ({"kind": "comment", "ticket": "A-1", "body": "Hi"}, [comment("A-1", "Hi")]),
    ],
)
def test_an_operation_keeps_its_meaning(old, new):
    assert TypeAdapter(list[Operation]).validate_python(migration.converted(old)) == new


def test_a_waiting_delete_and_list_is_approved_after_the_upgrade(stored, do, chat, sample, bo):
    decision = do(delete("ENG-3"))
    message = decision.message
    message.understanding["requests"][0]["operations"] = stored["operations"]
    message.matches[0]["proposal"]["payload"] = stored["payload"]
    message.save()
    decision.approvals.update(payload=stored["payload"])

    migration.forwards(apps, None)
    chat.tap("Approve", by=bo)

    assert sample("ENG-3") is None
    assert "3 tickets" in chat.replies[-1]
    message.refresh_from_db()
    assert HandlerContext.at(message, 0).match.proposal.payload == decision.approvals.get().payload


def test_undo_restores_its_own_fields_and_leaves_those_that_were_not_stored(
    stored, do, chat, sample
):
    decision = do(change("ENG-5", "label", "docs"), change("", "status", "done"))
    for effect, result in zip(decision.effects.order_by("pk"), stored["results"], strict=True):
        effect.result = result
        effect.save()

    chat.tap("Undo")

    ticket = sample("ENG-5")
    assert (ticket.status.name, len(ticket.labels), ticket.cycle.name) == ("Todo", 1, "Cycle 13")
