import json

import pytest
from django.core.management import CommandError, call_command

from routing import spending
from routing.models import Workspace
from routing.services.claude import MODELS
from tests.fakes.claude import refuses

ROWS = (
    "text,intent\nclose ENG-4,pm_action\nlogin is broken,code_task\nwhy is login slow?,question\n"
)


@pytest.fixture
def run(tmp_path, capsys):
    def run(*options, content=ROWS):
        path = tmp_path / "labelled.csv"
        path.write_text(content)
        call_command("eval", path, *options)
        return capsys.readouterr()

    return run


def test_claude_is_scored_with_its_cost_and_its_failures(run, claude, workspace):
    claude.queue(
        {"to_relay": 1.0, "requests": [{"kind": "question", "confidence": 0.8}]}, refuses()
    )

    summary = json.loads(run("--json").out)

    assert summary["read_by"] == {"built-in": 2, MODELS["understand"]: 1}
    assert summary["mistakes"] == [
        {"line": 3, "label": "code_task", "read": "question", "confidence": 0.8}
    ]
    assert summary["confusion"]["code_task"]["question"] == 1
    assert list(summary["stand_ins"].values()) == [1]
    assert summary["cost_usd"] == float(spending.spent_today(workspace)) > 0
    assert not workspace.messages.exists()


def test_the_report_is_printed_under_a_progress_bar_and_claude_can_be_left_out(run, claude):
    printed = run("--built-in", content="text,intent\nclose ENG-4,pm_action\nshow ENG-4,question\n")

    assert "Intent right       50.0% (1 of 2)" in printed.out
    assert "0.60 (yours)" in printed.out
    assert ("0/2" in printed.err, claude.requests) == (True, [])


def test_a_bad_row_stops_it_before_any_money_is_spent(run, claude):
    with pytest.raises(CommandError, match="Line 5"):
        run(content=ROWS + "hello,greeting\n")
    assert claude.requests == []


def test_with_two_workspaces_it_asks_which(run, workspace):
    Workspace.objects.create(slug="other", name="Other")

    with pytest.raises(CommandError, match="--workspace: acme, other"):
        run()


def test_whole_requests_are_graded_against_what_is_wanted(run, db):
    call_command("sample")
    done = {"ticket": "ENG-4", "field": "status", "to": "Done"}
    mine = {"ticket": "ENG-4", "field": "assignee", "to": "Bo"}
    cases = [
        ("close ENG-4", {"changes": [done]}),
        ("close ENG-4?", {"changes": [done]}),
        ("close ENG-4", {"changes": [done, mine]}),
        ("close ENG-5", {"changes": [done]}),
        ("build api", {"runs": [{"action": "build"}]}),
        ("build web", {"nothing": True}),
        ("list overdue tickets", {"tickets": ["ENG-8", "ENG-14"]}),
    ]
    content = "".join(json.dumps({"text": text, "want": want}) + "\n" for text, want in cases)

    printed = run("--workspace", "sample", content=content).out
    whole = json.loads(run("--workspace", "sample", "--json", content=content).out)[
        "whole_requests"
    ]

    assert "Requests right     57.1%, 42.9% with no tap" in printed
    assert [(miss["line"], miss["grade"]) for miss in whole["misses"]] == [
        (3, "dropped a part"),
        (4, "wrong act"),
        (6, "wrong act"),
    ]


def test_a_misspelt_want_is_refused(run, workspace):
    with pytest.raises(CommandError, match=r"Line 1: want\.chnages"):
        run(content='{"text": "close ENG-4", "want": {"chnages": []}}')
