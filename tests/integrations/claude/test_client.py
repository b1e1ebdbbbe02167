from decimal import Decimal

import anthropic
import pytest
from pydantic import BaseModel, Field

from integrations.claude import HAIKU, OPUS, SONNET, Claude, UnusableReply, Usage
from integrations.errors import BadCredentials, NotFound, Permanent, Retryable
from tests.fakes.claude import cut_off, fails, refuses, says
from tests.fakes.server import Answer, Fault


class Guess(BaseModel):
    confidence: float = Field(ge=0, le=1)


def guess(client, **options):
    return client.ask(Guess, **{"model": HAIKU, "system": "Guess.", "prompt": "hi", **options})


def test_the_reply_is_read_past_the_thinking_block(server, client, billed):
    server.queue({"confidence": 0.5})
    assert guess(client) == Guess(confidence=0.5)
    assert [(usage.model, usage.output_tokens) for usage in billed] == [(HAIKU, 50)]


@pytest.mark.parametrize(
    "reply",
    [
        refuses(),
        cut_off('{"confidence": 0.5}'),
        says({"confidence": 1.5}),
        says("Sure!", checked=False),
        says({"confidence": 0.5}, stop_reason="schema_enforcement_failed"),
        says({"confidence": 0.5}, stop_reason="something_new"),
    ],
)
def test_an_unusable_reply_is_discarded_and_still_billed(server, client, billed, reply):
    server.queue(reply)
    with pytest.raises(UnusableReply):
        guess(client)
    assert len(billed) == 1
    assert billed[0].cost > 0


@pytest.mark.parametrize(
    "page",
    [
        Answer({"x": 1}),
        Answer([1]),
        Answer("<html>"),
        Answer("{", headers={"Content-Type": "application/json"}),
    ],
)
def test_a_page_from_a_proxy_is_no_reply(server, client, page):
    server.queue(page)
    with pytest.raises(Permanent, match="did not come from"):
        guess(client)


@pytest.mark.parametrize(
    ("failure", "meaning"),
    [
        (fails(400), Permanent),
        (fails(401), BadCredentials),
        (fails(402), Permanent),
        (fails(404), NotFound),
        (fails(429, code="enforced_spend_limit_reached"), Permanent),
        (fails(429), Retryable),
        (fails(500), Retryable),
        (fails(529), Retryable),
    ],
)
def test_a_failure_says_whether_to_retry_and_is_sent_once(server, client, failure, meaning):
    server.queue(failure)
    with pytest.raises(meaning):
        guess(client)
    assert len(server.calls) == 1


def test_a_reply_holds_nothing_that_a_database_would_refuse(server, client):
    class Words(BaseModel):
        text: str

    server.queue({"text": "a\0b \\u0000"})
    assert client.ask(Words, model=HAIKU, system="Say.", prompt="hi").text == "ab \\u0000"


def test_a_rate_limit_passes_on_how_long_to_wait(server, client):
    server.queue(fails(429, retry_after=60))
    with pytest.raises(Retryable) as raised:
        guess(client)
    assert raised.value.retry_after == 60


def test_a_slow_answer_times_out(server, client):
    server.misbehave(Fault(answer=fails(500), delay=0.5))
    with pytest.raises(Retryable, match="in time"):
        guess(client, timeout=0.05)


def test_a_long_system_prompt_is_cheaper_the_second_time(server, client, billed):
    server.respond = lambda asked: {"confidence": 1}
    for _ in range(2):
        guess(client, system="Guess well. " * 500)
    assert billed[0].cache_write_tokens == billed[1].cache_read_tokens > 0
    assert billed[1].cost < billed[0].cost


def test_a_call_can_be_stopped_before_it_is_sent(server):
    def at_cap():
        raise Permanent("At the cap.")

    with pytest.raises(Permanent, match="cap"):
        guess(Claude(api_key=server.api_key, base_url=server.url, before_call=at_cap))
    assert server.calls == []


def test_the_check_finds_a_wrong_key_and_a_retired_model(server, client):
    client.check(HAIKU, OPUS)
    server.retired.add(OPUS)
    with pytest.raises(Permanent, match="retired"):
        client.check(HAIKU, OPUS)
    for key in ("wrong", "", "sk-“curly”", "two\nlines"):
        with pytest.raises(BadCredentials):
            Claude(api_key=key, base_url=server.url).check(HAIKU)


@pytest.mark.parametrize(
    ("model", "tokens", "dollars"),
    [
        (SONNET, {"input_tokens": 1000, "output_tokens": 100}, "0.003"),
        (OPUS, {"cache_write_tokens": 1000, "cache_read_tokens": 10_000}, "0.007"),
        (HAIKU, {"input_tokens": 100_000}, "0.01"),
        (HAIKU, {"input_tokens": 200_000}, "0.1"),
        ("claude-next", {"output_tokens": 1000}, "0.04"),
    ],
)
def test_cost_follows_the_price_list(model, tokens, dollars):
    usage = Usage(model=model, **{"input_tokens": 0, "output_tokens": 0, **tokens})
    assert usage.cost == Decimal(dollars)


USER = {"role": "user", "content": "hi"}
FORGED = {"type": "thinking", "thinking": "", "signature": "forged"}


@pytest.mark.parametrize(
    "mistake",
    [
        {"temperature": 0},
        {"thinking": {"type": "disabled"}},
        {"tool_choice": {"type": "any"}},
        {"messages": [USER, {"role": "assistant", "content": "{"}]},
        {"messages": [USER, {"role": "assistant", "content": [FORGED]}, USER]},
        {"output_config": {"format": {"type": "json_schema", "schema": Guess.model_json_schema()}}},
    ],
)
def test_the_fake_refuses_what_the_service_refuses(server, mistake):
    server.expect_invalid = True
    server.queue("Hello.")
    with anthropic.Anthropic(
        api_key=server.api_key, base_url=server.url, _strict_response_validation=True
    ) as sdk:
        sdk.messages.create(model=SONNET, max_tokens=9, messages=[USER])
        with pytest.raises(anthropic.BadRequestError):
            sdk.messages.create(model=SONNET, max_tokens=9, messages=[USER], extra_body=mistake)
