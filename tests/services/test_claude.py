from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command
from pydantic import BaseModel

from integrations.claude import HAIKU, OPUS, SONNET
from integrations.errors import Permanent, Retryable
from routing import spending
from routing.handlers.answer.with_claude import Answer as Answered
from routing.pipeline import dry_run
from routing.services import claude, registry
from tests.fakes.claude import NO_CREDIT, FakeClaude, fails, play_along, says
from tests.fakes.server import Answer, Fault

SPEND_LIMIT = "You have reached your specified API usage limits."


@pytest.fixture
def server(settings):
    with FakeClaude() as fake:
        settings.ANTHROPIC_BASE_URL = fake.url
        yield fake


@pytest.fixture
def connect(server, workspace, monkeypatch):
    def connect(key=server.api_key, workspace_id=""):
        monkeypatch.setenv("ANTHROPIC_API_KEY", key)
        monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", workspace_id)
        call_command("connect", "claude", "--workspace", "acme")
        return workspace.connections.get()

    return connect


def ask(workspace, model=SONNET, shape=Answered, **options):
    client = claude.client(workspace, purpose="answer", message=None)
    return client.ask(shape, model=model, system="Answer.", prompt="hi", **options)


def test_a_pasted_key_is_checked_and_stored_unseen(server, workspace, connect, capsys):
    assert connect(f' "{server.api_key}"\n').secrets == {"api_key": server.api_key}
    assert server.api_key not in f"{capsys.readouterr()} {workspace.audit_events.get().changes}"


@pytest.mark.parametrize(("key", "reason"), [("", "Set ANTHROPIC"), ("sk-ant-x", "did not accept")])
def test_a_key_that_does_not_work_is_not_stored(workspace, connect, key, reason):
    with pytest.raises(CommandError, match=reason):
        connect(key)
    assert not claude.is_connected(workspace)


def test_connecting_tries_each_schema_with_its_model_and_counts_the_cost(server, connect):
    calls = connect().workspace.model_calls
    assert {(trial.shape, trial.model) for trial in server.trials} >= {
        *[("Reading", HAIKU), ("Answer", SONNET)],
        *[("Plan", OPUS), ("Review", OPUS), ("Report", OPUS)],
    }
    assert calls.filter(cost__gt=0).count() == len(server.trials)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (fails(400, "Schema is too complex."), "Anthropic says: “Schema is too complex.”"),
        (fails(400, NO_CREDIT), "out of credit.*Plans & Billing"),
        (says("Sure, here you go!", checked=False), "did not have the form"),
        (says({}, checked=False), "did not have the form"),
        (says({"summary": 1, "notes": "none"}, checked=False), "did not have the form"),
        (Answer({"ok": True}), "did not come from Claude's API"),
    ],
)
def test_one_schema_that_fails_stops_the_connection(server, workspace, connect, reply, reason):
    server.respond_to_trial = lambda asked: reply if asked.shape == "Review" else play_along(asked)
    with pytest.raises(CommandError, match=reason):
        connect()
    assert not claude.is_connected(workspace)
    assert workspace.model_calls.count() >= 4


def test_a_page_that_answers_200_to_anything_is_not_claude(server, connect):
    server.misbehave(Fault(Answer({"ok": True})))
    with pytest.raises(CommandError, match="did not come from"):
        connect()


def test_a_key_for_several_workspaces_is_sent_with_the_id_of_one(server, workspace, connect):
    server.workspace_id = "wrkspc_01"
    with pytest.raises(CommandError, match="needs the right Anthropic workspace ID"):
        connect()
    with pytest.raises(CommandError, match="not an Anthropic workspace ID"):
        connect(workspace_id="My workspace")
    connect(workspace_id=" wrkspc_01\n")
    server.queue({"text": "Hello."})
    assert ask(workspace).text == "Hello."


@pytest.mark.parametrize(
    "failure",
    [
        fails(400, NO_CREDIT),
        fails(400, SPEND_LIMIT),
        fails(402, "Your payment failed."),
        fails(429, "Monthly cap.", code="enforced_spend_limit_reached"),
        fails(401, "This key has been revoked."),
        fails(400, "Schema is too complex."),
    ],
)
def test_a_refusal_that_lasts_marks_the_connection_until_a_call_works(server, connect, failure):
    connection, said = connect(), failure.body["error"]["message"]
    server.queue(failure, failure, {"text": "Back."})
    for _ in range(2):
        with pytest.raises(Permanent) as raised:
            ask(connection.workspace)
    connection.refresh_from_db()
    assert said in connection.problem and said not in str(raised.value)
    assert said in connection.workspace.notices.get().text

    ask(connection.workspace)
    connection.refresh_from_db()
    assert connection.problem == ""


