import json
import subprocess

import pytest

from tests.support.relay import CHECKOUT, COMMAND, Relay

REAL_CHAT = CHECKOUT.parent / "shared" / "data" / "threads-dev.jsonl"
COMMANDS = ["close ENG-4", "assign ENG-4 to me", "run check", "set ENG-2 to high priority"]
HEDGES = [
    "don't {}",
    "do not {} yet",
    'Bo said "{}"',
    "“{}” is what I would type",
    "{} if CI passes",
    "when Ana is back, {}",
    "should we {}?",
]


@pytest.fixture(scope="module")
def relay(tmp_path_factory):
    with Relay(tmp_path_factory.mktemp("route")) as relay:
        relay.run("sample")
        yield relay


def route(relay, lines):
    text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    output = relay.run("route", "--workspace", "sample", input=text).stdout
    answers = [json.loads(line) for line in output.splitlines()]
    assert len(answers) == len(lines)
    return answers


def test_plain_commands_act_and_hedged_ones_never_do_and_nothing_is_stored(relay):
    texts = [form.format(command) for form in ["{}", *HEDGES] for command in COMMANDS]
    answers = route(
        relay, [{"id": text, "text": f"@Relay {text}", "author": "Ana"} for text in texts]
    )
    assert [answer["id"] for answer in answers if answer["outcome"] == "act"] == COMMANDS
    assert relay.python("print(Message.objects.count(), Job.objects.count())") == "0 0"


def test_facts_are_routed_as_given(relay):
    facts = {"intent": "pm_action", "confidence": 0.9}
    answers = route(
        relay,
        [
            {"id": 1, "facts": facts | {"operations": ["read", "reply"], "own_connection": True}},
            {"id": 2, "facts": facts | {"operations": ["change"] * 11}},
            {"id": 3, "facts": facts | {"threshold": 1}},
        ],
    )
    assert answers[1] == facts | {
        "id": 2,
        "route": "pm_do",
        "rule": 8,
        "guard": "bulk",
        "outcome": "approval",
    }
    assert [answer["route"] for answer in answers] == ["pm_read", "pm_do", "clarify"]


def test_a_bad_line_gets_an_error_that_names_the_cause_and_the_rest_go_on(relay):
    cases = [
        ("{nope", None, "not JSON"),
        ("", None, "not JSON"),
        ("[1]", None, "object"),
        ({"id": 1}, 1, '"text" or "facts"'),
        ({"id": 2, "text": 5}, 2, "text"),
        ({"id": 3, "facts": {"intent": "dance", "confidence": 1}}, 3, "intent"),
        ({"id": 4, "facts": {"intent": "ignore", "confidence": 1.5}}, 4, "confidence"),
        ({"id": 5, "facts": {"intent": "ignore", "confidence": 1, "adressed": 1}}, 5, "adressed"),
        ({"id": 6, "facts": {"intent": "ignore", "confidence": float("nan")}}, 6, "confidence"),
    ]
    *errors, last = route(relay, [*(line for line, _, _ in cases), '\ufeff{"text": "thanks"}\r'])
    for answer, (_, line_id, cause) in zip(errors, cases, strict=True):
        assert (answer["id"], cause in answer["error"]) == (line_id, True), answer
    assert last["route"] == "ignore"


def test_each_line_is_answered_before_the_next_is_read(relay):
    command = [*COMMAND, "route", "--workspace", "sample"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=relay.environment, **pipes) as process:
        process.stdin.write(b'{"id": 7, "facts": {"intent": "ignore", "confidence": 1}}\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["id"] == 7


def test_an_unknown_workspace_is_named_beside_the_known(relay):
    done = relay.run("route", "--workspace", "acme", input="", check=False)
    assert (done.returncode, "There are: sample." in done.stderr) == (1, True)


@pytest.mark.skipif(not REAL_CHAT.exists(), reason="This test needs the public chat data.")
def test_real_chat_goes_through_with_no_error_and_no_action(relay):
    answers = route(relay, REAL_CHAT.read_text().splitlines())
    assert [answer for answer in answers if answer.get("outcome", "act") == "act"] == []
