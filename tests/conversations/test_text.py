import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from integrations import chat
from routing.conversations.text import MASK, calls_relay, clean

MARKDOWN = MarkdownIt().enable(["strikethrough", "table"])
hostile = st.text("ab1 .)\n\\`*_[]()<>~|&#-+=!;:", max_size=40)


def inline_tokens(text):
    blocks = MARKDOWN.parse(text)
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    return [token for block in blocks for token in block.children or ()]


@given(hostile)
def test_plain_text_is_never_markup(text):
    tokens = inline_tokens(chat.plain(text))
    assert {token.type for token in tokens} <= {"text", "softbreak", "hardbreak"}
    assert "".join("".join(token.content for token in tokens).split()) == "".join(text.split())


@given(hostile)
def test_code_cannot_be_ended_from_inside(text):
    assert [token.type for token in inline_tokens(chat.code(text))] == ["code_inline"]
    assert [block.type for block in MARKDOWN.parse(chat.code_block(text))] == ["fence"]


@given(hostile, hostile)
def test_a_link_is_one_link(label, path):
    types = [token.type for token in inline_tokens(chat.link(label, f"https://x.test/{path}"))]
    assert (types[0], types[-1], types.count("link_open")) == ("link_open", "link_close", 1)


@pytest.mark.parametrize(
    "start",
    ["xoxb-", "xoxe.xoxp-", "xapp-", "sk-ant-", "ghp_", "github_pat_", "lin_api_", "pk_12_"],
)
def test_a_pasted_token_is_masked(start):
    assert clean(f"use `{start}{'aB3' * 10}` now") == f"use `{MASK}` now"


def test_passwords_and_private_keys_are_masked():
    assert clean("postgres://me:hunter2@db/x") == f"postgres://me:{MASK}@db/x"
    assert clean("a -----BEGIN RSA PRIVATE KEY-----\nMII\n") == f"a {MASK}"


def test_ordinary_text_is_kept():
    text = "close ENG-4, see https://x.test:8080/a?b=c@d and npm_config_registry in the task-antics"
    assert clean(text) == text


@given(st.text(st.characters()))
def test_clean_text_can_be_stored_and_stays_as_it_is(text):
    once = clean(text)
    assert b"\0" not in once.encode()
    assert clean(once) == once


@pytest.mark.parametrize(
    "text", ["@Relay hi", "hi @relay.", "Relay, stop", "hey RELAY: go", "relay is ENG-4 done"]
)
def test_these_call_relay(text):
    assert calls_relay(text)


@pytest.mark.parametrize(
    "text",
    [
        "ask Relay",
        "relayed it",
        "me@relay.test",
        "Relay's wrong",
        "Relay seems slow",
        "relay is down",
    ],
)
def test_these_do_not_call_relay(text):
    assert not calls_relay(text)
