import pytest
from pydantic import BaseModel

from integrations.claude import SONNET, LimitReached, Limits, ToolLoop, UnusableReply
from integrations.errors import NotFound, Retryable
from tests.fakes.claude import fails, says, uses, uses_all
from tests.fakes.server import Fault

DONE = {"text": "done"}


class Result(BaseModel):
    text: str


@pytest.fixture
def looked_up():
    return []


@pytest.fixture
def make_loop(client, looked_up):
    def look_up(word: str) -> str:
        """Look a word up."""
        if word == "missing":
            raise NotFound("No such word.")
        looked_up.append(word)
        return word.upper()

    def make(**limits):
        limits = Limits(**{"turns": 10, "seconds": 60, "dollars": 1, **limits})
        return ToolLoop(client, model=SONNET, system="Help.", tools=[look_up], limits=limits)

    return make


def test_each_call_gets_its_result_or_its_error(server, make_loop):
    server.queue(
        uses_all(("look_up", {"word": "a"}), ("look_up", {"word": "missing"})),
        uses_all(("delete", {}), ("look_up", {"word": 1}), checked=False),
        DONE,
    )
    assert make_loop().run("Go.", Result).text == "done"
    assert server.requests[-1].results == [
        "A",
        "No such word.",
        "There is no such tool.",
        "The input does not fit this tool's schema: see word.",
    ]


def test_a_conversation_can_go_on_after_a_reply_or_a_pause(server, make_loop, billed):
    server.queue(uses("look_up", word="a"), DONE, says("Hm.", stop_reason="pause_turn"), DONE)
    loop = make_loop()
    loop.run("Go.", Result)
    loop.run("Again.", Result)
    assert (loop.turns, loop.cost, loop.cut_short) == (4, sum(each.cost for each in billed), False)


@pytest.mark.parametrize(("limits", "turns"), [({"turns": 3}, 3), ({"dollars": 0.12}, 3)])
def test_near_a_limit_claude_must_reply_with_what_it_has(server, make_loop, limits, turns):
    again = uses_all(("look_up", {"word": "a"}), output_tokens=5000)
    server.respond = lambda asked: again if asked.may_use_tools else DONE
    loop = make_loop(**limits)
    assert loop.run("Go.", Result).text == "done"
    assert (loop.turns, loop.cut_short) == (turns, True)


def test_past_the_cost_limit_nothing_more_is_sent(server, make_loop):
    server.queue(uses_all(("look_up", {"word": "a"}), output_tokens=120_000))
    with pytest.raises(LimitReached, match=r"\$1.00"):
        make_loop().run("Go.", Result)
    assert len(server.calls) == 1


def test_the_time_limit_ends_a_call_that_hangs(server, make_loop):
    server.misbehave(Fault(answer=fails(500), delay=1))
    with pytest.raises(LimitReached, match="seconds"):
        make_loop(seconds=0.1).run("Go.", Result)


@pytest.mark.parametrize("stop_reason", ["max_tokens", "refusal", "schema_enforcement_failed"])
def test_the_calls_of_an_unusable_reply_are_not_run(server, make_loop, looked_up, stop_reason):
    server.queue(uses_all(("look_up", {"word": "a"}), stop_reason=stop_reason))
    with pytest.raises(UnusableReply):
        make_loop().run("Go.", Result)
    assert looked_up == []


def test_a_blip_is_waited_out_but_a_long_wait_is_left_to_the_caller(server, make_loop):
    server.queue(uses("look_up", word="a"), fails(529), DONE)
    assert make_loop().run("Go.", Result).text == "done"
    server.queue(uses("look_up", word="a"), fails(429, retry_after=60))
    with pytest.raises(Retryable):
        make_loop().run("Go.", Result)


def test_a_huge_result_is_cut_and_says_so(server, make_loop):
    server.queue(uses("look_up", word="a" * 50_000), DONE)
    make_loop().run("Go.", Result)
    [result] = server.requests[-1].results
    assert len(result) < 31_000
    assert result.endswith("Ask for a smaller part.]")
