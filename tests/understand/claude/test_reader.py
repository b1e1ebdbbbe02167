import json
from decimal import Decimal

import pytest

from integrations.ticket_fields import FIELDS
from routing import understand
from routing.models import ModelCall
from routing.router import Intent
from routing.services.claude import MODELS
from routing.services.sample import add_sample
from routing.understand.claude import prompt
from routing.understand.types import ReaderInput, Turn
from tests.fakes import claude_rules
from tests.fakes.claude import cut_off, fails, refuses, says

CLAUDE = MODELS["understand"]
ASKED = "The fix is out, so close the login one"
THREAD = (Turn("Ana", "@Relay show ENG-4"), Turn("Relay", "ENG-4 is open."))


def reading(kind="change", to_relay=1.0, **fields):
    return {"to_relay": to_relay, "requests": [{"kind": kind, "confidence": 0.9, **fields}]}


@pytest.fixture
def read(workspace, claude):
    return lambda text, **request: understand.read(workspace, ReaderInput(text=text, **request))


def test_claude_can_change_every_field(read, claude):
    changes = [{"field": name, "mode": "set", "value": "ENG-9"} for name in FIELDS]
    claude.queue(*(reading(tickets=["ENG-4"], changes=[change]) for change in changes))

    found = [read("tidy up").requests[0].operations[0].change.field for _ in changes]

    assert found == [name if name != "link" else "related" for name in FIELDS]


def test_a_kind_in_other_capitals_is_understood(read, claude):
    claude.queue(reading("question"))
    read("why is login slow?")
    whole = claude_rules.completed(reading(), claude_rules.output_schema(claude.requests[0].body))
    whole["requests"][0]["kind"] = "Code_Task"
    claude.queue(says(whole, checked=False))

    assert read("login is broken").requests[0].intent is Intent.CODE_TASK


def test_a_long_thread_is_cut_to_the_budget_but_keeps_its_opening_and_traces(read, claude):
    talk = [Turn("Bo", f"{n} " + "talk " * 200) for n in range(100)]
    talk[20] = Turn("Bo", "```Traceback```")
    claude.queue(reading("question"))

    read("what broke?", thread=(Turn("Alerts", "FIRING"), *talk))

    shown = claude.requests[0].prompt
    assert all(words in shown for words in ("FIRING", "Traceback", '"99 talk', '"80 talk'))
    assert len(shown) < prompt.MAX_THREAD_TOKENS * prompt.CHARACTERS_IN_A_TOKEN + 1000


def test_claude_is_shown_the_trackers_names_and_likely_tickets(chat, claude, workspace):
    add_sample(workspace)
    claude.queue(reading("chit_chat"))

    chat.say("that dark theme ticket gets older every day")

    [asked] = claude.requests
    assert "In Review" in asked.system
    assert json.loads(asked.prompt)["likely_tickets"][0] == "ENG-7 Add a dark theme (Backlog)"


@pytest.mark.parametrize(
    "reply",
    [
        refuses(),
        cut_off(json.dumps(reading())),
        says("Certainly!", checked=False),
        says(reading(confidence=1.7)),
        says(reading(confidence=-0.1)),
        says(reading(confidence=float("nan")), checked=False),
        says({"to_relay": 1.0, "requests": []}, checked=False),
        fails(529),
        fails(401),
    ],
)
def test_the_built_in_model_stands_in_and_nothing_rests_on_claudes_word(read, claude, reply):
    claude.queue(reply)

    understood = read(ASKED)

    assert (understood.model, understood.requests[0].stated) == ("built-in", False)
    assert understood.note.startswith("The built-in model stood in.")
    assert "login" not in understood.note


def test_at_the_spending_cap_no_call_is_made_and_the_note_says_why(read, claude, workspace):
    workspace.daily_spend_cap = Decimal(0)

    understood = read("why is login slow?")

    assert (understood.model, claude.requests) == ("built-in", [])
    assert "spending cap" in understood.note


@pytest.mark.parametrize(
    ("text", "addressed", "intent"),
    [
        ("@Relay close ENG-4", True, Intent.PM_ACTION),
        ("now assign it to Bo", False, Intent.PM_ACTION),
        ("@Relay thanks a lot!", True, Intent.CHIT_CHAT),
        ("@Bo can you look at this?", False, Intent.IGNORE),
    ],
)
def test_what_is_certain_costs_no_call(read, claude, text, addressed, intent):
    understood = read(text, addressed=addressed, thread=THREAD)

    assert (understood.requests[0].intent, understood.model, claude.requests) == (
        intent,
        "built-in",
        [],
    )


def test_thanks_with_a_request_in_it_goes_to_claude(read, claude):
    claude.queue(reading("question"))

    assert read("thanks! and who wrote it?", thread=THREAD).model == CLAUDE


def test_the_system_prompt_is_cached_across_messages(read, claude, workspace, chat):
    claude.queue(reading("chit_chat"), reading("chit_chat"))

    chat.say("what a week this has been")
    chat.say("and what a month it will be")

    first, second = workspace.model_calls.order_by("pk")
    assert claude.requests[0].system == claude.requests[1].system
    assert second.cost < first.cost / 2


def test_a_dry_run_stores_only_its_cost(read, claude):
    claude.queue(reading("question"))

    assert read("why is login slow?").model == CLAUDE
    assert ModelCall.objects.get().message is None


def test_talk_that_holds_relays_name_goes_to_claude(read, claude):
    claude.queue(reading("question", to_relay=0.2))

    understood = read("@Bo, or maybe Relay: who owns this?", addressed=False, thread=THREAD)

    assert (understood.model, understood.requests[0].intent) == (CLAUDE, Intent.IGNORE)