def test_three_timeouts_in_a_row_mark_the_connection(server, workspace, connect):
    connect()
    server.respond, marked = {"text": "Here."}, []
    for slow in (False, True, True, False, True, True, True, False):
        if slow:
            server.misbehave(Fault(fails(500), delay=1))
            with pytest.raises(Retryable):
                ask(workspace, timeout=0.2)
        else:
            ask(workspace)
        marked.append("in time" in workspace.connections.get().problem)
    assert marked == [False] * 6 + [True, False]


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("fault", [Fault(fails(500), delay=1), Fault(drop=True)])
def test_a_call_that_gets_no_reply_counts_toward_the_cap(
    server, workspace, connect, fault, streamed
):
    connect()
    workspace.model_calls.all().delete()
    workspace.daily_spend_cap = Decimal("0.01")
    server.respond = {"text": "Here."}
    server.misbehave(fault)
    client = claude.client(workspace, purpose="answer", message=None)
    options = {"model": OPUS, "system": "", "timeout": 0.2, "max_tokens": 4096 + streamed}

    with pytest.raises(Retryable):
        client.ask(Answered, prompt="word " * 4000, **options)

    assert workspace.model_calls.get().input_tokens >= 4000
    with pytest.raises(claude.CapReached):
        client.ask(Answered, prompt="Again", **options)


def test_a_call_that_never_left_or_was_turned_away_costs_nothing(
    server, workspace, connect, settings
):
    connect()
    workspace.model_calls.all().delete()
    server.queue(fails(529))
    with pytest.raises(Retryable):
        ask(workspace)
    with FakeClaude() as stopped:
        settings.ANTHROPIC_BASE_URL = stopped.url
    with pytest.raises(Retryable):
        ask(workspace)

    assert not workspace.model_calls.exists()


def test_one_refused_request_reaches_the_admins_and_breaks_nothing(server, workspace, connect):
    connect()
    server.queue(fails(400, "prompt is too long"))
    with pytest.raises(Permanent):
        ask(workspace)
    assert workspace.connections.get().problem == ""
    assert "prompt is too long" in workspace.notices.get().text


def test_one_model_that_works_does_not_hide_another_that_is_gone(server, workspace, connect):
    connect()
    server.retired.add(OPUS)
    server.queue({"text": "Fine."})
    with pytest.raises(Permanent):
        ask(workspace, OPUS)
    ask(workspace, SONNET)
    assert OPUS in workspace.connections.get().problem


def test_the_test_button_is_free_and_does_not_clear_an_empty_balance(server, workspace, connect):
    probe = registry.get("claude").probe
    connect()
    server.trials.clear()
    assert (probe(workspace.connections.get()), server.trials) == ("", [])
    server.respond = server.respond_to_trial = fails(400, NO_CREDIT)
    with pytest.raises(Permanent):
        ask(workspace)
    assert NO_CREDIT in probe(workspace.connections.get())
    server.respond_to_trial = play_along
    assert probe(workspace.connections.get()) == ""


def test_a_schema_that_connecting_does_not_try_cannot_be_used(workspace, connect):
    class Unlisted(BaseModel):
        text: str

    connect()
    with pytest.raises(LookupError, match="SHAPES"):
        ask(workspace, shape=Unlisted)


def test_dry_runs_count_toward_the_cap_and_stop_at_it(server, workspace, connect):
    connect()
    workspace.model_calls.all().delete()
    workspace.daily_spend_cap = Decimal("0.01")
    workspace.save()
    server.respond = says({}, output_tokens=8000)  # 0.4 cents each.
    line = dry_run.Line(text="hmm, what might be going on with the thing from before")
    for _ in range(10):
        dry_run.route(workspace, line)
    assert len(server.requests) == workspace.model_calls.count() == 3
    assert spending.cap_reached(workspace)
    with pytest.raises(CommandError, match="cap"):
        connect()
