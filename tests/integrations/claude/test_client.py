from decimal import Decimal
from types import SimpleNamespace

import anthropic
import pytest
from pydantic import BaseModel, Field

from integrations.claude import (
    HAIKU,
    OPUS,
    SONNET,
    Claude,
    RequestRefused,
    UnusableReply,
    Usage,
    sdk,
)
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
@pytest.mark.parametrize("max_tokens", [100, 16_000])
def test_a_page_from_a_proxy_is_no_reply(server, client, page, max_tokens):
    server.queue(page)
    with pytest.raises(Permanent, match="did not come from"):
        guess(client, max_tokens=max_tokens)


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
    def at_cap(shape):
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
        ("claude-sonnet-5-6", {"input_tokens": 1000, "output_tokens": 100}, "0.003"),
        ("claude-haiku-4-5-20251001", {"output_tokens": 1000}, "0.005"),
        ("claude-next", {"output_tokens": 1000}, "0.04"),
    ],
)
def test_cost_follows_the_price_list(model, tokens, dollars):
    usage = Usage(model=model, **{"input_tokens": 0, "output_tokens": 0, **tokens})
    assert usage.cost == Decimal(dollars)


USER = {"role": "user", "content": "hi"}
OPTIONAL = {
    "type": "object",
    "properties": {"a": {"type": "string"}},
    "additionalProperties": False,
}
NO_PNG = {"type": "base64", "media_type": "image/png", "data": "PGh0bWw+"}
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
        {"output_config": {"format": {"type": "json_schema", "schema": OPTIONAL}}},
        {"tools": [{"name": "look", "input_schema": {"type": "object"}, "strict": True}]},
        {"max_tokens": 16_000},
        {"messages": [{"role": "user", "content": [{"type": "image", "source": NO_PNG}]}]},
    ],
)
def test_the_fake_refuses_what_the_service_refuses(server, mistake):
    server.expect_invalid = True
    server.queue("Hello.")
    with anthropic.Anthropic(
        api_key=server.api_key, base_url=server.url, _strict_response_validation=True
    ) as api:
        api.messages.create(model=SONNET, max_tokens=9, messages=[USER])
        with pytest.raises(anthropic.BadRequestError):
            api.messages.create(model=SONNET, max_tokens=9, messages=[USER], extra_body=mistake)


class Leaf(BaseModel):
    name: str = ""
    default: list[str] = []


class Tree(BaseModel):
    leaves: list[Leaf] = []
    first: Leaf = Leaf()
    height: int | None = None


def test_every_property_is_required_whatever_defaults_its_class_has(server, client):
    server.queue({"leaves": [{"name": "a"}]})
    assert client.ask(Tree, model=HAIKU, system="Say.", prompt="hi").leaves == [Leaf(name="a")]
    schema = server.requests[0].body["output_config"]["format"]["schema"]
    assert schema["required"] == ["leaves", "first", "height"]
    assert schema["$defs"]["Leaf"]["required"] == ["name", "default"]
    assert "description" not in schema["properties"]["leaves"]


def test_a_model_with_no_effort_setting_is_sent_none(server, client):
    server.queue({"confidence": 1})
    assert guess(client, model="claude-haiku-4-5").confidence == 1


def test_a_long_reply_is_streamed(server, client, billed):
    server.queue(says({"confidence": 0.5}, output_tokens=9000))
    assert guess(client, max_tokens=16_000).confidence == 0.5
    assert server.requests[0].body["stream"]
    assert [usage.output_tokens for usage in billed] == [9000]


@pytest.mark.parametrize("error", ["overloaded_error", ""])
def test_a_stream_that_breaks_off_is_no_reply_and_is_still_billed(server, client, billed, error):
    server.queue(says({"confidence": 0.5}, breaks_with=error))
    with pytest.raises(Retryable):
        guess(client, max_tokens=16_000)
    [usage] = billed
    assert usage.input_tokens > 0 and usage.output_tokens > 1


def test_a_stream_ends_at_its_deadline_though_data_keeps_coming(server, client, monkeypatch):
    server.queue({"confidence": 0.5})
    clock = iter([0, 31])
    monkeypatch.setattr(sdk, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with pytest.raises(Retryable, match="in time"):
        guess(client, max_tokens=16_000, timeout=30)


def test_a_gateway_may_answer_a_stream_in_one_piece(server, client):
    content = [{"type": "text", "text": '{"confidence": 1}'}]
    usage = {"input_tokens": 1, "output_tokens": 1}
    server.queue(Answer({"content": content, "stop_reason": "end_turn", "usage": usage}))
    assert guess(client, max_tokens=16_000).confidence == 1


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("prompt is too long: 1200000 tokens", "prompt is too long: 1200000 tokens"),
        ("messages.0: unexpected 'hunter2'", "messages.0: unexpected '…'"),
        ("Cannot read the password is hunter2 today", ""),
        ("Bad request from sk-ant-test-key", "Bad request from …"),
    ],
)
def test_anthropics_words_are_kept_without_the_request_or_the_key(server, client, said, kept):
    server.queue(fails(400, said))
    with pytest.raises(RequestRefused) as raised:
        guess(client, prompt="the password is hunter2 today")
    assert raised.value.said == kept
    assert said not in str(raised.value)
